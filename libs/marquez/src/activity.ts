// When nodes were first and last heard of, and what was last said of them.
import { inEventOrder } from '#consolidation';
import { askEach, type StoredEvent } from '#ledger';
import type { GraphNode, View } from '#lineage';
import { greatest, groupBy, least, mustGet, type NodeId, idsOfName, type Statement, unique } from '#model';
import { isDeleted, type SentEvent } from '#openlineage';
import { facetsOfEvents } from '#runs';
import { BEGINNING, type Instant } from '#time';
import { gathered, mapAll, oncePerNode } from './answers.js';

/** How many of each job's events are looked at for a node's facets. A run spreads them over a few. */
const EVENTS_WITH_FACETS = 4;

const spellingsOfName = gathered<NodeId, NodeId[]>((view, ids) => view.snapshot.spellings(ids, view.rules));

export async function spellingsOfAll(view: View, ids: readonly NodeId[]): Promise<readonly NodeId[]> {
  if (!view.rules.renameAnything) return ids;
  return (await mapAll(ids, (id) => spellingsOfName(view, id))).flat();
}

function instantBy(query: string): (view: View, id: NodeId) => Promise<Instant | null> {
  return gathered<NodeId, Instant | null>(async ({ snapshot, asOf }, ids) => {
    const answers = await askEach<{ id: NodeId; asOf: Instant }, { at: Instant | null }>(
      snapshot.session.sql,
      { id: 'uuid', asOf: 'bigint' },
      ids.map((id) => ({ id, asOf })),
      query,
    );
    return answers.map(([row]) => row?.at ?? null);
  });
}

const lastEventOf = instantBy(
  'SELECT at FROM events WHERE source = q.id AND at <= q."asOf" ORDER BY at DESC LIMIT 1',
);
const firstSignOf = instantBy(`SELECT least(
  (SELECT at FROM commits WHERE number = (SELECT first_commit FROM nodes WHERE id = q.id)),
  (SELECT at FROM events WHERE source = q.id ORDER BY at LIMIT 1),
  (SELECT min(valid_from) FROM links WHERE node = q.id AND valid_from > ${BEGINNING}),
  (SELECT min(valid_from) FROM claims WHERE subject = q.id AND valid_from > ${BEGINNING})) AS at`);

/** The earliest time at which anything is recorded of it, or is said to have been true. */
export async function createdAt(view: View, ids: readonly NodeId[]): Promise<Instant> {
  const signs = await mapAll(unique([...ids, ...(await spellingsOfAll(view, ids))]), (id) =>
    firstSignOf(view, id),
  );
  return least(signs.map((at) => at ?? view.asOf));
}

/** A job's last event, or its creation if it has sent none. */
export async function jobUpdatedAt(view: View, job: NodeId): Promise<Instant> {
  const times = await mapAll(await spellingsOfAll(view, [job]), (id) => lastEventOf(view, id));
  const known = times.filter((at) => at !== null);
  return known.length > 0 ? greatest(known) : createdAt(view, [job]);
}

export interface Mention {
  readonly id: number;
  readonly statement: Statement;
}

const mentionsOfName = gathered<NodeId, Mention[]>(async ({ snapshot: { session } }, ids) => {
  const rows = await session.sql.rows<{ node: NodeId; statement: number }>(
    'SELECT node, statement FROM mentions WHERE node = ANY($1::uuid[])',
    [unique(ids)],
  );
  const valueOf = await session.contents.load(rows.map(({ statement }) => statement));
  const byNode = groupBy(rows, ({ node }) => node);
  return ids.map((node) =>
    (byNode.get(node) ?? []).map(({ statement: id }) => ({ id, statement: valueOf(id) as Statement })),
  );
});

/** The ids under which events name a node, and their statements that do. */
export const mentionsOf = oncePerNode(async ({ view, ids }) => {
  const spellings = await spellingsOfAll(view, ids);
  return { spellings, mentions: (await mapAll(spellings, (one) => mentionsOfName(view, one))).flat() };
});

export const eventWithId = gathered<number, StoredEvent>(async ({ snapshot }, ids) => {
  const events = new Map((await snapshot.events.byIds(unique(ids))).map((event) => [event.id, event]));
  return ids.map((id) => mustGet(events, id));
});

/** Undefined once it is erased. */
export const bodyOf = gathered<StoredEvent, SentEvent | undefined>(async (view, events) => {
  const sent = await facetsOfEvents(view, events);
  return events.map(({ id }) => sent.get(id));
});

/** `statements` is an array literal, since `unnest` cannot carry an array a row. */
type Saying = { source: NodeId; statements: string; until: Instant };

const lastSaying = gathered<Saying, { id: number }[]>(({ snapshot }, questions) =>
  askEach(
    snapshot.session.sql,
    { source: 'uuid', statements: 'text', until: 'bigint' },
    questions,
    `SELECT id FROM events WHERE source = q.source AND at <= q.until AND statement = ANY(q.statements::bigint[])
     ORDER BY at DESC LIMIT ${EVENTS_WITH_FACETS}`,
  ),
);

export interface LatestFacets {
  readonly facets: Readonly<Record<string, unknown>>;
  readonly sentAt: ReadonlyMap<string, Instant>;
}

const NO_FACETS: LatestFacets = { facets: {}, sentAt: new Map() };

/** The newest of each key, or of `only` these, from the last few events of each job that sends facets of the node. */
export async function facetsAt(
  node: GraphNode,
  until: Instant,
  only?: readonly string[],
): Promise<LatestFacets> {
  const { view } = node;
  const { spellings, mentions } = await mentionsOf(node);
  const keysIn = ({ facets }: Statement): string[] => spellings.flatMap((id) => facets?.[id] ?? []);
  const isWanted = (key: string): boolean => only?.includes(key) ?? true;
  if (!mentions.some(({ statement }) => spellings.some((id) => statement.facets?.[id]?.some(isWanted))))
    return NO_FACETS;
  const bySource = groupBy(
    mentions.filter(({ statement }) => keysIn(statement).length > 0),
    ({ statement }) => statement.subject,
  );
  const found = await mapAll(bySource, ([source, said]) =>
    lastSaying(view, { source, statements: `{${said.map(({ id }) => id).join()}}`, until }),
  );
  const events = (await mapAll(found.flat(), ({ id }) => eventWithId(view, id))).sort(inEventOrder);
  const latest = new Map(
    events.flatMap((event) =>
      keysIn(event.statement)
        .filter(isWanted)
        .map((key) => [key, event] as const),
    ),
  );
  const facets = await mapAll(latest, async ([key, event]) => {
    const { job = null, inputs = [], outputs = [] } = (await bodyOf(view, event)) ?? {};
    const carriers =
      node.kind === 'JOB'
        ? [job]
        : [...inputs, ...outputs].filter((one) =>
            idsOfName('DATASET', one).some((id) => spellings.includes(id)),
          );
    return [key, carriers.findLast((one) => one && Object.hasOwn(one.facets, key))?.facets[key]] as const;
  });
  return {
    facets: Object.fromEntries(facets.filter(([, facet]) => facet !== undefined && !isDeleted(facet))),
    sentAt: new Map([...latest].map(([key, { at }]) => [key, at])),
  };
}
