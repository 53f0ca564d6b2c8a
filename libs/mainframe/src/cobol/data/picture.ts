/** What PICTURE and USAGE make of an elementary item, by IBM Enterprise COBOL's rules. */

import { getOrCreate } from '#model';

export type Category = 'group' | 'text' | 'number' | 'edited' | 'pointer';

export interface Shape {
  readonly category: Category;
  readonly size: number;
  /** The boundary that SYNCHRONIZED puts it on. */
  readonly alignment: number;
  /** For a whole number: how many digits it has, and whether its bytes are just those digits. */
  readonly integer?: { readonly digits: number; readonly plain: boolean };
}

const FIXED_SIZES = new Map<string, readonly [Category, number]>([
  ['COMP-1', ['number', 4]],
  ['COMP-2', ['number', 8]],
  ['FLOAT-SHORT', ['number', 4]],
  ['FLOAT-LONG', ['number', 8]],
  ['BINARY-CHAR', ['number', 1]],
  ['BINARY-SHORT', ['number', 2]],
  ['BINARY-LONG', ['number', 4]],
  ['BINARY-DOUBLE', ['number', 8]],
  ['INDEX', ['pointer', 4]],
  ['POINTER', ['pointer', 4]],
  ['POINTER-32', ['pointer', 4]],
  ['FUNCTION-POINTER', ['pointer', 4]],
  ['PROGRAM-POINTER', ['pointer', 4]],
  ['PROCEDURE-POINTER', ['pointer', 8]],
]);

/** An estate has few distinct pictures. */
const shapes = new Map<string, Shape | undefined>();

/** Undefined if the clauses give no size. */
export function shapeOf(
  picture: string | undefined,
  usage = 'DISPLAY',
  signSeparate = false,
): Shape | undefined {
  if (shapes.size > 10_000) shapes.clear();
  return getOrCreate(shapes, `${picture ?? ''} ${usage} ${String(signSeparate)}`, () =>
    measure(picture, usage, signSeparate),
  );
}

function measure(picture: string | undefined, usage: string, signSeparate: boolean): Shape | undefined {
  const fixed = FIXED_SIZES.get(usage);
  if (fixed)
    return { category: fixed[0], size: fixed[1], alignment: usage === 'PROCEDURE-POINTER' ? 4 : fixed[1] };
  const counts = symbolsOf(picture ?? '');
  if (!counts) return undefined;
  const count = (symbols: string): number =>
    symbols.split('').reduce((sum, symbol) => sum + (counts.get(symbol) ?? 0), 0);
  const all = [...counts.values()].reduce((sum, times) => sum + times, 0);
  const width =
    usage === 'UTF-8' || count('U') > 0
      ? 4
      : usage === 'NATIONAL' || usage === 'DISPLAY-1' || count('NG') > 0
        ? 2
        : 1;
  const positions = all - count('SVP') + (signSeparate ? count('S') : 0);

  if (usage === 'COMP-X' || usage === 'COMP-N')
    return {
      category: 'number',
      size: count('X') || Math.ceil((count('9') * Math.log2(10)) / 8),
      alignment: 1,
    };
  if (count('9SVP') < all) {
    const category = count('XA9NGU') === all && width === 1 ? 'text' : 'edited';
    return { category, size: positions * width, alignment: 1 };
  }
  const digits = count('9');
  const binary = ['COMP', 'COMP-4', 'COMP-5', 'BINARY'].includes(usage);
  let size = positions * width;
  if (binary) size = digits <= 4 ? 2 : digits <= 9 ? 4 : 8;
  else if (usage === 'COMP-3' || usage === 'PACKED-DECIMAL') size = Math.floor(digits / 2) + 1;
  else if (usage === 'COMP-6') size = Math.ceil(digits / 2);
  const integer = count('VP') === 0 ? { digits, plain: usage === 'DISPLAY' && count('S') === 0 } : undefined;
  return { category: 'number', size, alignment: binary ? Math.min(size, 4) : 1, integer };
}

/** How often each symbol occurs. */
function symbolsOf(picture: string): Map<string, number> | undefined {
  const counts = new Map<string, number>();
  for (const [, symbol = '', times = '1'] of picture.matchAll(/(.)(?:\((\d{1,9})\))?/g)) {
    if (symbol === '(' || symbol === ')') return undefined;
    counts.set(symbol, (counts.get(symbol) ?? 0) + Number(times));
  }
  return counts.size > 0 ? counts : undefined;
}

const TYPE =
  /^(?:PIC(?:TURE)? (?:IS )?)?((?:[AXNG9SVPZB0/,.+*$-](?:\(\d+\))?)+)(?: (?:USAGE (?:IS )?)?(COMP(?:-[3-6XN])?|BINARY|PACKED-DECIMAL|DISPLAY|NATIONAL))?( SIGN (?:LEADING |TRAILING )?SEPARATE)?$/;

/** Gives the bytes that a type such as `PIC S9(9)V99 COMP-3` or `X(12)` takes, or null if it is no such type. */
export function lengthOfType(type: string): number | null {
  const plain = type.toUpperCase().replace(/\s+/g, ' ').trim().replace(/\.$/, '');
  const [, picture, usage, sign] = TYPE.exec(plain) ?? [];
  const shape =
    picture === undefined ? shapeOf(undefined, plain) : shapeOf(picture, usage, sign !== undefined);
  return shape?.size ?? null;
}
