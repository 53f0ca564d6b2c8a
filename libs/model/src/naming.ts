import type { Name } from './node.js';

type LetterCase = 'lower' | 'upper';

/** What a rule can take out of a name, in the order in which it does so. */
export const STRIPS = ['partitions', 'dates', 'periods'] as const;

/** Maps spellings of a name to one, before events are consolidated. In a pattern, `*` stands for any text. */
export interface NamingRule {
  readonly kind?: 'dataset' | 'job';
  readonly namespace?: string;
  readonly name?: string;
  /** Each `*` takes what the pattern's own matched. */
  readonly toNamespace?: string;
  readonly toName?: string;
  readonly strip?: readonly (typeof STRIPS)[number][];
  readonly case?: LetterCase;
  readonly fieldCase?: LetterCase;
}

export interface Spelling extends Name {
  readonly fieldCase?: LetterCase;
}

const DAY = String.raw`(?:19|20)\d\d(?<dash>[-_/.]?)(?:0[1-9]|1[0-2])\k<dash>(?:0[1-9]|[12]\d|3[01])`;
const TIME = String.raw`[T_ -]?(?:[01]\d|2[0-3])[:_-]?[0-5]\d(?:[:_-]?[0-5]\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d)?`;
const EPOCH = String.raw`[12]\d{9}(?:\d{3})?`;
const MONTH = String.raw`[-_/.]?m?(?:0[1-9]|1[0-2])`;
const QUARTER_OR_WEEK = String.raw`[-_/.]?(?:q[1-4]|w(?:0[1-9]|[1-4]\d|5[0-3]))`;
/** The years are few, since many a number of six digits would otherwise pass for a month. */
const PERIOD = String.raw`(?:(?<![a-z])[yp])?(?<!\d)(?:199|20[0-4])\d(?:${MONTH}|${QUARTER_OR_WEEK})`;
const STRIPPED = {
  /** A month that a day follows is a part of a date, and stays. */
  periods: new RegExp(String.raw`[-_/.= ]{0,2}${PERIOD}(?!\d|[-_/.]\d\d(?!\d))`, 'gi'),
  dates: new RegExp(String.raw`[-_/.= ]{0,2}(?<!\d)(?:${DAY}(?:${TIME})?|${EPOCH})(?!\d)`, 'g'),
  /** From the first `key=value` folder to the end. */
  partitions: /\/[^/=]+=.*$/s,
};

/** Applies each rule in turn to what the one before gave. */
export function spell(rules: readonly NamingRule[], kind: 'dataset' | 'job', given: Name): Spelling {
  let { namespace, name } = given;
  let fieldCase: LetterCase | undefined;
  for (const rule of rules) {
    const inNamespace = match(rule.namespace ?? '*', namespace);
    const inName = match(rule.name ?? '*', name);
    if ((rule.kind ?? kind) !== kind || !inNamespace || !inName) continue;
    if (rule.toNamespace !== undefined) namespace = fill(rule.toNamespace, inNamespace);
    if (rule.toName !== undefined) name = fill(rule.toName, inName);
    for (const what of STRIPS) if (rule.strip?.includes(what)) name = strip(name, what);
    name = inCase(name, rule.case);
    fieldCase = rule.fieldCase ?? fieldCase;
  }
  return { namespace, name, ...(fieldCase && { fieldCase }) };
}

export function inCase(text: string, letterCase: LetterCase | undefined): string {
  return letterCase === 'lower' ? text.toLowerCase() : letterCase === 'upper' ? text.toUpperCase() : text;
}

function strip(name: string, what: keyof typeof STRIPPED): string {
  const stripped = name.replace(STRIPPED[what], '');
  // A stamp at the very start leaves its separator after it rather than before.
  return (/^\d/.test(name) ? stripped.replace(/^[-_/. ]+/, '') : stripped) || name;
}

/** `*` stands for any text. */
export function matchesPattern(pattern: string, text: string): boolean {
  return match(pattern, text) !== null;
}

/** What each `*` stands for, or null. Not a regular expression, so that no pattern can stall intake. */
function match(pattern: string, text: string): string[] | null {
  const [first = '', ...rest] = pattern.split('*');
  if (rest.length === 0) return text === first ? [] : null;
  if (!text.startsWith(first)) return null;
  const found: string[] = [];
  let at = first.length;
  for (const [index, piece] of rest.entries()) {
    const start = index === rest.length - 1 ? text.length - piece.length : text.indexOf(piece, at);
    if (start < at || !text.startsWith(piece, start)) return null;
    found.push(text.slice(at, start));
    at = start + piece.length;
  }
  return found;
}

function fill(template: string, found: readonly string[]): string {
  let index = 0;
  return template.replaceAll('*', () => found[index++] ?? '');
}
