// Masks the secrets of a JSON value: those that its keys name, and those within its strings.
import { isLosslessNumber, parse, stringify } from 'lossless-json';
import { passwordsInCommands } from './commands.js';
import type { TextKind } from './passage.js';
import { holdsNoSecret, looksLikeVariable, secrecyOf } from './setting-names.js';
import { MASK, maskText, mayHoldSecret, replaceSpans } from './text.js';

type Members = Record<string, unknown>;

const KINDS: ReadonlyMap<string, TextKind> = new Map([
  ...['namespace', 'name', 'field', 'toNamespace', 'toName'].map((key) => [key, 'name'] as const),
  ...['query', 'sql', 'db.statement', 'db.query.text'].map((key) => [key, 'sql'] as const),
  ...['description', 'transformationDescription', 'definition', 'rule', 'reason'].map(
    (key) => [key, 'prose'] as const,
  ),
]);
const HOLDS_VARIABLES = /^(?:env(?:ironment.*|_?vars)?|executionParameters)$/i;
const LOGIN_PAIR = /^(?:(?:basic|http)_)?auth$/i;
const COOKIES = /(?:^|\.)(?:set[-_])?cookie$/i;
/** JSON can write any character as an escape, which would hide it from a search of the text. */
const ESCAPED_ASCII = /\\u00[2-7]/;

/** The event's text with its secrets masked; the very same text where it holds none. It masks `parsed` in place. */
export function maskSecrets(text: string, parsed: unknown): string {
  if (!(mayHoldSecret(text) || ESCAPED_ASCII.test(text)) || !mask(parsed, false)) return text;
  // A second, slower parse keeps 64-bit numbers whole.
  const exact = parse(text, null, { onDuplicateKey: ({ newValue }) => newValue });
  mask(exact, false);
  return stringify(exact) ?? text;
}

/** What the text under a key is, where the key alone tells. */
export const kindUnder = (key: string): TextKind => KINDS.get(key) ?? 'text';

/** No model nests so deep, so data that does is refused later, and need not overflow the stack here. */
const MAX_MODEL_DEPTH = 30;

/** A model's data with the secrets within its texts masked. What holds none is not copied. */
export function maskTexts(value: unknown, key = '', depth = 0): unknown {
  if (typeof value === 'string') return maskText(value, kindUnder(key));
  if (typeof value !== 'object' || value === null || depth > MAX_MODEL_DEPTH) return value;
  let copy: Members | undefined;
  for (const [inner, member] of Object.entries(value)) {
    const masked = maskTexts(member, Array.isArray(value) ? key : inner, depth + 1);
    if (masked === member) continue;
    copy ??= (Array.isArray(value) ? [...(value as unknown[])] : { ...value }) as Members;
    copy[inner] = masked;
  }
  return copy ?? value;
}

/** Masks in place, and tells whether anything changed. `under` is the key that the value has. */
function mask(value: unknown, inVariables: boolean, under = ''): boolean {
  if (typeof value !== 'object' || value === null || isLosslessNumber(value)) return false;
  if (Array.isArray(value)) return maskList(value, inVariables, under);
  const members = value as Members;
  let changed = false;
  for (const key of Object.keys(members)) {
    const member = members[key];
    const masked = maskedMember(key, members, inVariables, under);
    if (masked !== member) members[key] = masked;
    if (masked !== member) changed = true;
    else if (typeof member === 'object' && mask(member, inVariables || HOLDS_VARIABLES.test(key), key))
      changed = true;
    const maskedKey = maskText(key, 'name');
    if (maskedKey === key) continue;
    members[maskedKey] = members[key];
    Reflect.deleteProperty(members, key);
    changed = true;
  }
  return changed;
}

