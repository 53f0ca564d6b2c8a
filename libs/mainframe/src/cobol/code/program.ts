/** From the syntax tree of a program to its graph of instructions. */
import { getOrCreate, once } from '#model';
import { implicitItem } from '../data/items.js';
import type { DataFile, Scope } from '../data/scope.js';
import type { Notes } from '../notes.js';
import type { Citation } from '../summary.js';
import type {
  Block,
  Outcomes,
  ProcedureName,
  ProgramTree,
  Range,
  Reference,
  SectionName,
  Statement,
} from '../syntax/tree.js';
import type { Token } from '../text/lexer.js';
import { call, command, unknownEffect } from './calls.js';
import { display } from './display.js';
import { EmbeddedSql } from './embedded-sql.js';
import { type Code, Emitter, inOrder, NOTHING, placeOf } from './emitter.js';
import * as files from './files.js';
import type { EntryPoint, Instruction, Operands, Place, Procedure } from './instructions.js';
import * as moves from './moves.js';
import { Pointers } from './pointers.js';
import { Procedures } from './procedures.js';
import * as strings from './strings.js';
import { branch, chosen, numeral, repeated } from './branches.js';

/** Where the statements that leave something go. */
interface Exits {
  readonly paragraph: Procedure;
  readonly sentence: Instruction;
  readonly loop?: Instruction;
  readonly cycle?: Instruction;
}

/** The program's own entry point comes first. Without a `displayDd`, DISPLAY does nothing. */
export function compileProgram(
  tree: ProgramTree,
  scope: Scope,
  notes: Notes,
  displayDd: string | undefined,
): EntryPoint[] {
  return new ProgramCompiler(tree, scope, notes, displayDd).compile();
}

class ProgramCompiler {
  private readonly procedures: Procedures;
  private readonly sql: EmbeddedSql;
  private cancels = false;
  private readonly pointers = new Pointers();
  private readonly entries: { name: string; start: Instruction; using: readonly Reference[] }[] = [];
  /** For each paragraph that an ALTER names: a switch, and where each of its values from 1 leads. */
  private readonly altered = new Map<Procedure, { choice: Place; targets: Code[] }>();

  constructor(
    private readonly tree: ProgramTree,
    private readonly scope: Scope,
    private readonly notes: Notes,
    private readonly displayDd: string | undefined,
  ) {
    this.procedures = new Procedures(tree.paragraphs);
    this.sql = new EmbeddedSql(tree.sql);
  }

  compile(): EntryPoint[] {
    const { tree, scope, procedures } = this;
    const emit = this.emitter('GOBACK', tree.at);
    const finish = emit.instruction({ op: 'return' }, []);
    for (const paragraph of procedures.all) {
      const sentences = tree.paragraphs[paragraph.position]?.sentences ?? [];
      const body = sentences.reduceRight(
        (next, block) => this.block(block, { paragraph, sentence: next })(next),
        paragraph.end,
      );
      paragraph.start.next.push(body);
      paragraph.end.next.push(procedures.all[paragraph.position + 1]?.start ?? finish);
    }
    for (const [{ start }, { choice, targets }] of this.altered)
      start.next.splice(
        0,
        1,
        ...start.next.map((unaltered) =>
          chosen(emit, [{ place: choice, kind: 'CONDITIONAL' }], targets)(unaltered),
        ),
      );

    const first = tree.paragraphs.findLastIndex(({ declarative }) => declarative) + 1;
    const reset = (section: SectionName): Code =>
      inOrder(
        scope.records
          .filter(({ storage }) => storage.section === section && !storage.external)
          .map((record) => moves.reset(emit, placeOf(record))),
      );
    const prologue = inOrder(reset('LOCAL-STORAGE'), tree.initial ? reset('WORKING-STORAGE') : NOTHING);
    const main = { name: tree.name, start: procedures.all[first]?.start ?? finish, using: tree.using };
    const aliases = this.pointers.resolve([...procedures.all, ...this.entries].map(({ start }) => start));
    return [main, ...this.entries].map(({ name, start, using }) => ({
      name,
      start: prologue(start),
      restart: once(() =>
        prologue(emit.instruction({ op: 'branch' }, [start, reset('WORKING-STORAGE')(start)])),
      ),
      cancels: this.cancels,
      using: using.map((parameter) => scope.item(parameter).storage),
      returning: tree.returning && scope.item(tree.returning).storage,
      aliases,
    }));
  }

  private emitter(verb: string, at: Citation, words?: readonly Token[]): Emitter {
    return new Emitter(this.scope, this.notes, verb, at, words);
  }

