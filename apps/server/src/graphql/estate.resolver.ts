import { Args, ArgsType, Context, Field, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { IsOptional, Length } from 'class-validator';
import { openLineageEvents } from '#exchange';
import { stitch, type Stitching } from '#modeling';
import { Allow, READERS } from './allow.js';
import { AtArgs, PageArgs } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { OriginEnum } from './enums.js';
import { MatchType } from './match.types.js';
import { NodeType } from './node.types.js';
import { momentOf, MomentType, openPage, type Page, pageAt, pageType } from './paging.js';
import { JsonScalar } from './scalars.js';

@ObjectType('ClaimedInputs')
class ClaimedInputsType {
  @Field(() => OriginEnum) origin!: string;
  @Field({ description: 'The model, or the job whose events say so.' }) source!: string;
  @Field(() => [NodeType]) inputs!: NodeType[];
}

@ObjectType('InputDisagreement', { description: 'A job to which its sources give different inputs.' })
class InputDisagreementType {
  @Field(() => NodeType) job!: NodeType;
  @Field(() => [ClaimedInputsType]) sides!: ClaimedInputsType[];
}

@ObjectType('Stitching')
class StitchingType {
  @Field(() => MomentType) at!: MomentType;
  @Field(() => [MatchType], { description: 'Datasets that may be one, the likeliest first.' })
  matches!: MatchType[];
  @Field(() => [MatchType], {
    description:
      'Datasets of which one may feed the other: one job reads it, and a sibling writes the other.',
  })
  feeds!: MatchType[];
  @Field(() => [InputDisagreementType]) disagreements!: InputDisagreementType[];
}

const JsonPageType = pageType('JsonPage', JsonScalar);

@ArgsType()
class OpenLineageArgs extends PageArgs {
  @Field(() => String, {
    nullable: true,
    description: "Only this model's flows, and the nodes that it names.",
  })
  @IsOptional()
  @Length(1, 200)
  model?: string | null;
}

/** Questions about the whole estate. */
@Resolver()
export class EstateResolver {
  @Allow(...READERS)
  @Query(() => StitchingType, {
    description: 'Where parts of the graph may meet, and where its sources disagree.',
    complexity: ({ childComplexity }) => 1000 + childComplexity,
  })
  async stitch(
    @Args() { at }: AtArgs,
    @Context() context: RequestContext,
  ): Promise<Stitching & { at: MomentType }> {
    const view = await context.view(at);
    return { at: momentOf(view), ...(await stitch(view)) };
  }

  @Allow(...READERS)
  @Query(() => JsonPageType, {
    description:
      'The model at that moment as JobEvents and DatasetEvents. A page can be short, or empty, and not be the last.',
  })
  async openLineageEvents(
    @Args() args: OpenLineageArgs,
    @Context() context: RequestContext,
  ): Promise<Page<object>> {
    const { view, after } = await openPage(context, args);
    const offset = after?.[1] ?? 0;
    const { events, more } = await openLineageEvents(view, {
      model: args.model ?? null,
      offset,
      size: args.first,
    });
    return pageAt(view, events, more ? [0, offset + args.first] : null);
  }
}
