/** Sentences and statements: what nests, and where parsing goes on after an error. */
import type { Notes } from '../notes.js';
import type { Token } from '../text/lexer.js';
import { condition } from './conditions.js';
import { alter, atTimes, exit, goTo, leaving, loops, match, truth } from './control-verbs.js';
import { type Cursor, Unreadable } from './cursor.js';
import * as data from './data-verbs.js';
import { isName, qualifiedName, reference } from './expressions.js';
import * as files from './file-verbs.js';
import type { Action, Arm, Block, Condition, Outcomes, Reference, Statement } from './tree.js';
import { TERMINATORS, VERBS } from './words.js';

type Parser = (cursor: Cursor, verb: string) => Action;

const SIZE_ERROR = ['SIZE'];
const INVALID_KEY = ['INVALID'];
const EXCEPTION = ['EXCEPTION', 'OVERFLOW'];
const PHRASES = ['SIZE', 'INVALID', 'EXCEPTION', 'OVERFLOW', 'END', 'END-OF-PAGE', 'EOP'];

/** Each verb that holds no statements but in its phrases, with the words that begin those. */
const SIMPLE = new Map<string, readonly [Parser, (readonly string[])?]>(
  Object.entries({
    MOVE: [data.move],
    ADD: [data.arithmetic, SIZE_ERROR],
    SUBTRACT: [data.arithmetic, SIZE_ERROR],
    MULTIPLY: [data.arithmetic, SIZE_ERROR],
    DIVIDE: [data.arithmetic, SIZE_ERROR],
    COMPUTE: [data.compute, SIZE_ERROR],
    INITIALIZE: [data.initialize],
    STRING: [data.string, EXCEPTION],
    UNSTRING: [data.unstring, EXCEPTION],
    INSPECT: [data.inspect],
    EXAMINE: [data.inspect],
    TRANSFORM: [data.inspect],
    SET: [data.set],
    ACCEPT: [data.accept, EXCEPTION],
    DISPLAY: [display],
    EXHIBIT: [display],
    OPEN: [files.open],
    CLOSE: [files.close],
    READ: [files.read, ['END', 'INVALID']],
    RETURN: [files.read, ['END']],
    WRITE: [files.write, ['INVALID', 'END-OF-PAGE', 'EOP']],
    REWRITE: [files.write, INVALID_KEY],
    RELEASE: [files.write],
    START: [files.locate, INVALID_KEY],
    DELETE: [files.locate, INVALID_KEY],
    SORT: [files.sort],
    MERGE: [files.sort],
    CALL: [files.call, EXCEPTION],
    ENTRY: [files.entry],
    GO: [goTo],
    ALTER: [alter],
    EXIT: [exit],
    GOBACK: [(cursor) => leaving(cursor, 'program')],
    STOP: [(cursor) => (cursor.take('RUN') ? leaving(cursor, 'run') : inert(cursor))],
    EXEC: [(cursor) => ({ kind: 'exec', language: cursor.next().text, tokens: execBody(cursor) })],
  } satisfies Record<string, readonly [Parser, (readonly string[])?]>),
);

const INERT = new Set('CANCEL COMMIT CONTINUE FREE READY RESET ROLLBACK SERVICE UNLOCK'.split(' '));

export function execBody(cursor: Cursor): Token[] {
  const start = cursor.position;
  const tokens = cursor.until(({ text }) => text === 'END-EXEC' || text === 'EXEC');
  if (cursor.take('END-EXEC')) return tokens;
  cursor.position = start;
  throw new Unreadable('it has no END-EXEC');
}

export class StatementParser {
  /** The failure phrases that are being parsed, whose NOT forms an inner statement must leave alone. */
  private readonly openPhrases: string[] = [];

  constructor(
    private readonly cursor: Cursor,
    private readonly notes: Notes,
    private readonly onSql: (tokens: readonly Token[]) => void,
  ) {}

