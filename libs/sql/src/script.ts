import type { SqlTable, SqlWork } from '#openlineage';
import { sourcesOf } from './expressions.js';
import { assignmentIn, contextOf, type Environment, isTransactSql, relationOf } from './queries.js';
import {
  blurred,
  columnsNamed,
  distinct,
  NO_ROWS,
  type Relation,
  relationOfTable,
  type Source,
  spelledIn,
  stackedByName,
  wholeRowOf,
} from './relation.js';
import { emptyScope } from './scope.js';
import {
  as,
  findAll,
  type Identifier,
  keyOf,
  kindOf,
  type Node,
  NotFollowed,
  NotListed,
  pathOf,
  QUERY_KINDS,
  qualifiedName,
  type TableName,
} from './syntax.js';
import { Tables } from './tables.js';
import { type Effect, effectOf, rowsWrittenBy, targetOf } from './writes.js';

export interface Write {
  readonly target: SqlTable;
  readonly rows: Relation;
  readonly effect: Effect;
}

const MOVES_NO_DATA =
  /^(truncate|drop|use$|transaction|commit|rollback|grant|revoke|comment|analyze|create_(schema|index|database))/;
const SETS_VARIABLES = ['set_statement', 'declare'];

const keyOfTable = (table: TableName): string => keyOf(qualifiedName(table));

/** A statement that makes an empty table writes no rows. */
function fillsItsTarget(statement: Node): boolean {
  const table = as<Node>(statement, 'create_table');
  return !table || Boolean(table.as_select ?? table.clone_source);
}

/** `SELECT refresh_all()` is how PostgreSQL runs a routine that may write any table. */
function onlyCalls(statement: Node): boolean {
  const select = as<{ from?: Node | null; expressions: Node[] }>(statement, 'select');
  if (!select || select.from || select.expressions.some(assignmentIn)) return false;
  return ['function', 'method_call'].some((kind) => findAll(select.expressions, kind).length > 0);
}

/**
 * A bare query's rows as its output's schema has them. Where the two differ, something other than the query gave
 * the output its columns, so a column that only the output has may come from any of the query's. If there is no such
 * column, one that only the query has may have gone into any of the output's.
 */
function heldTo({ columns: schema, hasFullSchema }: SqlTable, rows: Relation): Relation {
  if (!hasFullSchema) return rows;
  const known = rows.columns.filter(({ name }) => name !== null && spelledIn(schema, name) !== undefined);
  const missing = schema.filter((name) => columnsNamed(known, name).length === 0);
  const sources = blurred(wholeRowOf(rows));
  const columns = [...known, ...missing.map((name) => ({ name, sources }))];
  const strays = rows.columns.filter((column) => !known.includes(column));
  const anywhere = missing.length > 0 ? [] : blurred(strays.flatMap((column) => column.sources));
  // A column that the query gives and the output lacks was still read.
  const read = sources.map(({ dataset }): Source => ({ kind: 'rows', dataset }));
  return { ...NO_ROWS, columns, shapers: [...rows.shapers, ...read, ...anywhere] };
}

/** Follows the statements of an event's SQL in order, through its temporary tables and variables. */
export class Script {
  readonly tables: Tables;
  private readonly temporaries = new Map<string, Relation>();
  private readonly variables = new Map<string, readonly Source[]>();
  private readonly environment: Environment;

  constructor(
    private readonly statements: readonly Node[],
    private readonly work: SqlWork,
    dialect: string,
  ) {
    const targets = statements.filter(fillsItsTarget).flatMap((statement) => targetOf(statement) ?? []);
    const named = findAll<TableName>(statements, 'table').filter(({ name }) => typeof name === 'object');
    this.tables = new Tables(work, [...named, ...targets], targets, (table) => this.isTemporary(table));
    this.environment = { dialect, variables: this.variables, table: (table) => this.read(table) };
  }

  /** The event's datasets that the SQL writes rows into, and those that `tables` has added. */
  targets(): SqlTable[] {
    return this.statements.filter(fillsItsTarget).flatMap((statement) => {
      const table = targetOf(statement);
      return (table && this.tables.target(table)) ?? [];
    });
  }

  /** Whether any statement is of a kind that may move data unseen, such as the call of a procedure. */
  hasUnknownStatements(): boolean {
    return this.statements.some((statement) => {
      const kind = kindOf(statement);
      const isKnown = MOVES_NO_DATA.test(kind) || [...SETS_VARIABLES, ...QUERY_KINDS].includes(kind);
      return !targetOf(statement) && (!isKnown || onlyCalls(statement));
    });
  }

  writes(): Write[] {
    const writes: Write[] = [];
    const queries: Node[] = [];
    for (const statement of this.statements) {
      const table = targetOf(statement);
      if (SETS_VARIABLES.includes(kindOf(statement))) this.setVariables(statement);
      else if (table) writes.push(...this.write(statement, table));
      else if (QUERY_KINDS.includes(kindOf(statement)) && !this.selectsIntoVariables(statement))
        queries.push(statement);
    }
    // A bare query fills the event's one output, as dbt sends it. Beside a statement that writes, it is only a check.
    const [query] = queries;
    const [target] = this.work.outputs;
    if (writes.length > 0 || !query || !target || queries.length + this.work.outputs.length > 2)
      return writes;
    return [{ target, rows: heldTo(target, relationOf(query, null, this.environment)), effect: 'adds' }];
  }

