import { type Draft, fromColumn, serialsFor, type Sql } from '#ledger';
import { type NamedNode, replaceNames } from '#model';
import { replaceSpans, secretsIn, type TextSpan } from '#openlineage';
import { FIRST_UUID, pagesById } from '../pages.js';
import type { Target } from './request.js';

/** The parts of a name that go. Words that are sought take a secret that holds them, and else go only if asked. */
export function spansInName(name: string, { matcher, secrets, names }: Target): TextSpan[] {
  const secret = secretsIn(name, 'name').filter(
    ({ start, end }) => secrets || matcher.inText(name.slice(start, end)),
  );
  const words = (names ? matcher.spansIn(name) : []).filter(
    (span) => !secret.some(({ start, end }) => span.start < end && start < span.end),
  );
  return [...secret, ...words].sort((a, b) => a.start - b.start);
}

function partsOfName(name: string, target: Target): string[] {
  return spansInName(name, target).map(({ start, end }) => name.slice(start, end));
}

/** Those of all the names in a value, or in a node. */
export function partsOfNames(value: object, target: Target): string[] {
  const parts: string[] = [];
  replaceNames(value, (name) => {
    parts.push(...partsOfName(name, target));
    return name;
  });
  return parts;
}

export async function* allNodes(sql: Sql): AsyncGenerator<NamedNode> {
  const query = 'SELECT id, namespace, name FROM nodes WHERE id > $1 ORDER BY id LIMIT 2000';
  for await (const { id, namespace, name } of pagesById<NamedNode>(sql, query, FIRST_UUID))
    yield { id, namespace: fromColumn(namespace), name: fromColumn(name) };
}

/** One part gets one marker in all nodes and values, so names that differed still do, and rules match as they did. */
export async function eraseNames(
  draft: Draft,
  target: Target,
  nodes: readonly NamedNode[],
  values: readonly { readonly id: number; readonly nameParts: readonly string[] }[],
): Promise<void> {
  const serialOf = serialsFor([
    ...nodes.flatMap((node) => partsOfNames(node, target)),
    ...values.flatMap(({ nameParts }) => nameParts),
  ]);
  const rewrite = (name: string): string =>
    replaceSpans(name, spansInName(name, target), (part) => `erased-${serialOf(part)}`);
  await draft.erase({ kind: 'NAME', ids: nodes.map(({ id }) => id), rewrite });
  const naming = values.filter(({ nameParts }) => nameParts.length > 0);
  await draft.erase({ kind: 'VALUE', ids: naming.map(({ id }) => id), rewrite });
}
