import { Administration, liveRoster } from '#access';
import { rebuild } from '#ingest';
import type { ErasedKind, Ledger, Principal } from '#ledger';
import { chunks, describeName, type NamedNode, unique, VarveError } from '#model';
import { maskName, maskText } from '#openlineage';
import { usersOf } from '../users.js';
import { eraseEvents, EVENTS_A_COMMIT, maskEvents } from './erase-events.js';
import { eraseNames } from './erase-names.js';
import { type ErasureRequest, type Target, targetOf } from './request.js';
import {
  type Finding,
  type FoundEvent,
  type FoundText,
  type FoundValue,
  isSought,
  MAX_LISTED,
  Search,
} from './search.js';

const EXCERPT_LENGTH = 200;
/** Masking a body costs several times what erasing it does. */
const MASKED_A_COMMIT = EVENTS_A_COMMIT / 4;

export interface FindingGroup {
  readonly kind: ErasedKind;
  readonly count: number;
  readonly items: readonly Finding[];
}

export interface ErasureResult {
  readonly dryRun: boolean;
  readonly commits: readonly number[];
  readonly found: readonly FindingGroup[];
  /** Where what was sought stays, since it is part of a name or of a value's structure. */
  readonly kept: readonly Finding[];
  /** Where a surname or an id stands by itself, and is left since it may be another's or an ordinary word. */
  readonly nearMatches: readonly Finding[];
  readonly nearMatchCount: number;
}

interface Found {
  readonly values: readonly FoundValue[];
  readonly lastValue: number;
  readonly nodes: readonly NamedNode[];
  readonly events: readonly FoundEvent[];
  readonly reasons: readonly FoundText[];
  readonly proposals: readonly FoundText[];
  readonly rejects: readonly FoundText[];
}

/** Finds all that holds what the request names, with no lock, and then erases it on the record. */
export async function erase(
  ledger: Ledger,
  actor: Principal,
  request: ErasureRequest,
  { reason, dryRun }: { readonly reason?: string | null; readonly dryRun: boolean },
): Promise<ErasureResult> {
  const { sql } = ledger;
  const { head } = await ledger.moments().resolve({});
  const target = await targetOf(ledger, head, actor, request);
  if (!dryRun && !reason?.trim()) throw new VarveError('BAD_USER_INPUT', 'An erasure needs a reason.');
  if (reason && (target.matcher.inText(reason) || maskText(reason, 'prose') !== reason))
    throw new VarveError(
      'BAD_USER_INPUT',
      'The reason holds what is to be erased. Give a case number in its place.',
    );

  const search = new Search(sql, target);
  const { values, last: lastValue } = await search.values();
  const names = await search.names();
  const found: Found = {
    values: values.filter(({ texts, nameParts }) => texts.length + nameParts.length > 0),
    lastValue,
    nodes: names.nodes,
    events: await search.events(values, head.lastEvent),
    reasons: await search.reasons(),
    proposals: await search.proposals(),
    rejects: await search.rejects(),
  };
  const keeping = values.filter(({ keepsSome }) => keepsSome).slice(0, MAX_LISTED);
  const placeOf = await usersOf(
    sql,
    [...found.values.filter(({ texts }) => texts.length > 0).slice(0, MAX_LISTED), ...keeping].map(
      ({ id }) => id,
    ),
  );
  const kept = [...names.kept, ...keeping.map(({ id }) => ({ place: placeOf(id), text: null }))];
  return {
    dryRun,
    found: groupsOf(found, target, placeOf),
    kept: kept.slice(0, MAX_LISTED),
    nearMatches: search.nearMatches,
    nearMatchCount: search.nearMatchCount,
    commits: dryRun ? [] : await carryOut(ledger, { actor, reason: reason ?? '' }, target, found),
  };
}

