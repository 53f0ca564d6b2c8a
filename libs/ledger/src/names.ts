import {
  fieldId,
  fold,
  type NamedField,
  type NamedNode,
  type NodeId,
  toleratedSlips,
  uniqueBy,
} from '#model';
import { fromColumn, insertRows, type Sql, toColumn } from './database/sql.js';

export async function registerNodes(sql: Sql, commit: number, nodes: readonly NamedNode[]): Promise<number> {
  const added = await insertRows(
    sql,
    'nodes',
    { id: 'uuid', first_commit: 'bigint', namespace: 'text', name: 'text', folded: 'text' },
    uniqueBy(nodes, (node) => node.id).map(({ id, namespace, name }) => ({
      id,
      first_commit: commit,
      namespace: toColumn(namespace),
      name: toColumn(name),
      folded: toColumn(fold(name)),
    })),
    'ON CONFLICT DO NOTHING RETURNING 1',
  );
  return added.length;
}

export async function registerFields(sql: Sql, commit: number, fields: readonly NamedField[]): Promise<void> {
  await insertRows(
    sql,
    'fields',
    { id: 'uuid', dataset: 'uuid', first_commit: 'bigint', name: 'text' },
    uniqueBy(fields, ({ dataset, name }) => dataset + name).map(({ dataset, name }) => ({
      id: fieldId(dataset, name),
      dataset,
      first_commit: commit,
      name: toColumn(name),
    })),
    'ON CONFLICT DO NOTHING',
  );
}

export interface NameSearch {
  readonly text: string;
  /** The first digit of the ids wanted, which tells their kind. */
  readonly idPrefix: string;
  readonly namespace: string | null;
  readonly offset: number;
  readonly limit: number;
}

/** How many names are compared with a mistyped one. */
const MAX_LOOKALIKES = 20_000;

/** Reads the names that were known at one commit. */
export class NameReader {
  constructor(
    private readonly sql: Sql,
    private readonly commit: number,
  ) {}

  byIds(ids: readonly NodeId[]): Promise<NamedNode[]> {
    return this.select('id = ANY($2::uuid[])', ids);
  }

  all(): Promise<NamedNode[]> {
    return this.select('true');
  }

  /** In the order of their ids. */
  page(offset: number, limit: number): Promise<NamedNode[]> {
    return this.select('true ORDER BY id OFFSET $2 LIMIT $3', offset, limit);
  }

  /** Those of the nodes that some claim is about or gives an edge. */
  claimed(ids: readonly NodeId[]): Promise<NamedNode[]> {
    const known = 'recorded_from <= $1 AND recorded_to > $1';
    return this.select(
      `id = ANY($2::uuid[]) AND (EXISTS (SELECT FROM claims WHERE subject = nodes.id AND ${known})
         OR EXISTS (SELECT FROM links WHERE node = nodes.id AND ${known}))`,
      ids,
    );
  }

  named(name: string): Promise<NamedNode[]> {
    return this.select('name = $2 ORDER BY namespace, id', toColumn(name));
  }

  /** Names that hold the text, in any letter case: the shortest first, as they are the closest. */
  search({ text, idPrefix, namespace, offset, limit }: NameSearch): Promise<NamedNode[]> {
    return this.select(
      `strpos(folded, $2) > 0 AND starts_with(id::text, $3) AND ($4::text IS NULL OR namespace = $4)
       ORDER BY length(name), name, namespace, id OFFSET $5 LIMIT $6`,
      toColumn(fold(text)),
      idPrefix,
      namespace && toColumn(namespace),
      offset,
      limit,
    );
  }

  /** Names that may be a few slips away from this one. Cut in one piece more than the slips, it keeps one whole. */
  lookalikes(name: string): Promise<NamedNode[]> {
    const folded = fold(name);
    const count = toleratedSlips(folded) + 1;
    const cut = (index: number): number => Math.round((index * folded.length) / count);
    const pieces = Array.from({ length: count }, (_, index) =>
      toColumn(folded.slice(cut(index), cut(index + 1))),
    );
    return this.select(
      `folded LIKE ANY($2::text[]) ORDER BY abs(length(folded) - $3), id LIMIT ${MAX_LOOKALIKES}`,
      pieces.map((piece) => `%${piece.replace(/[\\%_]/g, '\\$&')}%`),
      folded.length,
    );
  }

  async fieldsByIds(ids: readonly NodeId[]): Promise<(NamedField & { id: NodeId })[]> {
    const rows = await this.sql.rows<NamedField & { id: NodeId }>(
      'SELECT id, dataset, name FROM fields WHERE id = ANY($2::uuid[]) AND first_commit <= $1',
      [this.commit, ids],
    );
    return rows.map((row) => ({ ...row, name: fromColumn(row.name) }));
  }

  partiesByIds(ids: readonly string[]): Promise<{ id: string; handle: string }[]> {
    return this.sql.rows('SELECT id, handle FROM parties WHERE id = ANY($1::uuid[]) AND handle IS NOT NULL', [
      ids,
    ]);
  }

  private async select(condition: string, ...parameters: unknown[]): Promise<NamedNode[]> {
    const rows = await this.sql.rows<NamedNode>(
      `SELECT id, namespace, name FROM nodes WHERE first_commit <= $1 AND ${condition}`,
      [this.commit, ...parameters],
    );
    return rows.map(({ id, namespace, name }) => ({
      id,
      namespace: fromColumn(namespace),
      name: fromColumn(name),
    }));
  }
}
