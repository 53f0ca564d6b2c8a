import {
  datasetsOf,
  edgesNotIn,
  fingerprint,
  type Flow,
  getOrCreate,
  hasEdges,
  inputsOf,
  type NodeId,
  outputsOf,
  sourcesIn,
  unique,
  withoutEdgesInto,
} from '#model';
import { amendsAnew, isInPlace, isOneSided, rewrittenBy, touchesJob } from './flow-shape.js';
import type { LiveFlows } from './live-flows.js';

export interface Replacement {
  readonly ended: readonly Flow[];
  readonly begun: readonly Flow[];
}

export interface Circumstances {
  readonly job: NodeId;
  /** The execution may have shown only a part of what the job does. */
  readonly mayBeIncomplete: boolean;
  /** A modeler has set the job to `runs: replace`. */
  readonly replacesWholeFlows: boolean;
}

/** What an execution with these flows does to its job's live flows. */
export function replacementBy(
  flows: readonly Flow[],
  live: LiveFlows,
  { job, mayBeIncomplete, replacesWholeFlows }: Circumstances,
): Replacement {
  const shown = flows.filter((flow) => !isSkipped(flow, live));
  if (mayBeIncomplete) {
    const unknown = shown.filter((flow) => !coverOf(flow, live));
    return { ended: [], begun: unknown.map((flow) => edgesNotIn(flow, near(flow, live))).filter(hasEdges) };
  }
  return replacesWholeFlows ? replaceWholeFlows(shown, live) : replaceEdgesIntoOutputs(job, shown, live);
}

/** The data in an output that was not written again still came from its old sources, so those edges stay. */
function replaceEdgesIntoOutputs(job: NodeId, flows: readonly Flow[], live: LiveFlows): Replacement {
  const begun: Flow[] = [];
  const shownAgain = new Map<Flow, Set<NodeId>>();
  const rewritten = new Set<NodeId>();
  const changed = new Set<NodeId>();
  for (const flow of flows) {
    const cover = coverOf(flow, live);
    if (cover) {
      const outputs = getOrCreate(shownAgain, cover, () => new Set());
      for (const output of outputsOf(flow)) outputs.add(output);
    } else begun.push(flow);
    for (const output of rewrittenBy(job, flow)) {
      rewritten.add(output);
      if (!cover) changed.add(output);
    }
  }

  const lost = new Map<Flow, Set<NodeId>>();
  for (const output of rewritten) {
    for (const old of live.writing(output)) {
      // A load and a compaction often take turns, and each repeat of the load would otherwise be a new version.
      const stays = shownAgain.get(old)?.has(output) || (isInPlace(old) && !changed.has(output));
      if (!stays) getOrCreate(lost, old, () => new Set()).add(output);
    }
  }
  for (const flow of flows.filter(({ amends }) => amends)) {
    for (const output of outputsOf(flow)) {
      for (const old of live.writing(output)) {
        if (!shownAgain.get(old)?.has(output) && amendsAnew(flow, old, output))
          getOrCreate(lost, old, () => new Set()).add(output);
      }
    }
  }
  const remains = [...lost].map(([old, outputs]) => withoutEdgesInto(old, outputs)).filter(hasEdges);
  // Edges between jobs name no dataset by which to tell one such flow from the next.
  const betweenJobs = flows.some((flow) => datasetsOf(flow).size === 0)
    ? live.withNoDataset().filter((old) => !shownAgain.has(old))
    : [];
  return { ended: [...lost.keys(), ...betweenJobs], begun: [...begun, ...remains] };
}

function replaceWholeFlows(flows: readonly Flow[], live: LiveFlows): Replacement {
  const ended = flows.flatMap((flow) =>
    naming(datasetsOf(flow), live).filter(
      (old) => !isSame(old, flow) && (isOneSided(old) || !isOneSided(flow)) && replaces(flow, old),
    ),
  );
  return { ended, begun: flows.filter((flow) => !isLive(flow, live)) };
}

function replaces(flow: Flow, old: Flow): boolean {
  return (
    isOneSided(old) ||
    [...outputsOf(old)].some((output) => outputsOf(flow).has(output)) ||
    (inputsOf(old).size === inputsOf(flow).size && [...inputsOf(old)].every((id) => inputsOf(flow).has(id)))
  );
}

/** Finds the live flow whose edges into this flow's outputs are exactly this flow. */
function coverOf(flow: Flow, live: LiveFlows): Flow | undefined {
  const candidates = sharingOneDataset(flow, live);
  const same = candidates.find((other) => isSame(other, flow));
  if (same || outputsOf(flow).size === 0) return same;
  const targets = sourcesIn(flow);
  const [cover] = candidates
    .filter((other) => [...targets.keys()].every((target) => sourcesIn(other).has(target)))
    .filter((other) => {
      const others = [...sourcesIn(other).keys()].filter((target) => !targets.has(target));
      return others.length > 0 && isSame(withoutEdgesInto(other, new Set(others)), flow);
    })
    .sort((a, b) => (fingerprint(a) < fingerprint(b) ? -1 : 1));
  return cover;
}

function isLive(flow: Flow, live: LiveFlows): boolean {
  return sharingOneDataset(flow, live).some((other) => isSame(other, flow));
}

/** Any live flow that has all of this one's edges is among these. */
function sharingOneDataset(flow: Flow, live: LiveFlows): Flow[] {
  if (datasetsOf(flow).size === 0) return live.withNoDataset();
  const lists =
    outputsOf(flow).size > 0
      ? [...outputsOf(flow)].map((output) => live.writing(output))
      : [...inputsOf(flow)].map((input) => live.reading(input));
  return lists.reduce((shortest, list) => (list.length < shortest.length ? list : shortest));
}

/** These are the live flows that can have an edge in common with this one. */
function near(flow: Flow, live: LiveFlows): Flow[] {
  if (touchesJob(flow)) return naming(datasetsOf(flow), live);
  return unique([...outputsOf(flow)].flatMap((output) => live.writing(output)));
}

function naming(datasets: ReadonlySet<NodeId>, live: LiveFlows): Flow[] {
  if (datasets.size === 0) return live.withNoDataset();
  return unique([...datasets].flatMap((dataset) => [...live.writing(dataset), ...live.reading(dataset)]));
}

/** A run that only reads, or only writes, what two-sided flows name is most likely a partial view of those. */
function isSkipped(flow: Flow, live: LiveFlows): boolean {
  if (!isOneSided(flow) || datasetsOf(flow).size === 0 || isLive(flow, live)) return false;
  return [...datasetsOf(flow)].every((dataset) =>
    naming(new Set([dataset]), live).some((other) => !isOneSided(other)),
  );
}

function isSame(a: Flow, b: Flow): boolean {
  return fingerprint(a) === fingerprint(b);
}
