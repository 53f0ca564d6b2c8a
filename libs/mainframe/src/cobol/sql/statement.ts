/** What one Db2 statement reads, gives and changes. */
import { OverBudget } from '../limits.js';
import type { Operation } from '../summary.js';
import { clausesOf, inside, isQuery, lastName, namesIn, type Phrase, split } from './phrases.js';
import { QueryReader, type Reach } from './query.js';
import { type Catalog, type Column, hasStar, type Relation, type Term } from './relation.js';

export interface Change extends Relation {
  readonly table: string;
  readonly operation: Operation;
}

export interface SqlStatement {
  readonly verb: string;
  readonly reads: readonly string[];
  readonly changes: readonly Change[];
  readonly result?: Relation;
  /** The host variables that take the result. */
  readonly into: Phrase;
  /** Why its terms may not be all there are. */
  readonly doubt?: string;
}

export function readStatement(phrase: Phrase, catalog: Catalog): SqlStatement {
  const reader = new StatementReader(catalog);
  let verb = phrase[0]?.text ?? '';
  let result: Relation | undefined;
  try {
    const body = reader.afterCommonTables(phrase);
    verb = isQuery(body) ? 'SELECT' : (body[0]?.text ?? '');
    result = reader.read(verb, body);
  } catch (error) {
    if (!(error instanceof OverBudget)) throw error;
    reader.doubt = 'The statement is too large to follow';
  }
  // Picking the rows to change is not reading the table.
  const isRead = (term: Term): boolean => term.host !== undefined || reader.reads.has(term.table);
  const changes = reader.changes.map((change) => ({ ...change, rows: change.rows.filter(isRead) }));
  return { verb, reads: [...reader.reads], changes, result, into: reader.into, doubt: reader.doubt };
}

/** The table and columns of a DECLARE TABLE or a CREATE TABLE. */
function declaredTable(phrase: Phrase): { table: string; columns: Map<string, string> } | undefined {
  const keyword = phrase.slice(0, 4).findIndex(({ text }) => text === 'TABLE');
  const list = phrase.find(({ kind }) => kind === 'group');
  if (keyword < 0 || !['DECLARE', 'CREATE'].includes(phrase[0]?.text ?? '') || !list || isQuery(inside(list)))
    return undefined;
  const name = phrase[phrase[keyword + 1] === list ? keyword - 1 : keyword + 1]?.text ?? '';
  const entries = split(inside(list), ',').filter(
    ([first]) => !/^(?:PRIMARY|FOREIGN|UNIQUE|CONSTRAINT|CHECK|PERIOD)$/.test(first?.text ?? ''),
  );
  const columns = entries.map(([column, type, size]) => {
    const dimensions = inside(size).map(({ text }) => text);
    return [
      column?.text ?? '',
      (type?.text ?? '') + (dimensions.length > 0 ? `(${dimensions.join('')})` : ''),
    ] as const;
  });
  return { table: name, columns: new Map(columns) };
}

/** Declared tables, found with or without their schema where that leaves no doubt. */
export class Tables {
  private readonly declared = new Map<string, Map<string, string>>();

  declare(phrase: Phrase): void {
    const found = declaredTable(phrase);
    if (found) this.declared.set(found.table, found.columns);
  }

  /** Each column with its type. */
  get(table: string): ReadonlyMap<string, string> | undefined {
    const alike = [...this.declared].filter(([name]) => name === lastName(table) || lastName(name) === table);
    return this.declared.get(table) ?? (alike.length === 1 ? alike[0]?.[1] : undefined);
  }

  readonly columnsOf = (table: string): string[] | undefined => {
    const columns = this.get(table);
    return columns && [...columns.keys()];
  };
}

class StatementReader extends QueryReader {
  readonly changes: Change[] = [];

  read(verb: string, phrase: Phrase): Relation | undefined {
    const rest = phrase.slice(['INTO', 'FROM', 'TABLE'].includes(phrase[1]?.text ?? '') ? 2 : 1);
    const table = rest[0]?.kind === 'name' ? rest[0].text : undefined;
    if (verb === 'SELECT') return this.query(phrase);
    if (verb === 'SET' && (rest[0]?.kind === 'host' || rest[0]?.kind === 'group'))
      return this.assignment(rest);
    if (!['INSERT', 'UPDATE', 'DELETE', 'TRUNCATE', 'MERGE'].includes(verb)) return undefined;
    if (table === undefined) this.doubt = `The table of ${verb} cannot be read`;
    else if (verb === 'INSERT') this.insert(table, rest.slice(1), [], []);
    else if (verb === 'MERGE') this.merge(table, rest.slice(1));
    else this.searched(table, verb === 'UPDATE', rest.slice(1));
    return undefined;
  }

  protected changedBy(statement: Phrase): string | undefined {
    const before = this.changes.length;
    this.read(statement[0]?.text ?? '', statement);
    return this.changes[before]?.table;
  }

