import type { Principal } from '#ledger';
import { describeName, isJob, isWithin, type NodeId, type Statement, VarveError } from '#model';

export interface Sender extends Principal {
  /** Patterns of the namespaces that it is limited to, if it is. */
  readonly namespaces?: readonly string[] | null;
}

/** Refuses an event that speaks for a node outside its sender's namespaces, under the name that it came with. */
export function checkNamespaces(statement: Statement, { name, namespaces }: Sender): void {
  if (!namespaces) return;
  const outside = new Map(
    statement.nodes.filter((node) => !isWithin(namespaces, node)).map((node) => [node.id, node]),
  );
  if (outside.size === 0) return;
  for (const [id, deed] of spokenFor(statement)) {
    const node = outside.get(id);
    if (!node) continue;
    throw new VarveError(
      'FORBIDDEN',
      `the event ${deed} ${describeName(node)}, and ${name} is a producer in ${namespaces.join(', ')} but not in the namespace ${node.namespace}`,
    );
  }
}

/** A job may read anything and run under any parent. What else it says of its inputs is left to `limitStatement`. */
function* spokenFor(statement: Statement): Generator<readonly [NodeId, deed: string]> {
  const { subject, outputs, dropped, renames, exact, guessed, facts } = statement;
  yield [subject, isJob(subject) ? 'is of the job' : 'is of the dataset'];
  for (const id of outputs) yield [id, 'writes'];
  for (const id of dropped) yield [id, 'drops'];
  for (const id of renames.flatMap(({ from }) => from)) yield [id, 'renames'];
  for (const { from, to } of [...(exact?.links ?? []), ...(guessed?.links ?? [])]) {
    for (const id of to) yield [id, 'gives sources to'];
    for (const id of from.filter(isJob)) yield [id, 'gives outputs to'];
  }
  // The symlink of what it writes says that it wrote the other name too.
  const written = new Set([subject, ...outputs, ...dropped]);
  for (const fact of facts) {
    if (fact.aspect === 'alias' && fact.value && written.has(fact.subject))
      yield [fact.value.node, 'gives an alias to'];
  }
}
