/** Programs and their divisions. An entry that cannot be read costs that entry alone. */
import type { Notes } from '../notes.js';
import { type Token, unquoted } from '../text/lexer.js';
import { Cursor, Unreadable } from './cursor.js';
import { atLevel, dataEntry } from './data-entries.js';
import { isName, names, qualifiedName } from './expressions.js';
import { fileControl, fileDescription } from './file-entries.js';
import { parameters } from './file-verbs.js';
import { execBody, StatementParser } from './statements.js';
import type { DataEntry, Paragraph, ProgramTree } from './tree.js';
import { LATE_VERBS } from './words.js';

/** Every program of a member, nested ones after their parent. */
export function parsePrograms(tokens: readonly Token[], notes: Notes): ProgramTree[] {
  const cursor = new Cursor(withoutPunctuation(tokens));
  const programs: ProgramTree[] = [];
  const open: ProgramTree[] = [];
  while (!cursor.done) {
    if (cursor.take('END', 'PROGRAM')) open.pop();
    else if (cursor.take('PROGRAM-ID')) {
      cursor.skip('.');
      const program = emptyProgram(cursor.next(), open.at(-1));
      programs.push(program);
      open.push(program);
      new ProgramParser(cursor, notes, program).parse();
    } else cursor.next();
  }
  return programs;
}

/** The entries of a copybook that is read by itself. */
export function parseEntries(tokens: readonly Token[], notes: Notes): DataEntry[] {
  const cursor = new Cursor(withoutPunctuation(tokens));
  const program = emptyProgram(cursor.peek());
  new ProgramParser(cursor, notes, program).declarations(program.data['WORKING-STORAGE']);
  return [...program.files.flatMap(({ entries }) => entries), ...Object.values(program.data).flat()];
}

function emptyProgram(at: Token, parent?: ProgramTree): ProgramTree {
  return {
    name: unquoted(at).trim().toUpperCase(),
    parent,
    initial: false,
    controls: [],
    files: [],
    sharedAreas: [],
    specialNames: new Set(parent?.specialNames),
    devices: new Map(parent?.devices),
    data: { 'WORKING-STORAGE': [], 'LOCAL-STORAGE': [], LINKAGE: [] },
    sql: [],
    using: [],
    paragraphs: [],
    handlers: [],
    at,
  };
}

/** Commas mean nothing but in SQL, in a picture, and as a decimal point. */
function withoutPunctuation(tokens: readonly Token[]): Token[] {
  const kept: Token[] = [];
  let [inExec, inPicture, decimalComma] = [false, false, false];
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index] as Token;
    const last = kept.at(-1);
    const next = tokens[index + 1];
    if (token.text === 'EXEC' || token.text === 'END-EXEC') inExec = token.text === 'EXEC';
    if (token.text === 'DECIMAL-POINT') decimalComma = true;
    if (!token.glued)
      inPicture = last?.text === 'PIC' || last?.text === 'PICTURE' || (inPicture && last?.text === 'IS');
    if (inExec || (token.text !== ',' && token.text !== ';') || (inPicture && token.kind === 'symbol'))
      kept.push(token);
    else if (decimalComma && token.kind === 'symbol' && next?.kind === 'number') {
      const whole = token.glued && last?.kind === 'number' ? kept.pop() : undefined;
      kept.push({ ...next, text: `${whole?.text ?? ''}.${next.text}`, glued: false });
      index++;
    }
  }
  return kept;
}

class ProgramParser {
  /** Where data entries go. Undefined outside the data division, and in a section of no interest, such as SCREEN. */
  private entries: DataEntry[] | undefined;

  constructor(
    private readonly cursor: Cursor,
    private readonly notes: Notes,
    private readonly program: ProgramTree,
  ) {}

  parse(): void {
    const { cursor, program } = this;
    program.initial = cursor
      .until(({ kind, text }) => kind === 'period' || text === 'DIVISION')
      .some(({ text }) => text === 'INITIAL');
    this.declarations();
    if (!cursor.take('PROCEDURE', 'DIVISION')) return;
    this.attempt('The PROCEDURE DIVISION header', () => {
      program.using = parameters(cursor);
      if (cursor.take('RETURNING')) program.returning = qualifiedName(cursor);
    });
    this.procedure();
  }

  declarations(entries?: DataEntry[]): void {
    const { cursor } = this;
    this.entries = entries;
    while (!this.atEnd() && !cursor.at('PROCEDURE', 'DIVISION'))
      if (!this.attempt('An entry', () => this.declaration())) this.markGap();
  }

