import { LIMITS } from '../limits.js';
import type { Token } from '../text/lexer.js';

/** Thrown at text that cannot be parsed, and caught where parsing can go on. It never quotes a literal. */
export class Unreadable extends Error {}

/** A place in a list of tokens. Past the end it sees periods, which stop every loop. */
export class Cursor {
  position = 0;
  private depth = 0;
  private readonly end: Token;

  constructor(private readonly tokens: readonly Token[]) {
    this.end = { member: '', line: 1, ...tokens.at(-1), kind: 'period', text: '.', glued: false };
  }

  get done(): boolean {
    return this.position >= this.tokens.length;
  }

  peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? this.end;
  }

  next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  /** Whether these words come next, in this order. */
  at(...words: string[]): boolean {
    for (let ahead = 0; ahead < words.length; ahead++)
      if (this.peek(ahead).text !== words[ahead]) return false;
    return true;
  }

  atAny(...words: string[]): boolean {
    return words.includes(this.peek().text);
  }

  get atPeriod(): boolean {
    return this.peek().kind === 'period';
  }

  take(...words: string[]): boolean {
    const found = !this.done && this.at(...words);
    if (found) this.position += words.length;
    return found;
  }

  takeAny(...words: string[]): string | undefined {
    return !this.done && this.atAny(...words) ? this.next().text : undefined;
  }

  /** Passes over each of these optional words that comes, in this order. */
  skip(...words: string[]): void {
    for (const word of words) this.take(word);
  }

  expect(...choices: string[]): string {
    return this.takeAny(...choices) ?? this.fail(choices.join(' or '));
  }

  fail(expected: string): never {
    const { kind, text } = this.peek();
    const found =
      kind === 'string' || kind === 'number' ? 'a literal' : kind === 'period' ? 'a period' : text;
    throw new Unreadable(`expected ${expected} but found ${found.slice(0, 40)}`);
  }

  /** Takes the tokens before the first that `ends` accepts. */
  until(ends: (token: Token) => boolean): Token[] {
    const start = this.position;
    while (!this.done && !ends(this.peek())) this.position++;
    return this.tokens.slice(start, this.position);
  }

  /** Gives the tokens that have been taken since this position. */
  since(start: number): Token[] {
    return this.tokens.slice(start, this.position);
  }

  skipSentence(): void {
    this.until(({ kind }) => kind === 'period');
    this.position++;
  }

  /** Bounds the parser's recursion. */
  nested<T>(parse: () => T): T {
    if (this.depth >= LIMITS.nesting) throw new Unreadable(`it nests over ${LIMITS.nesting} deep`);
    this.depth++;
    try {
      return parse();
    } finally {
      this.depth--;
    }
  }
}
