import {
  cannotTellOf,
  type Filed,
  lateEventsOf,
  reportOf,
  requireFiling,
  type Restatement,
  restatementsOf,
  sameNodeIn,
  type Sources,
  stateOf,
} from '#audit';
import { ownLookbackOf, partiesIn, type Views } from '#governance';
import type { At, Ledger } from '#ledger';
import { type GraphNode, requireNode, View } from '#lineage';
import { chunks, getOrCreate, VarveError } from '#model';
import { Calendar, formatInstant, parseInstant } from '#time';
import {
  type Account,
  type CommitRecord,
  type Correction,
  type Dossier,
  DOSSIER_VERSION,
  type FilingRecord,
  type Question,
} from '../dossier.js';
import { accountOf, commitsOf } from './account.js';
import { noticesOf } from './notices.js';
import { ascending, changeRecord, commitRecord, partyRecord, placeRecord } from './records.js';
import { runsRecord } from './runs.js';

export type Subject =
  | { readonly filing: number }
  | {
      readonly report: { readonly namespace?: string | null; readonly name: string };
      readonly at: At;
      /** By default the report's own period. */
      readonly lookback?: number | null;
    };

interface Pinned {
  readonly filing: Filed | null;
  readonly then: GraphNode;
  readonly now: GraphNode;
  readonly lookback: number;
  readonly restatements: readonly Restatement[];
}

/** "Now" is the latest commit unless given. Its views are of commits alone, so no proposal can show in it. */
export async function dossierOf(
  ledger: Ledger,
  subject: Subject,
  calendar: Calendar,
  nowCommit?: number,
): Promise<Dossier> {
  const moments = ledger.moments();
  const opened = new Map<string, Promise<View>>();
  const views: Views = (at) =>
    getOrCreate(opened, [at.asOf, at.knownAt, at.commit].join(), async () =>
      View.open(ledger, await moments.resolve(at)),
    );
  const sources = { views, calendar };
  const { filing, then, now, lookback, restatements } = await pinned(subject, nowCommit, sources);

  // A pack of version 0.1.0 must be answered again exactly as it was.
  const inFull = now.view.moment.head.queryRules >= 2;
  const inspection = { ...sources, lookback, ...(inFull && filing && { filedAt: filing.filedAt }) };
  const account = async (report: GraphNode): Promise<Account> => ({
    ...(await accountOf(report, inspection)),
    ...(inFull && { runs: await runsRecord(report, inspection) }),
  });
  const asKnownThen = await account(then);
  const asKnownNow = now.view.snapshot.commit === asKnownThen.commit ? asKnownThen : await account(now);
  const corrections: Correction[] = [];
  for (const restatement of restatements) {
    const late = inFull ? await lateEventsRecord(restatement, views) : {};
    corrections.push(...correctionRecord(restatement).map((correction) => ({ ...correction, ...late })));
  }
  const reliedOn = new Set([
    ...[asKnownThen, asKnownNow].flatMap(commitsOf),
    ...corrections.flatMap(({ commit, resolution }) => [commit, resolution?.commit ?? []].flat()),
    ...(filing ? [filing.id] : []),
    ...(filing?.voiding ? [filing.voiding.commit] : []),
  ]);
  const commits = await commitRecords(
    ledger,
    ascending([...reliedOn, asKnownThen.commit, asKnownNow.commit]),
  );
  const content = {
    filing: filing && (await filingRecord(filing, sources)),
    corrections,
    asKnownThen,
    asKnownNow,
    commits,
  };
  return {
    format: 'varve-dossier',
    version: DOSSIER_VERSION,
    question: {
      report: { namespace: then.namespace, name: then.name },
      filing: filing?.id ?? null,
      asOf: formatInstant(then.view.asOf),
      commit: asKnownThen.commit,
      lookback,
      nowCommit: asKnownNow.commit,
      timeZone: calendar.zone,
    },
    notices: noticesOf(
      content,
      commits.filter(({ number }) => reliedOn.has(number)),
      (await ledger.status()).simulated,
    ),
    ...content,
  };
}