  /** A statement on a cursor is written with the cursor's declaration, which holds the query. */
  private wordsOf(statement: Statement): readonly Token[] | undefined {
    if (statement.kind !== 'exec') return statement.words;
    const { tokens } = statement;
    if (!['OPEN', 'FETCH'].includes(tokens[0]?.text ?? '')) return tokens;
    const declares = ([verb, cursor]: readonly Token[]): boolean =>
      verb?.text === 'DECLARE' && tokens.some(({ text }) => text === cursor?.text);
    return [...tokens, ...(this.tree.sql.find(declares) ?? [])];
  }

  private block(block: Block | undefined, exits: Exits): Code {
    return (next) =>
      (block ?? []).reduceRight((after, statement) => this.statement(statement, exits)(after), next);
  }

  private statement(statement: Statement, exits: Exits): Code {
    const emit = this.emitter(
      statement.kind === 'exec' ? statement.language : statement.verb,
      statement.at,
      this.wordsOf(statement),
    );
    const goTo = (label: ProcedureName): Code => this.goTo(emit, label, exits);
    const outcomes = (operands: Operands, onSuccess?: Code): Code =>
      this.outcomes(emit, statement, exits, operands, onSuccess);
    const context = (): files.FileContext => ({
      outcomes,
      perform: (range) => this.perform(emit, range, exits),
      handlers: (file) => this.handlers(emit, file, exits),
    });
    switch (statement.kind) {
      case 'move':
        return moves.move(emit, statement);
      case 'compute':
        return inOrder(
          moves.compute(emit, statement),
          outcomes({ inputs: statement.to.flatMap((to) => emit.inputs(to, 'CONDITIONAL')) }),
        );
      case 'initialize':
        return moves.initialize(emit, statement);
      case 'string':
        return inOrder(strings.string(emit, statement), outcomes({}));
      case 'unstring':
        return inOrder(strings.unstring(emit, statement), outcomes({}));
      case 'inspect':
        return strings.inspect(emit, statement);
      case 'setCondition':
        return moves.setCondition(emit, statement);
      case 'setAddress':
        return this.pointers.set(emit, statement);
      case 'accept':
        return inOrder(files.accept(emit, statement), outcomes({}));
      case 'display':
        return this.displayDd === undefined
          ? NOTHING
          : display(emit, statement, this.displayDd, this.tree.devices);
      case 'open':
        return files.open(emit, statement, context());
      case 'close':
        return files.close(emit, statement, context());
      case 'read':
        return files.read(emit, statement, context());
      case 'write':
        return files.write(emit, statement, context());
      case 'locate':
        return files.locate(emit, statement, context());
      case 'sort':
        return files.sort(emit, statement, context());
      case 'call':
        return inOrder(call(emit, statement), outcomes({}));
      case 'exec':
        return statement.language === 'SQL'
          ? this.sql.code(emit, statement.tokens, goTo)
          : command(emit, statement, goTo);
      case 'choose':
        return (next) => this.arms(statement, exits, next, this.block(statement.otherwise, exits)(next));
      case 'search':
        return this.search(emit, statement, exits);
      case 'perform':
        return this.loops(emit, statement, exits);
      case 'goTo':
        if (statement.dependingOn)
          return chosen(emit, emit.inputs(statement.dependingOn, 'CONDITIONAL'), statement.targets.map(goTo));
        return statement.targets[0] ? goTo(statement.targets[0]) : NOTHING;
      case 'alter':
        return inOrder(
          statement.changes.map(({ paragraph, target }) => this.alter(emit, paragraph, goTo(target), exits)),
        );
      case 'leave':
        return (next) => this.leave(emit, statement, exits, next);
      case 'entry':
        return (start) => {
          this.entries.push({ name: statement.name, start, using: statement.using });
          return start;
        };
      case 'opaque': {
        const places = statement.names.flatMap((name) => this.scope.find(name) ?? []).map(placeOf);
        const event = /^(?:XML|JSON)$/.test(statement.verb)
          ? { problem: statement.reason }
          : { gap: statement.reason };
        return inOrder(emit.event(event), unknownEffect(emit, places, statement.reason), outcomes({}));
      }
      case 'unknown':
        return emit.event({ gap: statement.reason });
      case 'inert':
        this.cancels ||= statement.verb === 'CANCEL';
        return NOTHING;
    }
  }

