import { itemsOf, operandField, operandNamed, parseOperands, type Operand } from '../jcl/operands.js';
import { tidyName } from '../jcl/symbols.js';
import { cardsOf, LAST_COLUMN } from '../members/cards.js';
import type { Member } from '../members/library.js';
import { guessFromDisposition } from './disposition.js';
import { unfollowed, type Use } from './effect.js';
import { candidatesFor } from './program-choice.js';
import type { StepRun } from './step-run.js';
import type { Launcher } from './tso.js';

interface Access {
  readonly database: string;
  readonly reads: boolean;
  readonly writes: boolean;
}

/** IBM's utilities, with the DD of the unloaded copy. */
const UTILITIES: Readonly<Record<string, { dd: string; loads: boolean }>> = {
  DFSURGU0: { dd: 'DFSURGU1', loads: false },
  DFSURGL0: { dd: 'DFSUINPT', loads: true },
};

/** DFSRRC00. Its PARM names the program and the PSB, whose PCBs say which databases it may read and change. */
export function runIms(run: StepRun, parm: string, launch: Launcher): void {
  const { at } = run.effect;
  const [, program = '', named] = parm
    .replace(/^\(|\)$/g, '')
    .split(',')
    .map(tidyName);
  const psb = named || program;
  const utility = Object.hasOwn(UTILITIES, program) ? UTILITIES[program] : undefined;
  const accesses = utility
    ? [{ database: psb, reads: !utility.loads, writes: utility.loads }]
    : accessesOf(run, psb, program);

  const [reads, writes]: [Use[], Use[]] = [[], []];
  let isWhole = accesses !== null;
  for (const access of accesses ?? []) {
    const dds = ddsOf(run, access);
    isWhole &&= dds !== null;
    for (const dd of dds ?? []) {
      const shared = run.estate.catalog.databaseOn(dd);
      const datasets = run.dds.has(dd) ? run.datasetsOn(dd) : shared ? [shared] : [];
      if (datasets.length === 0 && !run.dds.has(dd))
        run.notes.problem(`no job names the dataset of IMS database ${access.database}`, at);
      if (access.reads) reads.push(...datasets.map((dataset) => run.readDataset(dataset)));
      if (access.writes)
        writes.push(...datasets.map((dataset) => run.writeDataset(dataset, { keeps: true })));
    }
  }
  // An index or a database that the PSB does not name is allocated, and no more.
  for (const dbd of run.estate.library.ofKind('dbd'))
    if (accesses)
      for (const dd of datasetsOf(dbd).flatMap(({ input, output }) => [input, output])) run.datasetsOn(dd);

  if (!utility) launch(run, program, '', at);
  else {
    run.effect.programs.push(program);
    if (utility.loads) run.read(utility.dd);
    else run.write(utility.dd);
  }
  // Which segments go where is not followed, so all that is read may reach a database, and a database any output.
  const { effect } = run;
  run.transfer(reads, effect.writes, [unfollowed(at)], at);
  run.transfer(
    effect.reads.filter((use) => !reads.includes(use)),
    writes,
    [unfollowed(at)],
    at,
  );
  if (!isWhole) guessFromDisposition(run);
}

function accessesOf(run: StepRun, psb: string, program: string): Access[] | null {
  const member = run.member(psb, { kinds: ['psb'], from: run.effect.at });
  if (!member) {
    run.notes.missing('psb', psb, run.effect.at);
    return null;
  }
  const calls = candidatesFor(run, program)
    .summaries.flatMap(({ foreign }) => foreign)
    .filter(({ system }) => system === 'IMS');
  const onlyReads =
    calls.length > 0 && calls.every(({ command }) => /^(GH?(U|N|NP)|CHKP|XRST)$/.test(command));
  return macrosOf(member, 'PCB').flatMap((operands) => {
    const database = operandNamed(operands, 'DBDNAME', 'NAME')?.text;
    const options = operandNamed(operands, 'PROCOPT')?.text ?? 'A';
    if (database === undefined || operandNamed(operands, 'TYPE')?.text === 'TP') return [];
    return [{ database, reads: /[GARD]/.test(options), writes: /[AIRDL]/.test(options) && !onlyReads }];
  });
}

function ddsOf(run: StepRun, { database, writes }: Access): string[] | null {
  const dbd = run.member(database, { kinds: ['dbd'], from: run.effect.at });
  if (!dbd) run.notes.missing('dbd', database, run.effect.at);
  return dbd ? datasetsOf(dbd).map(({ input, output }) => (writes ? output : input)) : null;
}

/** Only a GSAM database is written through another DD than it is read. */
function datasetsOf(dbd: Member): { input: string; output: string }[] {
  const isGsam = macrosOf(dbd, 'DBD').some(
    (operands) => itemsOf(operandNamed(operands, 'ACCESS'))[0]?.text === 'GSAM',
  );
  return [...macrosOf(dbd, 'DATASET'), ...macrosOf(dbd, 'AREA')].flatMap((operands) => {
    const input = operandNamed(operands, 'DD1')?.text;
    const second = isGsam ? operandNamed(operands, 'DD2')?.text : undefined;
    return input === undefined ? [] : [{ input, output: second ?? input }];
  });
}

/** The operands of each use of an assembler macro. */
function macrosOf(member: Member, macro: string): Operand[][] {
  const found: string[] = [];
  let continues = false;
  for (const { text } of cardsOf(member)) {
    const line = text.slice(0, LAST_COLUMN - 1);
    const [, operation, rest = ''] = /^(?:[^\s*]\S*)? +(\S+) *(.*)/.exec(line) ?? [];
    const isOurs: boolean = continues || operation === macro;
    if (continues) found.push((found.pop() ?? '') + operandField(line.trimStart()).field);
    else if (isOurs) found.push(operandField(rest).field);
    continues = isOurs && (text.length >= LAST_COLUMN || (found.at(-1)?.endsWith(',') ?? false));
  }
  return found.map(parseOperands);
}
