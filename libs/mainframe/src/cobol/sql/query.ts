/** Queries: their tables, joins, common table expressions and set operations. */
import { Budget } from '../limits.js';
import type { FlowKind } from '../summary.js';
import { type Names, termsOf } from './expressions.js';
import { clausesOf, inside, isQuery, lastName, type Name, namesIn, type Phrase, split } from './phrases.js';
import {
  type Catalog,
  type Column,
  distinct,
  hasStar,
  type Relation,
  type Term,
  through,
} from './relation.js';

export interface Source extends Relation {
  readonly alias: string;
}

/** The tables in reach: those of this query, then those of the queries around it. */
export type Reach = readonly (readonly Source[])[];

const JOIN_WORDS = ['INNER', 'LEFT', 'RIGHT', 'FULL', 'OUTER', 'CROSS'];
const SELECT_CLAUSES = 'INTO FROM WHERE GROUP HAVING ORDER FETCH FOR WITH OPTIMIZE QUERYNO LIMIT OFFSET SKIP';
const WORK_PER_STATEMENT = 1_000_000;

/** Reads the queries of one statement. */
export abstract class QueryReader {
  readonly reads = new Set<string>();
  /** Why some term may be missing. */
  doubt: string | undefined;
  /** The INTO of a SELECT. */
  into: Phrase = [];
  private readonly common = new Map<string, Relation>();
  private readonly budget = new Budget(WORK_PER_STATEMENT);

  constructor(private readonly catalog: Catalog) {}

  query(phrase: Phrase, reach: Reach = []): Relation {
    const branches = split(this.afterCommonTables(phrase), 'UNION', 'EXCEPT', 'INTERSECT');
    const operators = phrase.filter(({ text }) => ['UNION', 'EXCEPT', 'INTERSECT'].includes(text));
    let result: Relation | undefined;
    for (const [nth, branch] of branches.entries()) {
      const next = this.branch(
        ['ALL', 'DISTINCT'].includes(branch[0]?.text ?? '') ? branch.slice(1) : branch,
        reach,
      );
      if (!result) result = next;
      else if (operators[nth - 1]?.text !== 'EXCEPT') result = this.union(result, next);
      else result = { ...result, rows: [...result.rows, ...next.rows, ...through(allTerms(next), 'FILTER')] };
    }
    return result ?? { columns: [], rows: [] };
  }

  /** Defines the tables of a leading WITH, and gives what follows them. */
  afterCommonTables(phrase: Phrase): Phrase {
    if (phrase[0]?.text !== 'WITH') return phrase;
    let index = 0;
    do {
      const name = phrase[index + 1]?.text ?? '';
      const names = namesIn(phrase[index + 2]);
      index += names.length > 0 ? 5 : 4;
      const body = inside(phrase[index - 1]);
      // A recursive one is read twice: first as if it were empty, then on what that gave.
      this.common.set(name, { columns: names.map((column) => ({ name: column, terms: [] })), rows: [] });
      for (let pass = 0; pass < 2; pass++) this.common.set(name, renamed(this.query(body), names));
    } while (phrase[index]?.text === ',');
    return phrase.slice(index);
  }

  terms(phrase: Phrase | undefined, reach: Reach, kind: FlowKind = 'IDENTITY'): Term[] {
    const names: Names = {
      column: (name) => this.column(name, reach),
      host: (host) => this.catalog.itemsOf(host).map((item) => ({ host: item, kind: 'IDENTITY' })),
      query: (inner) => this.query(inner, reach),
    };
    const terms = through(termsOf(phrase ?? [], names), kind);
    this.budget.spend(1 + terms.length + (phrase?.length ?? 0));
    return terms;
  }

  /** A list of values, in which a host structure stands for several. */
  row(phrase: Phrase, reach: Reach): Column[] {
    return split(phrase, ',').flatMap((value) => {
      const items = value[0]?.kind === 'host' ? this.catalog.itemsOf(value[0]) : [];
      if (items.length < 2) return [{ terms: this.terms(value, reach) }];
      return items.map((host) => ({ terms: [{ host, kind: 'IDENTITY' as const }] }));
    });
  }

