import { canonicalName, type NamedNode, namedNode } from '#model';
import type { JobFacets, SentDataset } from './facets.js';
import { fieldPathsOf } from './sources.js';

/** A dataset under the namespace and name by which SQL knows it, with the id of the name that the event lists. */
export interface SqlTable extends NamedNode {
  /** Empty where the event gives no schema. */
  readonly columns: readonly string[];
  /** The paths of the fields inside its struct columns. */
  readonly nestedFields: readonly string[];
  readonly hasFullSchema: boolean;
  /** The fields to which its column lineage gives a common table expression as a source. */
  readonly untraced: readonly string[];
  /** It is a file or a folder, and the event gives no table's name for it. */
  readonly isPath: boolean;
}

/** An event's SQL, with the datasets that the event lists. */
export interface SqlWork {
  readonly query: string;
  readonly dialect: string;
  /** Where it is false, the SQL is read only for its calculations. */
  readonly wantsEdges: boolean;
  readonly inputs: readonly SqlTable[];
  readonly outputs: readonly SqlTable[];
}

const FILE_STORE = /^(file|s3[an]?|gs|hdfs|viewfs|dbfs|abfss?|wasbs?|adl|s?ftp)(:|$)/i;

export function sqlWorkOf(
  { sql, lineage, jobType }: JobFacets,
  inputs: readonly SentDataset[],
  outputs: readonly SentDataset[],
): SqlWork | undefined {
  const first = outputs[0] ?? inputs[0];
  if (!sql) return undefined;
  // One statement into one output, whose columns the producer has traced, has nothing to add.
  const isTraced =
    Object.keys(outputs[0]?.facets.columnLineage?.fields ?? {}).length > 0 && !outputs[0]?.untraced?.length;
  const addsNoEdges = outputs.length === 1 && isTraced && !/;\s*[^\s;]/.test(sql.query);
  const integration = jobType?.integration?.toUpperCase();
  const store =
    integration === 'SPARK'
      ? 'spark'
      : (first?.namespace ?? '')
          .replace(/^jdbc:/, '')
          .split(':', 1)
          .join();
  return {
    query: sql.query,
    wantsEdges: !lineage && first !== undefined && !addsNoEdges,
    dialect: sql.dialect ?? store,
    inputs: inputs.map((input) => tableOf(input, integration)),
    outputs: outputs.map((output) => tableOf(output, integration)),
  };
}

function tableOf(dataset: SentDataset, integration: string | undefined): SqlTable {
  // Spark names a table's folder, and gives the name that SQL uses as a symlink.
  const symlink = dataset.facets.symlinks?.identifiers?.find(({ type }) => type?.toUpperCase() === 'TABLE');
  const { namespace, name } = namedNode('DATASET', symlink ?? dataset);
  const fields = dataset.facets.schema?.fields ?? [];
  const columns = fields.map((field) => canonicalName(field.name));
  const outermost = new Set(columns);
  // With no catalog, dbt sends only the columns that someone has documented, and those have no type as a rule.
  const isPartial = integration === 'DBT' && fields.some(({ type }) => !type);
  return {
    id: namedNode('DATASET', dataset).id,
    namespace,
    name,
    columns,
    nestedFields: fieldPathsOf(fields).filter((path) => !outermost.has(path)),
    hasFullSchema: columns.length > 0 && !isPartial,
    untraced: dataset.untraced ?? [],
    isPath: name.includes('/') || (!symlink && FILE_STORE.test(namespace)),
  };
}