  /** Up to and with its period. */
  sentence(): Block {
    const { cursor } = this;
    const statements = this.block();
    while (!cursor.atPeriod && !cursor.at('END', 'PROGRAM')) {
      const stray = cursor.peek();
      // Compilers discard a scope terminator that closes nothing.
      if (stray.text.startsWith('END-') && TERMINATORS.has(stray.text)) cursor.next();
      else statements.push(this.recover(cursor.next(), 'expected a verb'));
      for (const statement of this.block()) statements.push(statement);
    }
    cursor.take('.');
    return statements;
  }

  private block(): Statement[] {
    const { cursor } = this;
    const statements: Statement[] = [];
    for (;;) {
      const at = cursor.peek();
      const verb = at.text;
      if (at.kind === 'gap') {
        cursor.next();
        statements.push({ kind: 'unknown', reason: `Copybook ${verb} is missing`, verb: 'COPY', at });
      } else if (cursor.take('NEXT', 'SENTENCE'))
        statements.push({ kind: 'leave', what: 'sentence', verb, at });
      else if (VERBS.has(verb)) statements.push(this.statement(cursor.next()));
      else return statements;
    }
  }

  private statement(at: Token): Statement {
    const start = this.cursor.position;
    const phrases = this.openPhrases.length;
    try {
      return Object.assign(
        this.cursor.nested(() => this.action(at.text)),
        { verb: at.text, at },
      );
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.openPhrases.length = phrases;
      this.cursor.position = Math.max(start, this.cursor.position - 1);
      return this.recover(at, error.message);
    }
  }

  private recover(at: Token, why: string): Statement {
    const what = VERBS.has(at.text) ? at.text : 'A statement';
    this.notes.problem(`${what} cannot be read: ${why}`, at);
    this.cursor.until(endsStatement);
    return { kind: 'unknown', reason: `${what} cannot be read`, verb: what, at };
  }

  private action(verb: string): Action {
    const { cursor } = this;
    if (verb === 'IF') return this.ifStatement();
    if (verb === 'EVALUATE') return this.evaluate();
    if (verb === 'PERFORM') return this.perform();
    if (verb === 'SEARCH') return this.search();
    const [parse, phrases] = SIMPLE.get(verb) ?? (INERT.has(verb) ? [inert] : [opaque, EXCEPTION]);
    const start = cursor.position - 1;
    const action = Object.assign(parse(cursor, verb), { words: cursor.since(start) });
    if (action.kind === 'exec' && action.language === 'SQL') this.onSql(action.tokens);
    if (phrases) Object.assign(action, this.outcomes(phrases));
    if (verb !== 'EXEC') cursor.take(`END-${verb}`);
    return action;
  }

  private outcomes(allowed: readonly string[]): Outcomes {
    const found: { failure?: Block; success?: Block } = {};
    for (let phrase; (phrase = phraseAt(this.cursor)) && allowed.includes(phrase.word);) {
      const key = phrase.negated ? 'success' : 'failure';
      if (found[key] || (phrase.negated && !found.failure && this.openPhrases.includes(phrase.word))) break;
      this.cursor.position += phrase.length;
      this.cursor.takeAny('ERROR', 'KEY');
      if (!phrase.negated) this.openPhrases.push(phrase.word);
      found[key] = this.block();
      if (!phrase.negated) this.openPhrases.pop();
    }
    return found;
  }

  private ifStatement(): Action {
    const { cursor } = this;
    const at = cursor.peek();
    const start = cursor.position;
    const when = condition(cursor);
    const words = cursor.since(start);
    cursor.skip('THEN');
    const then = this.block();
    const otherwise = cursor.take('ELSE') ? this.block() : [];
    cursor.take('END-IF');
    return { kind: 'choose', arms: [{ when, then, words, at }], otherwise };
  }

