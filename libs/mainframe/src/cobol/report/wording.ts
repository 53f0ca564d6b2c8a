/** Source text in one layout, for calculations. */
import { sha256 } from '#model';
import type { Test } from '../code/instructions.js';
import type { Item, Storage } from '../data/items.js';
import type { Interval } from '../flow/spans.js';
import type { Literal } from '../syntax/tree.js';
import type { Token } from '../text/lexer.js';

/** Codes and flags are this short. Passwords and people's names are longer. */
const LONGEST_SHOWN = 4;

export const digestOf = (text: string): string => `#${sha256(text).slice(0, 6)}`;

/** A longer text stays on this machine, and a short digest shows when it changes. */
export function quoted(text: string): string {
  return `'${text.trimEnd().length > LONGEST_SHOWN ? digestOf(text) : text}'`;
}

export function withTextsHidden(source: string): string {
  return source.replace(/'((?:[^']|'')*)'/g, (_, text: string) => quoted(text));
}

const NOISE = new Set(['IS', 'THAN', 'THEN']);
const SYNONYMS: Readonly<Record<string, string>> = {
  ZEROS: 'ZERO',
  ZEROES: 'ZERO',
  SPACES: 'SPACE',
  THROUGH: 'THRU',
};

/** `valueOf` may give a text to stand for a name. */
export function wordsOf(tokens: readonly Token[], valueOf?: (name: string) => string | undefined): string {
  const words = tokens.flatMap(({ kind, text }, index) => {
    if (kind === 'string' && tokens[index - 1]?.text !== 'CALL')
      return text.replace(/['"]([^]*)['"]$/, (_, inner: string) => quoted(inner));
    if (kind !== 'word') return kind === 'separator' && text === ';' ? [] : text;
    return NOISE.has(text) ? [] : (valueOf?.(text) ?? SYNONYMS[text] ?? text);
  });
  return words
    .map((word, index) => {
      const isTight = index === 0 || /^[),:.]$/.test(word) || /^[(:.]$/.test(words[index - 1] ?? '');
      return isTight ? word : ` ${word}`;
    })
    .join('');
}

export function literalText({ text, form }: Literal): string {
  if (text === undefined) return 'a constant';
  if (form === 'repeated') return { ' ': 'SPACE', 0: 'ZERO' }[text] ?? `ALL ${quoted(text)}`;
  return form === 'number' ? text : quoted(text);
}

/** Whether the test holds all that the source says. */
export function isSpelledOut(test: Test): boolean {
  if (test.kind === 'unknown') return false;
  if (test.kind !== 'compare') return test.parts.every(isSpelledOut);
  return test.operands.every((operand) => typeof operand === 'number' || operand.text !== undefined);
}

const NEGATED = { '=': 'NOT =', '<': '>=', '>': '<=' };

/** Writes a test, or its opposite, with its parts in order so that their order in the source is no change. */
export function testText(test: Test, holds: boolean, inputs: readonly string[]): string {
  if (test.kind === 'unknown') return '';
  if (test.kind === 'compare') {
    const [left, right] = test.operands.map((one) =>
      typeof one === 'number' ? inputs[one] : literalText(one),
    );
    return `${left ?? ''} ${holds ? test.relation : NEGATED[test.relation]} ${right ?? ''}`;
  }
  const parts = test.parts.map((part) => testText(part, holds !== (test.kind === 'not'), inputs)).sort();
  const isAll = (test.kind === 'and') === holds;
  if (parts.length < 2) return parts[0] ?? (isAll ? 'TRUE' : 'FALSE');
  return `(${parts.join(isAll ? ' AND ' : ' OR ')})`;
}

const MOST_VALUES_SHOWN = 12;

/** Gives what VALUE clauses put into these bytes. */
export function initialValueOf({ section, records }: Storage, { start, end }: Interval): string | null {
  if (section !== 'WORKING-STORAGE' && section !== 'LOCAL-STORAGE') return null;
  const valuesIn = (item: Item): string[] => {
    const reach = item.repeats.reduce((sum, { times, stride }) => sum + (times - 1) * stride, item.size);
    if (item.offset >= end || item.offset + reach <= start) return [];
    const [value] = item.entry.values;
    if (!value) return item.children.flatMap(valuesIn);
    const isPart = value.from.form !== 'repeated' && item.offset <= start && end - start < item.size;
    return [literalText(value.from) + (isPart ? `(${start - item.offset + 1}:${end - start})` : '')];
  };
  const values = records.flatMap(valuesIn);
  const shown = values.slice(0, MOST_VALUES_SHOWN).join(' ');
  return values.length > MOST_VALUES_SHOWN ? `${shown} … ${digestOf(values.join())}` : shown || null;
}
