import type { DatasetAllocation } from '../jcl/allocation.js';
import { tidyName } from '../jcl/symbols.js';
import type { Card, Citation } from '../members/cards.js';
import { type Term, termNamed, termsOf, textOf } from './commands.js';
import { runSql, statementsIn } from './db2-sql.js';
import { guessFromDisposition } from './disposition.js';
import { copyOf, unfollowed, type Use } from './effect.js';
import { loadedBy } from './load-fields.js';
import type { StepRun } from './step-run.js';

/** UNLOAD and COPY are also options of other utilities, so they start a statement only before what they work on. */
const STARTS_STATEMENT =
  /^\s*(LOAD|TEMPLATE|LISTDEF|OPTIONS|EXEC SQL|REORG|RUNSTATS|REBUILD|RECOVER|QUIESCE|MODIFY|CHECK|REPAIR|(UNLOAD|COPY)(?= *$| +(TABLESPACE|DATA|LIST|FROM|UNLDDN|PUNCHDDN)))(\s|$)/i;

interface Script {
  readonly run: StepRun;
  readonly templates: Map<string, DatasetAllocation>;
  /** The tables that each declared cursor reads. */
  readonly cursors: Map<string, Use[]>;
}

/** DSNUTILB. Only LOAD and UNLOAD move data into or out of a table. */
export function runDb2Utility(run: StepRun): void {
  const cards = run.cards('SYSIN');
  if (cards === null) {
    guessFromDisposition(run);
    return;
  }
  const statements: Card[][] = [];
  for (const card of cards.filter(({ text }) => !text.startsWith('*'))) {
    if (STARTS_STATEMENT.test(card.text)) statements.push([]);
    statements.at(-1)?.push({ ...card, text: card.text.replace(/--.*/, '') });
  }
  const script: Script = { run, templates: new Map(), cursors: new Map() };
  for (const statement of statements) {
    const terms = termsOf(statement.map(({ text }) => text).join(' '));
    const at = statement[0]?.at ?? run.effect.at;
    const verb = terms[0]?.word;
    if (verb === 'LOAD') load(script, terms, at);
    else if (verb === 'UNLOAD') unload(script, terms, at);
    else if (verb === 'EXEC') execute(script, statement);
    else if (verb === 'TEMPLATE') {
      const name = optionOf(terms, 'DSN');
      if (name !== undefined) script.templates.set(terms[1]?.word ?? '', run.named(name, at));
    }
  }
}

/** Written as `INDDN SYSREC` or as `INDDN(SYSREC)`. */
function optionOf(terms: readonly Term[], keyword: string): string | undefined {
  const index = terms.findIndex(({ word }) => word === keyword);
  const value = index === -1 ? undefined : (terms[index]?.list[0] ?? terms[index + 1]);
  return value && textOf(value);
}

/** The DDs or templates of an option. A list after a bare name is LOAD's list of fields, and no part of the name. */
function ddsOf(terms: readonly Term[], keyword: string): string[] | undefined {
  const index = terms.findIndex(({ word }) => word === keyword);
  const list = terms[index]?.list;
  return list && (list.length > 0 ? list : terms.slice(index + 1, index + 2)).map(({ word }) => word);
}

function datasetsOf({ run, templates }: Script, name: string, at: Citation): DatasetAllocation[] {
  const template = run.dds.has(name) ? undefined : templates.get(name);
  if (template) return [template];
  run.requires(name, at);
  return run.datasetsOn(name);
}

/** Each `INTO TABLE name …` or `FROM TABLE name …`, from its name to the next. */
function tableClauses(terms: readonly Term[], keyword: string): Term[][] {
  const starts = terms.flatMap(({ word }, index) =>
    word === keyword && terms[index + 1]?.word === 'TABLE' ? [index] : [],
  );
  return starts
    .map((start, index) => terms.slice(start + 2, starts[index + 1]))
    .filter((clause) => clause.length > 0);
}

const tableOf = ([name]: readonly Term[]): string => tidyName(name?.word.replaceAll('"', '') ?? '');

function load(script: Script, terms: readonly Term[], at: Citation): void {
  const { run, cursors } = script;
  const into = terms.findIndex(({ word }) => word === 'INTO');
  const options = terms.slice(0, into);
  const cursor = optionOf(options, 'INCURSOR');
  const byPosition = cursor === undefined && !termNamed(options, 'DELIMITED', 'UNLOAD', 'INTERNAL');
  const continuation = termNamed(options, 'CONTINUEIF');
  for (const [nth, clause] of tableClauses(terms, 'INTO').entries()) {
    const datasetsFor = (keyword: string, usual: string[]): DatasetAllocation[] =>
      (ddsOf(clause, keyword) ?? ddsOf(options, keyword) ?? usual).flatMap((dd) =>
        datasetsOf(script, dd, at),
      );
    const inputs =
      cursor === undefined
        ? datasetsFor('INDDN', ['SYSREC']).map((dataset) => run.readDataset(dataset))
        : (cursors.get(cursor) ?? []);
    const startsRecord = nth === 0 || termNamed(clause, 'PART') !== undefined;
    const { pieces, fields } = loadedBy(byPosition ? clause : [], { startsRecord, continuation }, at);
    for (const { store } of inputs) run.effect.views.push({ store, view: [fields], role: 'hint' });
    run.transfer(
      inputs,
      [run.table(tableOf(clause), 'writes', at)],
      pieces.length > 0 ? pieces : [unfollowed(at)],
      at,
    );
    if (cursor !== undefined) continue;
    const discards = datasetsFor('DISCARDDN', run.dds.has('SYSDISC') ? ['SYSDISC'] : []);
    run.transfer(
      inputs,
      discards.map((dataset) => run.writeDataset(dataset, { keeps: nth > 0 })),
      [copyOf('LOAD: discarded', at)],
      at,
    );
  }
}

function unload(script: Script, terms: readonly Term[], at: Citation): void {
  const { run } = script;
  const tables = tableClauses(terms, 'FROM').map((clause) => run.table(tableOf(clause), 'reads', at));
  if (tables.length === 0)
    run.notes.problem('UNLOAD names no table, and the tables of a table space are not known', at);
  const datasets = datasetsOf(script, optionOf(terms, 'UNLDDN') ?? 'SYSREC', at);
  run.transfer(
    tables,
    datasets.map((dataset) => run.writeDataset(dataset)),
    [unfollowed(at)],
    at,
  );
}

function execute({ run, cursors }: Script, cards: readonly Card[]): void {
  const whole = cards.map(({ text }) => text).join('\n');
  const declaration = /DECLARE\s+(\S+)\s+CURSOR\s+FOR/i.exec(whole);
  const blank = (text: string): string => text.replace(/[^\n]/g, ' ');
  const lines = whole.replace(/EXEC SQL|ENDEXEC|DECLARE\s+\S+\s+CURSOR\s+FOR/gi, blank).split('\n');
  const sql = cards.map((card, index) => ({ ...card, text: lines[index] ?? '' }));
  const reads = statementsIn(run, sql).flatMap(({ statement, at }) => runSql(run, statement, at));
  if (declaration?.[1]) cursors.set(declaration[1].toUpperCase(), reads);
}
