import { groupBy, isDataset, least, type NodeId, sourcesIn } from '#model';
import { covers, type Instant } from '#time';
import { showing } from './deeds.js';
import { type Denotations, type Inflow, isObserved } from './inflow.js';
import type { Neighbours } from './neighbours.js';
import { replacedAt } from './replacing-runs.js';
import type { View } from './view.js';

// A job's claims depend on its own events alone, so consolidation compares outputs by their spelling. Any source may
// join two spellings, so what that means for replacement is settled here.

/** Answers pinned to the commits of an earlier Varve keep the edges that they had. */
export const replacesByNode = (view: View): boolean => view.moment.head.queryRules >= 2;

/** Whether one job writes the node under two names, or from another of its own. The node's writers must be loaded. */
export function isRespelled(neighbours: Neighbours, node: NodeId): boolean {
  const names = neighbours.namesOf(node);
  if (names.length < 2) return false;
  const written = new Map<NodeId, NodeId>();
  return names.some((name) =>
    neighbours.writersOf(name).some(({ origin, subject: job, value }) => {
      if (origin !== 'OBSERVED') return false;
      const isOtherName = (source: NodeId): boolean =>
        source !== name && neighbours.preferred(source) === node;
      if ((written.get(job) ?? name) !== name || sourcesIn(value).get(name)?.some(isOtherName)) return true;
      written.set(job, name);
      return false;
    }),
  );
}

/** What one claim says of one name of the node. */
interface Write {
  readonly inflows: readonly [Inflow, ...Inflow[]];
  /** Its edges from other datasets, by which it can replace another write. */
  readonly feeding: readonly Inflow[];
}

/** The inflows of a node, with each job's replaced by its later writes under whichever name. */
export async function replacedByNode(
  known: Denotations,
  node: NodeId,
  inflows: readonly Inflow[],
): Promise<Inflow[]> {
  if (!replacesByNode(known.view)) return [...inflows];
  const ofJobs = [...groupBy(inflows.filter(isObserved), ({ claim }) => claim.subject).values()].map(
    (own) => {
      const writes = [...groupBy(own, ({ claim, target }) => `${claim.id} ${target}`).values()].map(
        (some): Write => ({
          inflows: some as [Inflow, ...Inflow[]],
          feeding: some.filter(({ far }) => far !== node && isDataset(far)),
        }),
      );
      return endedByOtherNames(known, keptThroughRewrites(node, writes));
    },
  );
  return [...inflows.filter((inflow) => !isObserved(inflow)), ...(await Promise.all(ofJobs)).flat()];
}

function endingAt(write: Write, to: Instant): Write {
  return { ...write, inflows: write.inflows.map((inflow) => ({ ...inflow, to })) as [Inflow, ...Inflow[]] };
}

/** A run that read the node under one name and wrote it under another was a rewrite in place, which ends nothing. */
function keptThroughRewrites(node: NodeId, writes: readonly Write[]): Write[] {
  const rewrites = writes
    .filter(({ inflows }) => inflows.every(({ far }) => far === node))
    .filter(({ inflows }) => inflows.some(({ source, target }) => source !== target))
    .map(({ inflows }) => inflows[0])
    .sort((a, b) => a.from - b.from);
  if (rewrites.length === 0) return [...writes];
  const loads = writes.flatMap(({ feeding }) => feeding.slice(0, 1));
  return writes.map((write) => {
    const [{ target, to: end }] = write.inflows;
    const rewrittenTo = rewrites.reduce(
      (at, one) => (one.target === target && covers(one, at) ? one.to : at),
      end,
    );
    if (rewrittenTo === end || write.feeding.length === 0) return write;
    const laterLoads = loads.filter((load) => load.target === target && load.to > end);
    return endingAt(write, least([rewrittenTo, ...laterLoads.map(({ from }) => Math.max(from, end))]));
  });
}

async function endedByOtherNames(known: Denotations, writes: readonly Write[]): Promise<Inflow[]> {
  if (new Set(writes.map(({ inflows }) => inflows[0].target)).size < 2)
    return writes.flatMap((one) => one.inflows);
  const timed = await Promise.all(
    writes.map(async (write) => ({
      write,
      last: await known.lastShown(write.feeding[0] ?? write.inflows[0]),
    })),
  );
  const loads = timed
    .flatMap(({ write, last }) => (last && write.feeding[0] ? { inflow: write.feeding[0], at: last.at } : []))
    .sort((a, b) => a.at - b.at);
  const ended = timed.map(async ({ write, last }) => {
    const [{ target, to }] = write.inflows;
    if (!last) return write.inflows;
    for (const { inflow, at } of loads) {
      // Consolidation has settled what has the same spelling.
      if (at <= last.at || inflow.target === target) continue;
      const end = await replacedAt(known.view, last, [showing(inflow)]);
      if (end < Infinity) return endingAt(write, Math.min(to, end)).inflows;
    }
    return write.inflows;
  });
  return (await Promise.all(ended)).flat();
}
