import type * as Polyglot from '@polyglot-sql/sdk';
import type { NodeId, Transformation } from '#model';
import type { SqlTable } from '#openlineage';
import {
  aliased,
  as,
  findAll,
  identifier,
  type Node,
  qualifiedName,
  type Select,
  select,
  type TableName,
  type With,
} from './syntax.js';
import { NotFollowed } from './writes.js';

export type Parser = typeof Polyglot;

export interface Source {
  readonly dataset: NodeId;
  readonly field: string;
  readonly how: readonly Transformation[];
}

/** The one dataset whose name ends as the table's does, or the other way round. */
export function datasetFor(table: string, datasets: readonly SqlTable[]): SqlTable | undefined {
  const wanted = `.${table.toLowerCase()}`;
  const nameOf = ({ name }: SqlTable): string => `.${name.toLowerCase()}`;
  const matches = datasets.filter(
    (dataset) => nameOf(dataset).endsWith(wanted) || wanted.endsWith(nameOf(dataset)),
  );
  return new Set(matches.map(({ id }) => id)).size === 1 ? matches[0] : undefined;
}

/** A column as the dataset's schema spells it. */
export function columnOf({ columns }: SqlTable, name: string): string {
  return columns.includes(name)
    ? name
    : (columns.find((column) => column.toLowerCase() === name.toLowerCase()) ?? name);
}

/** Traces the columns of queries to the datasets that an event names. */
export class Tracer {
  constructor(
    private readonly parser: Parser,
    private readonly dialect: Polyglot.Dialect,
    private readonly datasets: readonly SqlTable[],
  ) {}

  /** Each output column of a query with its sources, in the query's order. */
  outputsOf(query: Node): [string, Source[]][] {
    const sql = this.sqlOf(query);
    const schema = this.schemaFor(query);
    const result = this.parser.openLineageColumnLineage(sql, {
      producer: 'varve',
      dialect: this.dialect,
      datasetNamespace: 'sql',
      outputDataset: { namespace: 'sql', name: 'output' },
      ...(schema && { schema }),
    });
    const order = (
      schema
        ? this.parser.outputColumnsWithSchema(sql, schema, this.dialect)
        : this.parser.outputColumns(sql, this.dialect)
    ).output;
    // A constant has no source, and that is the only gap that is no failure.
    if (
      !result.facet ||
      !order?.ordinalComplete ||
      result.warnings.some(({ code }) => code !== 'W_EMPTY_FIELD_LINEAGE')
    ) {
      throw new NotFollowed(result.error ?? 'a column has no known source');
    }
    const { fields } = result.facet;
    return order.columns.map((column) => {
      const name = 'name' in column ? column.name : '';
      const entry =
        fields[name] ?? Object.entries(fields).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
      if (!entry) throw new NotFollowed(`the output ${name} was not traced`);
      return [name, entry.inputFields.map((input) => this.sourceOf(input))];
    });
  }

  /** The columns that filter, join or group a query's rows, at any depth. */
  shapersOf(root: unknown, ctes: readonly Node[] = [], enclosing: readonly Select[] = []): Source[] {
    if (typeof root !== 'object' || root === null) return [];
    const own = (root as { with?: With | null }).with?.ctes ?? [];
    const query = as<Select>(root, 'select');
    const scopes = query ? [query, ...enclosing] : enclosing;
    const inner = Object.entries(root).flatMap(([key, child]: [string, unknown]) => {
      if (key === 'with')
        return own.flatMap((cte, index) => this.shapersOf(cte, [...ctes, ...own.slice(0, index)]));
      return this.shapersOf(child, [...ctes, ...own], scopes);
    });
    return query
      ? [...this.ownShapersOf(query, [...ctes, ...(query.with?.ctes ?? [])], scopes), ...inner]
      : inner;
  }

  private ownShapersOf(query: Select, ctes: readonly Node[], scopes: readonly Select[]): Source[] {
    const { joins = [] } = query;
    this.checkUnambiguous(query);
    const using = joins
      .flatMap((join) => join.using ?? [])
      .map(({ name }) => ({ column: { name: identifier(name) } }));
    const clauses = {
      JOIN: [joins.map(({ on }) => on), using],
      FILTER: [query.where_clause, query.having, query.qualify],
      GROUP_BY: query.group_by,
    };
    return Object.entries(clauses).flatMap(([subtype, clause]) =>
      findAll<Node>(clause, 'column', ['select'])
        .flatMap((column) => this.resolve({ column }, ctes, scopes))
        .map((source) => ({ ...source, how: [{ direct: false, subtype }] })),
    );
  }

  /** A column belongs to the nearest query whose tables have it. None has it where it is an output's alias. */
  private resolve(column: Node, ctes: readonly Node[], scopes: readonly Select[]): Source[] {
    for (const { from, joins = [] } of scopes) {
      const expressions = [aliased(column, 'varve_probe')];
      const probe = select({
        expressions,
        from,
        joins,
        with: ctes.length > 0 ? ({ ctes, recursive: false } as With) : null,
      });
      try {
        const sources = this.outputsOf(probe).flatMap(([, found]) => found);
        if (sources.length > 0) return sources;
      } catch (error) {
        if (!(error instanceof NotFollowed)) throw error;
      }
    }
    return [];
  }

  /** The parser passes over a bare column that could be of either of two tables whose schemas are not known. */
  private checkUnambiguous(query: Select): void {
    const sources = (query.from?.expressions.length ?? 0) + (query.joins?.length ?? 0);
    const isBare = findAll<{ table?: unknown }>(query.expressions, 'column', ['select']).some(
      ({ table }) => table == null,
    );
    const tables = findAll<TableName>([query.from, query.joins], 'table', ['column', 'star']);
    const lacksSchema = tables.some(
      (table) => datasetFor(qualifiedName(table), this.datasets)?.columns.length === 0,
    );
    if (sources > 1 && isBare && lacksSchema) throw new NotFollowed('a column could be of several tables');
  }

  private sqlOf(query: Node): string {
    const { sql, error } = this.parser.generate([query], this.dialect);
    if (sql?.[0] === undefined) throw new NotFollowed(error);
    return sql[0];
  }

  /** The event's schemas under the names that the query uses, where it gives one for every table. */
  private schemaFor(query: Node): Polyglot.Schema | undefined {
    const tables = findAll<TableName>(query, 'table', ['column', 'star']).flatMap((table) => {
      const columns = datasetFor(qualifiedName(table), this.datasets)?.columns.map((name) => ({
        name,
        type: 'unknown',
      }));
      return columns ? [{ name: table.name.name, schema: table.schema?.name, columns }] : [];
    });
    return tables.length > 0 && tables.every(({ columns }) => columns.length > 0) ? { tables } : undefined;
  }

  private sourceOf({ name, field, transformations = [] }: Polyglot.OpenLineageInputField): Source {
    const dataset = datasetFor(name, this.datasets);
    if (!dataset) throw new NotFollowed(`${name} is not among the event's datasets`);
    const how = transformations.map(({ type, subtype }) => ({
      direct: type !== 'INDIRECT',
      ...(subtype && { subtype }),
    }));
    return {
      dataset: dataset.id,
      field: columnOf(dataset, field),
      how: how.length > 0 ? how : [{ direct: true }],
    };
  }
}
