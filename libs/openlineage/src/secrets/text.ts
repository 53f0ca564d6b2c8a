import { Hints } from './hints.js';
import { LABEL_WORDS, labelledSecrets } from './labels.js';
import type { Secret, TextKind } from './passage.js';
import { listedCredentials, POSITION_WORDS, positionalSecrets } from './positional.js';
import { holdsNoSecret, SECRET_WORDS } from './setting-names.js';
import { isSql, secretSettings } from './settings.js';
import { knownTokens, TOKEN_PREFIXES } from './tokens.js';

export const MASK = '***';

const NAMED = new Hints([...SECRET_WORDS, ...LABEL_WORDS]);
const PLACED = new Hints(POSITION_WORDS);
const FORMATTED = new Hints(TOKEN_PREFIXES);
const ANY = new Hints([...SECRET_WORDS, ...LABEL_WORDS, ...POSITION_WORDS, ...TOKEN_PREFIXES]);
/** Masking one secret can change how the text after it reads, so masking is repeated until nothing changes. */
const MAX_ROUNDS = 4;

/** Nearly all text fails this test, and is not looked at again. */
export function mayHoldSecret(text: string): boolean {
  return text.includes('@') || ANY.test(text);
}

/** In the order of the text, and with none overlapping. */
export function secretsIn(text: string, given: TextKind = 'text'): Secret[] {
  if (!mayHoldSecret(text)) return [];
  const kind = (given === 'text' || given === 'prose') && isSql(text) ? 'sql' : given;
  const found: Secret[] = [
    ...(NAMED.test(text)
      ? [...secretSettings(text, kind), ...listedCredentials(text), ...labelledSecrets(text)]
      : []),
    ...(text.includes('@') || PLACED.test(text) ? positionalSecrets(text, kind) : []),
    ...(FORMATTED.test(text) ? knownTokens(text) : []),
  ];
  const merged: Secret[] = [];
  for (const secret of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (last && secret.start < last.end)
      merged[merged.length - 1] = { ...last, end: Math.max(last.end, secret.end) };
    else merged.push(secret);
  }
  return merged.filter(({ start, end }) => !holdsNoSecret('', text.slice(start, end)));
}

/** The text with each of these spans replaced. */
export function replaceSpans(
  text: string,
  spans: readonly Secret[],
  replace: (part: string) => string,
): string {
  let replaced = '';
  let copied = 0;
  for (const { start, end, quote = '' } of spans) {
    replaced += text.slice(copied, start) + quote + replace(text.slice(start, end)) + quote;
    copied = end;
  }
  return replaced + text.slice(copied);
}

/** The text with its secrets masked. Masking it again changes nothing. */
export function maskText(text: string, kind: TextKind = 'text'): string {
  let masked = text;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const secrets = secretsIn(masked, kind);
    if (secrets.length === 0) break;
    masked = replaceSpans(masked, secrets, () => MASK);
  }
  return masked;
}

/** A namespace, or the name of a dataset or a job, as Varve knows it. */
export const maskName = (name: string): string => maskText(name, 'name');
