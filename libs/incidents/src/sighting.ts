import { type GraphNode, nodesOfPlaces } from '#lineage';
import { least } from '#model';
import {
  compareSubsets,
  hasFailed,
  isDated,
  jobsNaming,
  latestRuns,
  readsWarily,
  type RunRecord,
} from '#runs';
import { DAY } from '#time';
import type { Certainty } from './basis.js';
import { MAX_RUNS_SEARCHED } from './limits.js';
import { type Arrival, arrivalBy } from './stay.js';
import { isSameRun, passes, readOf, type Use, type Write, writeOf } from './use.js';

export interface BadData {
  readonly arrival: Arrival;
  readonly certainty: Certainty;
  /** Nothing tells when it came, so `earliest` is assumed. */
  readonly unbounded?: boolean;
  /** The runs whose checks failed on it. */
  readonly foundBy?: readonly RunRecord[];
}

/** How many of each job's runs before a sighting are read to date the data's arrival. */
const RUNS_BEFORE = 84;

type Sighting = Omit<Use, 'run'> & Partial<Pick<Use, 'run'>>;

/** Dates data that was seen to be bad, from the writes and the passed checks before that. */
export async function ofSighting(node: GraphNode, sighting: Sighting, cautious: boolean): Promise<BadData> {
  const part = readsWarily(node.view) ? sighting.subset : null;
  const isFile = isDated(part);
  // A dated file that a person names may be an old one, whose runs lie far back.
  const uses = await usesBefore(node, sighting, isFile && !sighting.run ? MAX_RUNS_SEARCHED : RUNS_BEFORE);
  const touches = ({ subset }: Use): boolean => compareSubsets(subset, part) !== 'APART';
  const writes = uses.writes.filter(touches);
  const reads = uses.reads.filter(touches);
  const isOfFile = ({ subset }: Use): boolean =>
    isFile && subset !== null && compareSubsets(subset, part) === 'COVERS';
  const startsAfresh = ({ run, mode, subset }: Write): boolean =>
    run.state === 'COMPLETE' &&
    compareSubsets(subset, part) === 'COVERS' &&
    (mode === 'REPLACE' || (mode === 'UNSTATED' && !(cautious && readsWarily(node.view))));
  const failed = sighting.assertions.filter(hasFailed);
  const version = sighting.versions[0] ?? null;
  const lastPass = [...reads, ...writes].filter((use) => passes(use, failed)).sort((a, b) => b.to - a.to)[0];
  const named = writes.findIndex(({ versions }) => version !== null && versions.includes(version));
  const suspects = suspectsAmong(writes.slice(Math.max(named, 0)), lastPass, startsAfresh);
  const last = suspects[0];
  const first = suspects.at(-1);
  if (last && first) {
    const arrival = { ...arrivalBy(node, last), failed, earliest: first.from, vague: first !== last };
    const parts = (arrival.vague || isFile) && { subset: sighting.subset, whole: false };
    const isTheWrite = named >= 0 || (first === last && isOfFile(last) && last.run.state === 'COMPLETE');
    return {
      arrival: { ...arrival, ...parts, isFile, version: version ?? arrival.version },
      certainty: isTheWrite ? 'CERTAIN' : last.run.state === 'COMPLETE' ? 'LIKELY' : 'POSSIBLE',
      unbounded: !lastPass && !startsAfresh(first) && !isOfFile(first),
    };
  }
  const sameVersion = reads.filter(({ versions }) => version !== null && versions.includes(version));
  const sameFile = reads.filter((read) => isOfFile(read) && read.from > (lastPass?.to ?? -Infinity));
  const before =
    lastPass ??
    reads.find(({ versions }) => version !== null && versions.length > 0 && !versions.includes(version));
  const earliest = least([
    before?.to ?? sighting.from - DAY,
    ...[...sameVersion, ...sameFile].map(({ from }) => from),
  ]);
  const { from: surely, subset } = sighting;
  return {
    arrival: {
      node,
      earliest,
      surely,
      write: null,
      vague: true,
      version,
      subset,
      whole: subset === null,
      isFile,
      failed,
    },
    certainty: 'CERTAIN',
    unbounded: !before && sameFile.length === 0,
  };
}

/** Where writes add to a table, any of them since it was last sound may have brought the bad rows. Latest first. */
function suspectsAmong(
  writes: readonly Write[],
  lastPass: Use | undefined,
  startsAfresh: (write: Write) => boolean,
): Write[] {
  const since = writes.filter(({ to }, index) => index === 0 || to > (lastPass?.to ?? -Infinity));
  const fresh = since.findIndex(startsAfresh);
  return fresh < 0 ? since : since.slice(0, fresh + 1);
}

/** Each list has the latest first. */
async function usesBefore(
  node: GraphNode,
  sighting: Sighting,
  most: number,
): Promise<{ writes: Write[]; reads: Use[] }> {
  const namers = await jobsNaming(node);
  const places = namers.map(({ job }) => ({ node: job.id, field: null }));
  const [writes, reads]: [Write[], Use[]] = [[], []];
  for (const job of await nodesOfPlaces(node.view.at(sighting.from), places)) {
    for await (const run of latestRuns(job, most)) {
      if (isSameRun(run, sighting.run)) continue;
      const span = { from: run.beganAt, to: run.endedAt ?? run.lastEventAt };
      const write = writeOf(run, span, node);
      const read = readOf(run, span, node);
      if (write) writes.push(write);
      if (read) reads.push(read);
    }
  }
  const latestFirst = (a: Use, b: Use): number => b.to - a.to || b.from - a.from;
  return { writes: writes.sort(latestFirst), reads: reads.sort(latestFirst) };
}
