/** Decides a test from the constants that its operands can hold. */
import type { Place, Test } from '../code/instructions.js';
import { isText, numberIn } from '../code/values.js';
import type { Literal, Relation } from '../syntax/tree.js';

/** Undefined if it can go either way. */
export function decide(
  test: Test,
  values: (input: number) => readonly Value[] | undefined,
): boolean | undefined {
  if (test.kind === 'unknown') return undefined;
  if (test.kind === 'compare') {
    const [left, right] = test.operands.map((operand) =>
      typeof operand === 'number' ? values(operand) : [written(operand)],
    );
    const outcomes = new Set(left?.flatMap((a) => right?.map((b) => holds(a, test.relation, b))));
    return outcomes.size === 1 ? [...outcomes][0] : undefined;
  }
  const outcomes = test.parts.map((part) => decide(part, values));
  if (test.kind === 'not') return outcomes[0] === undefined ? undefined : !outcomes[0];
  const decisive = test.kind === 'or';
  return outcomes.includes(decisive) ? decisive : outcomes.includes(undefined) ? undefined : !decisive;
}

export interface Value {
  readonly numeric: boolean;
  readonly number?: number;
  readonly text?: string;
  readonly repeated?: boolean;
}

export function held(bytes: string, { item, slice }: Place): Value {
  const numeric = item.category === 'number' && !slice;
  const isCharacters =
    slice !== undefined ||
    item.category === 'text' ||
    item.category === 'group' ||
    item.integer?.plain === true;
  return { numeric, number: numberIn(bytes, item), text: isCharacters && isText(bytes) ? bytes : undefined };
}

export function written({ text, form }: Literal): Value {
  const numeric = form === 'number' || (form === 'repeated' && text === '0');
  const isCharacters = form !== 'number' || /^\d+$/.test(text ?? '');
  return {
    numeric,
    number: text ? Number(text) : undefined,
    text: isCharacters ? text : undefined,
    repeated: form === 'repeated',
  };
}

function holds(a: Value, relation: Relation, b: Value): boolean | undefined {
  if (a.numeric && b.numeric) {
    if (a.number === undefined || b.number === undefined) return undefined;
    return relation === '='
      ? a.number === b.number
      : relation === '<'
        ? a.number < b.number
        : a.number > b.number;
  }
  if (!a.text || !b.text) return undefined;
  const length = Math.max(a.text.length, b.text.length);
  const filled = ({ text = '', repeated }: Value): string => text.padEnd(length, repeated ? text : ' ');
  // The order of characters depends on the code page; only their equality does not.
  if (filled(a) === filled(b)) return relation === '=';
  return relation === '=' ? false : undefined;
}
