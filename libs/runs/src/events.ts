import { batched, type EventBody, type StoredEvent } from '#ledger';
import { type GraphNode, perView, type View } from '#lineage';
import { mustGet, type NodeId, unique } from '#model';
import { facetsSentIn, type SentEvent } from '#openlineage';

/** The ids under which events name a dataset or job. */
export async function spellingsOf({ view, names }: GraphNode): Promise<NodeId[]> {
  return (
    await view.snapshot.spellings(
      names.map(({ id }) => id),
      view.rules,
    )
  ).flat();
}

/** A job's events, or a dataset's DatasetEvents, newest first. `after` is the time and id of the last one seen. */
export async function eventsOf(
  node: GraphNode,
  after: readonly [number, number] | null,
  limit: number,
): Promise<StoredEvent[]> {
  return node.view.snapshot.events.latest(await spellingsOf(node), node.view.asOf, after, limit);
}

/** Many runs are often read at once, and a query for each would take every connection. */
const bodiesIn = perView(({ snapshot }) =>
  batched<number, EventBody>(async (ids) => {
    const bodies = new Map((await snapshot.events.bodies(unique(ids))).map((body) => [body.id, body]));
    return ids.map((id) => mustGet(bodies, id));
  }),
);

/** The facets of events, by event id. An erased event has none. */
export async function facetsOfEvents(
  view: View,
  events: readonly Pick<StoredEvent, 'id' | 'statement'>[],
): Promise<Map<number, SentEvent>> {
  const statements = new Map(events.map(({ id, statement }) => [id, statement]));
  const bodies = await Promise.all([...statements.keys()].map(bodiesIn(view)));
  return new Map(
    bodies.flatMap(({ id, text }) =>
      text === null ? [] : [[id, facetsSentIn(text, mustGet(statements, id))] as const],
    ),
  );
}
