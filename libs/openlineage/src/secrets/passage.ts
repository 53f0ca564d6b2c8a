/** The part of a text from `start` up to `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Secret extends Span {
  /** The quote that its mask needs, where it stood bare in SQL that must still parse. */
  readonly quote?: string;
}

/** What a text is, which settles whether `password = x` in it is a setting, a comparison or a sentence. */
export type TextKind = 'text' | 'name' | 'prose' | 'variables' | 'sql' | 'code';

/** What the pattern, which must be sticky, matches at that place. */
export function matchAt(sticky: RegExp, text: string, index: number): string {
  sticky.lastIndex = index;
  return sticky.exec(text)?.[0] ?? '';
}

/** Where the pattern's group `secret` matches. The pattern needs the flags `d` and `g`. */
export function secretsMatching(pattern: RegExp, text: string, offset = 0): Span[] {
  // A search is far cheaper than `matchAll`, which copies the pattern.
  if (text.search(pattern) < 0) return [];
  return [...text.matchAll(pattern)].flatMap(({ indices }) => {
    const found = indices?.groups?.secret;
    return found ? [{ start: offset + found[0], end: offset + found[1] }] : [];
  });
}

const OPENING_QUOTE = /"""|'''(?!')|\$\$(?=\w)|[A-Za-z]?\\{0,7}["']/y;
const STRING_PREFIX = /^[NEnerbfu]/;

/** The inside of the string that opens here, up to the text's end if it never closes. */
export function quotedAt(text: string, index: number): Span | null {
  const matched = matchAt(OPENING_QUOTE, text, index);
  const opening = matched.replace(STRING_PREFIX, '');
  if (opening === '' || /^\w/.test(opening)) return null;
  const start = index + matched.length;
  if (opening.length > 1 && !opening.startsWith('\\')) {
    const end = text.indexOf(opening, start);
    return end < 0 && opening === '$$' ? null : { start, end: end < 0 ? text.length : end };
  }
  const quote = opening.slice(-1);
  const escapes = opening.length - 1;
  for (let at = text.indexOf(quote, start); at >= 0; at = text.indexOf(quote, at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes++;
    // Each level of escaping doubles the backslashes that belong to the value.
    if (backslashes % (2 * opening.length) !== escapes) continue;
    // SQL and ODBC write a quote within a value twice.
    if (escapes === 0 && text[at + 1] === quote) at++;
    else return { start, end: at - escapes };
  }
  return { start, end: text.length };
}

/** The inside of a string, or else a word as a shell would read it. */
export function wordAt(text: string, index: number): Span {
  const word = /(?:[^\s"'\\]|\\(?!\\*["'])|\\*["'](?=\w))*/y;
  return quotedAt(text, index) ?? { start: index, end: index + matchAt(word, text, index).length };
}
