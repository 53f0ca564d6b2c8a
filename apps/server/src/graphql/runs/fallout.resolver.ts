import { Args, Context, Query, ResolveField, Resolver } from '@nestjs/graphql';
import {
  assumptionsOf,
  doubtsOf,
  type Fallout,
  falloutOf,
  type FilingAtRisk,
  type Reading,
  reasonFor,
  verdictOf,
} from '#incidents';
import { type GraphNode, requireNode } from '#lineage';
import type { RunRecord } from '#runs';
import type { Instant } from '#time';
import { Allow, READERS } from '../allow.js';
import type { RequestContext } from '../context.js';
import { NodeType } from '../node.types.js';
import { momentOf, MomentType } from '../paging.js';
import { readInstant } from '../scalars.js';
import { costly } from '../slices.js';
import { FalloutType, FalloutVerdictEnum, FilingAtRiskType, ReadingType } from './fallout.types.js';
import { FalloutArgs } from './run.args.js';
import { RunType } from './run.types.js';

@Resolver(() => FalloutType)
export class FalloutResolver {
  @Allow(...READERS)
  @Query(() => FalloutType, {
    description:
      "The later runs that read a bad run's or data version's data, the filings that they reach, and the order in which to rebuild. Given only `of`, it starts from a job's latest bad runs in a row, or a dataset's latest failed checks in a row.",
    ...costly(500),
  })
  async fallout(@Args() args: FalloutArgs, @Context() context: RequestContext): Promise<Fallout> {
    const view = await context.view(args.at);
    const instant = (name: 'beganAt' | 'heldAt' | 'failedBy'): Instant | null =>
      readInstant(name, args[name], (text) => context.calendarOf(view).moment(text));
    const { runId, dataVersion, cautious } = args;
    const node = await requireNode(view, args.of);
    const askedAs = { namespace: args.of.namespace ?? node.namespace, name: args.of.name };
    const suspect = {
      runId,
      dataVersion,
      askedAs,
      beganAt: instant('beganAt'),
      heldAt: instant('heldAt'),
      failedBy: instant('failedBy'),
    };
    return falloutOf(node, suspect, cautious ?? null, context.calendarOf(view));
  }

  @ResolveField(() => MomentType)
  at({ view }: Fallout): MomentType {
    return momentOf(view);
  }

  @ResolveField(() => Boolean, { description: 'A limit left runs out, and so perhaps filings.' })
  truncated({ limits }: Fallout): boolean {
    return limits.length > 0;
  }

  @ResolveField(() => FalloutVerdictEnum)
  verdict(fallout: Fallout): string {
    return verdictOf(fallout);
  }

  @ResolveField(() => [String], {
    description: 'In words, why more filings may be at risk. The assumptions are among them.',
  })
  doubts(fallout: Fallout): string[] {
    return doubtsOf(fallout);
  }

  @ResolveField(() => [String], { description: 'In words, what the answer takes for granted.' })
  assumptions(fallout: Fallout): string[] {
    return assumptionsOf(fallout);
  }
}

@Resolver(() => ReadingType)
export class ReadingResolver {
  @ResolveField(() => NodeType, { description: 'The dataset; or the job before, on an edge between jobs.' })
  input({ holding }: Reading): GraphNode {
    return holding.stay.arrival.node;
  }

  @ResolveField(() => RunType, { nullable: true, description: 'The run that had put the bad data there.' })
  writtenBy({ holding }: Reading): RunRecord | null {
    return holding.stay.arrival.write?.run ?? null;
  }

  @ResolveField(() => String, { description: 'The basis, in words.' })
  reason(reading: Reading): string {
    return reasonFor(reading);
  }
}

@Resolver(() => FilingAtRiskType)
export class FilingAtRiskResolver {
  @ResolveField(() => String, { description: 'The basis, in words.' })
  reason(risk: FilingAtRisk): string {
    return reasonFor(risk);
  }
}
