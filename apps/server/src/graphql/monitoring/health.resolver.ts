import { Args, ArgsType, Context, Field, ID, Int, Query, Resolver } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { ArrayMaxSize, IsOptional, Matches, Max, Min, ValidateNested } from 'class-validator';
import { nodesWithIds, requireNode, wholeOf } from '#lineage';
import { kindOf, mustGet, unique, VarveError } from '#model';
import * as monitoring from '#monitoring';
import { Allow, READERS } from '../allow.js';
import { AtArgs, MAX_PAGE, NodeRefInput } from '../common.inputs.js';
import type { RequestContext } from '../context.js';
import { enumOf } from '../enums.js';
import { costly } from '../slices.js';
import {
  HealthFindingPageType,
  HealthKindEnum,
  HealthType,
  IntakeSeriesType,
  NodeHealthType,
} from './health.types.js';

const MAX_NODES = 2000;

const FindingStateEnum = enumOf('HealthFindingState', 'Whether it still holds.', {
  OPEN: null,
  CLEARED: null,
});
const GroupingEnum = enumOf('IntakeGrouping', 'What events are counted by.', {
  PRODUCER: 'The sender as authenticated, or `kafka:` and its topic.',
  NAMESPACE: "The job's, or a DatasetEvent's dataset's.",
});

@ArgsType()
export class LatestArgs {
  @Field(() => Int, { defaultValue: 50, description: `At most ${MAX_PAGE}.` })
  @Min(1)
  @Max(MAX_PAGE)
  first!: number;

  @Field(() => String, { nullable: true })
  @IsOptional()
  @Matches(/^\d{1,15}$/, { message: '$property must be the nextCursor of an earlier page' })
  after?: string | null;
}

@ArgsType()
class FindingsArgs extends LatestArgs {
  @Field(() => FindingStateEnum, { nullable: true, description: 'Both unless given.' })
  state?: 'OPEN' | 'CLEARED' | null;

  @Field(() => [HealthKindEnum], { nullable: true })
  kinds?: monitoring.HealthKind[] | null;

  @Field(() => NodeRefInput, { nullable: true, description: 'Those about it, or that reach it as a report.' })
  @IsOptional()
  @ValidateNested()
  @Type(() => NodeRefInput)
  of?: NodeRefInput | null;
}

@ArgsType()
class NodeHealthArgs extends AtArgs {
  @Field(() => [ID], { description: `At most ${MAX_NODES}.` })
  @ArrayMaxSize(MAX_NODES)
  @Matches(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/, {
    each: true,
    message: '$property must be ids of nodes',
  })
  ids!: string[];
}

@ArgsType()
class SeriesArgs {
  @Field(() => GroupingEnum)
  by!: 'PRODUCER' | 'NAMESPACE';

  @Field(() => Int, { defaultValue: 24, description: 'How far back, up to 840.' })
  @Min(1)
  @Max(840)
  hours!: number;

  @Field(() => Int, { defaultValue: 20, description: 'At most 200.' })
  @Min(1)
  @Max(200)
  first!: number;
}

@Resolver()
export class HealthResolver {
  constructor(private readonly monitor: monitoring.Monitor) {}

  @Allow(...READERS)
  @Query(() => HealthType, { description: 'How the lineage itself stands now.', ...costly(10) })
  health(): Promise<monitoring.HealthSummary> {
    return this.monitor.summary();
  }

  @Allow(...READERS)
  @Query(() => HealthFindingPageType, {
    description: 'What the monitor has found, newest first.',
    ...costly(40),
  })
  async healthFindings(
    @Args() { state, kinds, of, first, after }: FindingsArgs,
    @Context() context: RequestContext,
  ): Promise<object> {
    const view = await context.view();
    const nodes = of && wholeOf(await requireNode(view, of)).ids;
    const page = { first, after: after == null ? null : Number(after) };
    return monitoring.findingsPage(view, context.calendar, { state, kinds, nodes }, page);
  }

  @Allow(...READERS)
  @Query(() => [NodeHealthType], {
    description: 'How these nodes stand at a moment, in their order.',
    ...costly(200),
  })
  async nodeHealth(
    @Args() { ids, at }: NodeHealthArgs,
    @Context() context: RequestContext,
  ): Promise<object[]> {
    const view = await context.view(at);
    const named = await view.snapshot.names.byIds(ids);
    const nodes = await nodesWithIds(view, [
      ...named.map(({ id }) => id),
      ...ids.filter((id) => kindOf(id) === 'FIELD'),
    ]);
    const unknown = ids.find((id) => !nodes.has(id));
    if (unknown)
      throw new VarveError('NOT_FOUND', `No node has the id ${unknown} at commit ${view.snapshot.commit}.`);
    const inOrder = unique(ids.map((id) => mustGet(nodes, id)));
    const found = await monitoring.healthWithFindings(view, inOrder, context.calendarOf(view));
    const byNode = new Map(found.map((health) => [health.node, health]));
    return ids.map((id) => ({ ...mustGet(byNode, mustGet(nodes, id)), id }));
  }

  @Allow(...READERS)
  @Query(() => IntakeSeriesType, {
    description:
      'Events by their time of arrival: those below their floors first, then those with one, then the busiest.',
    ...costly(40),
  })
  async intakeSeries(
    @Args() { by, hours, first }: SeriesArgs,
    @Context() context: RequestContext,
  ): Promise<monitoring.IntakeSeries> {
    return monitoring.intakeSeries(await context.view(), by, hours, first);
  }
}
