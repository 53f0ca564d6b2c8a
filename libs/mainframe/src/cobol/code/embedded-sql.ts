/** Code for EXEC SQL. */
import { getOrCreate } from '#model';
import { elementsOf, implicitItem, isPrimary, type Item } from '../data/items.js';
import { AGGREGATES } from '../sql/expressions.js';
import { clausesOf, type Host, inside, isQuery, type Phrase, phraseOf, split } from '../sql/phrases.js';
import { hasStar, type Relation, type Term, through } from '../sql/relation.js';
import { type Change, readStatement, type SqlStatement, Tables } from '../sql/statement.js';
import type { StoreId } from '../summary.js';
import type { ProcedureName } from '../syntax/tree.js';
import type { Token } from '../text/lexer.js';
import { numeral } from './branches.js';
import { unknownEffect } from './calls.js';
import { type Code, type Emitter, inOrder, NOTHING, placeOf } from './emitter.js';
import type { Fact, Input, Lookup, Operands, Place, Test } from './instructions.js';

/** A query between OPEN and FETCH. */
interface SqlCursor {
  readonly statement: SqlStatement;
  /** Stand-ins for its columns, and for what picks its rows. */
  readonly columns: readonly Place[];
  readonly rows: Place;
}

interface Handler {
  readonly label: ProcedureName;
  readonly test: Test | undefined;
}

const STATUSES = ['SQLCODE', 'SQLSTATE'];
const FETCH: Lookup = {
  op: 'lookup',
  found: [numeral(0), { kind: 'literal', text: '00000', form: 'text' }],
  missing: [numeral(100), { kind: 'literal', text: '02000', form: 'text' }],
  keepsDefaults: true,
};
/** By the word after WHENEVER. */
const WHENEVER = new Map<string, Test>([
  ['NOT', { kind: 'compare', relation: '=', operands: [0, numeral(100)] }],
  ['SQLERROR', { kind: 'compare', relation: '<', operands: [0, numeral(0)] }],
]);

const tableNamed = (name: string): StoreId => ({ kind: 'table', name });

export class EmbeddedSql {
  private readonly tables = new Tables();
  private readonly queries = new Map<string, Phrase>();
  private readonly cursors = new Map<string, SqlCursor>();
  /** For each statement, where WHENEVER sends it: that holds by the order of the text. */
  private readonly handlers = new Map<readonly Token[], Handler[]>();

  constructor(statements: readonly (readonly Token[])[]) {
    const whenever = new Map<string, Handler[]>();
    for (const tokens of statements) {
      const words = tokens.map(({ text }) => text);
      if (words[0] === 'WHENEVER')
        whenever.set(
          words[1] ?? '',
          words.at(-1) === 'CONTINUE'
            ? []
            : [{ label: { name: words.at(-1) ?? '' }, test: WHENEVER.get(words[1] ?? '') }],
        );
      else if (words[0] !== 'DECLARE') this.handlers.set(tokens, [...whenever.values()].flat());
      else this.declare(phraseOf(tokens));
    }
  }

  code(emit: Emitter, tokens: readonly Token[], goTo: (label: ProcedureName) => Code): Code {
    const handlers = this.handlers.get(tokens);
    if (!handlers) return NOTHING;
    const status = { inputs: [{ place: statusOf(emit, 'SQLCODE'), kind: 'CONDITIONAL' } as const] };
    const handled = handlers.map(
      ({ label, test }): Code =>
        (next) =>
          emit.instruction({ op: 'branch', test }, [goTo(label)(next), next], status),
    );
    return inOrder(this.effects(emit, phraseOf(tokens)), handled);
  }

  private declare(phrase: Phrase): void {
    const start = phrase.findIndex(({ text }) => text === 'FOR');
    if (phrase.some(({ text }) => text === 'CURSOR'))
      this.queries.set(phrase[1]?.text ?? '', phrase.slice(start + 1));
    else this.tables.declare(phrase);
  }

  private effects(emit: Emitter, phrase: Phrase): Code {
    const verb = phrase[0]?.text ?? '';
    if (verb === 'OPEN' || verb === 'FETCH') return this.onCursor(emit, verb, phrase);
    if (verb === 'PREPARE' || verb === 'EXECUTE' || verb === 'CALL') {
      const reason =
        verb === 'CALL'
          ? `Stored procedure ${phrase[1]?.text ?? ''} is not followed`
          : 'Dynamic SQL is not followed';
      const places =
        verb === 'CALL' ? hostsIn(phrase).flatMap((host) => itemsOf(emit, host).map(placeOf)) : [];
      return inOrder(
        emit.event({ problem: reason }),
        unknownEffect(emit, places, reason),
        this.status(emit, {}),
      );
    }
    const statement = this.read(emit, phrase);
    const { reads, changes, result } = statement;
    const picked = this.picked(statement, result?.rows ?? changes.flatMap(({ rows }) => rows));
    const others = result || changes.length > 0 ? [] : hostsIn(phrase).flatMap((host) => itemsOf(emit, host));
    return inOrder(
      reads.map((table) => emit.event({ store: tableNamed(table), operation: 'read' })),
      statement.doubt ? emit.event({ problem: statement.doubt }) : NOTHING,
      changes.map((change) => this.change(emit, change, statement)),
      this.status(emit, picked),
      result ? this.select(emit, statement, result, !givesRow(phrase, statement)) : NOTHING,
      // GET DIAGNOSTICS and its like give values that are no business data.
      others.map((item) => emit.assign(placeOf(item), { weak: true })),
    );
  }

