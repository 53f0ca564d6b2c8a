import { byName, calculationsOf, type Lineage } from '#lineage';
import { formatInstant } from '#time';
import type { Account } from '../dossier.js';
import { placeRecord } from './records.js';

/** A pack of version 0.1.0 has no such entry, and must still equal what its question gives. */
export async function calculationRecords(traces: Lineage): Promise<Pick<Account, 'calculations'>> {
  if (traces.view.moment.head.queryRules < 2) return {};
  const calculations = (await calculationsOf(traces)).toSorted((a, b) => byName(a.node, b.node));
  return {
    calculations: calculations.map(({ node, job, kind, field, expression, origin, changed }) => ({
      of: placeRecord(node),
      job: placeRecord(job),
      kind,
      field,
      expression,
      origin,
      changedAt: changed && formatInstant(changed.at),
      previous: changed?.from ?? null,
    })),
  };
}
