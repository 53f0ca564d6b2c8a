import type { Card, Citation } from '../members/cards.js';

/** A word of a command, with what it holds in brackets: `INFILE(IN)`. A list by itself has an empty word. */
export interface Term {
  readonly word: string;
  readonly list: readonly Term[];
  /** A comma comes before it. Most commands take that for a blank. */
  readonly afterComma?: boolean;
}

/** A command in the syntax that IDCAMS, TSO and ICETOOL share. */
export interface Command {
  readonly verb: string;
  readonly terms: readonly Term[];
  readonly at: Citation;
}

const MAX_DEPTH = 32;
const TOKEN = /[(),]|(?:'[^']*'|[^\s(),])+/g;

export function commandsOf(cards: readonly Card[]): Command[] {
  const commands: Command[] = [];
  let [open, glued]: [Card[], boolean] = [[], false];
  const close = (): void => {
    const [first, ...terms] = termsOf(open.map(({ text }) => text).join(''));
    const at = open[0]?.at;
    open = [];
    if (first && at)
      commands.push({
        verb: first.word,
        terms: first.list.length > 0 ? [{ ...first, word: '' }, ...terms] : terms,
        at,
      });
  };
  for (const { text: line, at } of withoutComments(cards)) {
    if (line.trim() === '') continue;
    // After a plus the next line goes on in the same word.
    const text: string = (glued ? '' : ' ') + line.trim().replace(/;$/, '');
    const continues = /[-+]$/.test(text);
    glued = text.endsWith('+');
    open.push({ text: continues ? text.slice(0, -1) : text, at });
    if (!continues) close();
  }
  close();
  return commands;
}

function withoutComments(cards: readonly Card[]): Card[] {
  let inComment = false;
  return cards.map(({ text, at }, index) => {
    const line = (inComment ? `/*${text}` : text).replace(/\/\*.*?\*\//g, ' ');
    const start = line.indexOf('/*');
    // TSO lets the end of the line close a comment.
    inComment = start !== -1 && closesLater(cards, index);
    return { text: start === -1 ? line : line.slice(0, start), at };
  });
}

const COMMENT_LINES = 50;

function closesLater(cards: readonly Card[], index: number): boolean {
  const next = cards.slice(index + 1, index + COMMENT_LINES).find(({ text }) => /\/\*|\*\//.test(text));
  return next !== undefined && /\/\*|\*\//.exec(next.text)?.[0] === '*/';
}

/** Words are in upper case. A list belongs to the word before it, with or without a blank between. */
export function termsOf(text: string): Term[] {
  const top: Term[] = [];
  const open = [top];
  let isFresh = false;
  let afterComma = false;
  for (const [token] of text.matchAll(TOKEN)) {
    if (token === ',') {
      afterComma = true;
      continue;
    }
    const current = open.at(-1) ?? top;
    if (token === ')') {
      if (open.length > 1) open.pop();
    } else if (token !== '(') current.push({ word: token.toUpperCase(), list: [], afterComma });
    else if (open.length < MAX_DEPTH) {
      const list: Term[] = [];
      current.push({ word: '', ...(isFresh ? current.pop() : undefined), list });
      open.push(list);
    }
    afterComma = false;
    isFresh = token !== '(' && token !== ')';
  }
  return top;
}

export function termNamed(terms: readonly Term[], ...words: string[]): Term | undefined {
  return terms.find(({ word }) => words.includes(word));
}

/** A name with its member or generation, as it was written. */
export function textOf({ word, list }: Term): string {
  return list.length > 0 ? `${word}(${list.map(textOf).join()})` : word;
}

/** What the first of these keywords holds in its brackets. */
export function valuesOf(terms: readonly Term[], ...words: string[]): string[] {
  return termNamed(terms, ...words)?.list.map(textOf) ?? [];
}
