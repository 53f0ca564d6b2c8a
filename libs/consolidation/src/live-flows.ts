import { datasetsOf, type Flow, inputsOf, type NodeId, outputsOf, withAspect } from '#model';
import type { Held, Timeline } from './timeline.js';

/** A job's live flows, found by dataset, since a job with dated partitions has thousands of them. */
export interface LiveFlows {
  writing(dataset: NodeId): Flow[];
  reading(dataset: NodeId): Flow[];
  /** These are the flows whose edges all run between jobs. */
  withNoDataset(): Flow[];
}

const NO_DATASET = 'none';

/** Gives the labels under which a timeline of flows finds this one. */
export function labelsOfFlow(held: Held): string[] {
  return withAspect([held], 'flow').flatMap(({ value: flow }) => {
    if (datasetsOf(flow).size === 0) return [NO_DATASET];
    return [
      ...[...outputsOf(flow)].map((dataset) => `writes ${dataset}`),
      ...[...inputsOf(flow)].map((dataset) => `reads ${dataset}`),
    ];
  });
}

export function liveFlowsIn(timeline: Timeline): LiveFlows {
  const labelled = (label: string): Flow[] =>
    withAspect(timeline.heldUnder(label), 'flow').map(({ value }) => value);
  return {
    writing: (dataset) => labelled(`writes ${dataset}`),
    reading: (dataset) => labelled(`reads ${dataset}`),
    withNoDataset: () => labelled(NO_DATASET),
  };
}