  private read(emit: Emitter, phrase: Phrase): SqlStatement {
    return readStatement(phrase, {
      columnsOf: this.tables.columnsOf,
      itemsOf: (host) => itemsOf(emit, host),
    });
  }

  private status(emit: Emitter, operands: Operands): Code {
    return inOrder(STATUSES.map((name) => emit.assign(statusOf(emit, name), operands)));
  }

  private operands(terms: readonly Term[]): Required<Operands> {
    const inputs: Input[] = [];
    const facts: Fact[] = [];
    for (const term of terms) {
      if (term.host) inputs.push({ place: placeOf(textOf(term.host)), kind: term.kind });
      else
        facts.push({
          store: tableNamed(term.table),
          column: term.column === '*' ? undefined : this.column(term.table, term.column),
          kind: term.kind,
        });
    }
    return { inputs, facts };
  }

  private column(table: string, name: string): Fact['column'] {
    return { name, type: this.tables.get(table)?.get(name) ?? '' };
  }

  /** What picks a statement's rows: its predicates, and whether its tables have any. */
  private picked({ reads }: SqlStatement, rows: readonly Term[]): Required<Operands> {
    const { inputs, facts } = this.operands(rows);
    return {
      inputs,
      facts: [...facts, ...reads.map((table) => ({ store: tableNamed(table), kind: 'FILTER' as const }))],
    };
  }

  private change(emit: Emitter, { table, operation, columns, rows }: Change, statement: SqlStatement): Code {
    const store = tableNamed(table);
    const doubt = statement.doubt === undefined ? undefined : emit.doubt(statement.doubt);
    const unmatched = columns.filter(({ name }) => name === undefined).flatMap(({ terms }) => terms);
    // A query of the changed rows reads their table only after the change.
    const reads = statement.reads.filter((name) => name !== table || statement.verb !== 'SELECT');
    const tables = reads.map((name): Term => ({
      table: name,
      column: '*',
      kind: 'TRANSFORMATION',
    }));
    return inOrder(
      emit.event({ store, operation }),
      emit.code({ op: 'output', store }, this.picked({ ...statement, reads }, rows)),
      columns.flatMap(({ name, terms }) =>
        name
          ? [emit.code({ op: 'output', store, column: this.column(table, name) }, this.operands(terms))]
          : [],
      ),
      doubt ? emit.code({ op: 'output', store, doubt }, this.operands([...unmatched, ...tables])) : NOTHING,
    );
  }

  /** SELECT INTO is a cursor that is opened and fetched once, so no target is changed before all are computed. */
  private select(emit: Emitter, statement: SqlStatement, result: Relation, mayMiss: boolean): Code {
    const cursor = cursorFor(emit, statement, result);
    return inOrder(this.open(emit, cursor), this.fetch(emit, cursor, statement.into, mayMiss));
  }

  private onCursor(emit: Emitter, verb: string, phrase: Phrase): Code {
    const intoAt = phrase.findIndex(({ text }) => text === 'INTO');
    const into = intoAt < 0 ? [] : phrase.slice(intoAt + 1);
    const name = phrase.find(({ text }, nth) => nth > 0 && this.queries.has(text))?.text ?? '';
    const cursor = getOrCreate(this.cursors, name, () => {
      const statement = this.read(emit, this.queries.get(name) ?? []);
      const doubt = name ? 'Dynamic SQL is not followed' : 'Its cursor is not declared';
      return cursorFor(emit, statement.result ? statement : { ...statement, doubt }, statement.result);
    });
    const { reads, changes, doubt } = cursor.statement;
    return inOrder(
      reads.map((table) => emit.event({ store: tableNamed(table), operation: 'read' })),
      doubt ? emit.event({ problem: doubt }) : NOTHING,
      this.status(emit, verb === 'OPEN' ? {} : { inputs: [{ place: cursor.rows, kind: 'FILTER' }] }),
      verb === 'OPEN' ? changes.map((change) => this.change(emit, change, cursor.statement)) : NOTHING,
      verb === 'OPEN' ? this.open(emit, cursor) : this.fetch(emit, cursor, into, true),
    );
  }

