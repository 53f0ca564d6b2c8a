import { getOrCreate } from '#model';
import { summariseSql, withSchemasUnquoted } from '../cobol/index.js';
import type { SqlSummary } from '../cobol/summary.js';
import { tidyName, withSymbolsAs } from '../jcl/symbols.js';
import type { Card, Citation } from '../members/cards.js';
import { sqlText, withFormula } from './card-formulas.js';
import { guessFromDisposition } from './disposition.js';
import { columnNamed, type Piece, unfollowed, type Use } from './effect.js';
import type { StepRun } from './step-run.js';

/** DSNTEP2, DSNTIAD and DSNTIAUL, which run the SQL of SYSIN. DSNTIAUL writes each query's rows to the next SYSRECnn, and the others print them. */
export function runSqlScript(run: StepRun, parm: string, { unloads }: { unloads: boolean }): void {
  const given = run.cards('SYSIN');
  if (given === null) {
    guessFromDisposition(run);
    return;
  }
  withFormula(run, sqlText(given), () => runStatements(run, given, parm, unloads));
}

function runStatements(run: StepRun, given: readonly Card[], parm: string, unloads: boolean): void {
  // Without the SQL parameter, each line is a table and perhaps a condition.
  const cards =
    unloads && !/\bSQL\b/.test(parm)
      ? given
          .filter(({ text }) => !/^\s*(--|$)/.test(text))
          .map(({ text, at }) => ({ text: `SELECT * FROM ${text.replace(/;$/, '')};`, at }))
      : given;
  const terminator = /\bSQLTERM\((.)\)/.exec(parm)?.[1];
  let queries = 0;
  for (const { statement, at } of statementsIn(run, cards, terminator)) {
    const reads = runSql(run, statement, at);
    if (!['SELECT', 'WITH'].includes(statement.verb)) continue;
    if (!unloads) {
      run.transfer(reads, run.write('SYSPRINT', { keeps: true }), [unfollowed(at)], at);
      continue;
    }
    const dd = `SYSREC${String(queries++).padStart(2, '0')}`;
    run.requires(dd, at);
    // The offsets of the columns depend on their types, which only Db2's catalog holds.
    run.transfer(reads, run.write(dd), [unfollowed(at)], at);
  }
}

/** To SQL a symbol is no part of a name, so while the text is parsed each symbol is a letter of Unicode's private use. */
const FIRST_STAND_IN = 0xe000;
const STAND_IN = /[\ue000-\uf8ff]/g;

export function statementsIn(
  run: StepRun,
  cards: readonly Card[],
  terminator?: string,
): { statement: SqlSummary; at: Citation }[] {
  const symbols: string[] = [];
  const indexes = new Map<string, number>();
  const standIn = (symbol: string): string =>
    String.fromCharCode(FIRST_STAND_IN + getOrCreate(indexes, symbol, () => symbols.push(symbol) - 1));
  const restored = (name: string): string =>
    tidyName(name.replace(STAND_IN, (letter) => symbols[letter.charCodeAt(0) - FIRST_STAND_IN] ?? letter));
  const text = withSchemasUnquoted(cards.map((card) => card.text).join('\n'))
    .split('\n')
    .map((line) => withSymbolsAs(line, standIn))
    .join('\n');
  return summariseSql(text, terminator).flatMap((statement) => {
    const at = (cards[statement.line - 1] ?? cards[0])?.at;
    if (!at) return [];
    if (symbols.length === 0) return [{ statement, at }];
    // A symbol that stands alone may be a value, a column or a whole clause, and gives no column's name.
    const isSymbol = (name: string | null): boolean => name?.replace(STAND_IN, '') === '';
    const { reads, writes, flows } = statement;
    const open = flows.filter(({ fromColumn, toColumn }) => isSymbol(fromColumn) || isSymbol(toColumn));
    const unknown = open.filter(
      ({ fromColumn, toColumn }) =>
        run.isUnresolved(restored(`${fromColumn} ${toColumn ?? ''}`), at) && toColumn !== null,
    );
    const named = {
      ...statement,
      reads: reads.map(restored),
      writes: writes.map(restored),
      flows: flows
        .filter((flow) => !open.includes(flow))
        .map(({ fromTable, fromColumn, toTable, toColumn, kind }) => ({
          fromTable: restored(fromTable),
          fromColumn: restored(fromColumn),
          toTable: toTable && restored(toTable),
          toColumn: toColumn && restored(toColumn),
          kind,
        })),
      coarse: unknown.length > 0 ? 'A symbol stands for a column' : statement.coarse,
    };
    return [{ statement: named, at }];
  });
}

/** Gives the tables that it reads. */
export function runSql(
  run: StepRun,
  { verb, reads, writes, flows, coarse }: SqlSummary,
  at: Citation,
): Use[] {
  const sources = reads.map((table) => ({ table, use: run.table(table, 'reads', at) }));
  for (const target of writes) {
    const written = run.table(target, 'writes', at);
    for (const { table, use } of sources) {
      const pieces = flows
        .filter(({ fromTable, toTable }) => fromTable === table && toTable === target)
        .map(({ fromColumn, toColumn, kind }): Piece => {
          if (fromColumn === '*' || toColumn === '*') return unfollowed(at);
          const to = toColumn === null ? null : columnNamed(toColumn);
          return { from: columnNamed(fromColumn), to, kind, aligned: false, rule: 'SQL', at };
        });
      // A query of the changed rows reads their table only after the change.
      if (verb === 'SELECT' && table === target && pieces.length === 0) continue;
      run.transfer([use], [written], coarse === undefined ? pieces : [...pieces, unfollowed(at)], at);
    }
  }
  return sources.map(({ use }) => use);
}
