import { Args, ArgsType, Context, Field, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { type GraphChange, requireNode, timelineOf, wholeOf } from '#lineage';
import type { Instant } from '#time';
import { Allow, READERS } from './allow.js';
import { NodePageArgs } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { DirectionEnum } from './enums.js';
import type { Page } from './paging.js';
import { InstantScalar } from './scalars.js';
import { costly, sliceOf, sliceType } from './slices.js';

@ArgsType()
class TimelineArgs extends NodePageArgs {
  @Field(() => DirectionEnum) direction!: 'UPSTREAM' | 'DOWNSTREAM' | 'BOTH';
}

@ObjectType('GraphChange', { description: 'Counts of edges. Provisional ones are left out.' })
class GraphChangeType {
  @Field(() => InstantScalar, { description: 'The first asOf that shows the change.' }) at!: Instant;
  @Field(() => Int) added!: number;
  @Field(() => Int) removed!: number;
  @Field(() => Int, { description: 'They stay, with other origins or field mappings.' }) changed!: number;
}

const GraphChangePageType = sliceType('GraphChangePage', GraphChangeType);

@Resolver()
export class TimelineResolver {
  @Allow(...READERS)
  @Query(() => GraphChangePageType, {
    description:
      "When a node's lineage changes, before and after asOf, as that commit knows it; newest first. A field stands for its dataset.",
    ...costly(500),
  })
  timeline(@Args() args: TimelineArgs, @Context() context: RequestContext): Promise<Page<GraphChange>> {
    return sliceOf(context, args, async (view) =>
      timelineOf(wholeOf(await requireNode(view, args.of)), args.direction),
    );
  }
}