  private evaluate(): Action {
    const { cursor } = this;
    const start = cursor.position;
    const subjects: (boolean | Condition)[] = [];
    do subjects.push(truth(cursor) ?? condition(cursor));
    while (cursor.take('ALSO'));
    const head = cursor.since(start);
    const arms: Arm[] = [];
    while (cursor.at('WHEN') && !cursor.at('WHEN', 'OTHER')) {
      const at = cursor.peek();
      const first = cursor.position;
      const parts: Condition[] = [];
      while (!cursor.at('WHEN', 'OTHER') && cursor.take('WHEN')) {
        const matches = subjects.map((subject, nth) => {
          if (nth > 0) cursor.expect('ALSO');
          return match(cursor, subject);
        });
        parts.push({ kind: 'and', parts: matches });
      }
      const words = [...head, ...cursor.since(first)];
      // With no statement of its own before WHEN OTHER, an arm shares that one's.
      if (!cursor.at('WHEN', 'OTHER'))
        arms.push({ when: { kind: 'or', parts }, words, then: this.block(), at });
    }
    const otherwise = cursor.take('WHEN', 'OTHER') ? this.block() : [];
    cursor.take('END-EVALUATE');
    return { kind: 'choose', arms, otherwise };
  }

  private search(): Action {
    const { cursor } = this;
    cursor.skip('ALL');
    const table = reference(cursor);
    const varying = cursor.take('VARYING') ? reference(cursor) : undefined;
    const atEnd = cursor.take('AT', 'END') || cursor.take('END') ? this.block() : [];
    const arms: Arm[] = [];

    for (let at = cursor.peek(); !cursor.at('WHEN', 'OTHER') && cursor.take('WHEN'); at = cursor.peek()) {
      const start = cursor.position;
      arms.push({ when: condition(cursor), words: cursor.since(start), then: this.block(), at });
    }
    cursor.take('END-SEARCH');
    return { kind: 'search', table, varying, arms, atEnd };
  }

  private perform(): Action {
    const { cursor } = this;
    const named = files.atProcedureName(cursor) && !atTimes(cursor) && !cursor.at('FOREVER');
    const range = named ? files.range(cursor) : undefined;
    const start = cursor.position;
    cursor.skip('WITH');
    const testAfter = cursor.take('TEST') && cursor.expect('BEFORE', 'AFTER') === 'AFTER';
    const repeats = loops(cursor);
    const words = cursor.since(start);
    if (range) return { kind: 'perform', body: range, loops: repeats, testAfter, words };
    const body = this.block();
    cursor.take('END-PERFORM');
    return { kind: 'perform', body, loops: repeats, testAfter, words };
  }
}

function endsStatement({ kind, text }: Token): boolean {
  return kind === 'period' || kind === 'gap' || VERBS.has(text) || TERMINATORS.has(text);
}

function phraseAt(cursor: Cursor): { word: string; negated: boolean; length: number } | undefined {
  const negated = cursor.at('NOT');
  let length = negated ? 1 : 0;
  if (['ON', 'AT'].includes(cursor.peek(length).text)) length++;
  const word = cursor.peek(length++).text;
  return PHRASES.includes(word) && cursor.peek(length).text !== 'PROGRAM'
    ? { word, negated, length }
    : undefined;
}

function atStatementEnd(cursor: Cursor): boolean {
  return endsStatement(cursor.peek()) || phraseAt(cursor) !== undefined || cursor.at('NEXT', 'SENTENCE');
}

function display(cursor: Cursor): Action {
  return { kind: 'display', tokens: cursor.until(() => atStatementEnd(cursor)) };
}

function inert(cursor: Cursor): Action {
  cursor.until(() => atStatementEnd(cursor));
  return { kind: 'inert' };
}

function opaque(cursor: Cursor, verb: string): Action {
  cursor.skip('GENERATE');
  const names: Reference[] = [];
  while (!atStatementEnd(cursor)) {
    if (isName(cursor.peek())) names.push(qualifiedName(cursor));
    else cursor.next();
  }
  return { kind: 'opaque', names, reason: `${verb} is not followed` };
}