  private assignment(phrase: Phrase): Relation {
    const pairs = split(phrase, ',').map((pair) => this.pair(pair, []));
    this.into = pairs.flatMap(({ targets }) => [...targets, { kind: 'symbol', text: ',' } as const]);
    return { columns: pairs.flatMap(({ values }) => values), rows: [] };
  }

  /** `A = 1`, or `(A, B) = (SELECT ...)`. */
  private pair(phrase: Phrase, reach: Reach): { targets: Phrase; values: readonly Column[] } {
    const equals = phrase.findIndex(({ text }) => text === '=');
    const value = phrase.slice(equals + 1);
    if (phrase[0]?.kind !== 'group')
      return { targets: phrase.slice(0, equals), values: [{ terms: this.terms(value, reach) }] };
    if (!isQuery(value)) return { targets: phrase[0].parts, values: this.row(inside(value[0]), reach) };
    const { columns, rows } = this.query(value, reach);
    return {
      targets: phrase[0].parts,
      values: columns.map(({ name, terms }) => ({ name, terms: [...terms, ...rows] })),
    };
  }

  private insert(table: string, phrase: Phrase, reach: Reach, rows: readonly Term[]): void {
    const listed = phrase[0]?.kind === 'group' && !isQuery(phrase[0].parts);
    const names = listed ? namesIn(phrase[0]) : this.table(table).columns.map(({ name }) => name ?? '');
    const rest = phrase.slice(listed ? 1 : 0);
    const start = rest.findIndex((part) => isQuery([part]));
    const values = this.query(rest.slice(Math.max(start, 0)), reach);
    const columns = this.matched(table, names, values.columns);
    this.changes.push({ table, operation: 'write', columns, rows: [...rows, ...values.rows] });
  }

  /** Values that cannot be matched with columns are kept without a name. */
  private matched(table: string, names: readonly string[], values: readonly Column[]): Column[] {
    const fits = names.length === values.length && !names.includes('*') && !hasStar({ columns: values });
    if (!fits) this.doubt = `The values cannot be matched with the columns of ${table}`;
    return values.map(({ terms }, nth) => ({ name: fits ? names[nth] : undefined, terms }));
  }

  private searched(table: string, updates: boolean, phrase: Phrase): void {
    const clauses = clausesOf(phrase, 'SET WHERE WITH QUERYNO SKIP');
    const reach = [[this.table(table, aliasIn(clauses.get('')))]];
    const where = clauses.get('WHERE');
    const positioned = where?.[0]?.text === 'CURRENT' && where[1]?.text === 'OF';
    const rows = positioned ? [] : this.terms(where, reach, 'FILTER');
    if (updates) this.update(table, clauses.get('SET') ?? [], reach, rows);
    else this.changes.push({ table, operation: 'delete', columns: [], rows });
  }

  private update(table: string, assignments: Phrase, reach: Reach, rows: readonly Term[]): void {
    const columns = split(assignments, ',').flatMap((assignment) => {
      const { targets, values } = this.pair(assignment, reach);
      return this.matched(
        table,
        split(targets, ',').map(([name]) => lastName(name?.text ?? '')),
        values,
      );
    });
    if (columns.some(({ terms }) => terms.some((term) => !term.host && term.table === table)))
      this.reads.add(table);
    this.changes.push({ table, operation: 'rewrite', columns, rows });
  }

  private merge(table: string, phrase: Phrase): void {
    const starts = phrase.flatMap(({ text }, nth) => {
      const matching = [phrase[nth + 1]?.text, phrase[nth + 2]?.text].includes('MATCHED');
      return text === 'WHEN' && matching ? [nth] : [];
    });
    const head = clausesOf(phrase.slice(0, starts[0]), 'USING ON');
    const using = this.from(head.get('USING') ?? [], []);
    const reach = [using.sources, [this.table(table, aliasIn(head.get('')))]];
    const joined = [...using.rows, ...this.terms(head.get('ON'), reach, 'JOIN')];
    for (const [nth, start] of starts.entries()) {
      const arm = clausesOf(phrase.slice(start, starts[nth + 1]), 'MATCHED UPDATE INSERT DELETE ATOMIC');
      const [update, insert] = [arm.get('UPDATE'), arm.get('INSERT')];
      const rows = [...joined, ...this.terms(arm.get('MATCHED'), reach, 'FILTER')];
      if (update) this.update(table, update.slice(1), reach, rows);
      else if (insert) this.insert(table, insert, reach, rows);
      else if (arm.has('DELETE')) this.changes.push({ table, operation: 'delete', columns: [], rows });
    }
  }
}

function aliasIn(phrase: Phrase | undefined): string | undefined {
  return phrase?.find(({ text }) => text !== 'AS')?.text;
}
