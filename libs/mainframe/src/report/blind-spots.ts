// What the scan could not follow is kept on the datasets and jobs that it bears on.
import { type BlindSpot, blindSpotId, getOrCreate, groupBy, sha256, sortedUnique, uniqueBy } from '#model';
import type { AllocatedJob, AllocatedStep } from '../jcl/allocation.js';
import { unresolvedIn } from '../jcl/symbols.js';
import type { Citation } from '../members/cards.js';
import type { Library } from '../members/library.js';
import { type Effect, isLasting, type Store } from '../steps/effect.js';
import type { Unfollowed } from './notes.js';

export interface PlacedBlindSpot extends BlindSpot {
  readonly id: string;
  /** It is null where the blind spot bears on the whole job. */
  readonly store: Store | null;
  readonly at: Citation;
}

type Unplaced = Omit<PlacedBlindSpot, 'store'>;

const LANGUAGE_NAMES = {
  pli: 'PL/I',
  assembler: 'assembler',
  rexx: 'REXX',
  easytrieve: 'Easytrieve',
} as const;
const LANGUAGES = Object.keys(LANGUAGE_NAMES) as (keyof typeof LANGUAGE_NAMES)[];

const NOUNS: Readonly<Record<Exclude<Unfollowed['kind'], 'problem'>, string>> = {
  program: 'program',
  'dynamic-call': 'program that is named in',
  procedure: 'procedure',
  include: 'INCLUDE group',
  copybook: 'copybook',
  'control-cards': 'control statements in',
  symbol: 'symbol',
  psb: 'PSB',
  dbd: 'DBD',
};

/** `effects` has one entry for each of the job's steps, unless the scanner failed on the job. */
export function blindSpotsOfJob(
  job: AllocatedJob,
  effects: readonly Effect[],
  library: Library,
): PlacedBlindSpot[] {
  const ofJob = described(`Job ${job.name}`, job.unfollowed ?? [], '', library);
  const byStatement = groupBy(job.unfollowed ?? [], ({ at }) => at);
  const madeFrom = targetsOfTemporaries(effects);
  const ofSteps = effects.flatMap((effect, index) => {
    const step = job.steps[index];
    if (!step) return [];
    const title = `${effect.step === '' ? 'A step' : `Step ${effect.step}`} of job ${job.name}`;
    const names = [...effect.reads, ...effect.writes].flatMap(({ store, generation = '' }) => [
      store.name,
      generation,
    ]);
    const inNames = new Set(names.flatMap(unresolvedIn));
    const own = [
      ...(step.program === null ? (byStatement.get(step.at) ?? []).slice(0, 1) : []),
      ...effect.unfollowed.filter(({ kind, name }) => kind !== 'symbol' || !inNames.has(name)),
    ];
    if (own.length === 0) return onNames(effect);
    const spots = described(title, own, inStreamDigestOf(step), library);
    const stores = storesBorneOn(effect, madeFrom);
    // A missing procedure is on its job already.
    const places = stores.length > 0 || step.program === null ? stores : [null];
    return [...spots.flatMap((spot) => places.map((store) => ({ ...spot, store }))), ...onNames(effect)];
  });
  return [...ofJob.map((spot) => ({ ...spot, store: null })), ...ofSteps];
}

/** A name with a symbol in it may stand for any dataset, so its other writers cannot be found. */
function onNames({ reads, writes }: Effect): PlacedBlindSpot[] {
  return [...reads, ...writes].flatMap(({ store, at }) => {
    const symbols = isLasting(store) ? sortedUnique(unresolvedIn(store.name)) : [];
    if (symbols.length === 0) return [];
    const description = `Its name holds the unresolved symbol ${symbols.join(', ')}, so it may be another dataset.`;
    return [{ id: blindSpotId('unresolved', description), kind: 'unresolved', description, store, at }];
  });
}

function described(title: string, all: readonly Unfollowed[], input: string, library: Library): Unplaced[] {
  const spotOf = (kind: BlindSpot['kind'], description: string, at: Citation, more: string[]): Unplaced => ({
    id: blindSpotId(kind, description, input, ...more),
    kind,
    description,
    at,
  });
  const missing = uniqueBy(all, ({ kind, name }) => `${kind} ${name}`).flatMap(({ kind, name, at }) => {
    if (kind === 'problem') return [];
    const members = kind === 'program' ? library.named(name, LANGUAGES) : [];
    const language = LANGUAGES.find((one) => members.some((member) => member.kind === one));
    if (!language) {
      const description = `${title} uses the ${NOUNS[kind]} ${name}, which is unresolved, and may change this data.`;
      return spotOf('unresolved', description, at, []);
    }
    const description = `${title} runs ${name}, which is in ${LANGUAGE_NAMES[language]} and is not read, and may change this data.`;
    return spotOf('other-language', description, at, sortedUnique(members.map(({ text }) => digestOf(text))));
  });
  const problems = groupBy(
    all.filter(({ kind }) => kind === 'problem'),
    ({ name }) => name,
  );
  const messages = sortedUnique(problems.keys());
  const [first] = problems.get(messages[0] ?? '') ?? [];
  if (!first) return missing;
  const more = messages.length > 1 ? `, and ${messages.length - 1} more` : '';
  const description = `${title} has source that is not understood (${first.name}${more}), and may change this data.`;
  return [...missing, spotOf('not-understood', description, first.at, messages)];
}

const digestOf = (text: string): string => sha256(text.trim().replace(/\s+/g, ' '));

/** What an unread program is told to do is evidence too, so a change of its statements is a new blind spot. */
function inStreamDigestOf({ dds, parm }: AllocatedStep): string {
  const cards = [...dds.values()].flat().flatMap((one) => (one.kind === 'in-stream' ? one.cards : []));
  return digestOf([parm, ...cards.map(({ text }) => text)].join(' '));
}

function targetsOfTemporaries(effects: readonly Effect[]): Map<Store, Set<Store>> {
  const targets = new Map<Store, Set<Store>>();
  for (const { from, to } of effects.flatMap(({ transfers }) => transfers))
    if (!isLasting(from.store)) getOrCreate(targets, from.store, () => new Set()).add(to.store);
  return targets;
}

/** Gives what the step writes or may update in place, and what the job makes from its temporary datasets. */
function storesBorneOn({ writes, updatable }: Effect, madeFrom: ReadonlyMap<Store, Set<Store>>): Store[] {
  const reached = new Set([...writes, ...updatable].map(({ store }) => store));
  for (const store of reached) for (const target of madeFrom.get(store) ?? []) reached.add(target);
  return [...reached].filter(isLasting);
}
