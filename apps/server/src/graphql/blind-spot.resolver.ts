import {
  Args,
  ArgsType,
  Context,
  Field,
  ID,
  Int,
  Mutation,
  ObjectType,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Length } from 'class-validator';
import { partiesIn, type Party } from '#governance';
import { type FoundBlindSpot, requireNode } from '#lineage';
import { editToAccept } from '#modeling';
import { type ModelResult, Review } from '#review';
import type { Instant } from '#time';
import { Allow } from './allow.js';
import { NodeRefInput } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { BlindSpotKindEnum } from './enums.js';
import { BlindSpotType } from './lineage.types.js';
import { PartyType } from './governance/types.js';
import { WriteArgs } from './model.resolver.js';
import { ModelResultType } from './review/proposal.types.js';
import { InstantScalar } from './scalars.js';

@ObjectType('Acceptance', { description: "A person's word that a blind spot can be lived with." })
class AcceptanceType {
  @Field(() => PartyType, { nullable: true }) by!: Party | null;
  @Field() reason!: string;
  @Field(() => InstantScalar) validFrom!: Instant;
  @Field(() => ID, { description: 'The model that holds it.' }) model!: string;
  @Field(() => Int) commit!: number;
}

@ArgsType()
class AcceptArgs extends WriteArgs {
  @Field(() => NodeRefInput, { description: 'The dataset or job that has the blind spot.' })
  of!: NodeRefInput;

  @Field(() => ID) id!: string;

  @Field(() => ID, { description: 'The party, a person, who accepts it.' }) by!: string;

  @Field()
  @Length(1, 10_000)
  reason!: string;

  @Field(() => InstantScalar, { nullable: true, description: 'It is now unless given.' })
  validFrom?: string | null;

  @Field(() => ID, { nullable: true, description: 'It is accepted-blind-spots unless given.' })
  model?: string | null;
}

@Resolver(() => BlindSpotType)
export class BlindSpotResolver {
  constructor(private readonly review: Review) {}

  @Allow('MODELER')
  @Mutation(() => ModelResultType, {
    description:
      "Accepts a blind spot. Under review it makes a proposal, to which one of the node's owners must agree.",
  })
  async acceptBlindSpot(
    @Args() { of, dryRun, correct, bypassReview, ...request }: AcceptArgs,
    @Context() context: RequestContext,
  ): Promise<ModelResult> {
    const data = await editToAccept(await requireNode(await context.view(), of), request);
    return this.review.apply(context.principal, { data }, { dryRun, correct, bypassReview, route: 'APP' });
  }

  @ResolveField(() => BlindSpotKindEnum)
  kind({ kind }: FoundBlindSpot): string {
    return kind.toUpperCase().replaceAll('-', '_');
  }

  @ResolveField(() => AcceptanceType, {
    nullable: true,
    description: 'It is null while the blind spot is open.',
  })
  async accepted({ node, acceptance }: FoundBlindSpot): Promise<AcceptanceType | null> {
    if (!acceptance) return null;
    const { value, from, source, commit } = acceptance;
    const by = (await partiesIn(node.view)).withSurrogate(value.party);
    return { by, reason: value.reason, validFrom: from, model: source, commit };
  }
}
