import { Args, ArgsType, Context, Field, Int, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { IsOptional, Max, Min } from 'class-validator';
import { calculationsOf, type Lineage, lineageOf, requireNode, type Rollup, rollUp } from '#lineage';
import { mustGet } from '#model';
import { Allow, READERS } from './allow.js';
import { CalculationType, toCalculationType } from './calculation.types.js';
import { NodeArgs } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { DirectionEnum } from './enums.js';
import type { Gap } from './gap.resolver.js';
import { EdgeType, GapType, LineageType, RollupType, toEdgeType } from './lineage.types.js';
import { momentOf, MomentType } from './paging.js';

@ArgsType()
class LineageArgs extends NodeArgs {
  @Field(() => DirectionEnum)
  direction!: 'UPSTREAM' | 'DOWNSTREAM' | 'BOTH';

  @Field(() => Int, { nullable: true, description: 'Counted in edges. Without it the walk goes to the end.' })
  @IsOptional()
  @Min(0)
  depth?: number | null;

  @Field(() => Int, {
    nullable: true,
    description: 'Adds the edges that held within this many days before asOf.',
  })
  @IsOptional()
  @Min(0)
  @Max(36_500)
  lookback?: number | null;

  @Field(() => Boolean, {
    nullable: true,
    description: "In a field's trace, leaves out what only filters or joins.",
  })
  directOnly?: boolean | null;
}

@Resolver(() => LineageType)
export class LineageResolver {
  @Allow(...READERS)
  @Query(() => LineageType, {
    description:
      'A name that no commit up to that moment knows is a NOT_FOUND error. A known node with no edges then comes back alone.',
    complexity: ({ childComplexity }) => 20 + childComplexity,
  })
  async lineage(
    @Args() { of, at, ...question }: LineageArgs,
    @Context() context: RequestContext,
  ): Promise<Lineage> {
    return lineageOf(await requireNode(await context.view(at), of), question);
  }

  @ResolveField(() => MomentType)
  at(lineage: Lineage): MomentType {
    return momentOf(lineage.view);
  }

  @ResolveField(() => [EdgeType])
  edges(lineage: Lineage): EdgeType[] {
    return lineage.edges.map((edge) => toEdgeType(edge, lineage.view));
  }

  @ResolveField(() => [GapType])
  gaps({ gaps, nodes }: Lineage): Gap[] {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    return gaps.map((gap) => ({ ...gap, place: mustGet(byId, gap.node) }));
  }

  @ResolveField(() => [CalculationType], {
    description:
      'How each of its fields and datasets was computed at that moment, in the order of the nodes.',
    complexity: ({ childComplexity }) => 20 + childComplexity,
  })
  async calculations(lineage: Lineage): Promise<CalculationType[]> {
    return (await calculationsOf(lineage)).map(toCalculationType);
  }

  @ResolveField(() => RollupType)
  rollup(lineage: Lineage): Promise<Rollup> {
    return rollUp(lineage);
  }
}
