/** The programs of one run. It holds on to each member, so that a program has one working storage throughout. */
import { getOrCreate, memoize, mustGet } from '#model';
import type { EntryPoint, Instruction } from './code/instructions.js';
import type { Programs } from './flow/run.js';
import type { CompiledMember, Members } from './members.js';

export class LoadModule implements Programs {
  private readonly memberOfEntry = new Map<EntryPoint, CompiledMember>();
  private readonly byName = new Map<string, EntryPoint | null>();
  private readonly loaded = new Map<string, CompiledMember>();

  constructor(
    private readonly members: Members,
    main: CompiledMember,
  ) {
    this.load(main);
  }

  /** A program in the caller's own member comes first. */
  find(name: string, caller: EntryPoint): EntryPoint | undefined {
    const own = this.memberOf(caller);
    const near = own.entries.find((entry) => entry.name === name);
    return near ?? getOrCreate(this.byName, name, () => this.fetch(name, own.name)) ?? undefined;
  }

  memberOf(entry: EntryPoint): CompiledMember {
    return mustGet(this.memberOfEntry, entry);
  }

  hasHiddenCode(entry: EntryPoint): boolean {
    return this.memberOf(entry).hasUndeclared || hasGap(entry);
  }

  private fetch(name: string, caller: string): EntryPoint | null {
    const found = this.members.called(name, caller);
    return (
      (found?.entry && this.load(found.member).entries[found.member.entries.indexOf(found.entry)]) ?? null
    );
  }

  private load(member: CompiledMember): CompiledMember {
    return getOrCreate(this.loaded, member.name, () => {
      for (const entry of member.entries) this.memberOfEntry.set(entry, member);
      return member;
    });
  }
}

const hasGap = memoize((entry: EntryPoint) =>
  [...instructionsOf(entry)].some(({ effect }) => effect.op === 'event' && 'gap' in effect.event),
);

/** All that a program's control flow can reach from an entry point, whatever its switches hold. */
export function instructionsOf({ start }: EntryPoint): Set<Instruction> {
  const reached = new Set([start]);
  for (const instruction of reached) {
    const { effect, next } = instruction;
    if (effect.op === 'perform') reached.add(effect.first.start);
    for (const following of next) reached.add(following);
  }
  return reached;
}
