import { fromColumn, isMarker, type PackedBody, type Sql, textReader, WITH_BASE_BODY } from '#ledger';
import {
  describeName,
  type ErasableText,
  type NamedNode,
  type NodeId,
  replaceNames,
  splitErasable,
  type Statement,
} from '#model';
import { maskBody, maskName, maskText, replaceSpans } from '#openlineage';
import { bytesBefore, PAGE_BYTES, pagesById } from '../pages.js';
import { allNodes, partsOfNames, spansInName } from './erase-names.js';
import type { Target } from './request.js';
import { cureOfBody, isSecretInProposal, isSecretText } from './secrets.js';

/** Of each kind. Further ones are only counted. */
export const MAX_LISTED = 100;

export interface Finding {
  readonly place: string;
  readonly text: string | null;
}

export interface FoundValue {
  readonly id: number;
  /** Those of its texts that are sought, and the parts of its names. */
  readonly texts: readonly string[];
  readonly nameParts: readonly string[];
  /** One of those texts is sought for its words, and not just for a secret. */
  readonly holdsWords: boolean;
  /** What is sought stands in a part of it that cannot be erased. */
  readonly keepsSome: boolean;
  /** Of a statement. */
  readonly source: NodeId | null;
}

export interface FoundText {
  readonly id: number;
  readonly text: string;
}

export interface FoundEvent {
  readonly id: number;
  readonly isBase: boolean;
  /** It needs only its secrets masked. */
  readonly isMasked?: true;
}

/** A commit's reason, a proposal or a reject. Each has only some of these. */
interface Row extends FoundText {
  readonly body?: string | null;
  readonly merged?: number | null;
  readonly decision?: string | null;
}

export function isSought(found: ErasableText, { matcher, secrets }: Target): boolean {
  return !isMarker(found.text) && (matcher.inValue(found) || (secrets && isSecretText(found)));
}

/** Reads the store for one request, and takes no lock. */
export class Search {
  /** The first places that hold a surname or an id by itself. They are not erased. */
  readonly nearMatches: Finding[] = [];
  nearMatchCount = 0;

  constructor(
    private readonly sql: Sql,
    private readonly target: Target,
  ) {}

  /** Among the stored values after one. `last` is the last that was read. */
  async values(after = 0): Promise<{ values: FoundValue[]; last: number }> {
    const { target } = this;
    const values: FoundValue[] = [];
    let last = after;
    const query = sized('id, body', 'contents', 'body');
    for await (const { id, body } of pagesById<{ id: number; body: string }>(this.sql, query, after)) {
      last = id;
      const value = JSON.parse(body) as Partial<Statement>;
      const split = splitErasable(value);
      const sought = split.texts.filter((found) => isSought(found, target));
      const source = value.facts ? (value.subject ?? null) : null;
      const nameParts = partsOfNames(value, target);
      // A statement's names are reported as those of nodes, and its texts as those of claims.
      const keepsSome =
        source === null &&
        stringsIn(replaceNames(split.structure, (name) => this.rest(name))).some((text) => this.inName(text));
      for (const found of source === null ? split.texts : [])
        if (!sought.includes(found)) this.noteNearMatch(`value ${id}`, found.text);
      if (sought.length + nameParts.length === 0 && !keepsSome) continue;
      const holdsWords = sought.some((found) => target.matcher.inValue(found));
      values.push({ id, texts: sought.map(({ text }) => text), nameParts, holdsWords, keepsSome, source });
    }
    return { values, last };
  }

  /** Those that were named, those whose statement holds a text, and those whose body does. */
  async events(values: readonly FoundValue[], lastEvent: number): Promise<FoundEvent[]> {
    const { matcher, events, secrets } = this.target;
    const statements = new Set(
      values.filter((one) => one.source !== null && one.holdsWords).map(({ id }) => id),
    );
    if (!matcher.searches && !secrets && statements.size === 0) {
      const standing = 'events WHERE body IS NOT NULL AND id = ANY($1::bigint[])';
      return this.sql.rows(`SELECT id, base IS NULL AS "isBase" FROM ${standing}`, [events]);
    }

    const named = new Set(events);
    const found: FoundEvent[] = [];
    const query = sized(`id, statement, ${WITH_BASE_BODY}`, 'events', 'body');
    let textOf = textReader();
    for await (const row of pagesById<
      Omit<PackedBody, 'body'> & { id: number; statement: number; body: Buffer | null }
    >(this.sql, query)) {
      const { id, body } = row;
      if (id > lastEvent) break;
      if (id % 1000 === 0) textOf = textReader();
      if (body === null) continue;
      const text = matcher.searches || secrets ? textOf({ ...row, body }).toString() : '';
      const goes =
        named.has(id) || statements.has(row.statement) || (matcher.searches && matcher.inDocument(text));
      const cure = goes ? 'erase' : secrets ? cureOfBody(text) : null;
      if (cure) found.push({ id, isBase: row.base === null, ...(cure === 'mask' && { isMasked: true }) });
      if (cure !== 'erase') this.noteNearMatch(`event ${id}`, text);
    }
    return found;
  }

