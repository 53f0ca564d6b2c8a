import { inEventOrder } from '#consolidation';
import type { StoredEvent } from '#ledger';
import type { GraphNode } from '#lineage';
import { groupBy, idsOfName, isWithin, type Statement, unique } from '#model';
import { isDeleted, type SentFacets } from '#openlineage';
import { facetsOfEvents, spellingsOf } from './events.js';

/**
 * The keys of the facets that producers now send of a job or dataset, its runs' included. Null where no event that
 * can still be read names it.
 */
export async function facetKeysOf(node: GraphNode): Promise<Set<string> | null> {
  const { view } = node;
  const spellings = await spellingsOf(node);
  const naming = (await view.snapshot.events.statementsNaming(spellings)).map(
    ({ statement }) => statement.subject,
  );
  const sources = node.kind === 'JOB' ? spellings : unique(naming);
  const speaksOfIt = ({ nodes, limitedTo }: Statement): boolean =>
    nodes.some((one) => spellings.includes(one.id) && isWithin(limitedTo, one));
  const events = (await view.snapshot.events.lastOfEachStatement(sources, view.asOf)).flatMap((own) =>
    latestWord(own.filter(({ statement }) => speaksOfIt(statement))),
  );
  const sent = [...(await facetsOfEvents(view, events)).values()];
  if (sent.length === 0) return null;
  const facets = sent.flatMap(({ run, job, inputs, outputs }): SentFacets[] =>
    node.kind === 'JOB'
      ? [run, job?.facets ?? {}]
      : [...inputs, ...outputs]
          .filter((dataset) => idsOfName('DATASET', dataset).some((id) => spellings.includes(id)))
          .flatMap((dataset) => [dataset.facets, dataset.runFacets]),
  );
  return new Set(
    facets.flatMap(Object.entries<unknown>).flatMap(([key, facet]) => (isDeleted(facet) ? [] : [key])),
  );
}

/** The events of one source's last completed run, or of its last run if none has completed, and its last declaration. */
function latestWord(events: readonly StoredEvent[]): StoredEvent[] {
  const ordered = events.toSorted(inEventOrder);
  const byRun = groupBy(ordered, ({ runId }) => runId);
  const last =
    ordered.findLast(({ type }) => type === 'COMPLETE') ?? ordered.findLast(({ runId }) => runId !== null);
  return [...((last && byRun.get(last.runId)) ?? []), ...(byRun.get(null) ?? []).slice(-1)];
}
