// A utility's control statements speak of bytes and not of fields, so they are kept whole, on each store that it writes.
import { unique } from '#model';
import { withTextsHidden } from '../cobol/index.js';
import type { Operand } from '../jcl/operands.js';
import type { Card } from '../members/cards.js';
import type { ControlStatement } from '../sort/statements.js';
import type { StepRun } from './step-run.js';

const IDLE_VERBS = ['END', 'DEBUG', 'RECORD'];
/** The other options only tune the sort. */
const TELLING_OPTIONS = /^(SKIPREC|STOPAFT|Y2PAST)=/;

const upperCase = (text: string): string =>
  text.replace(/'[^']*'|[^']+/g, (part) => (part.startsWith("'") ? part : part.toUpperCase()));
const operandText = ({ key, text }: Operand): string => upperCase(key === null ? text : `${key}=${text}`);

/** Does the work, and keeps the text as the calculation of all that the work writes. */
export function withFormula<T>(run: StepRun, text: string, work: () => T): T {
  const { writes, formulas } = run.effect;
  const before = writes.length;
  const result = work();
  const expression = withTextsHidden(text);
  for (const store of unique(writes.slice(before).map((use) => use.store)))
    formulas.push({ store, to: null, expression });
  return result;
}

/** DFSORT acts in its own order, so that of the statements is no change. The symbols that they use come after them. */
export function sortText(statements: readonly ControlStatement[], symbols: readonly Card[]): string {
  const texts = statements.flatMap(({ verb, operands }) => {
    const told = operands.map(operandText).filter((text) => verb !== 'OPTION' || TELLING_OPTIONS.test(text));
    return IDLE_VERBS.includes(verb) || told.length === 0 ? [] : `${verb} ${told.join(',')}`;
  });
  const words = new Set(texts.join().split(/[^\w@#$-]+/));
  const used = symbols.flatMap(({ text }) => {
    const definition = upperCase(/^\s*((?:'[^']*'|[^\s'])+)/.exec(text)?.[1] ?? '');
    return words.has(definition.split(',', 1).join()) ? definition : [];
  });
  return [...texts.sort(), ...used.sort()].join('; ') || 'SORT FIELDS=COPY';
}

export function sqlText(cards: readonly Card[]): string {
  const source = cards.map(({ text }) => text).join('\n');
  const tokens = source.match(/'[^']*'|--.*|\/\*[^]*?\*\/|[\w@#$&.]+|[<>=|]+|\S/g) ?? [];
  return upperCase(tokens.filter((token) => !/^(--|\/\*)/.test(token)).join(' '));
}