  private outcomes(
    emit: Emitter,
    { failure, success }: Outcomes,
    exits: Exits,
    operands: Operands,
    onSuccess = NOTHING,
  ): Code {
    if (!failure && !success) return onSuccess;
    const ways = [this.block(failure, exits), inOrder(onSuccess, this.block(success, exits))];
    return (next) =>
      emit.instruction(
        { op: 'branch' },
        ways.map((way) => way(next)),
        operands,
      );
  }

  private arms(
    { arms, verb }: Statement<'choose' | 'search'>,
    exits: Exits,
    next: Instruction,
    otherwise: Instruction,
  ): Instruction {
    return arms.reduceRight(
      (rest, { when, then, words, at }) =>
        branch(this.emitter(verb, at, words), when, this.block(then, exits)(next), rest),
      otherwise,
    );
  }

  private search(emit: Emitter, statement: Statement<'search'>, exits: Exits): Code {
    const [index] = this.scope.item(statement.table).entry.indexes;
    const counters = [
      statement.varying,
      index === undefined ? undefined : { ...statement.table, name: index, qualifiers: [], subscripts: [] },
    ];
    const advance = inOrder(
      counters.flatMap((counter) => (counter ? [emit.assign(emit.place(counter))] : [])),
    );
    return (next) => {
      const again = emit.instruction({ op: 'branch' }, [this.block(statement.atEnd, exits)(next)]);
      again.next.push(advance(this.arms(statement, exits, next, again)));
      return again;
    };
  }

  private loops(emit: Emitter, { body, loops, testAfter }: Statement<'perform'>, exits: Exits): Code {
    return (after) => {
      const turn: Code =
        'first' in body
          ? this.perform(emit, body, exits)
          : (cycle) => this.block(body, { ...exits, loop: after, cycle })(cycle);
      return loops.reduceRight((inner, loop) => repeated(emit, loop, testAfter, inner), turn)(after);
    };
  }

  private perform(emit: Emitter, range: Range, exits: Exits): Code {
    const [first] = this.resolve(emit, range.first, exits);
    const last = this.resolve(emit, range.last ?? range.first, exits).at(-1);
    return first && last
      ? emit.code({ op: 'perform', first, last })
      : emit.event({ gap: 'A paragraph is missing' });
  }

  private goTo(emit: Emitter, label: ProcedureName, exits: Exits): Code {
    const [target] = this.resolve(emit, label, exits);
    return target
      ? () => emit.instruction({ op: 'goTo', target }, [target.start])
      : emit.event({ gap: 'A paragraph is missing' });
  }

  private resolve(emit: Emitter, label: ProcedureName, { paragraph }: Exits): readonly Procedure[] {
    const found = this.procedures.find(label, paragraph);
    if (found.length === 0) this.notes.problem(`There is no paragraph ${label.name}`, emit.at);
    return found;
  }

  private alter(emit: Emitter, label: ProcedureName, target: Code, exits: Exits): Code {
    const [paragraph] = this.resolve(emit, label, exits);
    if (!paragraph) return emit.event({ gap: 'A paragraph is missing' });
    const { choice, targets } = getOrCreate(this.altered, paragraph, () => {
      const item = {
        ...implicitItem('FILLER', 4, emit.at),
        category: 'number',
        integer: { digits: 4, plain: true },
      } as const;
      item.entry.values.push({ from: numeral(0) });
      item.storage.records.splice(0, 1, item);
      return { choice: placeOf(item), targets: [] };
    });
    return moves.moveTo(emit, numeral(targets.push(target)), choice);
  }

  private handlers(emit: Emitter, file: DataFile, exits: Exits): Code {
    if (this.tree.paragraphs[exits.paragraph.position]?.declarative) return NOTHING;
    const serving = this.tree.handlers.filter(
      ({ on }) => on.includes(file.name) || /^(?:INPUT|OUTPUT|I-O|EXTEND)$/.test(on[0] ?? ''),
    );
    const ways = serving.map(({ section }) => this.perform(emit, { first: { name: section } }, exits));
    return ways.length === 0
      ? NOTHING
      : (next) => emit.instruction({ op: 'branch' }, [next, ...ways.map((way) => way(next))]);
  }

  private leave(emit: Emitter, { what }: Statement<'leave'>, exits: Exits, next: Instruction): Instruction {
    const paragraph = exits.paragraph.name ?? exits.paragraph.section;
    if (what === 'run' || what === 'program')
      return emit.instruction({ op: what === 'run' ? 'stop' : 'return', paragraph }, []);
    if (what === 'subprogram') return emit.instruction({ op: 'exit' }, [next]);
    if (what === 'section') return this.procedures.lastOfSection(exits.paragraph).end;
    return what === 'paragraph' ? exits.paragraph.end : (exits[what] ?? next);
  }
}
