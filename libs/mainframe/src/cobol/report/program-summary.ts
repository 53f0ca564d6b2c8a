/** The summary of one run. */
import { byText, sortedUnique, uniqueBy } from '#model';
import { RUNTIME } from '../code/calls.js';
import type { Call, EntryPoint, Instruction } from '../code/instructions.js';
import { analyseRun, likelyNames } from '../flow/run.js';
import { instructionsOf, LoadModule } from '../load-module.js';
import type { CompiledMember, Members } from '../members.js';
import { Notes } from '../notes.js';
import type { Citation, ForeignAccess, ProgramSummary } from '../summary.js';
import { formulasOf } from './calculations.js';
import { Lineage } from './lineage.js';

/** What a run can reach. */
interface Reach {
  readonly entries: Set<EntryPoint>;
  readonly instructions: Set<Instruction>;
  readonly calls: { call: Instruction; caller: EntryPoint; names: readonly string[] | undefined }[];
}

const TOO_LARGE = 'The program is too large to follow to the field';
const MERGED =
  'The program is so large that a paragraph’s callers are not all told apart, so some field flows may be of no real run';

export function summariseProgram(
  members: Members,
  member: CompiledMember,
  entry: EntryPoint | undefined,
  work: number,
): ProgramSummary {
  const module = new LoadModule(members, member);
  const notes = new Notes();
  const top = { member: member.name, line: 1 };
  const rough = roughReach(entry, module);
  const needsTrace =
    rough.calls.some(({ names }) => !names) ||
    [...rough.instructions].some(({ effect }) => effect.op === 'event' && 'store' in effect.event);
  const run = entry && needsTrace ? analyseRun(entry, module, work, () => new Lineage()) : undefined;
  const lineage = run?.findings ?? new Lineage();
  const reach: Reach = run
    ? {
        entries: new Set(run.live.map(({ activation }) => activation.entry)),
        instructions: new Set(run.live.map(({ instruction }) => instruction)),
        calls: [...run.called].map(([{ instruction, activation }, names]) => ({
          call: instruction,
          caller: activation.entry,
          names,
        })),
      }
    : rough;

  const foreign: ForeignAccess[] = [];
  const gaps = needsTrace && !run ? [{ reason: TOO_LARGE, at: top }] : [];
  if (gaps.length > 0 || run?.merged) notes.problem(run ? MERGED : TOO_LARGE, top);
  for (const { effect, at } of inSourceOrder(
    [...reach.instructions].filter(({ effect }) => effect.op === 'event'),
  )) {
    if (effect.op !== 'event') continue;
    const { event } = effect;
    if ('store' in event) lineage.used(event, at);
    else if ('foreign' in event) foreign.push(event.foreign);
    else if ('problem' in event) notes.problem(event.problem, at);
    else gaps.push({ reason: event.gap, at });
  }
  for (const { reason, at } of gaps.slice(0, 1)) lineage.blur(reason, at);
  for (const { call, caller, names } of reach.calls) {
    if (!names) notes.missing('dynamic-call', call.inputs[0]?.place.item.name ?? 'FILLER', call.at);
    for (const name of names ?? [])
      if (!module.find(name, caller) && !RUNTIME.test(name)) notes.missing('program', name, call.at);
  }

  const all = [
    notes,
    ...new Set(
      [member, ...[...reach.entries].map((each) => module.memberOf(each))].map((each) => each.notes),
    ),
  ];
  const reported = new Set(
    all
      .flatMap(({ problems, unresolved }) => [...problems, ...unresolved])
      .map(({ at }) => `${at.member} ${at.line}`),
  );
  for (const { reason, at } of gaps) if (!reported.has(`${at.member} ${at.line}`)) notes.problem(reason, at);
  const problems = distinct(all.flatMap((each) => each.problems));
  const unresolved = distinct(all.flatMap((each) => each.unresolved));
  const troubled = new Set([...problems, ...unresolved, ...foreign].map(({ at }) => at.member));
  const found = lineage.summary();
  return {
    program: entry?.name ?? member.name,
    member: member.name,
    ...found,
    formulas: formulasOf(found.stores, run?.traced, reach.instructions),
    calls: sortedUnique([...reach.entries].filter((each) => each !== entry).map(({ name }) => name)),
    unresolved,
    foreign,
    problems,
    members: sortedUnique(all.flatMap((each) => [...each.members])).map((name) => ({
      member: name,
      understood: troubled.has(name) ? 'partly' : 'fully',
    })),
  };
}

/** Without a trace, every instruction that the text leads to counts, and a dynamic call is unresolved. */
function roughReach(entry: EntryPoint | undefined, module: LoadModule): Reach {
  const reach: Reach = { entries: new Set(entry ? [entry] : []), instructions: new Set(), calls: [] };
  for (const caller of reach.entries)
    for (const instruction of instructionsOf(caller)) {
      reach.instructions.add(instruction);
      if (instruction.effect.op !== 'call') continue;
      const names = likelyNames(instruction as Instruction<Call>);
      reach.calls.push({ call: instruction, caller, names: instruction.effect.program ? names : undefined });
      for (const callee of names.flatMap((name) => module.find(name, caller) ?? []))
        reach.entries.add(callee);
    }
  return reach;
}

function inSourceOrder<T extends { at: Citation }>(items: Iterable<T>): T[] {
  return [...items].sort((a, b) => byText(a.at.member, b.at.member) || a.at.line - b.at.line);
}

function distinct<T extends { at: Citation }>(items: readonly T[]): T[] {
  return inSourceOrder(uniqueBy(items, (item) => JSON.stringify(item)));
}
