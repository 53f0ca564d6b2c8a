import { type NodeId, uniqueBy } from '#model';
import { eventFingerprint, roundedFingerprint } from '#openlineage';
import type { Instant } from '#time';
import { type Sql, withRows } from './database/sql.js';
import { type PackedBody, textReader, WITH_BASE_BODY } from './event-bodies.js';

interface EventKey {
  readonly source: NodeId;
  readonly at: Instant;
  readonly fingerprint: string;
}

type KeyedEvent = EventKey & { readonly text: string };

/** Leaves out the events that are stored already, and those that the list repeats. */
export async function withoutDuplicates<E extends KeyedEvent>(sql: Sql, events: readonly E[]): Promise<E[]> {
  const distinct = uniqueBy(events, (event) => event.fingerprint);
  const stored = await find<{ fingerprint: string }>(sql, 'e.fingerprint', distinct);
  const known = new Set([...stored.map((row) => row.fingerprint), ...(await storedRounded(sql, distinct))]);
  return distinct.filter((event) => !known.has(event.fingerprint));
}

/** A rounded fingerprint fits several events, so the stored body has to tell which of them it stands for. */
async function storedRounded(sql: Sql, events: readonly KeyedEvent[]): Promise<string[]> {
  const keys = events.flatMap(({ source, at, text }) => {
    const fingerprint = roundedFingerprint(text);
    return fingerprint === null ? [] : [{ source, at, fingerprint }];
  });
  if (keys.length === 0) return [];
  const bodies = await find<PackedBody>(
    sql,
    WITH_BASE_BODY,
    uniqueBy(keys, (key) => key.fingerprint),
  );
  const textOf = textReader();
  return bodies.map((body) => eventFingerprint(textOf(body).toString()));
}

function find<Row>(sql: Sql, columns: string, keys: readonly EventKey[]): Promise<Row[]> {
  return withRows<EventKey, Row>(
    sql,
    { source: 'uuid', at: 'bigint', fingerprint: 'uuid' },
    keys,
    (q) => `SELECT stored.* FROM ${q}, LATERAL (
              SELECT ${columns} FROM events e
              WHERE e.source = q.source AND e.at = q.at AND e.fingerprint = q.fingerprint LIMIT 1
            ) AS stored`,
  );
}
