/** Analyses programs in an estate whose programs and copybooks may share names. */
import { uniqueBy } from '#model';
import { best, folderOf, sharedFolders } from '../members/nearest.js';
import { analyseCobol } from './index.js';
import type { CobolAnalysis, CobolMember, ProgramSummary } from './summary.js';

/** Members of one name that differ, and that lie equally near to the member that names them. All are given by path. */
export interface Tie {
  readonly taken: string;
  readonly among: readonly string[];
}

export interface Analysed {
  readonly summary: ProgramSummary | undefined;
  readonly ties: readonly Tie[];
}

export interface Manner {
  /** Which side of each tie to take, as `sidesOf` names it. Without one, the first is taken. */
  readonly side?: string;
  readonly displays?: boolean;
}

/** A folder's members belong together, so one side is a folder, or else an extension within the first one's folder. */
export function sidesOf(paths: readonly string[]): string[] {
  const home = folderOf(paths[0] ?? '');
  return paths.map((path) =>
    folderOf(path) === home ? path.slice(home.length).replace(/^[^.]*/, '*') : `/${folderOf(path)}`,
  );
}

export class ChoosingAnalysis {
  private readonly analysis: CobolAnalysis;
  private ties = new Map<string, Tie>();

  constructor(
    programs: readonly CobolMember[],
    copybooksNamed: (name: string) => readonly CobolMember[],
    private readonly manner: Manner = {},
  ) {
    this.analysis = analyseCobol(
      {
        programs,
        copybook: (name, user) => this.choose(copybooksNamed(name), user),
        choose: (holders, caller) => this.choose(holders, caller),
      },
      manner,
    );
  }

  holdersOf(program: string): readonly CobolMember[] {
    return this.analysis.holdersOf(program);
  }

  analyse(program: string, holder: CobolMember): Analysed {
    this.ties = new Map();
    const summary = this.analysis.summarise(program, holder);
    return { summary, ties: [...this.ties.values()] };
  }

  private choose(members: readonly CobolMember[], user: string): CobolMember | undefined {
    if (members.length < 2) return members[0];
    const nearest = uniqueBy(
      best(members, ({ name }) => sharedFolders(name, user)),
      ({ text }) => text,
    );
    const among = nearest.map(({ name }) => name);
    const taken = nearest[sidesOf(among).indexOf(this.manner.side ?? '')] ?? nearest[0];
    if (taken && among.length > 1) this.ties.set(among.join(), { taken: taken.name, among });
    return taken;
  }
}