  private write(statement: Node, table: TableName): Write[] {
    const target = this.tables.target(table);
    if (target) {
      const written = fillsItsTarget(statement)
        ? rowsWrittenBy(statement, this.read(table) ?? relationOfTable(target), this.environment)
        : [];
      return written.map((rows) => ({ target, rows, effect: effectOf(statement) }));
    }
    if (!this.isTemporary(table)) {
      if (fillsItsTarget(statement)) throw new NotListed("the target is not among the event's datasets");
      return [];
    }
    const key = keyOfTable(table);
    const creates = !['insert', 'update', 'delete', 'merge'].includes(kindOf(statement));
    // What was in a table that an earlier script made is not known.
    const held = this.temporaries.get(key);
    if (!held && !creates) throw new NotFollowed('a temporary table is made elsewhere');
    const written = rowsWrittenBy(statement, held ?? NO_ROWS, this.environment);
    const all = creates || !held ? written : [held, ...written];
    const rows = all.reduce(stackedByName);
    this.temporaries.set(key, rows);
    if (key.startsWith('@')) this.variables.set(key, [...wholeRowOf(rows), ...rows.shapers]);
    return [];
  }

  private read(table: TableName): Relation | undefined {
    const temporary = this.temporaries.get(keyOfTable(table));
    if (temporary) return temporary;
    const dataset = this.tables.source(table);
    if (dataset) return relationOfTable(dataset);
    return /^(dual|sysibm\.sysdummy1)$/.test(keyOfTable(table)) ? NO_ROWS : undefined;
  }

  /** A table that is declared so, or that the script drops or renames once it has written it. */
  private isTemporary(table: TableName): boolean {
    const key = keyOfTable(table);
    const isIt = (other: TableName | undefined): boolean => other !== undefined && keyOfTable(other) === key;
    const last = this.statements.findLastIndex((statement) => isIt(targetOf(statement)));
    const isDeclared = this.statements.some((statement) => {
      const body = statement[kindOf(statement)] as Node;
      const flags = (body.into ?? body) as { temporary?: boolean; table_modifier?: string | null };
      return (
        isIt(targetOf(statement)) &&
        (flags.temporary === true || /VOLATILE|TEMP/i.test(flags.table_modifier ?? ''))
      );
    });
    const isRemoved = this.statements.slice(last + 1).some((statement) => {
      const altered = as<{ name: TableName; actions: Node[] }>(statement, 'alter_table');
      return [
        ...(as<{ names: TableName[] }>(statement, 'drop_table')?.names ?? []),
        as<{ name: TableName }>(statement, 'drop_view')?.name,
        altered?.actions.some((action) => action.RenameTable) ? altered.name : undefined,
      ].some(isIt);
    });
    return /^([#@]|pg_temp\.|_session\.)/.test(key) || isDeclared || isRemoved;
  }

  private setVariables(statement: Node): void {
    const settings = [
      ...(as<{ items: Node[] }>(statement, 'set_statement')?.items ?? []),
      ...findAll<Node>(statement, 'declare_item').flatMap((item) =>
        [item.this, ...(as<Node[]>(item, 'additional_names') ?? [])].map((name) => ({
          name,
          value: item.default,
        })),
      ),
    ];
    for (const { name, value } of settings) {
      const sources = sourcesOf(value, emptyScope(null), contextOf(this.environment));
      const variable = as<Identifier>(name, 'identifier')?.name ?? pathOf(name)?.join('.');
      if (variable === undefined) {
        if (sources.length > 0) throw new NotFollowed('a variable');
        continue;
      }
      // Only a declared variable goes by a bare name. After `SET timezone = …`, `timezone` is still a column.
      const goesByIt =
        'declare' in statement || variable.startsWith('@') || this.variables.has(keyOf(variable));
      this.assign(goesByIt ? variable : `$${variable}`, sources);
    }
  }

  /** Follows `SELECT @a = x FROM t`, and tells whether the query was of that form. */
  private selectsIntoVariables(query: Node): boolean {
    const outputs = as<{ expressions: Node[] }>(query, 'select')?.expressions ?? [];
    const assigns = outputs.some((output) => assignmentIn(output)?.name.startsWith('@'));
    if (findAll(query, 'property_e_q').length > 0) throw new NotFollowed('a variable');
    if (!assigns) return false;
    if (!isTransactSql(this.environment.dialect)) throw new NotFollowed('a variable');
    const { columns, shapers } = relationOf(query, null, this.environment);
    for (const { name, sources } of columns) this.assign(name ?? '', [...sources, ...shapers]);
    return true;
  }

  /** A query that finds no row leaves a variable as it was, so the earlier sources stay. */
  private assign(variable: string, sources: readonly Source[]): void {
    const key = keyOf(variable);
    this.variables.set(key, distinct([...(this.variables.get(key) ?? []), ...sources]));
  }
}
