import { Args, ArgsType, Context, Field, Mutation, ResolveField, Resolver } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { IsOptional, Length, ValidateNested } from 'class-validator';
import { requireNode } from '#lineage';
import { retirementOfEdges } from '#modeling';
import { type ModelResult, Review } from '#review';
import { absenceOf, unseenEdgesOf } from '#runs';
import { Calendar, type Instant } from '#time';
import { Allow } from './allow.js';
import { NodeRefInput } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { EdgeType } from './lineage.types.js';
import { WriteArgs } from './model.resolver.js';
import { ModelResultType } from './review/proposal.types.js';
import { InstantScalar } from './scalars.js';

@ArgsType()
class RetireUnseenArgs extends WriteArgs {
  @Field(() => NodeRefInput) @ValidateNested() @Type(() => NodeRefInput) job!: NodeRefInput;

  @Field(() => String, { nullable: true })
  @IsOptional()
  @Length(1, 10_000)
  reason?: string | null;
}

@Resolver(() => EdgeType)
export class UnseenEdgeResolver {
  constructor(
    private readonly review: Review,
    private readonly calendar: Calendar,
  ) {}

  @ResolveField(() => InstantScalar, {
    nullable: true,
    description:
      'When a run last showed it, where its job has since gone on for over 100 days without it. Otherwise null.',
  })
  async lastSeenAt({ edge, view }: EdgeType): Promise<Instant | null> {
    return (await absenceOf(view, edge))?.lastSeenAt ?? null;
  }

  @Allow('MODELER')
  @Mutation(() => ModelResultType, {
    description:
      'Retires, from now, the edges that a job has long stopped showing. An edge comes back if a run shows it again.',
  })
  async retireUnseenEdges(
    @Args() { job: ref, ...options }: RetireUnseenArgs,
    @Context() context: RequestContext,
  ): Promise<ModelResult> {
    const job = await requireNode(await context.view(), {
      kind: 'JOB',
      namespace: ref.namespace,
      name: ref.name,
    });
    const data = await retirementOfEdges(job, await unseenEdgesOf(job), this.calendar);
    return this.review.apply(context.principal, { data }, { ...options, route: 'APP' });
  }
}
