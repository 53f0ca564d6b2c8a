import type { Caller } from '#access';
import { ownerActedFor, type Views } from '#governance';
import type { Ledger } from '#ledger';
import { everywhere, type GraphNode, lineageOf, nodesWithIds, type View } from '#lineage';
import { type Claim, type Filing, FILINGS_SOURCE, mustGet, type RecordedClaim, VarveError } from '#model';
import { DAY, FOREVER, type Instant, type Period } from '#time';
import { repeatFinder } from './repeats.js';
import { sameNodeIn } from './upstream.js';

/** A filing, as one view knows it. */
export interface Filed extends Filing {
  /** The number of the commit that recorded it. */
  readonly id: number;
  /** At the moment of the view that lists it. */
  readonly report: GraphNode;
  readonly claim: RecordedClaim<'filing'>;
  /** It is there if an owner has said that the filing was recorded by mistake. */
  readonly voiding: RecordedClaim<'voiding'> | null;
}

/** Those filed by the view's moment, the latest first. */
export async function filingsIn(view: View): Promise<Filed[]> {
  const claims = await everywhere(view, 'filing');
  const voidings = new Map((await everywhere(view, 'voiding')).map((one) => [one.value.filing, one]));
  const reports = await nodesWithIds(
    view,
    claims.map(({ subject }) => subject),
  );
  return claims
    .map((claim) => ({
      ...claim.value,
      id: Number(claim.key),
      report: mustGet(reports, claim.subject),
      claim,
      voiding: voidings.get(Number(claim.key)) ?? null,
    }))
    .sort((a, b) => b.filedAt - a.filedAt || b.id - a.id);
}

export async function requireFiling(view: View, id: number): Promise<Filed> {
  const filing = (await filingsIn(view)).find((one) => one.id === id);
  if (filing) return filing;
  throw new VarveError('NOT_FOUND', `No filing ${id} is known at that moment.`);
}

export interface FilingRequest {
  readonly caller: Caller;
  readonly period: Period;
  /** By default when it was filed. */
  readonly producedAt?: Instant | null;
  /** The start of the day, where `producedAt` stands for a bare date. */
  readonly producedFrom?: Instant | null;
  /** By default now. */
  readonly filedAt?: Instant | null;
  /** By default the last before it was filed or, where that knew nothing of the report's sources, the latest. */
  readonly commit?: number | null;
  /** Days. By default the fewest that cover the period. */
  readonly lookback?: number | null;
  readonly party?: string | null;
  readonly reference?: string | null;
  readonly reason?: string | null;
}

const refuse = (message: string): VarveError => new VarveError('BAD_USER_INPUT', message);

/** `report` is read at the time of the act. Gives the filing's id, which for a repeat is the first one's. */
export async function recordFiling(
  ledger: Ledger,
  report: GraphNode,
  request: FilingRequest,
  views: Views,
): Promise<{ id: number; repeated: boolean }> {
  const { caller, period, reference } = request;
  if (report.kind !== 'DATASET') throw refuse('Only a report or another dataset can be filed.');
  const party = await ownerActedFor(caller, report, 'file it', request.party);
  const times = timesOf(request, report.view.asOf);
  const pinned = await pinOf(report, times, request.commit, views);
  const value: Filing = {
    ...{ period, ...times, party: party.surrogate },
    commit: pinned.snapshot.commit,
    reconstructed: pinned.moment.head.at > times.filedAt,
    ...(reference != null && { reference }),
  };
  const findRepeat = await repeatFinder(report, request, value, views);
  return ledger.write(async (draft) => {
    const first = await findRepeat(draft);
    if (first !== null) return { id: first, repeated: true };
    const fact = { subject: report.id, aspect: 'filing', key: String(draft.commit), value } as const;
    const claim: Claim = {
      ...fact,
      origin: 'MODELED',
      source: FILINGS_SOURCE,
      from: times.filedAt,
      to: FOREVER,
    };
    await draft.record({ close: [], open: [claim] });
    await draft.seal({
      kind: 'FILING',
      actor: caller,
      author: caller.person,
      reason: request.reason ?? `File ${report.name}`,
    });
    return { id: draft.commit, repeated: false };
  });
}

type Times = Pick<Filing, 'producedAt' | 'producedFrom' | 'filedAt' | 'lookback'>;

function timesOf({ period, ...request }: FilingRequest, now: Instant): Times {
  const filedAt = request.filedAt ?? now;
  const producedAt = request.producedAt ?? filedAt;
  if (period.to <= period.from) throw refuse('The period ends before it starts.');
  if (filedAt > now) throw refuse('The time of filing has not come yet. Record a filing once it is made.');
  if (producedAt > filedAt) throw refuse('A report cannot be produced after it is filed.');
  if (producedAt < period.to - DAY) throw refuse("A report cannot be produced before the period's last day.");
  const covering = Math.max(0, Math.ceil((producedAt - period.from) / DAY));
  const lookback = request.lookback ?? covering;
  if (lookback < covering)
    throw refuse(`A lookback of ${lookback} days does not cover the period, which takes ${covering}.`);
  // With no time given, all that is known is that it was produced between the period's last day and its filing.
  const producedFrom = request.producedAt == null ? period.to - DAY : (request.producedFrom ?? producedAt);
  return { producedAt, filedAt, lookback, ...(producedFrom < producedAt && { producedFrom }) };
}

async function pinOf(
  report: GraphNode,
  { producedAt: asOf, filedAt, lookback }: Times,
  commit: number | null | undefined,
  views: Views,
): Promise<View> {
  const knowsSources = async (view: View): Promise<boolean> => {
    const node = await sameNodeIn(view, report);
    return (
      node !== null && (await lineageOf(node, { direction: 'UPSTREAM', depth: 1, lookback })).edges.length > 0
    );
  };
  if (commit != null) {
    const earliest = (await views({ knownAt: asOf })).snapshot.commit;
    if (commit < earliest)
      throw refuse(
        `Commit ${earliest} was known when the report was produced, so it cannot be pinned to commit ${commit}.`,
      );
  }
  const choices =
    commit == null ? [{ knownAt: filedAt }, { commit: report.view.snapshot.commit }] : [{ commit }];
  for (const choice of choices) {
    const view = await views({ asOf, ...choice });
    if (await knowsSources(view)) return view;
  }
  throw refuse(`Nothing is known to have fed ${report.name} when it was produced. Model its sources first.`);
}
