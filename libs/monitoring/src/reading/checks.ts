import type { View } from '#lineage';
import { groupBy, mustGet, namedNode, type NodeId, type Rules } from '#model';
import { facetsSentIn } from '#openlineage';
import { type Assertion, ASSERTION_FACETS, assertionsIn, isDecided, readsWarily } from '#runs';

const SIGNS = [...ASSERTION_FACETS, 'test'].map((key) => `"${key}"`);

/** Gives the checks of those of these events that have any, by event. */
export async function checksOfEvents(view: View, ids: readonly number[]): Promise<Map<number, Assertion[]>> {
  const { events } = view.snapshot;
  // Most events have none, and need not be parsed.
  const texts = new Map(
    (await events.bodies(ids)).flatMap(({ id, text }) =>
      text !== null && SIGNS.some((sign) => text.includes(sign)) ? [[id, text] as const] : [],
    ),
  );
  const checked = texts.size > 0 ? await events.byIds([...texts.keys()]) : [];
  return new Map(
    checked.map(({ id, statement }) => [
      id,
      assertionsIn(facetsSentIn(mustGet(texts, id), statement), readsWarily(view)),
    ]),
  );
}

/** The checks that were run, by their dataset, or by the job where they name none. */
export function bySubject(checks: readonly Assertion[], job: NodeId, rules: Rules): Map<NodeId, Assertion[]> {
  return groupBy(checks.filter(isDecided), ({ dataset }) =>
    dataset ? rules.spell(namedNode('DATASET', dataset)).id : job,
  );
}