/** The names go last. If this is cut short they can still be asked for, and the same request finishes the work. */
async function carryOut(
  ledger: Ledger,
  why: { actor: Principal; reason: string },
  target: Target,
  found: Found,
): Promise<number[]> {
  const { principal } = target;
  const note = { ...why, kind: 'ERASURE' } as const;
  const commits: (number | null)[] = [];
  if (principal) commits.push((await new Administration(ledger).dismiss(why, principal)).commit);

  const idsOf = (list: readonly { id: number }[]): number[] => list.map(({ id }) => id);
  const events = found.events.toSorted((a, b) => Number(a.isBase) - Number(b.isBase));
  const whole = idsOf(events.filter(({ isMasked }) => !isMasked));
  for (const some of chunks(whole, EVENTS_A_COMMIT))
    commits.push((await eraseEvents(ledger, some, note))?.commit ?? null);
  const masked = idsOf(events.filter(({ isMasked }) => isMasked));
  for (const some of chunks(masked, MASKED_A_COMMIT))
    commits.push((await maskEvents(ledger, some, note))?.commit ?? null);

  const values = await ledger.write(async (draft) => {
    // A text must go from all values at once, or events would no longer give the claims on record.
    const since = await new Search(draft.session.sql, target).values(found.lastValue);
    const all = [...found.values, ...since.values];
    await draft.erase({ kind: 'TEXT', ids: idsOf(all), isErased: (text) => isSought(text, target) });
    await eraseNames(draft, target, found.nodes, all);
    await draft.erase({ kind: 'REASON', ids: idsOf(found.reasons) });
    await draft.erase({ kind: 'PROPOSAL', ids: idsOf(found.proposals) });
    await draft.erase({ kind: 'REJECT', ids: idsOf(found.rejects) });
    await draft.erase({ kind: 'PRINCIPAL', ids: principal ? [principal.id] : [] });
    commits.push((await draft.seal(note))?.number ?? null);
    return all;
  });
  liveRoster(ledger).forget();

  if (found.nodes.length > 0) commits.push(await noteSpellings(ledger, why, found.nodes));

  // Texts also settle the order of some lists, and of events that tie. Any such difference is recorded now, and why.
  const sources = unique(values.flatMap(({ source }) => source ?? []));
  if (sources.length > 0) commits.push(...(await rebuild(ledger, why.actor, why.reason, sources)).commits);
  await ledger.scrub();
  return commits.filter((commit) => commit !== null);
}

/** A naming rule may give a changed name another spelling than it gave the old one. */
function noteSpellings(
  ledger: Ledger,
  why: { actor: Principal; reason: string },
  nodes: readonly NamedNode[],
): Promise<number | null> {
  return ledger.write(async (draft) => {
    await draft.noteSpellings(await draft.names.byIds(nodes.map(({ id }) => id)), await draft.rules());
    return (await draft.seal({ ...why, kind: 'REBUILD' }))?.number ?? null;
  });
}

function groupsOf(found: Found, { principal }: Target, placeOfValue: (id: number) => string): FindingGroup[] {
  const groupOf = <Id extends number | string>(
    kind: ErasedKind,
    list: readonly { id: Id; text?: string }[],
    placeOf: (id: Id) => string,
  ): FindingGroup => ({
    kind,
    count: list.length,
    items: list.slice(0, MAX_LISTED).map(({ id, text }) => ({
      place: placeOf(id),
      text: text === undefined ? null : maskText(text).slice(0, EXCERPT_LENGTH),
    })),
  });
  const nodes = found.nodes.map(({ id, namespace, name }) => ({
    id,
    text: describeName({ namespace: maskName(namespace), name: maskName(name) }),
  }));
  return [
    groupOf(
      'PRINCIPAL',
      principal ? [{ id: principal.id, text: principal.name }] : [],
      (id) => `principal ${id}`,
    ),
    groupOf(
      'TEXT',
      found.values.flatMap(({ id, texts }) => texts.map((text) => ({ id, text }))),
      placeOfValue,
    ),
    groupOf('NAME', nodes, (id) => `node ${id}`),
    groupOf(
      'VALUE',
      found.values.filter(({ nameParts }) => nameParts.length > 0),
      (id) => `value ${id}`,
    ),
    groupOf('REASON', found.reasons, (id) => `commit ${id}`),
    groupOf('PROPOSAL', found.proposals, (id) => `proposal ${id}`),
    groupOf(
      'EVENT',
      found.events.filter(({ isMasked }) => !isMasked),
      (id) => `event ${id}`,
    ),
    groupOf(
      'SECRET',
      found.events.filter(({ isMasked }) => isMasked),
      (id) => `event ${id}`,
    ),
    groupOf('REJECT', found.rejects, (id) => `reject ${id}`),
  ].filter(({ count }) => count > 0);
}
