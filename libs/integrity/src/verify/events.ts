import {
  eventDigest,
  fromNullableColumn,
  type PackedBody,
  saltedDigest,
  textReader,
  WITH_BASE_BODY,
} from '#ledger';
import type { EventType, Statement } from '#model';
import { eventFingerprint, roundedFingerprint } from '#openlineage';
import { bytesBefore, PAGE_BYTES } from '../pages.js';
import { areSpanKeysSound, type SpanKey, spanKeysBetween } from './span-keys.js';
import { hex, isErased, lastNumber, reportGap, rewrittenTo, type Stage } from './stage.js';
import { valuesOf } from './values.js';

interface Row extends Omit<PackedBody, 'body'> {
  readonly id: number;
  readonly commit: number;
  readonly inItsCommit: boolean | null;
  readonly at: number;
  readonly type: EventType;
  readonly source: string;
  readonly runId: string | null;
  readonly parentRunId: string | null;
  readonly statement: number;
  readonly statementDigest: string | null;
  readonly senderDigest: string | null;
  readonly body: Buffer | null;
  readonly salt: string | null;
  readonly fingerprint: string | null;
  readonly erased: boolean;
  readonly erasedDigest: string | null;
  /** The salted digest of its body since an erasure masked that. */
  readonly rewrittenTo: string | null;
  readonly digest: string;
}

export const EVENTS: Stage = {
  name: 'events',
  weight: ({ lastEvent }) => lastEvent,
  done: (state) => lastNumber(state) / state.pinned.lastEvent,
  async check(inspection) {
    const { sql, state, fault } = inspection;
    let before = lastNumber(state);
    const rows = await sql.rows<Row>(
      `SELECT id, commit, at, type, source, run_id AS "runId", parent_run_id AS "parentRunId", statement, fingerprint,
         ${WITH_BASE_BODY}, ${hex('salt')} AS salt, ${hex('erased_digest')} AS "erasedDigest", ${hex('digest')} AS digest,
         (SELECT e.id > last_event - event_count AND e.id <= last_event FROM commits WHERE number = e.commit) AS "inItsCommit",
         (SELECT ${hex('digest')} FROM contents WHERE id = e.statement) AS "statementDigest",
         (SELECT ${hex('digest')} FROM principals WHERE id = e.sender) AS "senderDigest", ${isErased('EVENT', 'e.id')},
         ${rewrittenTo('SECRET', 'e.id')}
       FROM (SELECT *, ${bytesBefore('body')} AS before FROM events WHERE id > $1 AND id <= $2 ORDER BY id LIMIT 500) AS e
       WHERE before < ${PAGE_BYTES} ORDER BY id`,
      [before, state.pinned.lastEvent],
    );
    const subjects = new Map<number, string>();
    for await (const [id, value] of valuesOf(
      sql,
      rows.map((row) => row.statement),
    ))
      subjects.set(id, (value as Statement).subject);
    const spanKeys = await spanKeysBetween(sql, before, rows.at(-1)?.id ?? before);
    const textOf = textReader();
    for (const row of rows) {
      reportGap(inspection, 'event', before, row.id);
      before = row.id;
      const problem = problemOf(row, subjects.get(row.statement), spanKeys.get(row.id) ?? [], textOf);
      if (problem) fault(`event ${row.id}`, problem);
    }
    state.checked.events += rows.length;
    if (rows.length > 0) return [before];
    reportGap(inspection, 'event', before, state.pinned.lastEvent + 1);
    return null;
  },
};

function problemOf(
  row: Row,
  subject: string | undefined,
  spanKeys: readonly SpanKey[],
  textOf: (packed: PackedBody) => Buffer,
): string | null {
  const { body, salt, statementDigest, senderDigest } = row;
  if (!row.inItsCommit) return `It says that it belongs to commit ${row.commit}, which does not hold it.`;
  if (statementDigest === null) return `Its statement, value ${row.statement}, is missing.`;
  if (senderDigest === null) return 'Its sender is missing.';
  if (row.erased && [body, salt, row.fingerprint].some((part) => part !== null))
    return 'A commit erased its body, and yet some of that is there.';
  if (!row.erased && (body === null || salt === null))
    return 'Its body has been blanked, and no commit records an erasure.';
  let text: string | null;
  try {
    text = body && textOf({ ...row, body }).toString();
  } catch {
    return `Its body cannot be unpacked${row.base === null ? '' : ` against event ${row.base}`}.`;
  }
  const bodyDigest = text === null ? null : saltedDigest(salt ?? '', text);
  const isMasked = bodyDigest !== null && row.rewrittenTo !== null;
  if (isMasked && (bodyDigest !== row.rewrittenTo || row.fingerprint !== null))
    return 'Its body is not the one that a commit left when it masked its secrets.';
  const digest = eventDigest({
    ...{ id: row.id, at: row.at, type: row.type, statementDigest, senderDigest },
    runId: fromNullableColumn(row.runId),
    parentRunId: fromNullableColumn(row.parentRunId),
    bodyDigest: bodyDigest === null || isMasked ? (row.erasedDigest ?? '') : bodyDigest,
  });
  if (digest !== row.digest)
    return 'Its digest is not that of its time, type, run, sender, statement and body.';
  if (row.source !== subject) return 'It is filed under another job or dataset than its statement names.';
  const parsed: unknown = JSON.parse(text ?? 'null');
  if (text !== null && !isMasked && !hasFingerprint(text, parsed, row.fingerprint))
    return 'It does not match its fingerprint.';
  if (!areSpanKeysSound(spanKeys, row.runId, parsed))
    return 'It is not indexed by the trace and revisions that it names.';
  return null;
}

function hasFingerprint(text: string, parsed: unknown, stored: string | null): boolean {
  return (
    stored !== null && (stored === eventFingerprint(text, parsed) || stored === roundedFingerprint(text))
  );
}
