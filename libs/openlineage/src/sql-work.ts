import { type NodeId, nodeId } from '#model';
import type { JobFacets, SentDataset } from './facets.js';

export interface SqlTable {
  readonly id: NodeId;
  readonly name: string;
  /** Empty where the event gives no schema. */
  readonly columns: readonly string[];
}

/** An event's SQL, with the datasets that its tables must be among. */
export interface SqlWork {
  readonly query: string;
  readonly dialect: string;
  readonly inputs: readonly SqlTable[];
  readonly outputs: readonly SqlTable[];
}

export function sqlWorkOf(
  { sql, lineage, jobType }: JobFacets,
  inputs: readonly SentDataset[],
  outputs: readonly SentDataset[],
): SqlWork | undefined {
  const [first] = outputs;
  if (!sql || lineage || !first || inputs.length === 0) return undefined;
  if (outputs.every(({ facets }) => Object.keys(facets.columnLineage?.fields ?? {}).length > 0))
    return undefined;
  const tableOf = (dataset: SentDataset): SqlTable => ({
    id: nodeId('DATASET', dataset),
    // Spark names a table's folder, and gives the name that SQL uses as a symlink.
    name: dataset.facets.symlinks?.identifiers?.find(({ type }) => type === 'TABLE')?.name ?? dataset.name,
    columns: dataset.facets.schema?.fields?.map(({ name }) => name) ?? [],
  });
  const store =
    jobType?.integration?.toUpperCase() === 'SPARK' ? 'spark' : first.namespace.split(':', 1).join();
  return {
    query: sql.query,
    dialect: sql.dialect ?? store,
    inputs: inputs.map(tableOf),
    outputs: outputs.map(tableOf),
  };
}
