import { syntaxProblemIn } from './event.js';
import { MASK, maskSecrets, maskUris, SECRET_VARIABLE } from './secrets.js';

/** A name and what leads to its value, in JSON, escaped JSON, a Python dict or a properties file. */
const NAME = /(?<![\w.-])([\w.-]+)(?:\\{0,7}["']?\s*[:=]|\\{0,7}["'](?=\s*\\{0,7}["']))\s*/g;
const OPENING_QUOTE = /\\{0,7}["']/y;
const BARE_VALUE = /(?![{[])[^,}\]\r\n"]*/y;
/** What names the `value` beside it, as in `{"name": "DB_PASSWORD", "value": "…"}`. */
const LABEL = /\b(?:name|key)\\{0,7}["']?\s*:\s*\\{0,7}["']([\w.-]+)/g;
const LABEL_REACH = 512;
/** A URI that ends before its `@`. A port is no password. */
const CUT_OFF_URI = /(:\/\/[^\s:/"]{0,256}:)(?!\d*$)[^\s/?#@"]{1,1024}$/;
/** Some JSON writers escape the characters by which a URI is known. */
const ESCAPED_PUNCTUATION = /\\\/|\\u00(?:26|3d|40)/gi;

/** A refused body with its secrets masked. JSON is masked as an event is, so a replay stores the same. */
export function maskBody(body: string): string {
  if (syntaxProblemIn(body) !== null) return maskText(body);
  const parsed: unknown = JSON.parse(body);
  // A producer that serializes twice sends its event as a string.
  return typeof parsed === 'string' ? JSON.stringify(maskBody(parsed)) : maskSecrets(body, parsed);
}

/** For text with no structure to trust. It masks more than `maskSecrets` would, since any name may be a variable's. */
export function maskText(text: string): string {
  return maskNamedValues(text).replace(/[^"]+/g, maskEscapedUris).replace(CUT_OFF_URI, `$1${MASK}`);
}

function maskEscapedUris(text: string): string {
  const plain = text.replace(
    ESCAPED_PUNCTUATION,
    (escape) => JSON.parse(`"${escape.toLowerCase()}"`) as string,
  );
  const masked = maskUris(plain);
  return masked === plain ? text : masked;
}

function maskNamedValues(text: string): string {
  let [masked, copied] = ['', 0];
  for (const { 0: lead, 1: name = '', index } of text.matchAll(NAME)) {
    const secret = index < copied ? null : secretAt(text, name, index + lead.length);
    if (!secret || secret.start === secret.end) continue;
    masked += text.slice(copied, secret.start) + MASK;
    copied = secret.end;
  }
  return masked + text.slice(copied);
}

interface Span {
  readonly start: number;
  readonly end: number;
}

function secretAt(text: string, name: string, index: number): Span | null {
  if (SECRET_VARIABLE.test(name)) {
    return quotedAt(text, index) ?? { start: index, end: index + matchAt(BARE_VALUE, text, index).length };
  }
  const value = name === 'value' ? quotedAt(text, index) : null;
  return value && hasSecretLabel(text, value) ? value : null;
}

function hasSecretLabel(text: string, { start, end }: Span): boolean {
  const before = text.slice(Math.max(0, start - LABEL_REACH), start);
  const [after = ''] = text.slice(end, end + LABEL_REACH).split('}', 1);
  const siblings = before.slice(before.lastIndexOf('{') + 1) + after;
  return [...siblings.matchAll(LABEL)].some(([, label = '']) => SECRET_VARIABLE.test(label));
}

/** The inside of the string that opens here, up to the text's end if it never closes. */
function quotedAt(text: string, index: number): Span | null {
  const opening = matchAt(OPENING_QUOTE, text, index);
  if (opening === '') return null;
  const [start, quote, escapes] = [index + opening.length, opening.slice(-1), opening.length - 1];
  for (let at = text.indexOf(quote, start); at >= 0; at = text.indexOf(quote, at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes++;
    // Each level of escaping doubles the backslashes that belong to the value.
    if (backslashes % (2 * opening.length) === escapes) return { start, end: at - escapes };
  }
  return { start, end: text.length };
}

function matchAt(sticky: RegExp, text: string, index: number): string {
  sticky.lastIndex = index;
  return sticky.exec(text)?.[0] ?? '';
}
