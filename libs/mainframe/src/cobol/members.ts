/** Finds programs by name, and compiles their members. */
import { getOrCreate, groupBy, once } from '#model';
import { displayDdOf } from './code/display.js';
import type { EntryPoint } from './code/instructions.js';
import { compileProgram } from './code/program.js';
import { Scope } from './data/scope.js';
import { LIMITS } from './limits.js';
import { Notes } from './notes.js';
import type { CobolLibrary, CobolMember } from './summary.js';
import { parsePrograms } from './syntax/programs.js';
import type { ProgramTree } from './syntax/tree.js';
import type { Preprocessor } from './text/copy.js';

export interface CompiledMember {
  readonly name: string;
  /** The first is that of its first program. */
  readonly entries: readonly EntryPoint[];
  readonly notes: Notes;
  /** It uses names that nothing declares. */
  readonly hasUndeclared: boolean;
}

/** A quick look, which finds too much rather than too little: the parser has the last word. */
const DECLARED_NAME =
  /\bPROGRAM-ID\b\.?(?:\s+\w{8}$|\s|^\d{6})*['"]?([\w$#@-]+)|\bENTRY\s+['"]([\w$#@-]+)/gim;

interface Found {
  readonly member: CompiledMember;
  /** Undefined if the member holds no program. */
  readonly entry: EntryPoint | undefined;
}

function foundIn(member: CompiledMember, name: string): Found {
  return { member, entry: member.entries.find((each) => each.name === name) ?? member.entries[0] };
}

export class Members {
  private readonly byName: Map<string, CobolMember[]>;
  /** Least recently used first. */
  private readonly compiled = new Map<CobolMember, CompiledMember>();

  constructor(
    private readonly library: CobolLibrary,
    private readonly preprocessor: Preprocessor,
    private readonly displays: boolean,
  ) {
    this.byName = groupBy(library.programs, ({ name, calledAs }) => calledAs ?? name);
  }

  holdersOf(name: string): readonly CobolMember[] {
    return (
      this.byName.get(name) ??
      [...(this.declarers().get(name) ?? [])].filter((member) =>
        this.kept(member).entries.some((entry) => entry.name === name),
      )
    );
  }

  /** A main program is not likely to be wanted again, so it is not kept. */
  main(name: string, holder: CobolMember): Found {
    return foundIn(this.compile(holder), name);
  }

  called(name: string, caller: string): Found | undefined {
    const holders = this.holdersOf(name);
    const holder = this.library.choose?.(holders, caller) ?? holders[0];
    return holder && foundIn(this.kept(holder), name);
  }

  private compile(member: CobolMember): CompiledMember {
    const known = this.compiled.get(member);
    // The library hears of every copybook that a summary depends on, whatever was compiled before.
    for (const copybook of known?.notes.copybooks ?? []) this.library.copybook(copybook, member.name);
    return known ?? compileMember(member, this.preprocessor, this.displays);
  }

  private readonly declarers = once(() => {
    const declarers = new Map<string, Set<CobolMember>>();
    for (const member of this.library.programs)
      for (const [, program, entry] of member.text.matchAll(DECLARED_NAME))
        getOrCreate(declarers, (program ?? entry ?? '').toUpperCase(), () => new Set()).add(member);
    return declarers;
  });

  private kept(member: CobolMember): CompiledMember {
    const compiled = this.compile(member);
    this.compiled.delete(member);
    this.compiled.set(member, compiled);
    const [oldest] = this.compiled.keys();
    if (oldest && this.compiled.size > LIMITS.cachedMembers) this.compiled.delete(oldest);
    return compiled;
  }
}

function compileMember(member: CobolMember, preprocessor: Preprocessor, displays: boolean): CompiledMember {
  const displayDd = displays ? displayDdOf(member.text) : undefined;
  const notes = new Notes();
  const scopes = new Map<ProgramTree | undefined, Scope>();
  const entries = parsePrograms(preprocessor.tokensOf(member, notes), notes).flatMap((tree) => {
    const scope = new Scope(tree, notes, scopes.get(tree.parent));
    scopes.set(tree, scope);
    return compileProgram(tree, scope, notes, displayDd);
  });
  if (entries.length === 0) notes.problem('It has no PROGRAM-ID', { member: member.name, line: 1 });
  return {
    name: member.name,
    entries,
    notes,
    hasUndeclared: [...scopes.values()].some((scope) => scope.hasUndeclared),
  };
}
