/** CICS programs change files and tables behind the batch's back. */
import { groupBy, sortedUnique } from '#model';
import type { ProgramSummary } from '../cobol/summary.js';
import type { Citation } from '../members/cards.js';
import { type Library, memberNameOf } from '../members/library.js';
import { cite } from '../steps/cobol-programs.js';
import type { Estate } from '../steps/step-run.js';

type OnlineTest = (summary: ProgramSummary) => boolean;

interface Write {
  readonly target: string;
  readonly writer: string;
  readonly at: Citation;
}

/** The DEFINE statements of the CSD, which a job may hold too. */
function definitionsIn(library: Library): { path: string; definition: string }[] {
  return [...library.ofKind('csd'), ...library.ofKind('jcl')].flatMap(({ path, text }) =>
    text
      .split(/\bDEFINE +/)
      .slice(1)
      .map((definition) => ({ path, definition })),
  );
}

/** A program runs under CICS if it gives a CICS command, if another links to it, or if the CSD defines it. */
export function onlineTest({ library, notes }: Estate): OnlineTest {
  const names = new Set([
    ...definitionsIn(library).map(({ definition }) => /^PROGRAM ?\((\S+?)\)/.exec(definition)?.[1]),
    ...[...notes.foreign.values()]
      .filter(({ system, command }) => system === 'CICS' && (command === 'LINK' || command === 'XCTL'))
      .map(({ resource }) => resource),
  ]);
  return ({ program, member, foreign }) =>
    names.has(program) || names.has(memberNameOf(member)) || foreign.some(({ system }) => system === 'CICS');
}

/** Gives the names of the datasets and tables that are written under CICS. */
export function noteOnlineWriters(estate: Estate, runsOnline: OnlineTest): Set<string> {
  const writes = [...fileWrites(estate), ...estate.cobol.summaries().filter(runsOnline).flatMap(tableWrites)];
  const byTarget = groupBy(writes, ({ target }) => target);
  for (const [target, own] of byTarget) {
    const writers = sortedUnique(own.map(({ writer }) => writer)).join(', ');
    const message = `${target} is also written under CICS, by ${writers}. Model that flow.`;
    if (own[0]) estate.notes.find('written-online', message, own[0].at);
  }
  return new Set(byTarget.keys());
}

function tableWrites({ member, stores }: ProgramSummary): Write[] {
  return stores.flatMap(({ kind, name, operations }) => {
    const write = operations.find(({ operation }) => operation !== 'read');
    return kind === 'table' && write
      ? [{ target: name, writer: memberNameOf(member), at: cite(write.at) }]
      : [];
  });
}

/** The CSD tells which dataset each file is. */
function fileWrites({ library, catalog, notes }: Estate): Write[] {
  const datasets = new Map<string, string>();
  for (const { path, definition } of definitionsIn(library)) {
    const file = /^FILE ?\((\S+?)\)/.exec(definition)?.[1];
    const name = /\bDSNAME ?\((\S+?)\)/.exec(definition)?.[1];
    if (file === undefined || name === undefined) continue;
    datasets.set(file, catalog.resolve(catalog.store('dataset', name)).name);
    notes.read.add(path);
  }
  return [...notes.foreign.values()].flatMap(({ system, command, resource = '', at }) => {
    const target = datasets.get(resource.trim());
    const writes = system === 'CICS' && /^(WRITE|REWRITE|DELETE)$/.test(command);
    return writes && target !== undefined ? [{ target, writer: memberNameOf(at.file), at }] : [];
  });
}