  private open(emit: Emitter, { statement, columns, rows }: SqlCursor): Code {
    const { result } = statement;
    // A host variable that picks rows joins the table with whatever that variable came from.
    const picking = (result?.rows ?? []).map((term): Term => (term.host ? { ...term, kind: 'JOIN' } : term));
    return inOrder(
      emit.assign(rows, this.picked(statement, picking)),
      columns.map((place, nth) =>
        emit.assign(place, this.operands(through(result?.columns[nth]?.terms ?? [], 'IDENTITY'))),
      ),
    );
  }

  private fetch(
    emit: Emitter,
    { statement, columns, rows }: SqlCursor,
    into: Phrase,
    ifFound: boolean,
  ): Code {
    const targets = split(into, ',').flatMap((entry) => {
      const [value, indicator] = hostsIn(entry).map((host) => itemsOf(emit, host));
      return (value ?? []).map((item, nth) => ({ item, indicator: indicator?.[nth] ?? indicator?.[0] }));
    });
    const { result, reads } = statement;
    const fits =
      result &&
      !hasStar(result) &&
      targets.length <= columns.length &&
      !targets.some(({ item }) => item.uncertain);
    const reason =
      statement.doubt ?? (fits ? undefined : 'The columns cannot be matched with the host variables');
    const facts = reads.map((table): Fact => ({ store: tableNamed(table), kind: 'TRANSFORMATION' }));
    const statuses = STATUSES.map((name): Input => ({ place: statusOf(emit, name), kind: 'CONDITIONAL' }));
    return inOrder(
      ifFound ? emit.code(FETCH, { inputs: statuses }) : NOTHING,
      targets.flatMap(({ item, indicator }, nth) => {
        const column = fits ? columns[nth] : undefined;
        const inputs = (kind: Input['kind']): Input[] => [
          { place: rows, kind: 'FILTER' },
          ...(column ? [{ place: column, kind }] : []),
        ];
        return [
          emit.assign(placeOf(textOf(item)), { inputs: inputs('IDENTITY'), ifFound }),
          textOf(item) === item ? NOTHING : emit.assign(placeOf(item.children[0] ?? item), { ifFound }),
          reason
            ? emit.assign(placeOf(textOf(item)), { weak: true, ifFound, facts, doubt: emit.doubt(reason) })
            : NOTHING,
          indicator ? emit.assign(placeOf(indicator), { inputs: inputs('CONDITIONAL'), ifFound }) : NOTHING,
        ];
      }),
    );
  }
}

/** A query of no table has a row whatever the data, and so has a total that is not grouped. */
function givesRow(phrase: Phrase, { reads }: SqlStatement): boolean {
  const has = (...words: string[]): boolean => phrase.some(({ text }) => words.includes(text));
  if (reads.length === 0) return !has('WHERE');
  return hasTotal(clausesOf(phrase, 'INTO FROM').get('') ?? []) && !has('GROUP', 'HAVING', 'OVER');
}

function hasTotal(phrase: Phrase): boolean {
  return phrase.some((part, nth) =>
    part.kind === 'group'
      ? !isQuery(part.parts) && hasTotal(part.parts)
      : AGGREGATES.has(part.text) &&
        phrase[nth + 1]?.kind === 'group' &&
        split(inside(phrase[nth + 1]), ',').length === 1,
  );
}

function cursorFor(emit: Emitter, statement: SqlStatement, result: Relation | undefined): SqlCursor {
  const standIn = (): Place => placeOf(implicitItem('FILLER', 1, emit.at));
  return { statement, columns: result?.columns.map(standIn) ?? [], rows: standIn() };
}

function statusOf(emit: Emitter, name: string): Place {
  return emit.place({ kind: 'reference', name, qualifiers: [], subscripts: [], at: emit.at });
}

function hostsIn(phrase: Phrase): Host[] {
  return phrase.flatMap((part) =>
    part.kind === 'group' ? hostsIn(part.parts) : part.kind === 'host' ? [part] : [],
  );
}

function isVarchar({ children }: Item): boolean {
  return children.length === 2 && children.every(({ entry }) => entry.level === 49);
}

/** Of a VARCHAR, the text without its length. */
function textOf(item: Item): Item {
  return (isVarchar(item) && item.children[1]) || item;
}

function itemsOf(emit: Emitter, { names: [name = '', ...qualifiers], at }: Host): Item[] {
  const item = emit.scope.item({ kind: 'reference', name, qualifiers, subscripts: [], at });
  if (item.children.length === 0 || isVarchar(item)) return [item];
  return item.children
    .filter(isPrimary)
    .flatMap((child) => (isVarchar(child) ? [child] : elementsOf(child, isPrimary)));
}
