import { fold, type NamedField, type NamedNode, type NodeId, toleratedSlips, unique, uniqueBy } from '#model';
import { fromColumn, type Sql, toColumn } from './database/sql.js';
import type { Overlay } from './overlay.js';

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
/** Nearly every name meets this. The sum keeps the planner off the index by commit, which it would read whole. */
const KNOWN = 'first_commit + 0 <= $1';

/** Reads the names that were known at one commit, and those that any overlay brings. */
export class NameReader {
  constructor(
    private readonly sql: Sql,
    private readonly commit: number,
    private readonly overlay: Overlay | null,
  ) {}

  async byIds(ids: readonly NodeId[]): Promise<NamedNode[]> {
    const { overlay } = this;
    const recorded = await this.nodes('nodes', 'id = ANY($2::uuid[])', [ids]);
    return overlay ? [...recorded, ...unique(ids).flatMap((id) => overlay.nodes.get(id) ?? [])] : recorded;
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
    const { overlay } = this;
    const known = 'recorded_from <= $1 AND recorded_to > $1';
    return this.select(
      `id = ANY($2::uuid[]) AND (id = ANY($3::uuid[])
         OR EXISTS (SELECT FROM claims c WHERE subject = nodes.id AND ${known} AND c.id <> ALL($4::bigint[]))
         OR EXISTS (SELECT FROM links WHERE node = nodes.id AND ${known} AND claim <> ALL($4)))`,
      ids,
      overlay ? ids.filter((id) => overlay.about([id]).length + overlay.linksAt([id]).length > 0) : [],
      [...(overlay?.closedIds ?? [])],
    );
  }

  inNamespace(namespace: string): Promise<NamedNode[]> {
    return this.select('namespace = $2', toColumn(namespace));
  }

  named(name: string): Promise<NamedNode[]> {
    return this.select('name = $2 ORDER BY namespace, id', toColumn(name));
  }

  /** Those with one of these names, in any letter case. */
  namedAlike(names: readonly string[]): Promise<NamedNode[]> {
    const folded = unique(names.map((name) => toColumn(fold(name))));
    return this.select('folded IN (SELECT unnest($2::text[])) ORDER BY name, namespace, id', folded);
  }

  /** Names that hold one of these folded texts. */
  holdingAny(texts: readonly string[]): Promise<NamedNode[]> {
    return this.select(
      'folded LIKE ANY($2::text[])',
      texts.map((text) => holding(toColumn(text))),
    );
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

  /** Fields whose own name holds the text, the shortest first. Those that only an overlay names are left out. */
  async searchFields({
    text,
    namespace,
    offset,
    limit,
  }: Omit<NameSearch, 'idPrefix'>): Promise<NamedField[]> {
    const rows = await this.sql.rows<NamedField>(
      `SELECT f.dataset, f.name FROM fields f JOIN nodes n ON n.id = f.dataset
       WHERE f.${KNOWN} AND ($3::text IS NULL OR n.namespace = $3) AND f.name ~ $2
       ORDER BY length(f.name), f.name, n.name, f.id OFFSET $4 LIMIT $5`,
      [this.commit, inAnyCase(toColumn(text)), namespace && toColumn(namespace), offset, limit],
    );
    return rows.map(({ dataset, name }) => ({ dataset, name: fromColumn(name) }));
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
      pieces.map(holding),
      folded.length,
    );
  }

  async fieldsByIds(ids: readonly NodeId[]): Promise<(NamedField & { id: NodeId })[]> {
    const rows = await this.sql.rows<NamedField & { id: NodeId }>(
      `SELECT id, dataset, name FROM fields WHERE id = ANY($2::uuid[]) AND ${KNOWN}`,
      [this.commit, ids],
    );
    const proposed = ids.flatMap((id) => {
      const field = this.overlay?.field(id);
      return field ? { id, ...field } : [];
    });
    return uniqueBy(
      [...rows.map((row) => ({ ...row, name: fromColumn(row.name) })), ...proposed],
      ({ id }) => id,
    );
  }

  async partiesByIds(ids: readonly string[]): Promise<{ id: string; handle: string }[]> {
    const rows = await this.sql.rows<{ id: string; handle: string }>(
      'SELECT id, handle FROM parties WHERE id = ANY($1::uuid[]) AND handle IS NOT NULL',
      [ids],
    );
    const proposed = ids.flatMap((id) => {
      const handle = this.overlay?.parties.get(id);
      return handle === undefined ? [] : { id, handle };
    });
    return uniqueBy([...rows, ...proposed], ({ id }) => id);
  }

  /** The overlay's nodes join the table within the query, so that they are matched and ordered just as it is. */
  private select(condition: string, ...parameters: unknown[]): Promise<NamedNode[]> {
    const added = [...(this.overlay?.nodes.values() ?? [])];
    if (added.length === 0) return this.nodes('nodes', condition, parameters);
    const [ids, namespaces, names, folded] = [2, 3, 4, 5].map((place) => `$${parameters.length + place}`);
    const table = `(SELECT id, first_commit, namespace, name, folded FROM nodes UNION ALL
      SELECT id, 0, namespace COLLATE "C", name COLLATE "C", folded COLLATE "C"
      FROM unnest(${ids}::uuid[], ${namespaces}::text[], ${names}::text[], ${folded}::text[])
        AS added(id, namespace, name, folded)) AS nodes`;
    return this.nodes(table, condition, [
      ...parameters,
      added.map(({ id }) => id),
      added.map(({ namespace }) => toColumn(namespace)),
      added.map(({ name }) => toColumn(name)),
      added.map(({ name }) => toColumn(fold(name))),
    ]);
  }

  private async nodes(table: string, condition: string, parameters: unknown[]): Promise<NamedNode[]> {
    const rows = await this.sql.rows<NamedNode>(
      `SELECT id, namespace, name FROM ${table} WHERE ${KNOWN} AND ${condition}`,
      [this.commit, ...parameters],
    );
    return rows.map(({ id, namespace, name }) => ({
      id,
      namespace: fromColumn(namespace),
      name: fromColumn(name),
    }));
  }
}

const holding = (text: string): string => `%${text.replace(/[\\%_]/g, '\\$&')}%`;

/** A pattern for the text. The database's own case folding knows ASCII alone under the collation C. */
function inAnyCase(text: string): string {
  const escaped = (letters: string): string => letters.replace(/[^\p{L}\p{N}\P{ASCII}]/gu, '\\$&');
  return text.replace(
    /./gsu,
    (char) => `(?:${[...new Set([char, char.toLowerCase(), char.toUpperCase()])].map(escaped).join('|')})`,
  );
}
