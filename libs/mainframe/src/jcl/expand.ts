import { groupBy, memoize } from '#model';
import { cardsOf, type Citation } from '../members/cards.js';
import type { Library, Member } from '../members/library.js';
import type { Notes, Unfollowed } from '../report/notes.js';
import { isUsableName } from './allocation.js';
import { condOf } from './conditions.js';
import type { Branch, Dd, Definition, Job, Step } from './job.js';
import { type Statement, statementsOf } from './lexer.js';
import { itemsOf, type Operand, operandNamed, parseOperands, unquote } from './operands.js';
import { parmOf, withOverrides } from './overrides.js';
import { type JclSyntax, type JobSyntax, parseJcl, type Procedure } from './parser.js';
import { standardProcedure } from './standard-procedures.js';
import { Symbols, tidyName } from './symbols.js';

/** z/OS's own limit, for procedures and for INCLUDE groups. */
const MAX_NESTING = 15;
/** Procedures that each call the next many times would otherwise grow without bound. */
const MAX_STATEMENTS = 50_000;

interface Sources {
  readonly library: Library;
  readonly notes: Notes;
  readonly syntaxOf: (member: Member) => JclSyntax;
}

/** Where a statement stands: in the job, or in a procedure or INCLUDE group that it calls. */
interface Frame {
  readonly symbols: Symbols;
  readonly path: readonly string[];
  readonly within: readonly Procedure[];
}

/** An EXEC statement with the DD statements that follow it so far. */
interface OpenStep {
  readonly branches: readonly Branch[];
  readonly path: readonly string[];
  readonly operands: readonly Operand[];
  readonly dds: { name: string; parts: Definition[] }[];
  /** The steps of the procedure that it calls; null if that is missing, and undefined if it runs a program. */
  readonly called: readonly Step[] | null | undefined;
  guessed: boolean;
  readonly at: Citation;
}

/** Every job of the library, expanded. `values` are those of the symbols that the source does not set. */
export function jobsIn(library: Library, values: ReadonlyMap<string, string>, notes: Notes): Job[] {
  const parsed = memoize((member: Member) => {
    const faults: Unfollowed[] = [];
    const syntax = notes.gatherInto(faults, () => parseJcl(statementsOf(cardsOf(member), notes), notes));
    return { syntax, faults };
  });
  const syntaxOf = (member: Member): ReturnType<typeof parseJcl> => {
    const { syntax, faults } = parsed(member);
    notes.recall(faults);
    return syntax;
  };
  return library.ofKind('jcl').flatMap((member) =>
    notes.guard(member.path, [], () =>
      syntaxOf(member).jobs.map((syntax) => {
        notes.read.add(member.path);
        const unfollowed = [...parsed(member).faults];
        const expansion = new Expansion(syntax, { library, notes, syntaxOf });
        return { ...notes.gatherInto(unfollowed, () => expansion.run(member, values)), unfollowed };
      }),
    ),
  );
}

class Expansion {
  private libraries: string[] = [];
  private readonly loadLibraries: string[] = [];
  private readonly guesses = new Set<Procedure>();
  /** An INCLUDE group may set symbols, so a guess at one bears on all that follows. */
  private includesGuess = false;
  private statements = 0;
  private branches: readonly Branch[] = [];

  constructor(
    private readonly job: JobSyntax,
    private readonly sources: Sources,
  ) {}

