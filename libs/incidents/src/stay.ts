import type { GraphNode } from '#lineage';
import { type Assertion, compareSubsets, type RunRecord, type Span, type Subset } from '#runs';
import { FOREVER, type Instant } from '#time';
import { isSameRun, passes, type Use, type Write } from './use.js';

/** Bad data coming into a dataset. */
export interface Arrival {
  readonly node: GraphNode;
  /** It may be there from the first of these, and is there from the second. */
  readonly earliest: Instant;
  readonly surely: Instant;
  /** The write that brought it, or the last of those that may have. Null where no run did. */
  readonly write: Write | null;
  /** No one write is known to have brought it. */
  readonly vague: boolean;
  readonly version: string | null;
  readonly subset: Subset | null;
  /** Any part of the dataset is bad. */
  readonly whole: boolean;
  /** It is one dated file, which its name tells from the dataset's others. */
  readonly isFile?: boolean;
  /** The checks that found it. */
  readonly failed: readonly Assertion[];
}

export type EndKind = 'REPLACED' | 'WRITTEN_AGAIN' | 'CHECK_PASSED' | 'NEW_VERSION' | 'INPUT_REPLACED';

/** The data goes at some time in this span. Every kind but REPLACED is an assumption. */
export interface End extends Span {
  readonly kind: EndKind;
  readonly run?: RunRecord;
}

/** Why a data version holds the bad data: it is that version, or was made on top of it. */
type Holds = 'VERSION' | 'APPENDED' | 'MAY_REMAIN';

/** How long bad data stayed in a dataset. */
export interface Stay {
  readonly arrival: Arrival;
  /** The first write that left it there, and the first that may not have. */
  readonly appendedAt: Instant;
  readonly doubtedAt: Instant;
  readonly end: End | null;
  /** Null for a version that is known to be without it. */
  readonly versions: ReadonlyMap<string, Holds | null>;
  readonly isVersioned: boolean;
}

/** What runs did with a dataset, each list in the order that they began. */
export interface Uses {
  readonly writes: readonly Write[];
  readonly reads: readonly Use[];
}

export function arrivalBy(node: GraphNode, write: Write): Arrival {
  const { from, to, subset, mode, run } = write;
  return {
    ...{ node, write, subset, earliest: from, surely: to, vague: false, failed: [] },
    version: run.continuous ? null : (write.versions[0] ?? null),
    whole: mode === 'REPLACE' && subset === null,
  };
}

/** With `cautious`, only a write that says so ends a stay. */
export function stayOf(arrival: Arrival, { writes, reads }: Uses, cautious: boolean): Stay {
  const older = [...writes, ...reads].filter(
    ({ to, run }) => to <= arrival.earliest && !isSameRun(run, arrival.write?.run),
  );
  const versions = new Map<string, Holds | null>(
    older.flatMap((use) => use.versions.map((one) => [one, null])),
  );
  // A label that was there before the write, or that a later write gives too, does not tell this data from other data.
  let isReused = arrival.write !== null && arrival.version !== null && versions.has(arrival.version);
  let [appendedAt, doubtedAt] = [FOREVER, FOREVER];
  let end = cautious ? null : endSeenByReaders(arrival, { writes, reads }, versions);
  for (const write of writes) {
    const effect = effectOf(write, arrival, cautious);
    if (effect === null) continue;
    isReused ||= arrival.version !== null && write.versions.includes(arrival.version);
    if (effect === 'KEPT') appendedAt = Math.min(appendedAt, write.from);
    else if (effect === 'DOUBTED') doubtedAt = Math.min(doubtedAt, write.from);
    else end = { kind: effect, from: write.from, to: write.to, run: write.run };
    const holds = end ? null : doubtedAt <= write.from ? 'MAY_REMAIN' : 'APPENDED';
    for (const version of write.versions) versions.set(version, holds);
    if (end) break;
  }
  if (isReused) versions.clear();
  else if (arrival.version !== null) versions.set(arrival.version, 'VERSION');
  return {
    arrival,
    appendedAt,
    doubtedAt,
    end,
    versions,
    isVersioned: arrival.version !== null && !isReused,
  };
}

/** Null for a write that does not come after the bad data. */
function effectOf(
  write: Write,
  { write: own, surely, subset }: Arrival,
  cautious: boolean,
): 'KEPT' | 'DOUBTED' | 'REPLACED' | 'WRITTEN_AGAIN' | null {
  const { run, mode } = write;
  if (write.to <= surely || isSameRun(run, own?.run)) return null;
  const isSameWork = own !== null && areKin(run, own.run);
  // A task and the Spark job inside it both report the one write, as do Spark's CREATE and the INSERT inside that.
  if (isSameWork && write.from <= own.from) return null;
  const lie = compareSubsets(write.subset, subset);
  if (mode === 'APPEND' || lie === 'APART') return 'KEPT';
  if (run.state !== 'COMPLETE' || write.from < surely || lie !== 'COVERS') return 'DOUBTED';
  if (mode === 'REPLACE') return 'REPLACED';
  const isRepeat = own === null || (run.job.id === own.run.job.id && !isSameWork);
  return mode === 'UNSTATED' && isRepeat && !cautious ? 'WRITTEN_AGAIN' : 'DOUBTED';
}

function areKin(a: RunRecord, b: RunRecord): boolean {
  const areSiblings = a.parentRunId !== null && a.parentRunId === b.parentRunId;
  return areSiblings || a.parentRunId === b.runId || b.parentRunId === a.runId;
}

/** Only where no run writes the dataset: elsewhere a check may have looked at the newest rows alone. */
function endSeenByReaders(
  { failed, surely, version, subset, isFile }: Arrival,
  { writes, reads }: Uses,
  olderVersions: ReadonlyMap<string, unknown>,
): End | null {
  const kind = failed.length > 0 ? 'CHECK_PASSED' : 'NEW_VERSION';
  const isNew = (other: string): boolean =>
    version !== null && other !== version && !olderVersions.has(other);
  const showsItGone = (read: Use): boolean =>
    read.from > surely &&
    !(isFile && compareSubsets(read.subset, subset) === 'APART') &&
    (kind === 'CHECK_PASSED' ? passes(read, failed) : read.versions.some(isNew));
  const sign = writes.length === 0 && reads.find(showsItGone);
  return sign ? { kind, from: surely, to: sign.from, run: sign.run } : null;
}

/** Of data that came through a job with no runs, which is taken to keep step with its input. */
export function undatedStay(node: GraphNode, { from, to }: Span): Stay {
  return {
    arrival: {
      ...{ node, earliest: from, surely: FOREVER, write: null, vague: true },
      ...{ version: null, subset: null, whole: true, failed: [] },
    },
    ...{ appendedAt: FOREVER, doubtedAt: FOREVER, versions: new Map(), isVersioned: false },
    end: to === FOREVER ? null : { kind: 'INPUT_REPLACED', from: to, to },
  };
}

export const spanOfStay = ({ arrival, end }: Stay): Span => ({
  from: arrival.earliest,
  to: end?.to ?? FOREVER,
});
