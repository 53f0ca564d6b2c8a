import {
  Args,
  ArgsType,
  Context,
  Field,
  Int,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { brokenChecksIn, diagnose, type Diagnosis } from '#incidents';
import { requireDataset } from '#lineage';
import type { Instant } from '#time';
import { Allow, READERS } from '../allow.js';
import { NodeArgs } from '../common.inputs.js';
import type { RequestContext } from '../context.js';
import { enumOf } from '../enums.js';
import { Lookback } from '../governance/args.js';
import { NodeType } from '../node.types.js';
import { momentOf, MomentType } from '../paging.js';
import { InstantScalar } from '../scalars.js';
import { costly } from '../slices.js';
import { AssertionType } from './quality.types.js';
import { RunType } from './run.types.js';

const TroubleKindEnum = enumOf('TroubleKind', 'What can make a report late or wrong.', {
  RUN_FAILED: 'A run failed or was aborted, and no later one has made it good.',
  CHECK_FAILED: 'A quality check failed when it last ran.',
  OVERDUE: 'A job has not run when it should have.',
  DORMANT: 'A job that used to run has long stopped.',
  STALE: 'A dataset is past its freshness limit.',
  DEADLINE_MISSED: 'A report is past its deadline.',
});

@ArgsType()
class DiagnosisArgs extends NodeArgs {
  @Lookback() lookback!: number;
}

@ObjectType('Trouble')
class TroubleType {
  @Field(() => TroubleKindEnum) kind!: string;
  @Field(() => NodeType) node!: NodeType;
  @Field(() => InstantScalar) since!: Instant;
  @Field() message!: string;
  @Field(() => Int, { description: 'Edges from the report.' }) distance!: number;
  @Field(() => RunType, { nullable: true, description: 'The latest that shows it.' }) run!: RunType | null;
  @Field(() => [AssertionType], { description: 'Those that failed.' }) assertions!: AssertionType[];
}

@ObjectType('Diagnosis')
class DiagnosisType {
  @Field(() => [TroubleType], { description: 'The farthest upstream first.' }) troubles!: TroubleType[];
  @Field(() => Int) jobsWithRuns!: number;
  @Field(() => [NodeType], { description: 'Nothing can be told of these.' }) jobsWithoutRuns!: NodeType[];
  @Field({ description: 'Only the nearest 2,000 datasets and jobs were looked at.' }) truncated!: boolean;
}

@Resolver(() => DiagnosisType)
export class DiagnosisResolver {
  @Allow(...READERS)
  @Query(() => DiagnosisType, {
    description: 'Why a report is late or wrong: what is failing, failing its checks or late upstream of it.',
    ...costly(300),
  })
  async diagnosis(
    @Args() { of, at, lookback }: DiagnosisArgs,
    @Context() context: RequestContext,
  ): Promise<Diagnosis> {
    const view = await context.view(at);
    return diagnose(await requireDataset(view, of), lookback, context.calendarOf(view));
  }

  @ResolveField(() => MomentType)
  at({ view }: Diagnosis): MomentType {
    return momentOf(view);
  }

  @ResolveField(() => [String], {
    description: 'In words, the latest checks upstream that could not run.',
    ...costly(300),
  })
  doubts(@Parent() diagnosis: Diagnosis, @Context() context: RequestContext): Promise<string[]> {
    return brokenChecksIn(diagnosis, context.calendarOf(diagnosis.view));
  }
}