  table(table: string, alias = table): Source {
    const names = this.catalog.columnsOf(table) ?? ['*'];
    return {
      alias,
      rows: [],
      columns: names.map((name) => ({ name, terms: [{ table, column: name, kind: 'IDENTITY' }] })),
    };
  }

  /** The tables of a FROM clause, and the terms that join them. */
  from(phrase: Phrase, outer: Reach): { sources: Source[]; rows: Term[] } {
    const sources: Source[] = [];
    let rows: Term[] = [];
    for (const entry of split(phrase, ',', 'JOIN')) {
      const clauses = clausesOf(
        entry.filter(({ text }, nth) => !JOIN_WORDS.includes(text) || entry[nth + 1]?.kind === 'group'),
        'ON USING FOR',
      );
      const reference = (clauses.get('') ?? []).filter(
        ({ text }) => !['AS', 'TABLE', 'LATERAL'].includes(text),
      );
      const [first] = reference;
      if (first?.kind === 'group' && !isQuery(first.parts) && reference.length === 1) {
        const nested = this.from(first.parts, outer);
        sources.push(...nested.sources);
        rows = rows.concat(nested.rows);
      } else sources.push(this.source(reference, [sources, ...outer]));
      rows = rows.concat(
        sources.at(-1)?.rows ?? [],
        this.terms(clauses.get('ON'), [sources, ...outer], 'JOIN'),
      );
      for (const name of namesIn(clauses.get('USING')?.[0]))
        rows = rows.concat(
          through(
            sources.slice(-2).flatMap((source) => columnOf(source, name) ?? []),
            'JOIN',
          ),
        );
    }
    return { sources, rows };
  }

  /** Reads the statement within FINAL TABLE or OLD TABLE, and gives the table that it changes. */
  protected abstract changedBy(statement: Phrase): string | undefined;

  private source([first, alias, names]: Phrase, reach: Reach): Source {
    const name = first?.text ?? '';
    const changed = ['FINAL', 'OLD'].includes(name) ? this.changedBy(inside(alias)) : undefined;
    if (changed !== undefined) {
      this.reads.add(changed);
      return this.table(changed, names?.text);
    }
    if (isQuery(inside(first)))
      return { ...renamed(this.query(inside(first), reach), namesIn(names)), alias: alias?.text ?? '' };
    const common = this.common.get(name);
    if (common) return { ...common, alias: alias?.text ?? name };
    if (first?.kind !== 'name' || alias?.kind === 'group') this.doubt = 'A table function is not followed';
    else if (!/^SYSIBM\.SYSDUMMY/.test(name)) {
      this.reads.add(name);
      return this.table(name, alias?.text);
    }
    return { alias: alias?.text ?? name, columns: [], rows: [] };
  }

  private branch(phrase: Phrase, outer: Reach): Relation {
    const [first] = phrase;
    if (first?.kind === 'group') return this.query(first.parts, outer);
    const clauses = clausesOf(phrase.slice(1), SELECT_CLAUSES);
    const list = clauses.get('') ?? [];
    this.into = clauses.get('INTO') ?? this.into;
    if (first?.text === 'VALUES') {
      const rows =
        list[0]?.kind === 'group' ? list.filter(({ kind }) => kind === 'group').map(inside) : [list];
      return rows
        .map((row): Relation => ({ columns: this.row(row, outer), rows: [] }))
        .reduce((a, b) => this.union(a, b));
    }
    const { sources, rows } = this.from(clauses.get('FROM') ?? [], outer);
    const reach = [sources, ...outer];
    const entries = split(['DISTINCT', 'ALL'].includes(list[0]?.text ?? '') ? list.slice(1) : list, ',');
    const columns = entries.flatMap((entry) => this.selected(entry, reach));
    const keys = (clause: string, kind: FlowKind): Term[] =>
      split(clauses.get(clause)?.slice(1) ?? [], ',').flatMap((key) => {
        const chosen =
          key[0]?.kind === 'constant'
            ? columns[Number(key[0].text) - 1]
            : columns.find(({ name }) => name === key[0]?.text);
        return chosen ? through(chosen.terms, kind) : this.terms(key, reach, kind);
      });
    const filters = ['WHERE', 'HAVING'].flatMap((clause) => this.terms(clauses.get(clause), reach, 'FILTER'));
    return {
      columns,
      rows: distinct([...rows, ...filters, ...keys('GROUP', 'GROUP_BY'), ...keys('ORDER', 'SORT')]),
    };
  }

