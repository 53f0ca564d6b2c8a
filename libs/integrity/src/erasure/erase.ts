import { Administration, liveRoster } from '#access';
import { rebuild } from '#ingest';
import type { ErasedKind, Ledger, Principal } from '#ledger';
import { chunks, unique, VarveError } from '#model';
import { usersOf } from '../users.js';
import { eraseEvents, EVENTS_A_COMMIT } from './erase-events.js';
import { type ErasureRequest, type Target, targetOf } from './request.js';
import {
  findEvents,
  findNames,
  findProposals,
  findReasons,
  findRejects,
  findValues,
  type FoundEvent,
  type FoundText,
  type FoundValue,
} from './search.js';

/** Of each kind. Further ones are only counted. */
export const MAX_LISTED = 100;
const EXCERPT_LENGTH = 200;

export interface Finding {
  readonly place: string;
  readonly text: string | null;
}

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
}

interface Found {
  readonly values: readonly FoundValue[];
  readonly lastValue: number;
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
  if (reason && target.matcher.inText(reason))
    throw new VarveError(
      'BAD_USER_INPUT',
      'The reason holds what is to be erased. Give a case number in its place.',
    );

  const { values, last: lastValue } = await findValues(sql, target.matcher);
  const found: Found = {
    ...{ values: values.filter(({ texts }) => texts.length > 0), lastValue },
    events: await findEvents(sql, target, values, head.lastEvent),
    reasons: await findReasons(sql, target),
    proposals: await findProposals(sql, target),
    rejects: await findRejects(sql, target),
  };
  const keeping = values.filter(({ keepsSome }) => keepsSome).slice(0, MAX_LISTED);
  const placeOf = await usersOf(
    sql,
    [...found.values.slice(0, MAX_LISTED), ...keeping].map(({ id }) => id),
  );
  const kept = [
    ...(await findNames(sql, target)),
    ...keeping.map(({ id }) => ({ place: placeOf(id), text: null })),
  ];
  return {
    dryRun,
    found: groupsOf(found, target, placeOf),
    kept: kept.slice(0, MAX_LISTED),
    commits: dryRun ? [] : await carryOut(ledger, { actor, reason: reason ?? '' }, target, found),
  };
}

/** The names go last. If this is cut short they can still be asked for, and the same request finishes the work. */
async function carryOut(
  ledger: Ledger,
  why: { actor: Principal; reason: string },
  { matcher, principal }: Target,
  found: Found,
): Promise<number[]> {
  const note = { ...why, kind: 'ERASURE' } as const;
  const commits: (number | null)[] = [];
  if (principal) commits.push((await new Administration(ledger).dismiss(why, principal)).commit);

  const idsOf = (list: readonly { id: number }[]): number[] => list.map(({ id }) => id);
  const events = idsOf(found.events.toSorted((a, b) => Number(a.isBase) - Number(b.isBase)));
  for (const some of chunks(events, EVENTS_A_COMMIT))
    commits.push((await eraseEvents(ledger, some, note))?.commit ?? null);

  const values = await ledger.write(async (draft) => {
    // A text must go from all values at once, or events would no longer give the claims on record.
    const all = [...found.values, ...(await findValues(draft.session.sql, matcher, found.lastValue)).values];
    await draft.erase({ kind: 'TEXT', ids: idsOf(all), isErased: (text) => matcher.inValue(text) });
    await draft.erase({ kind: 'REASON', ids: idsOf(found.reasons) });
    await draft.erase({ kind: 'PROPOSAL', ids: idsOf(found.proposals) });
    await draft.erase({ kind: 'REJECT', ids: idsOf(found.rejects) });
    await draft.erase({ kind: 'PRINCIPAL', ids: principal ? [principal.id] : [] });
    commits.push((await draft.seal(note))?.number ?? null);
    return all;
  });
  liveRoster(ledger).forget();

  // Texts also settle the order of some lists, and of events that tie. Any such difference is recorded now, and why.
  const sources = unique(values.flatMap(({ source }) => source ?? []));
  if (sources.length > 0) commits.push(...(await rebuild(ledger, why.actor, why.reason, sources)).commits);
  await ledger.reclaim();
  return commits.filter((commit) => commit !== null);
}

function groupsOf(found: Found, { principal }: Target, placeOfValue: (id: number) => string): FindingGroup[] {
  const groupOf = (
    kind: ErasedKind,
    list: readonly { id: number; text?: string }[],
    placeOf: (id: number) => string,
  ): FindingGroup => ({
    kind,
    count: list.length,
    items: list
      .slice(0, MAX_LISTED)
      .map(({ id, text }) => ({ place: placeOf(id), text: text?.slice(0, EXCERPT_LENGTH) ?? null })),
  });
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
    groupOf('REASON', found.reasons, (id) => `commit ${id}`),
    groupOf('PROPOSAL', found.proposals, (id) => `proposal ${id}`),
    groupOf('EVENT', found.events, (id) => `event ${id}`),
    groupOf('REJECT', found.rejects, (id) => `reject ${id}`),
  ].filter(({ count }) => count > 0);
}
