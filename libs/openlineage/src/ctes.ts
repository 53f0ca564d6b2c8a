import type { Name } from '#model';
import type { SentDataset } from './facets.js';

const CTE = /(?:\bwith(?:\s+recursive)?|,)\s*["`[]?(\w+)["`\]]?\s+as\s*(?:(?:not\s+)?materialized\s*)?\(/gi;

/**
 * dbt's column lineage can give a common table expression as a source dataset. Taken at its word it would be a
 * node that ends traces, shared by every model that uses the same name. The fields that lose a source so are
 * listed as `untraced`.
 */
export function withoutCteSources(
  output: SentDataset,
  sql: string | undefined,
  inputs: readonly Name[],
): SentDataset {
  const { columnLineage } = output.facets;
  if (!columnLineage?.fields || sql === undefined) return output;
  const ctes = new Set(
    Array.from(sql.replace(/--.*|\/\*[^]{0,2000}?\*\//g, ' ').matchAll(CTE), ([, name]) =>
      name?.toLowerCase(),
    ),
  );
  const isReal = ({ name }: Name): boolean =>
    !ctes.has(name.toLowerCase()) || inputs.some((input) => input.name === name);
  const fields = Object.entries(columnLineage.fields)
    .map(([field, entry]) => [field, { ...entry, inputFields: entry.inputFields.filter(isReal) }] as const)
    .filter(([, { inputFields }]) => inputFields.length > 0);
  const kept = { fields: Object.fromEntries(fields), dataset: columnLineage.dataset?.filter(isReal) };
  const untraced = Object.entries(columnLineage.fields).flatMap(([field, { inputFields }]) =>
    inputFields.every(isReal) ? [] : field,
  );
  return { ...output, untraced, facets: { ...output.facets, columnLineage: kept } };
}
