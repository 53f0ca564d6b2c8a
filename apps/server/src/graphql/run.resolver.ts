import { Args, ArgsType, Context, Field, Query, Resolver } from '@nestjs/graphql';
import { requireNode } from '#lineage';
import { type Facet, facetsOf, type RunRecord, runsOfJob } from '#runs';
import { Allow, READERS } from './allow.js';
import { NodeArgs, NodePageArgs } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { openPage, type Page, pageOf } from './paging.js';
import { FacetType, RunPageType } from './run.types.js';

@ArgsType()
class RunsArgs extends NodePageArgs {
  @Field(() => String, {
    nullable: true,
    description: 'Only the runs with this id. Airflow can use one again.',
  })
  runId?: string | null;
}

@Resolver()
export class RunResolver {
  @Allow(...READERS)
  @Query(() => RunPageType, {
    description: "A job's runs as they stood at asOf, the latest to send an event first.",
  })
  async runs(@Args() args: RunsArgs, @Context() context: RequestContext): Promise<Page<RunRecord>> {
    const { view, after } = await openPage(context, args);
    const job = await requireNode(view, { kind: 'JOB', namespace: args.of.namespace, name: args.of.name });
    const { runs, more } = await runsOfJob(job, { runId: args.runId ?? null, after, size: args.first });
    return pageOf(view, runs, more, (last) => last.position);
  }

  @Allow(...READERS)
  @Query(() => [FacetType], {
    description: "All of a job's or dataset's facets at that moment, custom ones too.",
  })
  async facets(@Args() { of, at }: NodeArgs, @Context() context: RequestContext): Promise<Facet[]> {
    return facetsOf(await requireNode(await context.view(at), of));
  }
}