function maskedMember(key: string, members: Members, inVariables: boolean, under: string): unknown {
  const member = members[key];
  // A PIN may come as a number, and a small one is a count or a flag.
  if (typeof member === 'number' || isLosslessNumber(member))
    return /pass(?:word|wd)$/i.test(key) && /^\d{4,15}$/.test(String(member)) ? MASK : member;
  if (typeof member !== 'string') return member;
  const isValue = key === 'value' || key === 'Value' || key === 'ParameterValue';
  if (!isValue && !mayHoldSecret(key) && !mayHoldSecret(member)) return member;
  const labels = isValue
    ? [members.name, members.key, members.Name, members.Key, members.ParameterKey, under]
    : [];
  const isSecret =
    namesSecret(key, member, inVariables) ||
    (key === 'pass' && ('user' in members || 'username' in members) && !holdsNoSecret(key, member)) ||
    labels.some(
      (label) =>
        typeof label === 'string' &&
        (under === 'tags' ? /[_.-]/.test(label) && secrecyOf(label, false) === 'certain' : true) &&
        namesSecret(label, member, inVariables),
    );
  if (isSecret) return MASK;
  if (key === 'sourceCode') return maskText(member, kindOfSource(members.language));
  return maskText(member, HOLDS_VARIABLES.test(key) ? 'variables' : kindUnder(key));
}

function namesSecret(name: string, value: string, inVariables: boolean): boolean {
  if (!mayHoldSecret(name) || holdsNoSecret(name, value)) return false;
  return COOKIES.test(name) || secrecyOf(name, inVariables || looksLikeVariable(name)) !== null;
}

function kindOfSource(language: unknown): TextKind {
  if (typeof language !== 'string') return 'text';
  return /sql/i.test(language) ? 'sql' : /^(?:python|java|scala|kotlin|r$)/i.test(language) ? 'code' : 'text';
}

function maskList(list: unknown[], inVariables: boolean, under: string): boolean {
  const kind = HOLDS_VARIABLES.test(under) ? 'variables' : kindUnder(under);
  let changed = maskCommand(list);
  const name = secrecyOf(under.replace(/s$/i, ''), false) === 'certain' ? under.replace(/s$/i, '') : under;
  // Python's HTTP and database clients take a user and a password as a pair.
  const isLogin = LOGIN_PAIR.test(under) && list.length === 2;
  for (const [index, item] of list.entries()) {
    if (typeof item !== 'string') {
      if (maskPair(item)) changed = true;
      if (mask(item, inVariables, Array.isArray(item) ? '' : under)) changed = true;
      continue;
    }
    const isSecret =
      namesSecret(isLogin && index === 1 ? 'password' : name, item, inVariables) ||
      followsSecretFlag(list[index - 1], item);
    list[index] = isSecret ? MASK : maskText(item, kind);
    if (list[index] !== item) changed = true;
  }
  return changed;
}

/** Spark gives its settings as a list of pairs. A pair of plain words may be the names of two columns. */
function maskPair(pair: unknown): boolean {
  if (!Array.isArray(pair) || pair.length !== 2) return false;
  const [name, value] = pair as unknown[];
  if (typeof name !== 'string' || typeof value !== 'string' || !/^[\w-]+(?:\.[\w-]+)+$/.test(name))
    return false;
  if (!namesSecret(name, value, false)) return false;
  pair[1] = MASK;
  return true;
}

function followsSecretFlag(flag: unknown, word: string): boolean {
  return (
    typeof flag === 'string' &&
    /^--?(?!no-|ask-)\w[\w.-]*$/.test(flag) &&
    !word.startsWith('--') &&
    namesSecret(flag, word, false)
  );
}

/** In a command line that comes as a list, the program says which of the words is its password. */
function maskCommand(list: unknown[]): boolean {
  if (!list.every((word): word is string => typeof word === 'string') || !mayHoldSecret(list[0] ?? ''))
    return false;
  // Within one word, a space or a quote is a character like any other.
  const secrets = passwordsInCommands(list.map((word) => word.replace(/[\s"'\\]/g, '_')).join(' '));
  let changed = false;
  let offset = 0;
  for (const [index, word] of list.entries()) {
    const own = secrets
      .map(({ start, end }) => ({ start: start - offset, end: end - offset }))
      .filter(
        ({ start, end }) => start >= 0 && end <= word.length && !holdsNoSecret('', word.slice(start, end)),
      );
    list[index] = replaceSpans(word, own.slice(0, 1), () => MASK);
    if (list[index] !== word) changed = true;
    offset += word.length + 1;
  }
  return changed;
}
