// As in Marquez, a job's version is a set of inputs and outputs, and a return to an earlier set is the earlier version.
import type { GraphNode } from '#lineage';
import {
  groupBy,
  idOf,
  inputsOf,
  type NodeId,
  outputsOf,
  type RecordedClaim,
  sortedUnique,
  unique,
} from '#model';
import { covers, FOREVER, type Instant, type Period } from '#time';
import { gathered, oncePerNode } from './answers.js';

/** A time during which the job's flows stayed the same. */
export interface Stretch extends Period {
  readonly version: string;
  readonly inputs: readonly NodeId[];
  readonly outputs: readonly NodeId[];
}

const flowsOf = gathered<NodeId, RecordedClaim<'flow'>[]>(async ({ snapshot }, jobs) => {
  const flows = groupBy(await snapshot.claims.about(unique(jobs), ['flow']), ({ subject }) => subject);
  return jobs.map((job) => flows.get(job) ?? []);
});

/** Oldest first. A stand-in that an execution has replaced is no version. */
export const stretchesOf = oncePerNode(async ({ view, id }): Promise<Stretch[]> => {
  const flows = (await flowsOf(view, id)).filter(({ value, to }) => !value.provisional || to > view.asOf);
  const starting = groupBy(flows, ({ from }) => from);
  const turns = unique(flows.flatMap(({ from, to }) => [from, to]))
    .filter((at) => at <= view.asOf)
    .sort((a, b) => a - b);
  let live: typeof flows = [];
  return turns.flatMap((from, index) => {
    live = [...live.filter(({ to }) => to > from), ...(starting.get(from) ?? [])];
    const inputs = sortedUnique(live.flatMap(({ value }) => [...inputsOf(value)]));
    const outputs = sortedUnique(live.flatMap(({ value }) => [...outputsOf(value)]));
    const version = idOf(id, inputs.join(), outputs.join());
    return live.length === 0 ? [] : { from, to: turns[index + 1] ?? FOREVER, version, inputs, outputs };
  });
});

export async function jobVersionAt(job: GraphNode, at: Instant): Promise<string | null> {
  return (await stretchesOf(job)).findLast((stretch) => covers(stretch, at))?.version ?? null;
}
