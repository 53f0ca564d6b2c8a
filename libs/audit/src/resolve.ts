import type { Caller } from '#access';
import { ownerActedFor } from '#governance';
import type { Ledger } from '#ledger';
import { type Claim, FILINGS_SOURCE, type Resolution, VarveError } from '#model';
import { FOREVER } from '#time';
import { type Filed, requireFiling } from './filings.js';
import { differencesAfter, resolutionsOf, type Sources, stateOf } from './restatements.js';

export interface ResolveRequest {
  readonly caller: Caller;
  readonly outcome: Resolution['outcome'];
  readonly reason: string;
  readonly refiledAs?: number | null;
  /** The commit at which the owner read the restatement. By default the latest. */
  readonly seenAt?: number | null;
  readonly party?: string | null;
}

const SETTLED = {
  AS_FILED: 'nothing upstream of it has changed',
  IMMATERIAL: 'its changes have been resolved as immaterial',
  REFILED: 'it has been refiled',
};

/** Answers all that has changed upstream of a filing so far. `filing` is read at the time of the act. Gives the commit. */
export async function resolveRestatement(
  ledger: Ledger,
  filing: Filed,
  request: ResolveRequest,
  sources: Sources,
): Promise<number> {
  const { caller, outcome, reason, refiledAs, seenAt } = request;
  const {
    id,
    report,
    claim: { subject },
  } = filing;
  await ownerActedFor(caller, report, 'resolve a restatement', request.party);
  if (caller.person.id !== caller.id)
    throw new VarveError('FORBIDDEN', "A person resolves a restatement; a pipeline's key cannot.");
  const state = await stateOf(filing, sources);
  // An owner who called it immaterial may yet decide to refile.
  if (state !== 'RESTATED' && !(state === 'IMMATERIAL' && outcome === 'REFILED'))
    throw new VarveError('CONFLICT', `Filing ${id} is not restated: ${SETTLED[state]}.`);
  if (seenAt != null && (await differencesAfter(filing, Math.max(seenAt, filing.commit), sources)).length > 0)
    throw new VarveError(
      'CONFLICT',
      `More has changed upstream of filing ${id} since commit ${seenAt}. Read it again.`,
    );
  if (refiledAs != null) await checkRefiling(filing, outcome, refiledAs);
  const known = (await resolutionsOf(filing)).length;

  const value: Resolution = {
    filing: id,
    commit: report.view.snapshot.commit,
    outcome,
    ...(refiledAs != null && { refiledAs }),
  };
  return ledger.write(async (draft) => {
    const recorded = (await draft.claims.about([subject], ['resolution'])).filter(
      (one) => one.value.filing === id,
    );
    if (recorded.length > known)
      throw new VarveError('CONFLICT', `Someone has just resolved filing ${id}. Read it again.`);
    const fact = { subject, aspect: 'resolution', key: String(draft.commit), value } as const;
    const claim: Claim = { ...fact, origin: 'MODELED', source: FILINGS_SOURCE, from: draft.at, to: FOREVER };
    await draft.record({ close: [], open: [claim] });
    await draft.seal({ kind: 'FILING', actor: caller, reason });
    return draft.commit;
  });
}

async function checkRefiling(
  { id, report, period, filedAt }: Filed,
  outcome: Resolution['outcome'],
  refiledAs: number,
): Promise<void> {
  if (outcome !== 'REFILED')
    throw new VarveError('BAD_USER_INPUT', 'refiledAs goes with the outcome REFILED only.');
  const other = await requireFiling(report.view, refiledAs);
  const samePeriod = other.period.from === period.from && other.period.to === period.to;
  if (other.report.id !== report.id || !samePeriod || other.filedAt <= filedAt)
    throw new VarveError(
      'BAD_USER_INPUT',
      `Filing ${refiledAs} is not a later filing of the same report and period as filing ${id}.`,
    );
}
