import {
  datasetsOf,
  edgesNotIn,
  fingerprint,
  type Flow,
  hasEdges,
  inputsOf,
  type NodeId,
  outputsOf,
  withoutEdgesInto,
} from '#model';

export interface Replacement {
  readonly ended: readonly Flow[];
  readonly begun: readonly Flow[];
}

export interface Circumstances {
  /** The execution may have shown only a part of what the job does. */
  readonly mayBeIncomplete: boolean;
  /** A modeler has set the job to `runs: accumulate`. */
  readonly accumulates: boolean;
}

const NOTHING: Replacement = { ended: [], begun: [] };

/** What an execution with this flow does to its job's live flows. */
export function replacementBy(flow: Flow, live: readonly Flow[], circumstances: Circumstances): Replacement {
  if (isPassedOver(flow, live)) return NOTHING;
  const isLive = live.some((other) => fingerprint(other) === fingerprint(flow));
  if (circumstances.mayBeIncomplete) {
    return isLive ? NOTHING : { ended: [], begun: [edgesNotIn(flow, live)].filter(hasEdges) };
  }
  const exposed = live.filter(
    (other) => fingerprint(other) !== fingerprint(flow) && (isOneSided(other) || !isOneSided(flow)),
  );
  const begun = isLive ? [] : [flow];
  if (!circumstances.accumulates) return { ended: exposed.filter((other) => replaces(flow, other)), begun };

  const ended = exposed.filter((other) => shares(outputsOf(other), outputsOf(flow)));
  const remains = ended.map((other) => withoutEdgesInto(other, outputsOf(flow)));
  return { ended, begun: [...begun, ...remains.filter((rest) => hasEdges(edgesNotIn(rest, [flow])))] };
}

function replaces(flow: Flow, other: Flow): boolean {
  return (
    shares(outputsOf(other), outputsOf(flow)) ||
    readTheSame(inputsOf(other), inputsOf(flow)) ||
    (isOneSided(other) && shares(datasetsOf(other), datasetsOf(flow))) ||
    // Edges between jobs name no dataset by which to tell one such flow from the next.
    datasetsOf(other).size + datasetsOf(flow).size === 0
  );
}

function isOneSided(flow: Flow): boolean {
  return inputsOf(flow).size === 0 || outputsOf(flow).size === 0;
}

function isPassedOver(flow: Flow, live: readonly Flow[]): boolean {
  if (!isOneSided(flow) || datasetsOf(flow).size === 0) return false;
  const twoSided = live.filter((other) => !isOneSided(other));
  return [...datasetsOf(flow)].every((dataset) => twoSided.some((other) => datasetsOf(other).has(dataset)));
}

function shares(a: ReadonlySet<NodeId>, b: ReadonlySet<NodeId>): boolean {
  return [...a].some((id) => b.has(id));
}

function readTheSame(a: ReadonlySet<NodeId>, b: ReadonlySet<NodeId>): boolean {
  return a.size > 0 && a.size === b.size && [...a].every((id) => b.has(id));
}
