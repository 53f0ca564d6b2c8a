import { Args, ArgsType, Context, Field, ID, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { IsOptional, Length } from 'class-validator';
import { answersFor, type Coverage, coverageOf, type Finding, findingsIn, reportsIn } from '#governance';
import { type GraphNode, requireDataset } from '#lineage';
import { Allow, READERS } from '../allow.js';
import { PageArgs } from '../common.inputs.js';
import type { RequestContext } from '../context.js';
import { momentOf, MomentType, type Page } from '../paging.js';
import { costly, sliceOf } from '../slices.js';
import { LookbackArgs, MinePageArgs, OwnLookback } from './args.js';
import { CoverageType, FindingPageType } from './coverage.types.js';
import { NodeListType } from './types.js';

@ArgsType()
class FindingsArgs extends PageArgs {
  @OwnLookback() lookback?: number | null;

  @Field(() => ID, { nullable: true, description: "Only the violations of this policy's checks." })
  @IsOptional()
  @Length(1, 200)
  policy?: string | null;
}

@Resolver(() => CoverageType)
export class CoverageResolver {
  @Allow(...READERS)
  @Query(() => NodeListType, { description: 'The datasets of the type report.', ...costly(20) })
  reports(@Args() args: MinePageArgs, @Context() context: RequestContext): Promise<Page<GraphNode>> {
    return sliceOf(context, args, async (view) => {
      const reports = await reportsIn(view);
      const kept = await Promise.all(
        reports.map(async (report) => !args.mine || answersFor(context.principal, report)),
      );
      return reports.filter((_, index) => kept[index]);
    });
  }

  @Allow(...READERS)
  @Query(() => CoverageType, costly(100))
  async coverage(
    @Args() { of, at, lookback }: LookbackArgs,
    @Context() context: RequestContext,
  ): Promise<Coverage> {
    const report = await requireDataset(await context.view(at), of);
    return coverageOf(report, { ...context.sourcesOf(report.view), lookback });
  }

  @Allow(...READERS)
  @Query(() => FindingPageType, {
    description: "Of all reports and attestations, and of every policy's checks wherever it reaches.",
    ...costly(1000),
  })
  findings(@Args() args: FindingsArgs, @Context() context: RequestContext): Promise<Page<Finding>> {
    return sliceOf(context, args, (view) =>
      findingsIn(view, { ...context.sourcesOf(view), lookback: args.lookback }, args.policy),
    );
  }

  @ResolveField(() => MomentType)
  at({ view }: Coverage): MomentType {
    return momentOf(view);
  }
}
