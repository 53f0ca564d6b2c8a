/** SQL outside a program: the input of DSNTEP2, DSNTIAD and DSNTIAUL. */
import { isDirect, isOnRows } from '../kinds.js';
import type { ResultColumn, SqlSummary } from '../summary.js';
import { lexLine, type Token } from '../text/lexer.js';
import { CurrentSchema } from './current-schema.js';
import { phraseOf } from './phrases.js';
import type { Column, Relation, Term } from './relation.js';
import { readStatement, Tables } from './statement.js';

export function summariseSql(text: string, terminator = ';'): SqlSummary[] {
  const tables = new Tables();
  const schema = new CurrentSchema();
  return statementsIn(text, terminator).map((tokens) => {
    const phrase = phraseOf(tokens);
    tables.declare(phrase);
    schema.follow(tokens);
    const { verb, reads, changes, result, doubt } = readStatement(phrase, {
      columnsOf: tables.columnsOf,
      itemsOf: () => [],
    });
    return schema.qualified({
      verb,
      line: tokens[0]?.line ?? 1,
      reads,
      writes: [...new Set(changes.map(({ table }) => table))],
      result: result?.columns.map(resultColumn) ?? [],
      flows: [
        ...(result ? flowsInto(null, result) : []),
        ...changes.flatMap((change) => flowsInto(change.table, change)),
      ],
      ...(doubt !== undefined && { coarse: doubt }),
    });
  });
}

function statementsIn(text: string, terminator: string): Token[][] {
  const cards = text.split(/\r\n?|\n/).map((card) => card.replace(/^(.{72})[A-Z\d]{3}\d{5}\s*$|^\*.*/, '$1'));
  const tokens: Token[] = [];
  for (const [index, line] of bare(cards.join('\n'), terminator).split('\n').entries())
    lexLine(line, { member: '', line: index + 1 }, tokens);
  const statements: Token[][] = [[]];
  for (const token of tokens) {
    if (token.text === ';') statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements.filter((statement) => statement.length > 0);
}

/** The same lines with no comments, with empty literals, and with a semicolon only where a statement ends. */
function bare(text: string, firstTerminator: string): string {
  let terminator = firstTerminator;
  return text.replace(/'[^']*'|--.*|\/\*[^]*?(?:\*\/|$)|[^\w\s]/g, (found) => {
    if (found === terminator) return ';';
    if (found.length === 1) return found === ';' ? ' ' : found;
    terminator = /^--#SET +TERMINATOR +(\S)/i.exec(found)?.[1] ?? terminator;
    return (found[0] === "'" ? "''" : ' ') + found.replace(/[^\n]/g, '');
  });
}

function resultColumn({ name, terms }: Column): ResultColumn {
  const direct = terms.flatMap((term) => (!term.host && isDirect(term.kind) ? [term] : []));
  const kind =
    direct.find((term) => term.kind === 'AGGREGATION')?.kind ?? direct[0]?.kind ?? 'TRANSFORMATION';
  return { name, from: direct.map(({ table, column }) => ({ table, column })), kind };
}

function flowsInto(toTable: string | null, { columns, rows }: Relation): SqlSummary['flows'] {
  const flows = (terms: readonly Term[], name: string | null): SqlSummary['flows'] =>
    terms.flatMap((term) => {
      const toColumn = isOnRows(term.kind) ? null : name;
      return term.host
        ? []
        : [{ fromTable: term.table, fromColumn: term.column, toTable, toColumn, kind: term.kind }];
    });
  // Db2 calls a result column without a name by its position.
  const named = columns.flatMap(({ name, terms }, nth) =>
    name || !toTable ? flows(terms, name ?? String(nth + 1)) : [],
  );
  return [...named, ...flows(rows, null)];
}
