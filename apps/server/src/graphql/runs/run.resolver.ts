import { Args, Context, Float, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { type GraphNode, requireDataset, requireNode, type View } from '#lineage';
import { type Facet, facetsOf, havingEdge, requireRun, type RunRecord, runsOfJob } from '#runs';
import { SECOND } from '#time';
import { Allow, READERS } from '../allow.js';
import { NodeArgs, type NodeRefInput } from '../common.inputs.js';
import type { RequestContext } from '../context.js';
import { openPage, type Page, pageAt } from '../paging.js';
import { readInstant } from '../scalars.js';
import { costly } from '../slices.js';
import { RunArgs, RunsArgs } from './run.args.js';
import { FacetType, RunPageType, RunType } from './run.types.js';

const requireJob = (view: View, { namespace, name }: NodeRefInput): Promise<GraphNode> =>
  requireNode(view, { kind: 'JOB', namespace, name });

@Resolver(() => RunType)
export class RunResolver {
  @Allow(...READERS)
  @Query(() => RunPageType, {
    description:
      "A job's runs as they stood at asOf, the latest to send an event first. Where few match, a page can be short and still have a nextCursor.",
    ...costly(20),
  })
  async runs(@Args() args: RunsArgs, @Context() context: RequestContext): Promise<Page<RunRecord>> {
    const { view, after } = await openPage(context, args);
    const job = await requireJob(view, args.of);
    const from = args.from ? await requireDataset(view, args.from) : null;
    const to = args.to ? await requireDataset(view, args.to) : null;
    const hasEdge = (from ?? to) ? havingEdge(from, to) : null;
    const { runs, next } = await runsOfJob(job, {
      ...{ runId: args.runId ?? null, after, size: args.first },
      only: (run) => (args.states?.includes(run.state) ?? true) && (hasEdge?.(run) ?? true),
    });
    return pageAt(view, runs, next);
  }

  @Allow(...READERS)
  @Query(() => RunType, { description: 'One run of a job, as it stood at asOf.', ...costly(20) })
  async run(@Args() args: RunArgs, @Context() context: RequestContext): Promise<RunRecord> {
    const view = await context.view(args.at);
    const beganAt = readInstant('beganAt', args.beganAt, (text) => context.calendarOf(view).moment(text));
    return requireRun(await requireJob(view, args.of), args.runId, beganAt);
  }

  @Allow(...READERS)
  @Query(() => [FacetType], {
    description: "All of a job's or dataset's facets at that moment, custom ones too.",
  })
  async facets(@Args() { of, at }: NodeArgs, @Context() context: RequestContext): Promise<Facet[]> {
    return facetsOf(await requireNode(await context.view(at), of));
  }

  @ResolveField(() => Float, { nullable: true, description: 'From its START to its end, if it sent both.' })
  seconds({ startedAt, endedAt }: RunRecord): number | null {
    return startedAt === null || endedAt === null || endedAt < startedAt
      ? null
      : (endedAt - startedAt) / SECOND;
  }
}