  run(member: Member, values: ReadonlyMap<string, string>): Job {
    const { head, body } = this.job;
    const symbols = new Symbols();
    const user = operandNamed(parseOperands(head.operands), 'USER');
    if (user && /^[\w@#$]+$/.test(user.text)) symbols.declare('SYSUID', user.text);
    for (const [name, value] of values) symbols.declare(name, value);
    const name = [tidyName(symbols.substitute(head.name))].find(isUsableName) ?? member.name;
    for (const symbol of ['JOBNAME', 'SYSJOBNM']) symbols.declare(symbol, name);
    return {
      name,
      member: member.name,
      steps: this.stepsOf(body, { symbols, path: [], within: [] }),
      loadLibraries: this.loadLibraries,
      at: head.at,
    };
  }

  private stepsOf(body: readonly Statement[], frame: Frame): Step[] {
    const open: OpenStep[] = [];
    this.read(body, frame, open);
    return open.flatMap((step) =>
      this.closed(step).map((one) => (step.guessed ? { ...one, guessed: true } : one)),
    );
  }

  private read(body: readonly Statement[], frame: Frame, steps: OpenStep[]): void {
    const { symbols } = frame;
    for (const statement of body) {
      const { name, operation, at } = statement;
      if (++this.statements > MAX_STATEMENTS) {
        const limit = MAX_STATEMENTS.toLocaleString('en-US');
        this.sources.notes.problem(
          `the job expands to over ${limit} statements; the rest is left out`,
          this.job.head.at,
        );
        return;
      }
      const text = symbols.substitute(statement.operands);
      const operands = parseOperands(text);
      if (operation === '%%SET') symbols.set(name, text);
      else if (operation === 'SET') {
        // Each may use those before it.
        for (const { key, text: value } of parseOperands(statement.operands))
          if (key) symbols.set(key, unquote(symbols.substitute(value)));
      } else if (operation === 'JCLLIB')
        this.libraries = itemsOf(operandNamed(operands, 'ORDER')).map((item) => unquote(item.text));
      else if (operation === 'INCLUDE') {
        const member = tidyName(operandNamed(operands, 'MEMBER')?.text ?? '');
        const group = this.enter('include', member, this.catalogued(member, at), frame, at);
        this.includesGuess ||= group !== null && this.guesses.has(group);
        if (group) this.read(group.body, { ...frame, within: [...frame.within, group] }, steps);
      } else if (operation === 'IF')
        this.branches = [...this.branches, { id: this.statements, isElse: false }];
      else if (operation === 'ELSE')
        this.branches = this.branches.map((one, depth, all) =>
          depth === all.length - 1 ? { ...one, isElse: true } : one,
        );
      else if (operation === 'ENDIF') this.branches = this.branches.slice(0, -1);
      else if (operation === 'EXEC')
        steps.push({ branches: this.branches, ...this.opened(statement, operands, frame) });
      else if (operation === 'DD') {
        const step = steps.at(-1);
        const definition = definitionOf(statement, operands, frame);
        if (step) step.guessed ||= this.includesGuess;
        else this.loadLibraries.push(tidyName(definition.keywords.get('DSN')?.text ?? ''));
        if (name === '') step?.dds.at(-1)?.parts.push(definition);
        else step?.dds.push({ name: tidyName(symbols.substitute(name)), parts: [definition] });
      }
    }
  }

  private opened(
    { name, at }: Statement,
    operands: readonly Operand[],
    frame: Frame,
  ): Omit<OpenStep, 'branches'> {
    const path = [...frame.path, name];
    const guessed = this.includesGuess;
    const first = operands[0]?.key === null ? operands[0] : operandNamed(operands, 'PROC', 'PGM');
    if (first?.key === 'PGM') return { path, operands, dds: [], called: undefined, guessed, at };
    const wanted = tidyName(first?.text ?? '');
    const found =
      this.job.procedures.get(wanted) ?? this.catalogued(wanted, at) ?? standardProcedure(wanted, at);
    const procedure = this.enter('procedure', wanted, found, frame, at);
    if (!procedure) return { path, operands, dds: [], called: null, guessed, at };

    const symbols = new Symbols(frame.symbols);
    const given = new Set(operands.map(({ key }) => key));
    for (const { key, text } of operands) if (key) symbols.declare(key, unquote(text));
    for (const { key, text } of parseOperands(procedure.head?.operands ?? ''))
      if (key && !given.has(key)) symbols.declare(key, unquote(symbols.substitute(text)));
    const called = this.stepsOf(procedure.body, { symbols, path, within: [...frame.within, procedure] });
    return { path, operands, dds: [], called, guessed: guessed || this.guesses.has(procedure), at };
  }

  private closed({ branches, path, operands, dds, called, at }: OpenStep): Step[] {
    if (called) return withOverrides(called, { branches, path, operands, dds }, this.sources.notes);
    const cond = condOf(operandNamed(operands, 'COND'));
    if (called === null) return stepsOfMissing(path, dds, at).map((step) => ({ ...step, branches, cond }));
    const program = tidyName(operandNamed(operands, 'PGM')?.text ?? '');
    return [{ branches, path, program, parm: parmOf(operandNamed(operands, 'PARM')), cond, dds, at }];
  }

  /** By the member's name, whatever its PROC statement calls it. A job may share that name. */
  private catalogued(name: string, from: Citation): Procedure | undefined {
    const { library, syntaxOf } = this.sources;
    const search = { kinds: ['jcl'] as const, libraries: this.libraries, from };
    const found = library.find(name, search, (one) => syntaxOf(one).jobs.length === 0);
    if (found?.guessed) this.guesses.add(syntaxOf(found.member).group);
    return found && syntaxOf(found.member).group;
  }

  private enter(
    kind: 'procedure' | 'include',
    name: string,
    found: Procedure | undefined,
    { within }: Frame,
    at: Citation,
  ): Procedure | null {
    const { notes } = this.sources;
    if (name === '') notes.problem('the statement names nothing to run or include', at);
    else if (!found) notes.missing(kind, name, at);
    else if (within.includes(found)) notes.problem(`${kind} ${name} is recursive`, at);
    else if (within.length >= MAX_NESTING)
      notes.problem(`${kind} ${name} is nested over ${MAX_NESTING} deep`, at);
    else return found;
    return null;
  }
}

function definitionOf({ data = [], at }: Statement, operands: readonly Operand[], frame: Frame): Definition {
  const keywords = new Map(
    operands.flatMap((operand) =>
      operand.key ? [[operand.key === 'DSNAME' ? 'DSN' : operand.key, operand] as const] : [],
    ),
  );
  const positional = operands.find(({ key, text }) => key === null && /^(\*|DATA|DUMMY)$/i.test(text));
  const schedulerOnly = !keywords.has('SYMBOLS');
  return {
    positional: positional?.text.toUpperCase() ?? null,
    keywords,
    data: data.map((card) => ({ ...card, text: frame.symbols.substitute(card.text, { schedulerOnly }) })),
    scope: frame.path,
    at,
  };
}

/** The overrides of a missing procedure still tell its steps apart. */
function stepsOfMissing(path: readonly string[], dds: readonly Dd[], at: Citation): Omit<Step, 'branches'>[] {
  let last = '';
  const byStep = groupBy(dds, ({ name }) => (last = name.includes('.') ? (name.split('.')[0] ?? '') : last));
  if (byStep.size === 0) byStep.set('', []);
  return [...byStep].map(([step, own]) => ({
    path: step === '' ? path : [...path, step],
    program: null,
    parm: '',
    dds: own.map(({ name, parts }) => ({ name: name.slice(name.lastIndexOf('.') + 1), parts })),
    at,
  }));
}
