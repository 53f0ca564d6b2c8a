import { inEventOrder } from '#consolidation';
import type { Snapshot, StoredEvent } from '#ledger';
import type { NodeId, Rules } from '#model';

/**
 * Answers questions about sources' events as the naming rules see them: gathered from every spelling of each
 * source, and respelled.
 */
export async function acrossSpellings<Question extends { readonly source: NodeId }>(
  snapshot: Snapshot,
  rules: Rules,
  questions: readonly Question[],
  ask: (questions: readonly Question[]) => Promise<StoredEvent[][]>,
): Promise<StoredEvent[][]> {
  const spellings = await snapshot.spellings(
    questions.map(({ source }) => source),
    rules,
  );
  const asked = questions.flatMap((question, index) =>
    (spellings[index] ?? []).map((source) => ({ ...question, source })),
  );
  const answers = (await ask(asked)).values();
  return spellings.map((sources) =>
    sources
      .flatMap(() => answers.next().value ?? [])
      .map((event) => ({ ...event, statement: rules.respell(event.statement) }))
      .sort(inEventOrder),
  );
}
