import type { Caller } from '#access';
import {
  answersFor,
  type Difference,
  differencesBetween,
  type Picture,
  filedPictureOf,
  mayNotTell,
  pastTheLimit,
  type Views,
} from '#governance';
import { ChangeReader } from '#ledger';
import { type GraphNode, nodesWithIds, type View } from '#lineage';
import { getOrCreate, memoize, mustGet, type RecordedClaim, type Resolution } from '#model';
import type { Calendar } from '#time';
import { type Filed, filingsIn } from './filings.js';
import { wordsWithin } from './wording.js';

export type FilingState = 'AS_FILED' | 'RESTATED' | 'CANNOT_TELL' | 'VOID' | Resolution['outcome'];

export interface Resolved extends Resolution {
  readonly claim: RecordedClaim<'resolution'>;
}

/** One commit that changed the upstream of a filing. */
export interface Restatement {
  /** Null for a proposal that is read as if merged. */
  readonly commit: number | null;
  readonly filing: Pin;
  readonly cause: 'CORRECTION' | 'UPGRADE';
  readonly differences: readonly Difference[];
  /** The first resolution made after it. */
  readonly resolution: Resolved | null;
}

/** A report at a past moment. It is a filing's, or has an id that no filing has. */
export type Pin = Pick<Filed, 'id' | 'report' | 'producedAt' | 'commit' | 'lookback'> & {
  readonly claim: Pick<Filed['claim'], 'subject'>;
  readonly voiding?: Filed['voiding'];
};

/** What reading a filing needs. */
export interface Sources {
  readonly views: Views;
  readonly calendar: Calendar;
}

/** The report when it was produced: as its pinned commit knew it, or as the view that lists the filing does. */
export async function reportOf(filing: Pin, known: 'AS_FILED' | 'NOW', views: Views): Promise<GraphNode> {
  const asOf = filing.producedAt;
  return reportIn(
    known === 'NOW' ? filing.report.view.at(asOf) : await views({ asOf, commit: filing.commit }),
    filing,
  );
}

async function reportIn(view: View, { report, claim }: Pin): Promise<GraphNode> {
  // A filing made after an alias may be pinned to a commit that knew the report by its other name alone.
  const known = new Set(
    (await view.snapshot.names.byIds([claim.subject, ...report.ids])).map(({ id }) => id),
  );
  const id = [claim.subject, ...report.ids].find((one) => known.has(one)) ?? claim.subject;
  return mustGet(await nodesWithIds(view, [id]), id);
}

/** The pictures of one filing's upstream at each commit that a request asks about. */
class Pictures {
  private readonly byCommit = new Map<number | null, Promise<Picture>>();

  constructor(private readonly filing: Pin) {}

  /** Null stands for the view that lists the filing, with any proposal. */
  async between(before: number, after: number | null, sources: Sources): Promise<Difference[]> {
    const { producedAt, lookback } = this.filing;
    const [was, is] = await Promise.all([this.at(before, sources), this.at(after, sources)]);
    return differencesBetween(was, is, wordsWithin(producedAt, lookback, sources.calendar));
  }

  /** Whether a comparison of that commit with the listing view leaves a part of the upstream out. */
  async isCutSince(commit: number, sources: Sources): Promise<boolean> {
    const pictures = await Promise.all([this.at(commit, sources), this.at(null, sources)]);
    return pictures.some(({ truncated }) => truncated);
  }

  private at(commit: number | null, { views }: Sources): Promise<Picture> {
    const { filing } = this;
    const { view } = filing.report;
    const key = commit === view.snapshot.commit && !view.moment.overlay ? null : commit;
    return getOrCreate(this.byCommit, key, async () => {
      const then =
        key === null ? view.at(filing.producedAt) : await views({ asOf: filing.producedAt, commit: key });
      return filedPictureOf(await reportIn(then, filing), filing.lookback);
    });
  }
}

const picturesOf = memoize((filing: Pin) => new Pictures(filing));

/** Oldest first. A refiling whose new filing is void has answered nothing, and is left out. */
export async function resolutionsOf({ id, report, claim }: Pin): Promise<Resolved[]> {
  const claims = await report.view.snapshot.claims.about([claim.subject], ['resolution']);
  const voidings = await report.view.snapshot.claims.about(report.ids, ['voiding']);
  const voided = new Set<number | undefined>(voidings.map(({ value }) => value.filing));
  return claims
    .filter(({ value }) => value.filing === id && !voided.has(value.refiledAs))
    .map((one) => ({ ...one.value, claim: one }));
}

export function differencesAfter(filing: Pin, commit: number, sources: Sources): Promise<Difference[]> {
  return picturesOf(filing).between(commit, null, sources);
}

export function differencesSinceFiled(filing: Pin, sources: Sources): Promise<Difference[]> {
  return differencesAfter(filing, filing.commit, sources);
}

/**
 * Gives the reason why a change after that commit may have gone unseen, or null if none can have. However large the
 * upstream, it is the same for as long as no commit reaches back to when the report was produced.
 */
