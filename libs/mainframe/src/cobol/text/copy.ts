/** COPY, EXEC SQL INCLUDE and REPLACE: from a member to the tokens that the compiler would parse. */
import { getOrCreate } from '#model';
import { LIMITS } from '../limits.js';
import { Notes } from '../notes.js';
import type { CobolLibrary, CobolMember, Problem } from '../summary.js';
import { lexMember, type Token, unquoted } from './lexer.js';
import { readReplacements, replaced, type Replacement } from './replacing.js';

/** IBM's own copybooks hold constants and status areas, never business data. */
const SUPPLIED = /^(?:SQLCA|SQLDA|DFH\w+|CEEIGZCT|DLIUIB)$/;
/** Those of MQ go under an 01 level of the program's. */
const SUPPLIED_PART = /^CMQ\w+$/;

interface Copybook {
  readonly name: string;
  readonly tokens: readonly Token[];
  readonly problems: readonly Problem[];
}

interface Inclusion {
  readonly name: string;
  readonly rules: readonly Replacement[];
  readonly end: number;
}

export class Preprocessor {
  private readonly copybooks = new Map<string, Copybook>();

  constructor(private readonly library: Pick<CobolLibrary, 'copybook'>) {}

  tokensOf(member: CobolMember, notes: Notes): Token[] {
    notes.members.add(member.name);
    const copied: Token[] = [];
    this.expand(
      lexMember(member, notes),
      { user: member.name, trail: [], notes, allowance: { left: LIMITS.tokens } },
      copied,
    );
    const tokens = withReplaceApplied(copied);
    if (Math.max(copied.length, tokens.length) < LIMITS.tokens) return tokens;
    const at = { member: member.name, line: 1 };
    notes.problem(`With its copybooks it has over ${LIMITS.tokens} words; the rest is not read`, at);
    return [...tokens, { ...at, kind: 'gap', text: member.name, glued: false }];
  }

  private expand(tokens: readonly Token[], context: Context, into: Token[]): void {
    for (let index = 0, quoted = false; index < tokens.length && into.length < LIMITS.tokens;) {
      const token = tokens[index] as Token;
      if (token.text === '==') quoted = !quoted;
      const inclusion = token.kind === 'word' && !quoted ? inclusionAt(tokens, index) : undefined;
      if (inclusion) for (const copied of this.included(inclusion, token, context)) into.push(copied);
      else into.push(token);
      index = inclusion?.end ?? index + 1;
    }
  }

  private included({ name, rules }: Inclusion, at: Token, context: Context): readonly Token[] {
    const { user, trail, notes, allowance } = context;
    notes.copybooks.add(name);
    const copybook = this.lexed(name, user);
    if (!copybook) {
      if (SUPPLIED.test(name)) return [];
      if (!SUPPLIED_PART.test(name)) notes.missing('copybook', name, at);
    } else if (trail.includes(name))
      notes.problem(`Copybook ${name} copies itself: ${[...trail, name].join(' > ')}`, at);
    else if (trail.length >= LIMITS.copyDepth)
      notes.problem(`Copybooks nest over ${LIMITS.copyDepth} deep`, at);
    else if ((allowance.left -= copybook.tokens.length + 1) < 0)
      notes.problem(`Copybooks come to over ${LIMITS.tokens} words, so ${name} is not read`, at);
    else {
      if (!notes.members.has(copybook.name))
        for (const problem of copybook.problems) notes.problems.push(problem);
      notes.members.add(copybook.name);
      const tokens: Token[] = [];
      this.expand(copybook.tokens, { ...context, trail: [...trail, name] }, tokens);
      return replaced(tokens, rules);
    }
    return [{ ...at, kind: 'gap', text: name }];
  }

  private lexed(name: string, user: string): Copybook | undefined {
    const member = this.library.copybook(name, user);
    if (!member) return undefined;
    return getOrCreate(this.copybooks, member.name, () => {
      const notes = new Notes();
      return { name: member.name, tokens: lexMember(member, notes), problems: notes.problems };
    });
  }
}

interface Context {
  /** The program, near which all its copybooks are looked for. */
  readonly user: string;
  /** The copybooks that are being copied, outermost first. */
  readonly trail: readonly string[];
  readonly notes: Notes;
  readonly allowance: { left: number };
}

function inclusionAt(tokens: readonly Token[], start: number): Inclusion | undefined {
  const first = tokens[start]?.text;
  if (first === 'COPY') return copyAt(tokens, start + 1);
  return first === 'EXEC' ? sqlIncludeAt(tokens, start) : undefined;
}

function sqlIncludeAt(tokens: readonly Token[], start: number): Inclusion | undefined {
  const word = (offset: number): string | undefined => tokens[start + offset]?.text;
  const name = tokens[start + 3];
  if (word(1) !== 'SQL' || word(2) !== 'INCLUDE' || !name) return undefined;
  const end = start + (word(4) === 'END-EXEC' ? 5 : 4);
  return { name: memberName(unquoted(name)), rules: [], end };
}

function copyAt(tokens: readonly Token[], start: number): Inclusion | undefined {
  const first = tokens[start];
  if (!first || !['word', 'string', 'number'].includes(first.kind)) return undefined;
  let name = unquoted(first);
  let end = start + 1;
  for (let next; (next = tokens[end])?.glued && next.kind !== 'period'; end++) name += next.text;
  if (['OF', 'IN'].includes(tokens[end]?.text ?? '')) end += 2;
  if (tokens[end]?.text === 'SUPPRESS') end += tokens[end + 1]?.text === 'PRINTING' ? 2 : 1;
  let rules: Replacement[] = [];
  if (tokens[end]?.text === 'REPLACING') ({ rules, end } = readReplacements(tokens, end + 1));
  return { name: memberName(name), rules, end: tokens[end]?.kind === 'period' ? end + 1 : end };
}

/** Off the mainframe, a copybook is named by a path. */
function memberName(written: string): string {
  return written.replace(/^.*[/\\]|\.\w*$/g, '').toUpperCase();
}

/** Each REPLACE holds until the next. */
function withReplaceApplied(tokens: Token[]): Token[] {
  const stretches: (readonly Token[])[] = [];
  let stack: Replacement[][] = [];
  let start = 0;
  for (let index = 0; index < tokens.length; index++) {
    if (tokens[index]?.text !== 'REPLACE') continue;
    const mode = tokens[index + 1]?.text ?? '';
    if (!['==', 'LEADING', 'TRAILING', 'OFF', 'ALSO', 'LAST'].includes(mode)) continue;
    stretches.push(replaced(tokens.slice(start, index), stack.flat()));
    const operands = index + (mode === 'LAST' ? 3 : mode === 'OFF' || mode === 'ALSO' ? 2 : 1);
    const { rules, end } = readReplacements(tokens, operands);
    stack = mode === 'LAST' ? stack.slice(1) : mode === 'ALSO' ? [rules, ...stack] : [rules];
    start = tokens[end]?.kind === 'period' ? end + 1 : end;
    index = start - 1;
  }
  return start === 0 ? tokens : [...stretches, replaced(tokens.slice(start), stack.flat())].flat();
}
