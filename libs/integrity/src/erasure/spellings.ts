// The ways in which the same words are written, and the encodings that hide them.
import { unescape as unescapePercent } from 'node:querystring';
import { unique } from '#model';
import { inAnyLetters, literally } from './letters.js';

/** Of scripts that put spaces between words. */
const WORD = String.raw`[\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}\p{N}]`;
const STARTS_A_WORD = new RegExp(`^${WORD}`, 'u');
const ENDS_A_WORD = new RegExp(`${WORD}$`, 'u');
/** A path, an address or a query joins words with these. */
const GAP = String.raw`[\s._+-]+`;

export const anyOf = (patterns: readonly string[]): RegExp => new RegExp(patterns.join('|') || '(?!)', 'iu');

/** First names first, also where it is given as `Lindqvist, Jonas`. */
export function wordsOf(name: string): string[] {
  const parts = name.normalize().trim().split(/,\s+/);
  return (parts.length === 2 ? parts.reverse() : parts).flatMap((part) => part.split(/\s+/));
}

function asWholeWords(pattern: string, first: string, last: string): string {
  return (
    (STARTS_A_WORD.test(first) ? `(?<!${WORD})` : '') +
    pattern +
    (ENDS_A_WORD.test(last) ? `(?!${WORD})` : '')
  );
}

export function phrasePattern(phrase: string): string {
  const plain = phrase.normalize().trim();
  return asWholeWords(plain.split(/\s+/).map(literally).join(GAP), plain, plain);
}

/** The words of a name in any letters, and with that gap between them. */
export function namePattern(words: readonly string[], gap = GAP): string {
  return asWholeWords(words.map(inAnyLetters).join(gap), words.join(' '), words.join(' '));
}

/** Also with a tag, as in `jonas+etl@`, and with the underscores that Entra ID's guests and schemas' names have. */
function addressPattern(address: string): string {
  const pattern = literally(address)
    .replaceAll('\\.', '[._]')
    .replace('@', String.raw`(?:\+[\w.-]{1,64})?[@_]`);
  return asWholeWords(pattern, address, address);
}

/** The phrase, and where it may be a name, that name with the surname first or without its middle names. */
export function spellingsOfName(name: string): string[] {
  if (/^[\w.+-]+@[\w-]+\.[\w.-]+$/.test(name)) return [addressPattern(name)];
  const words = wordsOf(name);
  if (words.length < 2 || words.length > 5 || !words.every((word) => /^\p{L}[\p{L}\p{M}.'’-]*$/u.test(word)))
    return [phrasePattern(name)];
  const joined = (some: readonly string[]): string => some.map(inAnyLetters).join(GAP);
  const short = [...words.slice(0, 1), ...words.slice(-1)];
  const patterns = [words, short].flatMap((all) => [
    namePattern(all),
    // A surname may have several words, as `van der Berg` has.
    ...all.slice(1).map((surname, index) => {
      const firstNames = all.slice(0, index + 1);
      const reversed = `${joined(all.slice(index + 1))}(?:\\\\?,[\\s+]*|${GAP})${joined(firstNames)}`;
      return asWholeWords(reversed, surname, firstNames.join(' '));
    }),
  ]);
  return unique([phrasePattern(name), ...patterns]);
}

const ESCAPED: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };
const MAX_DECODINGS = 3;

function decoded(text: string): string {
  return (
    text
      .replace(/\\(?:u([0-9a-fA-F]{4})|([nrtbf"\\/]))/g, (_, code?: string, char: string = '') =>
        code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPED[char] ?? char),
      )
      .replace(/(?:(?:%|\\x)[0-9a-fA-F]{2})+/g, (escapes) => unescapePercent(escapes.replaceAll('\\x', '%')))
      .replace(/&#(\d{1,5}|x[0-9a-f]{1,4});/gi, (_, code: string) => String.fromCodePoint(Number(`0${code}`)))
      // Names match with any accents, so the letter is enough.
      .replace(/&([A-Za-z])(?:acute|caron|cedil|circ|grave|ring|slash|tilde|uml);/g, '$1')
  );
}

/** The text, and what it reads as once the escapes of JSON, URLs, HTML and Python's bytes are undone, which may be nested. */
export function decodings(text: string): string[] {
  const found = [text.normalize()];
  for (let last = text; found.length <= MAX_DECODINGS;) {
    const plain = decoded(last);
    if (plain === last) break;
    found.push(plain.normalize());
    last = plain;
  }
  return found;
}
