import type { Caller } from '#access';
import { ownerActedFor } from '#governance';
import type { Ledger } from '#ledger';
import { type Claim, FILINGS_SOURCE, groupBy, type Resolution, unique, VarveError } from '#model';
import { FOREVER } from '#time';
import { type Filed, requireFiling } from './filings.js';
import { cannotTellAfter, differencesAfter, type Sources, stateOf } from './restatements.js';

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
  VOID: 'it is void',
};

/** Answers all that has changed upstream of a filing so far. `filing` is read at the time of the act. Gives the commit. */
export async function resolveRestatement(
  ledger: Ledger,
  filing: Filed,
  request: ResolveRequest,
  sources: Sources,
): Promise<number> {
  const { caller, outcome, reason, refiledAs, seenAt } = request;
  const { id, report } = filing;
  await ownerActedFor(caller, report, 'resolve a restatement', request.party);
  const state = await stateOf(filing, sources);
  // An owner who called it immaterial may yet decide to refile.
  if (state !== 'RESTATED' && state !== 'CANNOT_TELL' && !(state === 'IMMATERIAL' && outcome === 'REFILED'))
    throw new VarveError('CONFLICT', `Filing ${id} is not restated: ${SETTLED[state]}.`);
  if (seenAt != null && (await mayDifferAfter(filing, Math.max(seenAt, filing.commit), sources)))
    throw new VarveError(
      'CONFLICT',
      `More has changed upstream of filing ${id} since commit ${seenAt}. Read it again.`,
    );
  if (refiledAs != null) await checkRefiling(filing, outcome, refiledAs);
  return recordResolutions(ledger, caller, reason, [{ filing, outcome, refiledAs }]);
}

async function mayDifferAfter(filing: Filed, commit: number, sources: Sources): Promise<boolean> {
  const differences = await differencesAfter(filing, commit, sources);
  return differences.length > 0 || (await cannotTellAfter(filing, commit, sources)) !== null;
}

interface Answer {
  readonly filing: Filed;
  readonly outcome: Resolution['outcome'];
  readonly refiledAs?: number | null;
}

/** Records an owner's answers in one commit, unless someone else has answered one of them meanwhile. */
export function recordResolutions(
  ledger: Ledger,
  caller: Caller,
  reason: string,
  answers: readonly Answer[],
): Promise<number> {
  if (caller.person.id !== caller.id)
    throw new VarveError('FORBIDDEN', "A person resolves a restatement; a pipeline's key cannot.");
  return ledger.write(async (draft) => {
    const subjects = unique(answers.map(({ filing }) => filing.claim.subject));
    const recorded = groupBy(await draft.claims.about(subjects, ['resolution']), ({ value }) => value.filing);
    const claims = answers.map(({ filing, outcome, refiledAs }): Claim => {
      const commit = filing.report.view.snapshot.commit;
      if (recorded.get(filing.id)?.some((one) => one.commit > commit))
        throw new VarveError('CONFLICT', `Someone has just resolved filing ${filing.id}. Read it again.`);
      return {
        origin: 'MODELED',
        source: FILINGS_SOURCE,
        subject: filing.claim.subject,
        aspect: 'resolution',
        key: `${draft.commit}:${filing.id}`,
        value: { filing: filing.id, commit, outcome, ...(refiledAs != null && { refiledAs }) },
        from: draft.at,
        to: FOREVER,
      };
    });
    await draft.record({ close: [], open: claims });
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
  if (other.voiding) throw new VarveError('BAD_USER_INPUT', `Filing ${refiledAs} is void.`);
  const samePeriod = other.period.from === period.from && other.period.to === period.to;
  if (other.report.id !== report.id || !samePeriod || other.filedAt <= filedAt)
    throw new VarveError(
      'BAD_USER_INPUT',
      `Filing ${refiledAs} is not a later filing of the same report and period as filing ${id}.`,
    );
}
