/** Which of the programs of one name a step runs. The source does not hold the load libraries, so it may be a guess. */
import { greatest, uniqueBy } from '#model';
import { displayDdOf } from '../cobol/index.js';
import type { CobolMember, ProgramSummary } from '../cobol/summary.js';
import { best, sharedFolders, sharedQualifiers } from '../members/nearest.js';
import { type Build, noteTie } from './cobol-programs.js';
import { dataDds } from './disposition.js';
import type { StepRun } from './step-run.js';

export interface Candidates {
  /** Empty if the estate has no such program. Any of several may be the one. */
  readonly summaries: readonly ProgramSummary[];
  /** Others, which fit the step less well or cannot be read, have not been ruled out. */
  readonly guessed: boolean;
}

export function candidatesFor(run: StepRun, program: string): Candidates {
  const { cobol } = run.estate;
  const { holders, unread } = holdersFor(run, program);
  noteTie([...holders.map(({ name }) => name), ...unread], run.notes);
  const all = holders.map((holder) => {
    const displays = run.keeps(displayDdOf(holder.text)) || run.keeps('SYSPUNCH');
    return cobol.buildsOf(program, holder, displays);
  });
  const near = nearestBuilds(
    run,
    all.flatMap(({ builds }) => builds),
  ).map(({ summary }) => summary);
  // A program cannot open a file that the step has no DD for.
  const possible = best(near, (summary) =>
    Number(filesOf(summary).every((dd) => run.dds.has(dd) || dd === 'SYSOUT')),
  );
  const summaries = best(
    possible,
    (summary) => dataDds(run).filter((dd) => filesOf(summary).includes(dd)).length,
  );
  return {
    summaries,
    guessed: unread.length > 0 || summaries.length < possible.length || all.some(({ isAll }) => !isAll),
  };
}

const filesOf = ({ stores }: ProgramSummary): string[] =>
  stores.filter(({ kind }) => kind === 'file').map(({ name }) => name);

/** Tells a program in PL/I or assembler from a member that one includes. */
const PROGRAM_HEAD = /:\s*(PROC|PROCEDURE|PACKAGE)\b|^[\w@#$]* +(CSECT|RSECT|START|CEEENTRY)\b/im;

/** The members that the step may run: those in COBOL, and the paths of those in a language that is not read. */
function holdersFor(run: StepRun, program: string): { holders: readonly CobolMember[]; unread: string[] } {
  const { cobol, library } = run.estate;
  const holders = cobol.holdersOf(program);
  if (holders.length === 0) return { holders, unread: [] };
  const others = library
    .named(program, ['pli', 'assembler'], ({ text }) => PROGRAM_HEAD.test(text))
    .map(({ path, text }): CobolMember => ({ name: path, text }));
  const near = uniqueBy(
    nearest(run, [...holders, ...others], ({ name }) => [name]),
    ({ text }) => text,
  );
  return {
    holders: near.filter((member) => !others.includes(member)),
    unread: near.filter((member) => others.includes(member)).map(({ name }) => name),
  };
}

/** A program that several applications share may call the subprogram of the one whose job runs it. */
function nearestBuilds(run: StepRun, builds: readonly Build[]): readonly Build[] {
  const takenBy = ({ ties }: Build): string[] => ties.map(({ taken }) => taken);
  const isOneProgram = builds.every(({ summary }) => summary.member === builds[0]?.summary.member);
  const distinctive = (build: Build): string[] =>
    takenBy(build).filter((path) => !builds.every((other) => takenBy(other).includes(path)));
  return isOneProgram ? nearest(run, builds, distinctive) : builds;
}

/** Those in folders named like the step's load libraries, and nearest to its JCL. If the two disagree, both stay. */
function nearest<T>(
  run: StepRun,
  rivals: readonly T[],
  pathsOf: (rival: T) => readonly string[],
): readonly T[] {
  const ranked = (others: readonly string[], score: (path: string, other: string) => number): readonly T[] =>
    others.reduce(
      (kept, other) => best(kept, (rival) => greatest(pathsOf(rival).map((path) => score(path, other)))),
      rivals,
    );
  const steplib = run.dds.get('STEPLIB')?.flatMap((one) => (one.kind === 'dataset' ? [one.name.base] : []));
  const named = ranked(steplib ?? run.job.loadLibraries, sharedQualifiers);
  const beside = ranked([run.job.file, run.effect.at.file], sharedFolders);
  const agreed = named.filter((rival) => beside.includes(rival));
  return agreed.length > 0
    ? agreed
    : rivals.filter((rival) => named.includes(rival) || beside.includes(rival));
}