  private selected(entry: Phrase, reach: Reach): Column[] {
    const [last, before] = [entry.at(-1), entry.at(-2)];
    if (entry.length === 1 && last && lastName(last.text) === '*') {
      const sources = (reach[0] ?? []).filter(
        (source) => last.text === '*' || answersTo(source, last.text.slice(0, -2)),
      );
      const columns = sources.flatMap((source) => source.columns);
      this.budget.spend(columns.length);
      return columns;
    }
    const named =
      last?.kind === 'name' && last.text !== 'END' && before?.kind !== 'symbol' && before?.text !== 'CURRENT';
    return [{ name: named ? lastName(last.text) : undefined, terms: this.terms(entry, reach) }];
  }

  private union(first: Relation, second: Relation): Relation {
    if (hasStar(first) !== hasStar(second) || first.columns.length !== second.columns.length)
      this.doubt = 'The columns of a union cannot be matched without their tables’ declarations';
    const columns = first.columns.map(({ name, terms }, nth) => {
      const other = second.columns[nth];
      return {
        name,
        terms:
          (other?.name === '*') === (name === '*') ? distinct([...terms, ...(other?.terms ?? [])]) : terms,
      };
    });
    return { columns, rows: distinct([...first.rows, ...second.rows]) };
  }

  private column({ text, quoted }: Name, reach: Reach): readonly Term[] {
    const name = lastName(text);
    const qualifier = text.slice(0, -name.length - 1);
    for (const level of reach) {
      const sources = text === name ? level : level.filter((source) => answersTo(source, qualifier));
      const declared = sources.find(({ columns }) => columns.some((column) => column.name === name));
      if (declared) return columnOf(declared, name) ?? [];
      const open = sources.filter(hasStar);
      // Under the QUOTESQL option, a lone word in double quotes is a literal.
      if (open.length === 0 || (quoted && text === name)) continue;
      if (open.length === 1) return open.flatMap((source) => columnOf(source, name) ?? []);
      this.doubt = `Column ${name} could be in more than one table`;
      return [];
    }
    // A DCLGEN may be older than its table.
    const [only, ...others] = (reach[0] ?? []).filter(
      (source) => text === name || answersTo(source, qualifier),
    );
    const tables = new Set(only && allTerms(only).map((term) => (term.host ? '' : term.table)));
    const [table] = tables;
    if (table && tables.size === 1 && others.length === 0 && !quoted)
      return [{ table, column: name, kind: 'IDENTITY' }];
    if (!quoted && tables.size > 0) this.doubt = `Column ${name} is in none of the tables`;
    return [];
  }
}

function columnOf({ columns }: Relation, name: string): readonly Term[] | undefined {
  const star = columns.find((column) => column.name === '*');
  return (
    columns.find((column) => column.name === name)?.terms ??
    star?.terms.map((term) => ({ ...term, column: name }))
  );
}

function answersTo({ alias }: Source, qualifier: string): boolean {
  return alias === qualifier || lastName(alias) === lastName(qualifier);
}

function renamed(relation: Relation, names: readonly string[]): Relation {
  if (names.length === 0 || hasStar(relation)) return relation;
  return { ...relation, columns: relation.columns.map((column, nth) => ({ ...column, name: names[nth] })) };
}

function allTerms({ columns }: Relation): Term[] {
  return columns.flatMap(({ terms }) => terms);
}
