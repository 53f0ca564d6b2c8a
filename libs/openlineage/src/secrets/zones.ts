// In SQL and source code, `password = x` is a setting inside a string or a comment, and rarely one outside.
import { matchAt, type Span } from './passage.js';

/** `query` compares columns, `definition` gives options, and `code` assigns variables. */
export interface Zone extends Span {
  readonly kind: 'string' | 'comment' | 'query' | 'definition' | 'code';
}

const SQL_MARK =
  /['"`;]|--|\/\*|\b(?:(?<query>select|where|update|merge|check|case)|create|alter|copy|options|(?:tbl|db)?properties|(?:credentials|encryption)(?=\s*=\s*\())\b/gi;
const CODE_MARK = /"""|'''|['"`#]|\/\//g;
const COMMENT_ENDS: Readonly<Record<string, string>> = { '--': '\n', '#': '\n', '//': '\n', '/*': '*/' };
const STATEMENT =
  /\s{0,200}(?:(?:set|create|alter|copy|grant|exec|execute|call|declare|attach|backup|restore)\b|[\w.]{1,200}=)/iy;

/** The text's zones, in order and with no gaps. A string's zone leaves out its quotes. */
export function zonesOf(text: string, language: 'sql' | 'code'): Zone[] {
  const zones: Zone[] = [];
  const marks = new RegExp(language === 'sql' ? SQL_MARK : CODE_MARK);
  const statementAt = (index: number): Zone['kind'] =>
    matchAt(STATEMENT, text, index) ? 'definition' : 'query';
  let kind = language === 'sql' ? statementAt(0) : 'code';
  let start = 0;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const [sign] = mark;
    const after = mark.index + sign.length;
    zones.push({ kind, start, end: after });
    start = after;
    if (sign === ';') kind = statementAt(after);
    else if (/^\w/.test(sign)) kind = mark.groups?.query ? 'query' : 'definition';
    else {
      const closing = COMMENT_ENDS[sign];
      const found = closing ? text.indexOf(closing, after) : endOfString(text, after, sign, language);
      start = found < 0 ? text.length : found;
      zones.push({ kind: closing ? 'comment' : 'string', start: after, end: start });
      marks.lastIndex = start + (closing ?? sign).length;
      if (closing && kind === 'query') kind = statementAt(Math.min(marks.lastIndex, text.length));
    }
  }
  return [...zones, { kind, start, end: text.length }];
}

function endOfString(text: string, start: number, quote: string, language: 'sql' | 'code'): number {
  for (let at = start; at < text.length; at++) {
    // Only some dialects escape with a backslash. In the others, `'C:\'` is a whole string.
    if (text[at] === '\\' && (language === 'code' || !matchAt(/'(?:[\s,);]|$)/y, text, at + 1))) at++;
    else if (text.startsWith(quote, at)) {
      if (language === 'code' || text[at + 1] !== quote) return at;
      at++;
    }
  }
  return -1;
}
