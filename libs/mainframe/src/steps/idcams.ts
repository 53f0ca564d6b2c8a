import { type DatasetAllocation, datasetName, isUsableName } from '../jcl/allocation.js';
import { type Command, commandsOf, type Term, termNamed, textOf, valuesOf } from './commands.js';
import { guessFromDisposition } from './disposition.js';
import { copyOf, type Piece, unfollowed, type Use } from './effect.js';
import type { StepRun } from './step-run.js';

const INFILE = ['INFILE', 'IFILE'];
const OUTFILE = ['OUTFILE', 'OFILE'];
const INDATASET = ['INDATASET', 'IDS'];
const OUTDATASET = ['OUTDATASET', 'ODS'];
/** An alternate index's record holds this many bytes before its key. */
const INDEX_HEADER = 5;

const WITHOUT_EFFECT =
  /^(SET|END|CANCEL|PARM|LISTC(AT)?|LISTDATA|LDATA|VERIFY|VFY|EXAMINE|DIAG(NOSE)?|SHCDS|SETCACHE|DCOLLECT)$/;

export function runIdcams(run: StepRun): void {
  const cards = run.cards('SYSIN');
  if (cards === null) guessFromDisposition(run);
  const unknown = commandsOf(cards ?? []).filter((command) => !runAccessMethodCommand(run, command));
  for (const { at } of unknown) run.notes.problem('this IDCAMS command is not understood', at);
  if (unknown.length > 0) guessFromDisposition(run);
}

/** False if it is none of IDCAMS's, which TSO takes too. */
export function runAccessMethodCommand(run: StepRun, command: Command): boolean {
  const { verb, terms, at } = command;
  if (['IF', 'THEN', 'ELSE', 'DO'].includes(verb))
    return branchesOf(command).every((branch) => runAccessMethodCommand(run, branch));
  if (verb === 'REPRO') copy(run, command, [copyOf('REPRO', at)]);
  else if (verb === 'PRINT')
    copy(run, command, [unfollowed(at)], run.keeps('SYSPRINT') ? 'SYSPRINT' : undefined);
  else if (/^IMP(ORT)?$/.test(verb)) copy(run, command, [copyOf('IMPORT', at)]);
  else if (/^(BLDINDEX|BIX)$/.test(verb)) buildIndex(run, command);
  else if (/^DEF(INE)?$/.test(verb)) define(run, command);
  else if (/^DEL(ETE)?$/.test(verb))
    run.effect.deletes.push(...entriesOf(terms).map((name) => datasetName(name).base));
  else if (/^ALLOC(ATE)?$/.test(verb)) allocateDd(run, command);
  else if (/^(ALTER|EXP(ORT)?)$/.test(verb)) {
    const targets = [...datasetsIn(run, command, OUTFILE, [...OUTDATASET, 'NEWNAME', 'NEWNM'])];
    // A generic name renames a whole family, and a cluster's components hold no records of their own.
    const [entry] = entriesOf(terms).filter((name) => !/\*|\.(DATA|INDEX)$/.test(name) || verb !== 'ALTER');
    if (entry === undefined || targets.length === 0) return true;
    const from = run.readDataset(run.named(entry, at));
    const rule = verb === 'ALTER' ? 'ALTER NEWNAME' : 'EXPORT';
    run.transfer(
      [from],
      targets.map((target) => run.writeDataset(target)),
      [copyOf(rule, at)],
      at,
    );
  } else return WITHOUT_EFFECT.test(verb);
  return true;
}

/** Either branch may run. */
export function branchesOf({ verb, terms, at }: Command): Command[] {
  const branches: Term[][] = verb === 'IF' ? [] : [[]];
  let inCondition = verb === 'IF';
  for (const term of terms) {
    if (term.word === 'IF') inCondition = true;
    else if (['THEN', 'ELSE', 'DO'].includes(term.word)) {
      inCondition = false;
      branches.push([]);
    } else if (!inCondition) branches.at(-1)?.push(term);
  }
  return branches.flatMap(([first, ...rest]) =>
    first
      ? [{ verb: first.word, terms: first.list.length > 0 ? [{ ...first, word: '' }, ...rest] : rest, at }]
      : [],
  );
}

