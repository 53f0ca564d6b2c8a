import { groupBy, uniqueBy } from '#model';
import type { Account, CalculationRecord } from '../dossier.js';
import { titleOf } from './words.js';

const KINDS = { FIELD: '', FILTER: ', its rows', WHOLE: ', all of its logic' };

type LineCalculation = CalculationRecord & {
  /** It is null for a dataset behind a step with no field detail, which any line beyond that step may depend on. */
  readonly line: string | null;
  readonly title: string;
};

/** Gives the calculations on each line's trace, from the line back towards its origins. */
export function calculationsByLine({ lines, steps, calculations = [] }: Account): LineCalculation[] {
  const byPlace = groupBy(calculations, ({ of }) => of.id);
  const listed = new Set<string>();
  const under = (line: string | null, records: readonly CalculationRecord[]): LineCalculation[] =>
    uniqueBy(
      records.map((one) => ({
        ...one,
        line,
        title: titleOf({ ...one.of, field: one.field }) + KINDS[one.kind],
      })),
      ({ of, title, job, expression }) => JSON.stringify([of.namespace, title, job.id, expression]),
    );
  const ofLines = lines.flatMap(({ id, name, trace }) => {
    const sources = trace.flatMap((index) => steps[index]?.from ?? []).filter(({ field }) => field !== null);
    const places = [id, ...sources.map((source) => source.id)];
    for (const place of places) listed.add(place);
    return under(
      name,
      places.flatMap((place) => byPlace.get(place) ?? []),
    );
  });
  return [
    ...ofLines,
    ...under(
      null,
      calculations.filter(({ of }) => !listed.has(of.id)),
    ),
  ];
}