  async reasons(): Promise<FoundText[]> {
    const { commits } = this.target;
    const reasons = 'SELECT number AS id, reason AS text FROM commits WHERE reason IS NOT NULL';
    const named = await this.sql.rows<FoundText>(`${reasons} AND number = ANY($1::bigint[])`, [commits]);
    const held = await this.filter(
      'commit',
      `${reasons} AND kind <> 'INTAKE' AND number > $1 ORDER BY number LIMIT 1000`,
      ({ id, text }) => commits.includes(id) || this.inReason(text),
    );
    return [...named, ...held.filter(({ id }) => !commits.includes(id))].map(({ id, text }) => ({
      id,
      text: fromColumn(text),
    }));
  }

  /** A merged proposal has the reason of its commit. */
  proposals(): Promise<FoundText[]> {
    const { matcher, commits, secrets } = this.target;
    const columns = `id, coalesce(reason, '') AS text, merged_commit AS merged, decision, content AS body`;
    return this.filter(
      'proposal',
      sized(columns, 'proposals', 'content'),
      ({ text, merged, decision, body }) =>
        typeof body === 'string' &&
        (commits.includes(merged ?? 0) ||
          this.inReason(text) ||
          this.inReason(decision ?? '') ||
          matcher.inDocument(body) ||
          (secrets && isSecretInProposal(body))),
    );
  }

  rejects(): Promise<FoundText[]> {
    const { matcher, secrets } = this.target;
    return this.filter('reject', sized('id, reason AS text, body', 'rejects', 'body'), (row) => {
      const text = fromColumn(row.text);
      const body = fromColumn(row.body ?? '');
      const holdsSecret = secrets && (maskText(text) !== text || maskBody(body) !== body);
      return holdsSecret || matcher.inDocument(text) || matcher.inDocument(body);
    });
  }

  /** The nodes that lose part of their names, and the nodes and principals whose names keep what is sought. */
  async names(): Promise<{ nodes: NamedNode[]; kept: Finding[] }> {
    const { matcher, principal, secrets } = this.target;
    const nodes: NamedNode[] = [];
    const kept: Finding[] = [];
    if (!matcher.searches && !secrets) return { nodes, kept };
    for await (const node of allNodes(this.sql)) {
      if (partsOfNames(node, this.target).length > 0) nodes.push(node);
      const text = describeName({ namespace: this.rest(node.namespace), name: this.rest(node.name) });
      if (matcher.inText(text)) kept.push({ place: `node ${node.id}`, text });
      else this.noteNearMatch(`node ${node.id}`, text);
    }
    const query =
      'SELECT id, name AS text FROM principals WHERE id > $1 AND name IS NOT NULL ORDER BY id LIMIT 2000';
    for await (const { id, text } of pagesById<FoundText>(this.sql, query)) {
      if (id !== principal?.id && matcher.inDocument(JSON.stringify(fromColumn(text))))
        kept.push({ place: `principal ${id}`, text });
    }
    return { nodes, kept };
  }

  /** What the erasure leaves of a name. */
  private rest(name: string): string {
    return replaceSpans(name, spansInName(name, this.target), () => '***');
  }

  private inName(text: string): boolean {
    return this.target.matcher.inText(text) || (this.target.secrets && maskName(text) !== text);
  }

  private inReason(column: string): boolean {
    const text = fromColumn(column);
    return this.target.matcher.inText(text) || (this.target.secrets && maskText(text, 'prose') !== text);
  }

  private noteNearMatch(place: string, text: string): void {
    const near = this.target.matcher.nearMatchIn(text);
    if (near !== null && ++this.nearMatchCount <= MAX_LISTED) this.nearMatches.push({ place, text: near });
  }

  private async filter(noun: string, query: string, holds: (row: Row) => boolean): Promise<FoundText[]> {
    const found: FoundText[] = [];
    for await (const row of pagesById<Row>(this.sql, query)) {
      if (holds(row)) found.push({ id: row.id, text: row.text });
      else this.noteNearMatch(`${noun} ${row.id}`, fromColumn(`${row.text} ${row.body ?? ''}`));
    }
    return found;
  }
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function sized(columns: string, table: string, bulk: string): string {
  return `SELECT ${columns} FROM (SELECT *, ${bytesBefore(bulk)} AS before FROM ${table} WHERE id > $1 ORDER BY id LIMIT 500) AS e
          WHERE before < ${PAGE_BYTES} ORDER BY id`;
}
