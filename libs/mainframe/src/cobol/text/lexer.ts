import type { Notes } from '../notes.js';
import type { Citation, CobolMember } from '../summary.js';
import { programText } from './source-format.js';

/** A `separator` is a comma or semicolon that only SQL heeds. A `gap` stands where a copybook is missing. */
export type TokenKind = 'word' | 'number' | 'string' | 'symbol' | 'period' | 'separator' | 'gap';

export interface Token extends Citation {
  readonly kind: TokenKind;
  /** As written, but that a word is in upper case. A string keeps its quotes. */
  readonly text: string;
  /** No space comes before it. Pictures and partly replaced words are put together by this. */
  readonly glued: boolean;
}

const WORD = /[\w$#@\u00c0-\uffff][\w$#@\u00c0-\uffff-]*/y;
const NUMBER = /[+-]?(?:\d*\.\d+(?:E[+-]?\d+)?|\d+)(?![\w$#@-])/iy;
const STRING = /(?:[XNGZBHU]|[NUB]X)?(?:'(?:[^']|'')*('|$)|"(?:[^"]|"")*("|$))/iy;
/** In `==<TAG>==` the last two signs close the pseudo-text, so `>=` is no operator there. */
const SYMBOL = /==|\*\*|[<>]=(?!=(?!=))|<>|\|\||[^]/y;

export function lexMember(member: CobolMember, notes: Notes): Token[] {
  const tokens: Token[] = [];
  let inSql = false;
  for (const { line, text } of programText(member, notes)) {
    inSql ||= /\bEXEC\s+SQL\b/i.test(text);
    const at = { member: member.name, line };
    const closed = lexLine((inSql ? withoutSqlComment(text) : text).trim(), at, tokens);
    if (!closed) notes.problem('A literal has no closing quote', at);
    inSql &&= !/\bEND-EXEC\b/i.test(text);
  }
  return tokens;
}

function withoutSqlComment(text: string): string {
  return text.replace(/'[^']*'|"[^"]*"|\w-+(?=\w)|(--.*)/g, (all, comment?: string) => (comment ? '' : all));
}

/** Adds the tokens of a line, and says whether all its literals were closed. */
export function lexLine(text: string, { member, line }: Citation, tokens: Token[]): boolean {
  let position = 0;
  let glued = false;
  let closed = true;
  const quoted = /['"]/.test(text);
  const add = (kind: TokenKind, written: string): void => {
    tokens.push({ kind, text: kind === 'word' ? written.toUpperCase() : written, glued, member, line });
    position += written.length;
    glued = true;
  };

  while (position < text.length) {
    if (isSpace(text.charCodeAt(position))) {
      position++;
      glued = false;
      continue;
    }
    const char = text.charAt(position);
    if (char === '*' && text[position + 1] === '>') break;
    let found;
    if ((char === '.' || char === ',' || char === ';') && endsWord(text, position + 1))
      add(char === '.' ? 'period' : 'separator', char);
    else if (quoted && (found = stringAt(text, position))) {
      closed &&= Boolean(found[1] ?? found[2]);
      add('string', found[0]);
    } else if (mayStartNumber(text, position) && (found = matchAt(NUMBER, text, position)))
      add('number', found);
    else if ((found = matchAt(WORD, text, position))) add('word', found);
    else add('symbol', matchAt(SYMBOL, text, position) ?? char);
  }
  return closed;
}

/** `test` makes no array of groups, as `exec` would for every token. */
function matchAt(pattern: RegExp, text: string, position: number): string | undefined {
  pattern.lastIndex = position;
  return pattern.test(text) ? text.slice(position, pattern.lastIndex) : undefined;
}

function stringAt(text: string, position: number): RegExpExecArray | null {
  STRING.lastIndex = position;
  return STRING.exec(text);
}

function isSpace(code: number): boolean {
  return code <= 32 || code === 0xa0;
}

function endsWord(text: string, position: number): boolean {
  return position >= text.length || isSpace(text.charCodeAt(position)) || text.startsWith('==', position);
}

/** In `A(I+1)` the plus is an operator; in `MOVE +1` it is a sign. */
function mayStartNumber(text: string, position: number): boolean {
  const char = text.charAt(position);
  return (
    (char >= '0' && char <= '9') ||
    ((char === '+' || char === '-' || char === '.') && !/[\w)]/.test(text.charAt(position - 1)))
  );
}

/** What a string token holds, without its quotes. Any other token is its text. */
export function unquoted({ kind, text }: Token): string {
  if (kind !== 'string') return text;
  const start = text.search(/['"]/);
  const quote = text.charAt(start);
  return text.slice(start + 1, text.endsWith(quote) ? -1 : undefined).replaceAll(quote + quote, quote);
}