export function askAgain(
  ledger: Ledger,
  { filing, report, asOf, commit, lookback, nowCommit, timeZone }: Question,
): Promise<Dossier> {
  const subject =
    filing === null ? { report, at: { asOf: parseInstant(asOf), commit }, lookback } : { filing };
  return dossierOf(ledger, subject, new Calendar(timeZone), nowCommit);
}

async function pinned(subject: Subject, nowCommit: number | undefined, sources: Sources): Promise<Pinned> {
  const { views } = sources;
  const present = nowCommit ?? (await views({})).snapshot.commit;
  if ('filing' in subject) {
    const filing = await requireFiling(await views({ commit: present }), subject.filing);
    const [then, now] = [await reportOf(filing, 'AS_FILED', views), await reportOf(filing, 'NOW', views)];
    return {
      filing,
      then,
      now,
      lookback: filing.lookback,
      restatements: await restatementsOf(filing, sources),
    };
  }
  const { report, at } = subject;
  const then = await requireNode(await views(at), { ...report, kind: 'DATASET' });
  const lookback = subject.lookback ?? (await ownLookbackOf(then));
  const { asOf, snapshot } = then.view;
  if (nowCommit !== undefined && nowCommit < snapshot.commit)
    throw new VarveError('BAD_USER_INPUT', 'nowCommit is before commit.');
  // `knownAt` may have waited for a commit that was not there a moment ago.
  const now =
    (await sameNodeIn(await views({ asOf, commit: Math.max(present, snapshot.commit) }), then)) ?? then;
  // A moment is pinned as a filing is. No filing has the id 0, so nothing resolves its corrections.
  const pin = {
    id: 0,
    report: now,
    producedAt: asOf,
    commit: snapshot.commit,
    lookback,
    claim: { subject: then.id },
  };
  return { filing: null, then, now, lookback, restatements: await restatementsOf(pin, sources) };
}

function correctionRecord({ commit, differences, resolution }: Restatement): Correction[] {
  const resolved = resolution && {
    outcome: resolution.outcome,
    refiledAs: resolution.refiledAs ?? null,
    commit: resolution.claim.commit,
  };
  return commit === null
    ? []
    : [{ commit, differences: differences.map(changeRecord), resolution: resolved }];
}

async function lateEventsRecord(
  { filing, commit }: Restatement,
  views: Views,
): Promise<Pick<Correction, 'lateEvents'>> {
  const late = commit === null ? null : await lateEventsOf(filing, commit, views);
  if (!late) return {};
  const runs = late.runs.map(({ node, at, ...run }) => ({
    ...run,
    node: placeRecord(node),
    at: formatInstant(at),
  }));
  return { lateEvents: { ...late, runs } };
}

async function filingRecord(filing: Filed, sources: Sources): Promise<FilingRecord> {
  const { id, period, producedAt, filedAt, reference = null, reconstructed } = filing;
  const party = (await partiesIn(await sources.views({ commit: id }))).withSurrogate(filing.party);
  const cannotTell = await cannotTellOf(filing, sources);
  return {
    id,
    periodFrom: formatInstant(period.from),
    periodTo: formatInstant(period.to),
    producedAt: formatInstant(producedAt),
    filedAt: formatInstant(filedAt),
    party: party && partyRecord(party),
    ...(filing.voiding && { voidedBy: filing.voiding.commit }),
    ...{ reference, reconstructed, state: await stateOf(filing, sources) },
    ...(cannotTell !== null && { cannotTell }),
  };
}

async function commitRecords(ledger: Ledger, numbers: readonly number[]): Promise<CommitRecord[]> {
  const records: CommitRecord[] = [];
  for (const part of chunks(numbers, 1000))
    records.push(...(await ledger.commits.byNumbers(part)).reverse().map(commitRecord));
  return records;
}
