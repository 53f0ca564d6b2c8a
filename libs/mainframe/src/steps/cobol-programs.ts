import { getOrCreate, groupBy, memoize, unique, uniqueBy } from '#model';
import { type CobolSources, type Prepared, unpacked } from '../cobol/ahead.js';
import { type Analysed, ChoosingAnalysis, type Manner, sidesOf, type Tie } from '../cobol/choices.js';
import type { CobolMember, Citation as MemberLine, ProgramSummary, Store } from '../cobol/summary.js';
import type { Citation } from '../members/cards.js';
import type { Library, Member } from '../members/library.js';
import type { Notes } from '../report/notes.js';
import type { View } from './effect.js';

const COPYBOOK_KINDS = ['copybook', 'text', 'cobol'] as const;
/** A longer text is most likely data, and not worth a copy on each thread. */
const LONGEST_LIKELY_TEXT = 200_000;
const MOST_SIDES = 8;

/** One way to build a program from the members that share its subprograms' and copybooks' names. */
export interface Build {
  readonly summary: ProgramSummary;
  readonly ties: readonly Tie[];
}

const byPath = ({ path, text }: Member): CobolMember => ({ name: path, text });

export const cite = ({ member, line }: MemberLine): Citation => ({ file: member, line });

/** The estate's COBOL, each program analysed once. Its members are named by their paths. */
export class CobolPrograms {
  readonly viewOf = memoize(({ layouts }: Store): View =>
    layouts.map(({ fields }) => fields.map((field) => ({ ...field, at: cite(field.at) }))),
  );

  private readonly programs: readonly CobolMember[];
  /** The members that some step runs or calls. */
  private readonly reached = new Set<string>();
  private readonly copybooks = new Map<string, readonly CobolMember[]>();
  private readonly analyses = new Map<string, ChoosingAnalysis>();
  private readonly prepared = new Map<string, Prepared>();
  private readonly builds = new Map<string, Build | null>();

  constructor(
    private readonly library: Library,
    private readonly notes: Notes,
    private readonly onProgress?: (done: number, total: number) => void,
  ) {
    this.programs = library.ofKind('cobol').map((member) => ({ ...byPath(member), calledAs: member.name }));
  }

  /** Which members are copybooks shows only when a program's turn comes, so until then they are guessed at. */
  sources(): CobolSources {
    const texts = this.library.ofKind('text').filter(({ text }) => text.length <= LONGEST_LIKELY_TEXT);
    const likely = [texts, this.library.ofKind('copybook')].flatMap((members) => [
      ...groupBy(members, ({ name }) => name),
    ]);
    return {
      programs: this.programs,
      copybooks: new Map(likely.map(([name, members]) => [name, members.map(byPath)])),
    };
  }

  adopt(prepared: Prepared): void {
    this.prepared.set(prepared.path, prepared);
  }

  holdersOf(program: string): readonly CobolMember[] {
    return this.analysisFor({}).holdersOf(program);
  }

  /** One build for each side of its ties. `isAll` is false if there are too many sides to try. */
  buildsOf(program: string, holder: CobolMember, displays: boolean): { builds: Build[]; isAll: boolean } {
    const first = this.build(program, holder, { displays });
    if (!first) return { builds: [], isAll: true };
    const sides = unique(first.ties.flatMap(({ among }) => sidesOf(among).slice(1)));
    const others = sides
      .slice(0, MOST_SIDES)
      .flatMap((side) => this.build(program, holder, { side, displays }) ?? []);
    return { builds: [first, ...others], isAll: sides.length <= MOST_SIDES };
  }

  /** Notes that a step runs a program. */
  reach({ members }: ProgramSummary): void {
    for (const { member } of members) this.reached.add(member);
  }

  /** Analyses the programs that no step reaches, and gives those of them that no other calls. */
  remaining(): ProgramSummary[] {
    const summaries = [...groupBy(this.programs, ({ calledAs = '' }) => calledAs)].flatMap(
      ([name, holders]) => {
        // A copy of a member has nothing to add, so those that are run come first.
        const runFirst = holders.toSorted(
          (a, b) => Number(this.reached.has(b.name)) - Number(this.reached.has(a.name)),
        );
        return (holders.length > 1 ? uniqueBy(runFirst, ({ text }) => text) : holders)
          .filter((holder) => !this.reached.has(holder.name))
          .flatMap((holder) => this.build(name, holder, {}) ?? []);
      },
    );
    const called = new Set(
      summaries.flatMap(({ summary, ties }) =>
        [...summary.members.map(({ member }) => member), ...ties.flatMap(({ among }) => among)].filter(
          (member) => member !== summary.member,
        ),
      ),
    );
    return summaries.map(({ summary }) => summary).filter(({ member }) => !called.has(member));
  }

  /** Every program that has been analysed so far. */
  summaries(): ProgramSummary[] {
    return [...this.builds.values()].flatMap((build) => build?.summary ?? []);
  }

  private copybooksNamed(name: string): readonly CobolMember[] {
    return getOrCreate(this.copybooks, name, () => this.library.named(name, COPYBOOK_KINDS).map(byPath));
  }

  private analysisFor(manner: Manner): ChoosingAnalysis {
    return getOrCreate(
      this.analyses,
      keyOf(manner),
      () => new ChoosingAnalysis(this.programs, (name) => this.copybooksNamed(name), manner),
    );
  }

  private build(program: string, holder: CobolMember, manner: Manner): Build | null {
    return getOrCreate(this.builds, `${program} ${holder.name} ${keyOf(manner)}`, () => {
      const analysed = this.notes.guard(holder.name, undefined, () => this.analyse(program, holder, manner));
      this.notes.read.add(holder.name);
      if (!analysed?.summary) return null;
      const build = { summary: analysed.summary, ties: analysed.ties };
      this.report(build);
      return build;
    });
  }

  private analyse(program: string, holder: CobolMember, manner: Manner): Analysed {
    const isUsual = program === holder.calledAs && keyOf(manner) === keyOf({});
    const prepared = isUsual ? this.prepared.get(holder.name) : undefined;
    const agrees = ([name, paths]: [string, readonly string[]]): boolean =>
      this.copybooksNamed(name)
        .map((member) => member.name)
        .join() === paths.join();
    if (prepared && [...prepared.copybooks].every(agrees)) return unpacked(prepared);
    const total = this.programs.length;
    this.onProgress?.(Math.min(Math.max(this.builds.size, this.prepared.size), total), total);
    return this.analysisFor(manner).analyse(program, holder);
  }

  private report({ summary, ties }: Build): void {
    const { notes } = this;
    for (const { among } of ties) noteTie(among, notes);
    for (const { kind, name, at } of summary.unresolved) notes.missing(kind, name, cite(at));
    for (const { message, at } of summary.problems) notes.problem(message, cite(at));
    for (const access of summary.foreign) notes.access({ ...access, at: cite(access.at) });
    for (const { reason, at } of summary.coarse) notes.doubt(at.member, reason);
    for (const { member, understood } of summary.members) {
      notes.read.add(member);
      if (understood === 'partly') notes.doubt(member, 'some of it could not be followed');
    }
  }
}

const keyOf = ({ side = '', displays = false }: Manner): string => `${displays} ${side}`;

export function noteTie([first = '', ...rivals]: readonly string[], notes: Notes): void {
  for (const rival of rivals)
    notes.ambiguous(first, rival, 'Edges that rest on a guess between them are provisional.');
}
