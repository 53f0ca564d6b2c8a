import { closest, groupBy } from '#model';
import type { ProgramSummary } from '../cobol/summary.js';
import type { Citation } from '../members/cards.js';
import type { ScannedDataset, ScannedJob } from '../result.js';
import type { Estate } from '../steps/step-run.js';
import type { PlacedBlindSpot } from './blind-spots.js';
import type { Notes } from './notes.js';
import { noteOnlineWriters, onlineTest } from './online.js';
import { noteSchedules } from './schedules.js';

interface Found {
  readonly jobs: readonly ScannedJob[];
  readonly datasets: readonly ScannedDataset[];
}

/** Notes what only the whole estate shows, and gives the blind spots among that. */
export function noteFindings({ jobs, datasets }: Found, estate: Estate): PlacedBlindSpot[] {
  const { notes } = estate;
  const idle = estate.cobol.remaining();
  const runsOnline = onlineTest(estate);
  noteIdlePrograms(
    idle.filter((summary) => !runsOnline(summary)),
    estate,
  );
  noteJobNames(jobs, notes);
  const onlineWrites = noteOnlineWriters(estate, runsOnline);
  const online = new Set(onlineWrites.map(({ store }) => store?.name));
  const written = new Set(
    jobs.flatMap(({ edges }) =>
      edges.filter(({ from, to }) => from?.name !== to?.name).map(({ to }) => to?.name),
    ),
  );
  for (const { name, at } of datasets)
    if (!written.has(name) && !online.has(name))
      notes.find('never-written', `No job of this source produces ${name}.`, at);
  noteDatasetNames(datasets, notes);
  noteSchedules(jobs, estate);
  return onlineWrites;
}

function noteIdlePrograms(idle: readonly ProgramSummary[], { library, notes }: Estate): void {
  for (const { program, member } of idle) {
    const which = library.named(program, ['cobol']).length > 1 ? ` of ${member}` : '';
    notes.find('never-run', `No job runs ${program}${which}.`, { file: member, line: 1 });
  }
  for (const { name, path, text } of library.ofKind('cobol')) {
    if (!text.includes('//')) continue;
    const index = text.search(/^.{6} [^\n]{0,60}['"]\/\/[\w@#$]{0,8} +(JOB|EXEC) /m);
    if (index !== -1)
      notes.find(
        'submits-job',
        `${name} holds JCL in its literals, which is not followed.`,
        lineAt(path, text, index),
      );
  }
}

const lineAt = (file: string, text: string, index: number): Citation => ({
  file,
  line: text.slice(0, index).split('\n').length,
});

function noteJobNames(jobs: readonly ScannedJob[], notes: Notes): void {
  for (const [name, [first, second, ...others]] of groupBy(jobs, (job) => job.name)) {
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    if (first && second)
      notes.find(
        'shared-name',
        `Job ${name} stands in ${first.at.file}, ${second.at.file}${more}, and is one job of the lineage.`,
        second.at,
      );
  }
  for (const { name, steps } of jobs) {
    for (const [step, [, second]] of groupBy(steps, (one) => one.step))
      if (second && !/(^|\.)$/.test(step))
        notes.find('duplicate-step', `${name} has more than one step ${step}.`, second.at);
  }
}

/** A qualifier that is rare, where a common one is a slip away. Names are never merged on that guess. */
function noteDatasetNames(datasets: readonly ScannedDataset[], notes: Notes): void {
  const [SHORTEST, RARITY] = [6, 5];
  const prefixes = datasets.flatMap((dataset) =>
    dataset.name
      .split('.')
      .slice(0, -1)
      .map((qualifier, index, all) => ({ dataset, qualifier, before: all.slice(0, index).join('.') })),
  );
  for (const siblings of groupBy(prefixes, ({ before }) => before).values()) {
    const uses = groupBy(siblings, ({ qualifier }) => qualifier);
    const common = [...uses].filter(([, own]) => own.length >= RARITY).map(([qualifier]) => qualifier);
    for (const [qualifier, own] of uses) {
      const isTypo = (other: string): boolean =>
        (uses.get(other)?.length ?? 0) >= RARITY * own.length &&
        other.replace(/\d/g, '') !== qualifier.replace(/\d/g, '');
      const [meant] = qualifier.length < SHORTEST ? [] : closest(qualifier, common.filter(isTypo), 1);
      for (const { dataset } of meant === undefined ? [] : own)
        notes.find(
          'similar-names',
          `${dataset.name} has ${qualifier} where most have ${meant ?? ''}.`,
          dataset.at,
        );
    }
  }
  for (const [first, ...others] of groupBy(datasets, ({ namespace, name }) =>
    JSON.stringify([namespace, name]),
  ).values()) {
    if (first && others.length > 0)
      notes.find(
        'shared-name',
        `${first.name} is both a dataset and a table. Give the tables a namespace of their own.`,
        first.at,
      );
  }
}
