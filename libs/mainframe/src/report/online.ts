/** CICS programs change files and tables behind the batch's back. */
import { blindSpotId, groupBy, sortedUnique } from '#model';
import type { ProgramSummary } from '../cobol/summary.js';
import type { Citation } from '../members/cards.js';
import { type Library, memberNameOf } from '../members/library.js';
import { cite } from '../steps/cobol-programs.js';
import type { Store } from '../steps/effect.js';
import type { Estate } from '../steps/step-run.js';
import type { PlacedBlindSpot } from './blind-spots.js';

type OnlineTest = (summary: ProgramSummary) => boolean;

interface Write {
  readonly target: Store;
  readonly command: string;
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

/** Gives a blind spot for each program that writes a dataset or table under CICS. */
export function noteOnlineWriters(estate: Estate, runsOnline: OnlineTest): PlacedBlindSpot[] {
  const writes = [
    ...fileWrites(estate),
    ...estate.cobol
      .summaries()
      .filter(runsOnline)
      .flatMap((summary) => tableWrites(summary, estate)),
  ];
  const byTarget = groupBy(writes, ({ target }) => target);
  for (const [target, own] of byTarget) {
    const writers = sortedUnique(own.map(({ writer }) => writer)).join(', ');
    const message = `${target.name} is also written under CICS, by ${writers}. Model that flow.`;
    if (own[0]) estate.notes.find('written-online', message, own[0].at);
  }
  return [...byTarget].flatMap(([store, own]) =>
    [...groupBy(own, ({ writer }) => writer)].flatMap(([writer, same]): PlacedBlindSpot[] => {
      const commands = sortedUnique(same.map(({ command }) => command)).join(', ');
      const description = `It is also written under CICS, by ${writer} (${commands}).`;
      const id = blindSpotId('online-writer', description);
      return same.slice(0, 1).map(({ at }) => ({ id, kind: 'online-writer', description, store, at }));
    }),
  );
}

function tableWrites({ member, stores }: ProgramSummary, { catalog }: Estate): Write[] {
  return stores.flatMap(({ kind, name, operations }) => {
    const writes = kind === 'table' ? operations.filter(({ operation }) => operation !== 'read') : [];
    return writes.map(({ operation, at }) => ({
      target: catalog.store('table', name),
      command: operation.toUpperCase(),
      writer: memberNameOf(member),
      at: cite(at),
    }));
  });
}

/** The CSD tells which dataset each file is. */
function fileWrites({ library, catalog, notes }: Estate): Write[] {
  const datasets = new Map<string, Store>();
  for (const { path, definition } of definitionsIn(library)) {
    const file = /^FILE ?\((\S+?)\)/.exec(definition)?.[1];
    const name = /\bDSNAME ?\((\S+?)\)/.exec(definition)?.[1];
    if (file === undefined || name === undefined) continue;
    datasets.set(file, catalog.resolve(catalog.store('dataset', name)));
    notes.read.add(path);
  }
  return [...notes.foreign.values()].flatMap(({ system, command, resource = '', at }) => {
    const target = datasets.get(resource.trim());
    const writes = system === 'CICS' && /^(WRITE|REWRITE|DELETE)$/.test(command);
    return writes && target !== undefined ? [{ target, command, writer: memberNameOf(at.file), at }] : [];
  });
}
