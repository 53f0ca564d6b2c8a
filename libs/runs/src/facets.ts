import { inEventOrder } from '#consolidation';
import type { StoredEvent } from '#ledger';
import type { GraphNode } from '#lineage';
import { byText, type NodeId, idsOfName, unique } from '#model';
import { isDeleted } from '#openlineage';
import type { Instant } from '#time';
import { facetsOfEvents, spellingsOf } from './events.js';

export interface Facet {
  readonly name: string;
  readonly value: unknown;
  /** The time of the event that last sent it. */
  readonly at: Instant;
}

/** A job's or dataset's facets at the view's moment. The newest of each key replaces the older ones whole. */
export async function facetsOf(node: GraphNode): Promise<Facet[]> {
  const { view } = node;
  const spellings = node.kind === 'FIELD' ? [] : await spellingsOf(node);
  const statements = await view.snapshot.events.statementsNaming(spellings);
  const carrying = statements.filter(({ statement }) => spellings.some((id) => statement.facets?.[id]));
  const sources = unique(carrying.map(({ statement }) => statement.subject));

  const latest = new Map<string, { event: StoredEvent; id: NodeId }>();
  for (const event of (await view.snapshot.events.lastOfEachStatement(sources, view.asOf))
    .flat()
    .sort(inEventOrder)) {
    for (const id of spellings)
      for (const name of event.statement.facets?.[id] ?? []) latest.set(name, { event, id });
  }

  const sent = await facetsOfEvents(
    view,
    [...latest.values()].map(({ event }) => event),
  );
  const facets = [...latest].flatMap(([name, { event, id }]) => {
    const { job = null, inputs = [], outputs = [] } = sent.get(event.id) ?? {};
    const carriers =
      node.kind === 'JOB'
        ? [job]
        : [...inputs, ...outputs].filter((one) => idsOfName('DATASET', one).includes(id));
    const value = carriers.findLast((carrier) => carrier && Object.hasOwn(carrier.facets, name))?.facets[
      name
    ];
    return value === undefined || isDeleted(value) ? [] : [{ name, value, at: event.at }];
  });
  return facets.sort((a, b) => byText(a.name, b.name));
}
