// A name enters ids and digests with no salt, so those cannot be worked out again once part of it has gone. They stay
// as they are, and the erasure's own record, which its commit's digest covers, vouches for what is left.
import {
  canonicalJson,
  fingerprint,
  fold,
  isJob,
  type NamedNode,
  nodeId,
  type NodeId,
  replaceNames,
  splitErasable,
  uniqueBy,
} from '#model';
import { fromColumn, type Sql, toColumn, withRows } from './database/sql.js';
import { type Erased, isMarker, recordRewrites } from './erasure-record.js';
import { contentDigest, saltedDigest, saltOfText } from './seals.js';

/** An erased text's seal is its digest. That of any other is its salt, which is half as long. */
const DIGEST_DIGITS = 64;

/** What an erasure's record knows a node by. The database's guard works it out alike. */
export const numberOfNode = (id: NodeId): number => parseInt(id.replaceAll('-', '').slice(0, 13), 16);

/** What the record holds of a renamed node: its id, and the one that its new name would give. */
export const sealOfName = (node: NamedNode): string =>
  `${node.id} ${nodeId(isJob(node.id) ? 'JOB' : 'DATASET', node)}`;

export async function eraseInNodes(
  sql: Sql,
  commit: number,
  ids: readonly NodeId[],
  rewrite: (name: string) => string,
): Promise<Erased[]> {
  const rows = await sql.rows<NamedNode>('SELECT id, namespace, name FROM nodes WHERE id = ANY($1::uuid[])', [
    ids,
  ]);
  const renamed = rows.flatMap((before) => {
    const namespace = rewrite(fromColumn(before.namespace));
    const name = rewrite(fromColumn(before.name));
    const isSame = toColumn(namespace) === before.namespace && toColumn(name) === before.name;
    return isSame ? [] : { id: before.id, namespace, name, before };
  });
  const erased = await recordRewrites(
    sql,
    commit,
    'NAME',
    renamed.map((node) => ({ target: numberOfNode(node.id), marker: sealOfName(node) })),
  );
  await withRows(
    sql,
    { id: 'uuid', namespace: 'text', name: 'text', folded: 'text' },
    renamed.map(({ id, namespace, name }) => ({
      id,
      namespace: toColumn(namespace),
      name: toColumn(name),
      folded: toColumn(fold(name)),
    })),
    (q) =>
      `UPDATE nodes n SET namespace = q.namespace, name = q.name, folded = q.folded FROM ${q} WHERE n.id = q.id`,
  );
  const namespaces = uniqueBy(renamed, ({ before }) => before.namespace).map(({ before, namespace }) => ({
    old: before.namespace,
    namespace: toColumn(namespace),
  }));
  // Monitoring keeps copies of namespaces.
  for (const table of ['event_counts', 'health_findings']) {
    await withRows(
      sql,
      { old: 'text', namespace: 'text' },
      namespaces,
      (q) => `UPDATE ${table} t SET namespace = q.namespace FROM ${q} WHERE t.namespace = q.old`,
    );
  }
  return erased;
}

export async function eraseInValues(
  sql: Sql,
  commit: number,
  ids: readonly number[],
  rewrite: (name: string) => string,
): Promise<Erased[]> {
  const rows = await sql.rows<{ id: number; salt: string | null; seals: string[]; body: string }>(
    `SELECT id, encode(salt, 'hex') AS salt, seals, body FROM contents WHERE id = ANY($1::bigint[])`,
    [ids],
  );
  const rewritten = rows.flatMap(({ id, salt, seals, body: before }) => {
    const value = replaceNames(JSON.parse(before) as object, rewrite);
    const body = canonicalJson(value);
    if (body === before) return [];
    const { structure, texts } = splitErasable(value);
    const digests = texts.map(({ text, index }) => {
      if (salt !== null) return saltedDigest(saltOfText(salt, index), text);
      const seal = seals[index] ?? '';
      return isMarker(text) && seal.length === DIGEST_DIGITS ? seal : saltedDigest(seal, text);
    });
    return { id, body, fingerprint: fingerprint(value), marker: contentDigest(structure, digests) };
  });
  const erased = await recordRewrites(
    sql,
    commit,
    'VALUE',
    rewritten.map(({ id, marker }) => ({ target: id, marker })),
  );
  await withRows(
    sql,
    { id: 'bigint', body: 'text', fingerprint: 'uuid' },
    rewritten.map(({ marker, ...row }) => row),
    (q) => `UPDATE contents c SET body = q.body, fingerprint = q.fingerprint FROM ${q} WHERE c.id = q.id`,
  );
  return erased;
}
