import type * as Polyglot from '@polyglot-sql/sdk';
import { textOfTokens, tokensOf } from '#openlineage';
import { as, kindOf, type Node, NotFollowed } from '../syntax.js';

/** A formula repeats the text of each step before it, so a chain of them could otherwise grow without bound. */
const MAX_CHARACTERS = 20_000;

export function bounded(text: string): string {
  if (text.length > MAX_CHARACTERS) throw new NotFollowed('a formula is too long');
  return text;
}

export function isGiven(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** Refuses a node with any part but these, since a change in that part would go unseen. */
export function requireOnly(body: object, known: readonly string[]): void {
  for (const [key, value] of Object.entries(body))
    if (isGiven(value) && !known.includes(key) && !/comments$|^span$|^alias_|_parenthesized$/.test(key))
      throw new NotFollowed(key);
}

export function withoutBrackets(node: Node): Node {
  const inner = as<{ this: Node }>(node, 'paren')?.this;
  return inner ? withoutBrackets(inner) : node;
}

export function conjunctsOf(condition: Node): Node[] {
  const node = withoutBrackets(condition);
  const both = as<{ left: Node; right: Node }>(node, 'and');
  return both ? [...conjunctsOf(both.left), ...conjunctsOf(both.right)] : [node];
}

/** Puts the text in brackets unless it is one operand as it stands. */
export function asOperand(text: string): string {
  let depth = 0;
  for (const { text: token, spaced } of tokensOf(text)) {
    if (depth === 0 && spaced) return `(${text})`;
    if (token === '(' || token === 'CASE') depth++;
    else if (token === ')' || token === 'END') depth--;
  }
  return text;
}

/** Gives the text that stands for a node, or null for one that is printed as it is. */
export type Substitute = (node: Node) => string | null;

/** Writes parts of a syntax tree in one layout, with keywords and functions in capitals. */
export class Printer {
  constructor(
    private readonly parser: typeof Polyglot,
    private readonly dialect: Polyglot.Dialect,
  ) {}

  print(root: Node, substitute: Substitute): string {
    const whole = substitute(root);
    if (whole !== null) return bounded(whole);
    return this.printParts(root, substitute);
  }

  /** Leaves the root itself as it is. */
  printParts(root: Node, substitute: Substitute): string {
    const texts: string[] = [];
    const copy = (node: unknown): unknown => {
      if (typeof node !== 'object' || node === null) return node;
      if (Array.isArray(node)) return node.map(copy);
      const text = node === root ? null : substitute(node as Node);
      if (text === null)
        return Object.fromEntries(Object.entries(node).map(([key, part]) => [key, copy(part)]));
      const isQuery = ['select', 'union', 'intersect', 'except'].includes(kindOf(node));
      const name = `VARVE_PART_${texts.push(isQuery ? text : asOperand(text)) - 1}_`;
      return { identifier: { name, quoted: false, trailing_comments: [] } };
    };
    const [sql] = this.parser.generate([copy(root)], this.dialect).sql ?? [];
    if (sql === undefined) throw new NotFollowed('it cannot be written');
    const tokens = tokensOf(sql).map((token) =>
      token.kind === 'word' ? { ...token, text: token.text.toUpperCase() } : token,
    );
    return bounded(
      textOfTokens(tokens).replace(/VARVE_PART_(\d+)_/g, (_, index: string) => texts[Number(index)] ?? ''),
    );
  }
}