  private atEnd(): boolean {
    const { cursor } = this;
    if (cursor.peek(1).text === 'DIVISION') return cursor.atAny('IDENTIFICATION', 'ID');
    return cursor.done || cursor.at('PROGRAM-ID') || cursor.at('END', 'PROGRAM');
  }

  private attempt(what: string, parse: () => void): boolean {
    const at = this.cursor.peek();
    try {
      parse();
      return true;
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.notes.problem(`${what} cannot be read: ${error.message}`, at);
      this.cursor.skipSentence();
      return false;
    }
  }

  private markGap(): void {
    const last = this.entries?.at(-1);
    if (last) last.beforeGap = true;
  }

  private declaration(): void {
    const { cursor, program } = this;
    if (cursor.peek().kind === 'gap') {
      cursor.next();
      this.markGap();
    } else if (cursor.atPeriod) cursor.next();
    else if (cursor.take('DATA', 'DIVISION')) this.entries = program.data['WORKING-STORAGE'];
    else if (cursor.peek(1).text === 'SECTION') this.section();
    else if (cursor.at('SELECT')) program.controls.push(fileControl(cursor));
    else if (cursor.atAny('FD', 'SD')) {
      const file = fileDescription(cursor);
      program.files.push(file);
      this.entries = file.entries;
    } else if (cursor.take('EXEC')) {
      const [language, tokens] = [cursor.next().text, execBody(cursor)];
      if (language === 'SQL') program.sql.push(tokens);
    } else if (atLevel(cursor) && this.entries) this.entries.push(dataEntry(cursor));
    else if (cursor.take('SPECIAL-NAMES', '.')) {
      const ends = ({ kind, text }: Token): boolean =>
        kind === 'period' || ['INPUT-OUTPUT', 'DATA'].includes(text);
      const tokens = cursor.until(ends).filter(({ text }) => text !== 'IS');
      for (const [nth, token] of tokens.entries()) {
        if (isName(token)) program.specialNames.add(token.text);
        const device = tokens[nth - 1]?.text ?? '';
        if (/^(?:SYS[A-Z]+|CONSOLE)$/.test(device)) program.devices.set(token.text, device);
      }
    } else if (cursor.take('SAME', 'RECORD')) {
      cursor.skip('AREA', 'FOR');
      const files = [];
      while (isName(cursor.peek()) && !cursor.at('SAME')) files.push(cursor.next().text);
      program.sharedAreas.push(files);
    } else if (this.entries?.length && cursor.peek(1).text !== 'DIVISION') cursor.fail('a level number');
    else cursor.next();
  }

  private section(): void {
    const { text } = this.cursor.next();
    this.cursor.next();
    if (text === 'WORKING-STORAGE' || text === 'LOCAL-STORAGE' || text === 'LINKAGE')
      this.entries = this.program.data[text];
    else if (['SCREEN', 'REPORT', 'COMMUNICATION'].includes(text)) this.entries = undefined;
  }

  private procedure(): void {
    const { cursor, program } = this;
    const statements = new StatementParser(cursor, this.notes, (tokens) => program.sql.push(tokens));
    let declarative = false;
    let section: string | undefined;
    const begin = (at: Token, name?: string): Paragraph => {
      const paragraph = { name, section, sentences: [], declarative, at };
      program.paragraphs.push(paragraph);
      return paragraph;
    };
    let current = begin(cursor.peek());
    while (!this.atEnd()) {
      const token = cursor.peek();
      const isLabel = isName(token) || token.kind === 'number' || LATE_VERBS.has(token.text);
      if (cursor.take('.')) continue;
      if (cursor.take('DECLARATIVES')) declarative = true;
      else if (cursor.take('END', 'DECLARATIVES')) {
        [declarative, section] = [false, undefined];
        current = begin(token);
      } else if (isLabel && cursor.peek(1).text === 'SECTION') {
        section = token.text;
        current = begin(token);
        cursor.skipSentence();
      } else if (isLabel && cursor.peek(1).kind === 'period') current = begin(token, cursor.next().text);
      else if (cursor.take('USE')) this.use(section);
      else current.sentences.push(statements.sentence());
    }
  }

  private use(section: string | undefined): void {
    const { cursor } = this;
    cursor.skip('GLOBAL', 'AFTER', 'STANDARD');
    if (section && cursor.takeAny('ERROR', 'EXCEPTION')) {
      cursor.skip('PROCEDURE', 'ON');
      const mode = cursor.takeAny('INPUT', 'OUTPUT', 'I-O', 'EXTEND');
      this.program.handlers.push({ section, on: mode ? [mode] : names(cursor) });
    }
    cursor.skipSentence();
  }
}
