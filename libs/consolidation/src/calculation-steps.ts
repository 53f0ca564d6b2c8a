// A script may write one table with several statements, each in an event of its own. Their claims replace each other,
// so each says which execution made it, and readers take those of one execution together.
import { type Calculation, fingerprint, type Occurrence, uniqueBy } from '#model';

export type EventOfAnyRun = Occurrence & {
  readonly runId?: string | null;
  readonly parentRunId?: string | null;
};

export const executionIdOf = ({ parentRunId, runId }: EventOfAnyRun): string => parentRunId ?? runId ?? '';

/** A run that repeats the only statement of its job leaves the calculation as it is, and so makes no new version. */
export function calculationAfter(
  held: Calculation | undefined,
  { formulas }: Calculation,
  event: EventOfAnyRun,
): Calculation {
  const execution = executionIdOf(event);
  const isSibling = held?.step?.execution === execution;
  const print = fingerprint(formulas);
  if (held && fingerprint(held.formulas) === print && (isSibling || !held.step?.follows)) return held;
  if (execution === '') return { formulas };
  const displaced = isSibling && held.step.at === event.at ? [...held.step.alongside, held.formulas] : [];
  const alongside = uniqueBy(displaced, fingerprint).filter((other) => fingerprint(other) !== print);
  return { formulas, step: { execution, at: event.at, follows: isSibling, alongside } };
}
