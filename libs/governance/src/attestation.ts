import type { Caller } from '#access';
import type { At, Ledger } from '#ledger';
import { type GraphNode, isOrigin, lineageOf, nodesNamed, perView, type View } from '#lineage';
import {
  type Attestation,
  ATTESTATIONS_SOURCE,
  type Claim,
  getOrCreate,
  type RecordedClaim,
  VarveError,
} from '#model';
import { DAY, FOREVER, type Instant } from '#time';
import { differencesOverTime } from './over-time.js';
import { ownerActedFor } from './authority.js';
import { partiesIn, type Party } from './parties.js';
import { type Difference, filedPictureOf } from './picture.js';
import { ownLookbackOf } from './report-period.js';
import { mayNotTell, pastTheLimit } from './verdicts.js';

/** Opens the model at another moment. */
export type Views = (at: At) => Promise<View>;

const REVIEW_AFTER = 365 * DAY;

export interface AttestOptions {
  /** The model at the time of the act, which tells who may attest. */
  readonly now: View;
  readonly caller: Caller;
  readonly party?: string | null;
  readonly reviewBy?: Instant | null;
  /** By default the report's own period. */
  readonly lookback?: number | null;
  readonly statement?: string | null;
}

/** Vouches for a report's upstream as it is at the node's moment. */
export async function attest(ledger: Ledger, report: GraphNode, options: AttestOptions): Promise<Standing> {
  const { now, caller } = options;
  const lookback = options.lookback ?? (await ownLookbackOf(report));
  const { asOf, snapshot } = report.view;
  const reviewBy = options.reviewBy ?? asOf + REVIEW_AFTER;
  if (report.kind !== 'DATASET')
    throw new VarveError('BAD_USER_INPUT', 'Only a report or another dataset can be attested.');
  if (report.view.moment.overlay)
    throw new VarveError('BAD_USER_INPUT', 'What is only proposed cannot be attested.');
  if (asOf > now.asOf)
    throw new VarveError('BAD_USER_INPUT', 'A moment that has not come cannot be attested.');
  if (reviewBy <= asOf)
    throw new VarveError('BAD_USER_INPUT', 'reviewBy must be after the moment that is attested.');
  if (caller.person.id !== caller.id)
    throw new VarveError('FORBIDDEN', "A person attests; a pipeline's key cannot.");
  if (
    (await lineageOf(report, { direction: 'UPSTREAM', depth: 1, lookback })).edges.length === 0 &&
    !(await isOrigin(report))
  )
    throw new VarveError(
      'BAD_USER_INPUT',
      `Nothing is known to feed ${report.name} at that moment, so there is nothing to attest.`,
    );
  const [present = report] = await nodesNamed(now, [report.id]);
  const party = await ownerActedFor(caller, present, 'attest it', options.party);
  const { truncated } = await lineageOf(report, { direction: 'UPSTREAM', lookback });
  const value: Attestation = { asOf, commit: snapshot.commit, lookback, party: party.surrogate, reviewBy };
  const recorded = await ledger.write(async (draft) => {
    const fact = { subject: report.id, aspect: 'attestation', key: String(draft.commit), value } as const;
    const claim: Claim<'attestation'> = {
      ...fact,
      origin: 'MODELED',
      source: ATTESTATIONS_SOURCE,
      from: asOf,
      to: FOREVER,
    };
    await draft.record({ close: [], open: [claim] });
    await draft.seal({
      kind: 'ATTESTATION',
      actor: caller,
      reason: options.statement ?? `Attest ${report.name}`,
    });
    return { ...claim, id: draft.previous.lastClaim + 1, commit: draft.commit };
  });
  return {
    claim: recorded,
    attested: report.view,
    party,
    reviewBy,
    lookback,
    overdue: false,
    changes: [],
    current: !truncated,
    cannotTell: truncated ? pastTheLimit(report.view) : null,
  };
}

/** An attestation as it stands at a later moment. */
export interface Standing {
  readonly claim: RecordedClaim<'attestation'>;
  /** The moment that was attested. */
  readonly attested: View;
  readonly party: Party | null;
  readonly reviewBy: Instant;
  readonly lookback: number;
  readonly overdue: boolean;
  /** What is different upstream since. */
  readonly changes: readonly Difference[];
  readonly current: boolean;
  /** Why not all of the upstream was compared, where that is so. */
  readonly cannotTell: string | null;
}

const standingsIn = perView<Map<string, Promise<Standing | null>>>(() => new Map());

/**
 * Of the attestations of moments up to the node's, the latest one's. A report is often attested after it is produced
 * and before it is filed, so with `filedAt` one of that time counts too, unless only the earlier one is current.
 */
export async function attestationOf(
  report: GraphNode,
  views: Views,
  filedAt?: Instant,
): Promise<Standing | null> {
  const earlier = await latestBy(report.view.asOf, report, views);
  if (filedAt === undefined) return earlier;
  const later = await latestBy(filedAt, report, views);
  return earlier?.current && !later?.current ? earlier : later;
}

function latestBy(until: Instant, report: GraphNode, views: Views): Promise<Standing | null> {
  return getOrCreate(standingsIn(report.view), `${report.id} ${until}`, async () => {
    const view = until === report.view.asOf ? report.view : report.view.at(until);
    const claims = await view.holding(report.ids, 'attestation');
    const [claim] = claims.toSorted((a, b) => b.from - a.from || b.id - a.id);
    if (!claim) return null;
    const { asOf, commit, lookback, party, reviewBy } = claim.value;
    const [attested, signed] = await Promise.all([views({ asOf, commit }), views({ commit: claim.commit })]);
    const [then = report] = await nodesNamed(attested, [claim.subject]);
    const [before, after] = await Promise.all([
      filedPictureOf(then, lookback),
      filedPictureOf(report, lookback),
    ]);
    const changes = differencesOverTime(before, asOf, after, report.view.asOf);
    const overdue = report.view.asOf >= reviewBy;
    // What a cut-off walk did not see cannot be vouched for.
    const isCut = mayNotTell(report.view) && (before.truncated || after.truncated);
    const current = !overdue && changes.length === 0 && !after.truncated && !isCut;
    return {
      claim,
      attested,
      party: (await partiesIn(signed)).withSurrogate(party),
      reviewBy,
      lookback,
      overdue,
      changes,
      current,
      cannotTell: isCut ? pastTheLimit(report.view) : null,
    };
  });
}