/** The one name or the list that a command starts with. */
function entriesOf([first]: readonly Term[]): string[] {
  if (!first) return [];
  return first.word === '' ? first.list.map(textOf) : [textOf(first)];
}

function datasetsIn(
  run: StepRun,
  { terms, at }: Command,
  files: string[],
  names: string[],
): DatasetAllocation[] {
  const [dd] = valuesOf(terms, ...files);
  if (dd === undefined) return valuesOf(terms, ...names).map((name) => run.named(name, at));
  run.requires(dd, at);
  return run.datasetsOn(dd);
}

const inputsOf = (run: StepRun, command: Command): Use[] =>
  datasetsIn(run, command, INFILE, INDATASET).map((dataset) => run.readDataset(dataset));

function copy(run: StepRun, command: Command, pieces: readonly Piece[], listing?: string): void {
  const inputs = inputsOf(run, command);
  const [source] = valuesOf(command.terms, ...INFILE);
  const [target = listing] = valuesOf(command.terms, ...OUTFILE);
  if (target !== undefined) {
    run.requires(target, command.at);
    run.inheritFormat(target, source === undefined ? null : run.formatOf(source));
  }
  const outputs =
    target === undefined
      ? datasetsIn(run, command, [], OUTDATASET).map((dataset) => run.writeDataset(dataset))
      : run.write(target, { keeps: target === listing });
  run.transfer(inputs, outputs, pieces, command.at);
}

function buildIndex(run: StepRun, command: Command): void {
  const { at } = command;
  const inputs = inputsOf(run, command);
  for (const dataset of datasetsIn(run, command, OUTFILE, OUTDATASET)) {
    // Here a path stands for its index, and not for the cluster.
    const { aliases, indexes } = run.estate.catalog;
    const base = aliases.get(dataset.name.base)?.target ?? dataset.name.base;
    const key = indexes.get(base)?.key;
    const piece = key
      ? { ...copyOf('BLDINDEX', at), from: key, to: { offset: INDEX_HEADER, length: key.length } }
      : unfollowed(at);
    run.transfer(inputs, [run.writeDataset({ ...dataset, name: { base } })], [piece], at);
  }
}

function define(run: StepRun, { terms, at }: Command): void {
  const [object] = terms;
  if (!object) return;
  const nameIn = (...words: string[]): string | undefined => {
    const [written] = valuesOf(object.list, ...words);
    const { base } = datasetName(written ?? '');
    return isUsableName(base) ? base : undefined;
  };
  const [name, target] = [nameIn('NAME'), nameIn('RELATE', 'REL', 'PATHENTRY', 'PENT')];
  if (name === undefined) return;
  run.effect.defines.push(name);
  if (target === undefined || target === name) return;
  const { aliases, indexes } = run.estate.catalog;
  if (/^(ALTERNATEINDEX|AIX)$/.test(object.word)) {
    const [length = NaN, offset = NaN] = valuesOf(
      [...object.list, ...(termNamed(terms, 'DATA')?.list ?? [])],
      'KEYS',
    ).map(Number);
    indexes.set(name, { target, key: length > 0 && offset >= 0 ? { offset, length } : null, at });
    // An alias of one qualifier names a user catalog.
  } else if (object.word === 'PATH' || (object.word === 'ALIAS' && name.includes('.')))
    aliases.set(name, { target, at });
}

function allocateDd(run: StepRun, { terms, at }: Command): void {
  const [dd] = valuesOf(terms, 'FILE', 'FI', 'F', 'DDNAME', 'DDN', 'DD');
  const status = termNamed(terms, 'NEW', 'MOD', 'SHR', 'OLD')?.word ?? 'OLD';
  const datasets = valuesOf(terms, 'DATASET', 'DA', 'DSNAME', 'DSN', 'DS').map((name) => ({
    ...run.named(name, at),
    status,
  }));
  if (dd !== undefined) run.dds.set(dd, datasets);
}
