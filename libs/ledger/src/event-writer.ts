import { type EventType, type NodeId, type Statement, uniqueBy } from '#model';
import type { Instant } from '#time';
import type { Sealed } from './claim-writer.js';
import type { Content, Session } from './contents.js';
import { askEach, bytea, insertRows, type Sql, toNullableColumn } from './database/sql.js';
import { withoutDuplicates } from './duplicate-events.js';
import { type Base, MAX_BASE_BYTES, pack, unpack } from './event-bodies.js';
import type { Principal } from './principals.js';
import { eventDigest, newSalt, saltedDigest } from './seals.js';

interface BareEvent {
  /** Its job, or a DatasetEvent's dataset. */
  readonly source: NodeId;
  readonly at: Instant;
  readonly type: EventType;
  readonly runId: string | null;
  readonly parentRunId: string | null;
  readonly text: string;
  readonly fingerprint: string;
  readonly sender: Principal;
  /** The key of its span's trace, then those of its revisions. */
  readonly spanKeys: readonly string[] | undefined;
}

export type StoredStatement = Pick<Content, 'id' | 'digest'>;
export type NewEvent = BareEvent & { readonly statement: Statement };
export type KnownEvent = BareEvent & { readonly statement: StoredStatement };

export interface Appended<E> extends Sealed {
  readonly event: E;
  /** The stored copy of its statement, which repeated runs share with all that was worked out from it. */
  readonly statement: Statement;
  readonly isFirstToStateIt: boolean;
}

const COLUMNS = {
  id: 'bigint',
  commit: 'bigint',
  at: 'bigint',
  statement: 'bigint',
  base: 'bigint',
  source: 'uuid',
  fingerprint: 'uuid',
  type: 'event_type',
  sender: 'integer',
  run_id: 'text',
  parent_run_id: 'text',
  digest: 'bytea',
  salt: 'bytea',
  body: 'bytea',
};

/** Stores those of the events that are not stored yet, numbered from `firstId`. */
export async function appendEvents<E extends NewEvent>(
  session: Session,
  commit: number,
  firstId: number,
  events: readonly E[],
): Promise<Appended<E>[]> {
  const { sql, contents } = session;
  const fresh = await withoutDuplicates(sql, events);
  if (fresh.length === 0) return [];
  const stored = await contents.store(fresh.map((event) => event.statement));
  const statements = uniqueBy(
    fresh.map((event) => stored(event.statement)),
    (content) => content.id,
  );
  await registerMentions(
    sql,
    statements.filter((content) => contents.isNew(content)),
  );

  const sealed = await insertEvents(sql, commit, firstId, fresh, (event) => stored(event.statement));
  return sealed.map(({ id, digest, event }) => {
    const statement = stored(event.statement);
    return {
      id,
      digest,
      event,
      statement: statement.value as Statement,
      isFirstToStateIt: contents.isNew(statement),
    };
  });
}

/** Stores events that are known to be new, numbered from `firstId`. */
export async function insertEvents<E extends BareEvent>(
  sql: Sql,
  commit: number,
  firstId: number,
  events: readonly E[],
  statementOf: (event: E) => StoredStatement,
): Promise<(Sealed & { readonly event: E })[]> {
  if (events.length === 0) return [];
  const bases = await latestBases(sql, events);
  const sealed: (Sealed & { readonly event: E })[] = [];
  const rows = events.map((event, index) => {
    const { source, at, type, runId, parentRunId, fingerprint, sender } = event;
    const [id, salt, text, statement] = [
      firstId + index,
      newSalt(),
      Buffer.from(event.text),
      statementOf(event),
    ];
    const { body, base } = pack(text, bases.get(kindOf(event)));
    if (base === null) bases.set(kindOf(event), { id, text });
    const digest = eventDigest({
      id,
      at,
      type,
      runId,
      parentRunId,
      senderDigest: sender.digest,
      statementDigest: statement.digest,
      bodyDigest: saltedDigest(salt, event.text),
    });
    sealed.push({ id, digest, event });
    return {
      id,
      commit,
      at,
      base,
      source,
      fingerprint,
      type,
      body,
      statement: statement.id,
      sender: sender.id,
      run_id: toNullableColumn(runId),
      parent_run_id: toNullableColumn(parentRunId),
      digest: bytea(digest),
      salt: bytea(salt),
    };
  });
  await insertRows(sql, 'events', COLUMNS, rows);
  const spanKeys = sealed.flatMap(
    ({ id, event }) =>
      event.spanKeys?.map((key, index) => ({ event: id, key, of_revision: index > 0 })) ?? [],
  );
  await insertRows(sql, 'span_keys', { event: 'bigint', key: 'uuid', of_revision: 'boolean' }, spanKeys);
  return sealed;
}

export async function registerMentions(sql: Sql, statements: readonly Content[]): Promise<void> {
  await insertRows(
    sql,
    'mentions',
    { node: 'uuid', statement: 'bigint' },
    statements.flatMap(({ id, value }) =>
      (value as Statement).nodes.map((node) => ({ node: node.id, statement: id })),
    ),
    'ON CONFLICT DO NOTHING',
  );
}

const kindOf = ({ source, type }: BareEvent): string => source + type;

async function latestBases(sql: Sql, events: readonly BareEvent[]): Promise<Map<string, Base>> {
  const kinds = uniqueBy(events, kindOf);
  const answers = await askEach<Pick<NewEvent, 'source' | 'type'>, { id: number; body: Buffer | null }>(
    sql,
    { source: 'uuid', type: 'event_type' },
    kinds,
    `SELECT id, CASE WHEN octet_length(body) <= ${MAX_BASE_BYTES} THEN body END AS body FROM events e
     WHERE e.source = q.source AND e.type = q.type AND e.base IS NULL ORDER BY e.source DESC, e.type DESC, e.id DESC LIMIT 1`,
  );
  const bases = new Map<string, Base>();
  for (const [index, event] of kinds.entries()) {
    const found = answers[index]?.[0];
    if (found?.body) bases.set(kindOf(event), { id: found.id, text: unpack(found.body) });
  }
  return bases;
}