export async function cannotTellAfter(filing: Pin, commit: number, sources: Sources): Promise<string | null> {
  const { view } = filing.report;
  if (!mayNotTell(view) || !(await picturesOf(filing).isCutSince(commit, sources))) return null;
  const changes = new ChangeReader(view.snapshot.session.sql);
  const latest = view.moment.overlay
    ? 'The proposal'
    : (await changes.between(commit, view.snapshot.commit, filing.producedAt))
        .map((one) => `Commit ${one}`)
        .at(-1);
  return latest === undefined ? null : `${pastTheLimit(view)} ${latest} may change the rest.`;
}

/** Why a change that its owner has not answered may have gone unseen. Null where none can have. */
export async function cannotTellOf(filing: Pin, sources: Sources): Promise<string | null> {
  const last = (await resolutionsOf(filing)).at(-1);
  return filing.voiding || last?.outcome === 'REFILED'
    ? null
    : cannotTellAfter(filing, last?.commit ?? filing.commit, sources);
}

/** A refiled one stays so, since later changes are for the filing that took its place. */
export async function stateOf(filing: Pin, sources: Sources): Promise<FilingState> {
  if (filing.voiding) return 'VOID';
  const last = (await resolutionsOf(filing)).at(-1);
  if (last?.outcome === 'REFILED') return 'REFILED';
  const differs = (await differencesSinceFiled(filing, sources)).length > 0;
  if (!differs && (await cannotTellAfter(filing, filing.commit, sources)) === null) return 'AS_FILED';
  if (!last) return differs ? 'RESTATED' : 'CANNOT_TELL';
  if ((await differencesAfter(filing, last.commit, sources)).length > 0) return 'RESTATED';
  return (await cannotTellAfter(filing, last.commit, sources)) === null ? 'IMMATERIAL' : 'CANNOT_TELL';
}

/** Whether a filing in this state waits for an answer from its owner. */
const isWaiting = (state: FilingState): boolean => state === 'RESTATED' || state === 'CANNOT_TELL';

interface FilingFilter {
  readonly report: GraphNode | null;
  readonly state?: FilingState | null;
  readonly waiting?: boolean;
  readonly owner: Caller | null;
}

const EACH_COMPARED = 32;

/**
 * Finds the commits by halving, comparing the upstream itself, so that a change by alias, suppression, handover or
 * naming rule is found like any other. In a long run of commits, two that cancel out may go unlisted.
 */
export async function restatementsOf(filing: Pin, sources: Sources): Promise<Restatement[]> {
  const { snapshot, moment } = filing.report.view;
  const [pictures, resolutions] = [picturesOf(filing), await resolutionsOf(filing)];
  const changes = new ChangeReader(snapshot.session.sql);
  const upgrades = await changes.upgradeStretches(filing.commit, snapshot.commit);
  const search = async (before: number, commits: readonly number[]): Promise<Restatement[]> => {
    const commit = commits.at(-1);
    if (commit === undefined) return [];
    const differences = await pictures.between(before, commit, sources);
    if (differences.length === 0 && (commits.length === 1 || commits.length > EACH_COMPARED)) return [];
    if (commits.length === 1) {
      const cause = upgrades.some(({ first, last }) => first <= commit && commit <= last)
        ? 'UPGRADE'
        : 'CORRECTION';
      return [
        {
          commit,
          filing,
          cause,
          differences,
          resolution: resolutions.find((one) => one.commit >= commit) ?? null,
        },
      ];
    }
    const [earlier, later] = [commits.slice(0, commits.length >> 1), commits.slice(commits.length >> 1)];
    return [...(await search(before, earlier)), ...(await search(earlier.at(-1) ?? before, later))];
  };
  // Each resolution is a stop, so that what was resolved stays listed even if it is undone later.
  const found: Restatement[][] = [];
  let before = filing.commit;
  for (const stop of [...resolutions.map(({ commit }) => commit), snapshot.commit]) {
    found.push(await search(before, await changes.between(before, stop, filing.producedAt)));
    before = stop;
  }
  const proposed = moment.overlay ? await pictures.between(snapshot.commit, null, sources) : [];
  return [
    ...found.flat(),
    ...(proposed.length > 0
      ? [{ commit: null, filing, cause: 'CORRECTION' as const, differences: proposed, resolution: null }]
      : []),
  ];
}

export async function findFilings(
  view: View,
  { report, state, waiting, owner }: FilingFilter,
  sources: Sources,
): Promise<Filed[]> {
  const found: Filed[] = [];
  for (const filing of await filingsIn(view)) {
    if ((report && filing.report.id !== report.id) || (owner && !(await answersFor(owner, filing.report))))
      continue;
    if (waiting && !isWaiting(await stateOf(filing, sources))) continue;
    if (state == null || (await stateOf(filing, sources)) === state) found.push(filing);
  }
  return found;
}
