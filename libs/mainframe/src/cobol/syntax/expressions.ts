/** Names, literals and arithmetic. */
import { type Token, unquoted } from '../text/lexer.js';
import type { Cursor } from './cursor.js';
import type { Expression, Literal, Reference } from './tree.js';
import { FIGURATIVES, KEYWORDS, LATE_VERBS, TERMINATORS, VERBS } from './words.js';

export const OPERATORS = ['+', '-', '*', '/', '**', '&'];

export function isName({ kind, text }: Token): boolean {
  return kind === 'word' && !KEYWORDS.has(text) && !TERMINATORS.has(text) && !VERBS.has(text);
}

export function atOperand(cursor: Cursor): boolean {
  const token = cursor.peek();
  return isName(token) || atLiteral(cursor);
}

export function atLiteral(cursor: Cursor): boolean {
  const { kind, text } = cursor.peek(cursor.at('ALL') ? 1 : 0);
  return kind === 'string' || kind === 'number' || FIGURATIVES.has(text);
}

export function name(cursor: Cursor): string {
  return isName(cursor.peek()) || LATE_VERBS.has(cursor.peek().text)
    ? cursor.next().text
    : cursor.fail('a name');
}

export function names(cursor: Cursor): string[] {
  const found = [];
  while (isName(cursor.peek())) found.push(cursor.next().text);
  return found;
}

export function literal(cursor: Cursor): Literal {
  if (!atLiteral(cursor)) cursor.fail('a literal');
  const all = cursor.take('ALL');
  const token = cursor.next();
  const figurative = FIGURATIVES.get(token.text);
  if (figurative !== undefined) return { kind: 'literal', text: figurative, form: 'repeated' };
  if (token.kind === 'number') return { kind: 'literal', text: token.text, form: 'number' };
  let text = charactersOf(token);
  while (cursor.at('&') && cursor.peek(1).kind === 'string') {
    cursor.next();
    const more = charactersOf(cursor.next());
    text = text === undefined || more === undefined ? undefined : text + more;
  }
  return { kind: 'literal', text, form: all ? 'repeated' : 'text' };
}

function charactersOf(token: Token): string | undefined {
  return /^['"]/.test(token.text) ? unquoted(token) : undefined;
}

/** A name and its qualifiers, where a parenthesis after it would be something else. */
export function qualifiedName(cursor: Cursor): Reference {
  const at = cursor.peek();
  const own = name(cursor);
  const qualifiers = [];
  while (cursor.atAny('OF', 'IN') && isName(cursor.peek(1))) {
    cursor.next();
    qualifiers.push(cursor.next().text);
  }
  return { kind: 'reference', name: own, qualifiers, subscripts: [], at };
}

export function reference(cursor: Cursor): Reference {
  let found = qualifiedName(cursor);
  while (cursor.at('(') && !found.slice) {
    const { list, slice } = parenthesised(cursor);
    found = slice ? { ...found, slice } : { ...found, subscripts: [...found.subscripts, ...list] };
  }
  return found;
}

export function references(cursor: Cursor): Reference[] {
  const found = [reference(cursor)];
  while (isName(cursor.peek())) found.push(reference(cursor));
  return found;
}

/** Subscripts, a function's arguments, or a reference modification. */
function parenthesised(cursor: Cursor): { list: Expression[]; slice?: Reference['slice'] } {
  return cursor.nested(() => {
    cursor.expect('(');
    const list: Expression[] = [];
    while (!cursor.take(')')) {
      if (cursor.takeAny('LEADING', 'TRAILING')) continue;
      const every = !atLiteral(cursor) && cursor.take('ALL');
      const start: Expression = every
        ? { kind: 'computed', operator: 'ALL', operands: [] }
        : expression(cursor);
      if (cursor.take(':')) {
        const length = cursor.at(')') ? undefined : expression(cursor);
        cursor.expect(')');
        return { list: length ? [start, length] : [start], slice: { start, length } };
      }
      list.push(start);
    }
    return { list };
  });
}

export function operand(cursor: Cursor): Expression {
  if (atLiteral(cursor)) return literal(cursor);
  // Micro Focus lets OF be left out.
  if (cursor.take('LENGTH', 'OF') || (isName(cursor.peek(1)) && cursor.take('LENGTH')))
    return { kind: 'length', of: reference(cursor) };
  if (cursor.take('ADDRESS', 'OF')) return { kind: 'address', of: reference(cursor) };
  if (cursor.atAny('DFHRESP', 'DFHVALUE') && cursor.peek(1).text === '(') {
    cursor.position += 4;
    return { kind: 'literal', text: undefined, form: 'number' };
  }
  if (!cursor.take('FUNCTION')) return reference(cursor);
  const operator = cursor.next().text;
  let operands: Expression[] = [];
  while (cursor.at('(')) operands = operands.concat(parenthesised(cursor).list);
  const [only] = operands;
  if (operator === 'LENGTH' && only?.kind === 'reference') return { kind: 'length', of: only };
  return { kind: 'computed', operator, operands };
}

export function operands(cursor: Cursor): Expression[] {
  const found = [operand(cursor)];
  while (atOperand(cursor)) found.push(operand(cursor));
  return found;
}

/** Precedence has no bearing on lineage, so the operands of a mixed expression are one flat list. */
export function expression(cursor: Cursor): Expression {
  const first = factor(cursor);
  if (!cursor.atAny(...OPERATORS)) return first;
  const terms = [first];
  const operators = new Set<string>();
  for (let operator; (operator = cursor.takeAny(...OPERATORS)); operators.add(operator))
    terms.push(factor(cursor));
  return { kind: 'computed', operator: [...operators].join(''), operands: terms };
}

function factor(cursor: Cursor): Expression {
  if (cursor.takeAny('+', '-'))
    return { kind: 'computed', operator: 'SIGN', operands: [cursor.nested(() => factor(cursor))] };
  if (!cursor.take('(')) return operand(cursor);
  const inner = cursor.nested(() => expression(cursor));
  // `(A -1)` is read by compilers as a subtraction.
  const signed = cursor.peek().kind === 'number' ? [cursor.nested(() => expression(cursor))] : [];
  cursor.expect(')');
  return signed.length > 0 ? { kind: 'computed', operator: 'SIGN', operands: [inner, ...signed] } : inner;
}
