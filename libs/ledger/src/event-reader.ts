import type { EventType, NodeId, Statement } from '#model';
import { FOREVER, type Instant } from '#time';
import type { Session } from './contents.js';
import { askEach, type Columns, fromNullableColumn, toColumn } from './database/sql.js';
import { type PackedBody, textReader, WITH_BASE_BODY } from './event-bodies.js';
import { ERASED } from './principals.js';
import { statementAt } from './readings.js';

/** An event without its body. */
export interface StoredEvent {
  readonly id: number;
  readonly commit: number;
  readonly at: Instant;
  readonly type: EventType;
  readonly runId: string | null;
  readonly parentRunId: string | null;
  readonly statement: Statement;
}

export interface EventBody {
  readonly id: number;
  readonly sender: string;
  /** Null once erased. */
  readonly text: string | null;
}

interface SentRun extends Pick<StoredEvent, 'runId' | 'at'> {
  readonly source: NodeId;
  readonly sender: string;
}

interface Since {
  readonly source: NodeId;
  readonly from: Instant;
}

type EventRow = Omit<StoredEvent, 'statement'> & { readonly statement: number };

const SINCE = { source: 'uuid', from: 'bigint' };
const columnsAt = (commit: string): string =>
  `e.id, e.commit, e.at, e.type, e.run_id AS "runId", e.parent_run_id AS "parentRunId",
   ${statementAt(commit)} AS statement`;
const COLUMNS = columnsAt('q.commit');
const STATEMENT = statementAt('q.commit');
const OF_SOURCE_SINCE = 'events e WHERE e.source = q.source AND e.at >= q."from"';

/** Finds the times first, since sorting whole rows takes over twice as long. */
const oneOfEachStatement = (end: 'min' | 'max', within: string): string =>
  `SELECT one.* FROM (
     SELECT ${STATEMENT} AS statement, e.type, ${end}(e.at) AS at FROM events e
     WHERE e.source = q.source AND ${within} AND e.commit <= q.commit GROUP BY 1, 2 ORDER BY 1, 2
   ) AS kind, LATERAL (
     SELECT ${COLUMNS} FROM events e WHERE e.source = q.source AND e.at = kind.at AND e.commit <= q.commit
     AND ${STATEMENT} = kind.statement AND e.type = kind.type ORDER BY e.fingerprint LIMIT 1
   ) AS one`;

/** Reads the events of the commits up to one. A method that takes a list answers each of its questions. */
export class EventReader {
  constructor(
    private readonly session: Session,
    private readonly commit: number,
  ) {}

  /** The first `size` events from an instant on, and any that share the last one's time. */
  pages(questions: readonly (Since & { size: number })[]): Promise<StoredEvent[][]> {
    return this.ask(
      { ...SINCE, size: 'integer' },
      questions,
      `SELECT ${COLUMNS} FROM ${OF_SOURCE_SINCE} AND e.commit <= q.commit ORDER BY e.at FETCH FIRST (q.size) ROWS WITH TIES`,
    );
  }

  /** The last `size` events up to an instant, and any that share the earliest one's time. */
  pagesUpTo(questions: readonly { source: NodeId; at: Instant; size: number }[]): Promise<StoredEvent[][]> {
    return this.ask(
      { source: 'uuid', at: 'bigint', size: 'integer' },
      questions,
      `SELECT ${COLUMNS} FROM events e WHERE e.source = q.source AND e.at <= q.at AND e.commit <= q.commit
       ORDER BY e.at DESC FETCH FIRST (q.size) ROWS WITH TIES`,
    );
  }

  firstOfEachStatement(questions: readonly Since[]): Promise<StoredEvent[][]> {
    return this.ask(SINCE, questions, oneOfEachStatement('min', 'e.at >= q."from"'));
  }

  ofRuns(questions: readonly (Since & { runId: string })[]): Promise<StoredEvent[][]> {
    return this.ask(
      { ...SINCE, runId: 'text' },
      questions.map((question) => ({ ...question, runId: toColumn(question.runId) })),
      `SELECT ${COLUMNS} FROM ${OF_SOURCE_SINCE} AND e.commit <= q.commit AND e.run_id = q."runId"`,
    );
  }

  ofSources(questions: readonly { readonly source: NodeId }[]): Promise<StoredEvent[][]> {
    return this.ask(
      { source: 'uuid' },
      questions,
      `SELECT ${COLUMNS} FROM events e WHERE e.source = q.source AND e.commit <= q.commit`,
    );
  }

  /** These sources' events up to an instant, newest first. `after` is the time and id of the page before's last. */
  async latest(
    sources: readonly NodeId[],
    asOf: Instant,
    after: readonly [number, number] | null,
    limit: number,
  ): Promise<StoredEvent[]> {
    const [at, id] = after ?? [asOf, FOREVER];
    const pages = await this.ask(
      { source: 'uuid', at: 'bigint', id: 'bigint', size: 'integer' },
      sources.map((source) => ({ source, at, id, size: limit })),
      `SELECT ${COLUMNS} FROM events e WHERE e.source = q.source AND e.at <= q.at AND (e.at, e.id) < (q.at, q.id)
       AND e.commit <= q.commit ORDER BY e.at DESC, e.id DESC LIMIT q.size`,
    );
    return pages
      .flat()
      .sort((a, b) => b.at - a.at || b.id - a.id)
      .slice(0, limit);
  }

  /** For each source, the last event up to an instant of each statement and type. */
  lastOfEachStatement(sources: readonly NodeId[], asOf: Instant): Promise<StoredEvent[][]> {
    return this.ask(
      { source: 'uuid', at: 'bigint' },
      sources.map((source) => ({ source, at: asOf })),
      oneOfEachStatement('max', 'e.at <= q.at'),
    );
  }

  /** These sources' events with any of these run ids, up to an instant. */
  async withRunIds(
    sources: readonly NodeId[],
    runIds: readonly string[],
    asOf: Instant,
  ): Promise<StoredEvent[]> {
    const rows = await this.session.sql.rows<EventRow>(
      `SELECT ${columnsAt('$4')} FROM events e
       WHERE e.source = ANY($1::uuid[]) AND e.run_id = ANY($2::text[]) AND e.at <= $3 AND e.commit <= $4`,
      [sources, runIds.map(toColumn), asOf, this.commit],
    );
    return (await this.withStatements([rows])).flat();
  }

  /** Whichever commits they belong to. */
  async byIds(ids: readonly number[]): Promise<StoredEvent[]> {
    const query = `SELECT ${columnsAt('$2')} FROM events e WHERE e.id = ANY($1::bigint[])`;
    return (
      await this.withStatements([await this.session.sql.rows<EventRow>(query, [ids, this.commit])])
    ).flat();
  }

  /** The first events to be stored, of those up to an instant that hold a span with any of these keys. */
  async withSpanKeys(keys: readonly string[], asOf: Instant, limit: number): Promise<StoredEvent[]> {
    // With a plain equality the order would be by event alone, which the index by event gives by reading it all.
    const rows = await this.session.sql.rows<EventRow>(
      `SELECT ${columnsAt('$3')} FROM events e WHERE e.id = ANY(ARRAY(
         SELECT DISTINCT event FROM unnest($1::uuid[]) AS q(key), LATERAL (
           SELECT event FROM span_keys k
           WHERE k.key BETWEEN q.key AND q.key AND (SELECT at <= $2 AND commit <= $3 FROM events WHERE id = k.event)
           ORDER BY k.key, k.event LIMIT $4
         ) AS found ORDER BY event LIMIT $4))`,
      [keys, asOf, this.commit, limit],
    );
    return (await this.withStatements([rows])).flat().sort((a, b) => a.id - b.id);
  }

  /** Sources in the order of their ids, each with about how many events it has. */
  sourcesAfter(
    source: NodeId | null,
    limit: number,
    among?: readonly NodeId[],
  ): Promise<{ source: NodeId; events: number }[]> {
    return this.session.sql.rows(
      `SELECT source, count(*) AS events FROM events WHERE source > $1 ${among ? 'AND source = ANY($3::uuid[])' : ''}
       GROUP BY source ORDER BY source LIMIT $2`,
      [source ?? '00000000-0000-0000-0000-000000000000', limit, ...(among ? [among] : [])],
    );
  }

  /** The distinct statements that name any of these nodes, with their ids. */
  async statementsNaming(nodes: readonly NodeId[]): Promise<{ id: number; statement: Statement }[]> {
    const rows = await this.session.sql.rows<{ id: number }>(
      'SELECT DISTINCT statement AS id FROM mentions WHERE node = ANY($1::uuid[])',
      [nodes],
    );
    const valueOf = await this.session.contents.load(rows.map((row) => row.id));
    return rows.map(({ id }) => ({ id, statement: valueOf(id) as Statement }));
  }

  /** Gives the subject of each event's sender, and the time of the commit that stored it. */
  receipts(ids: readonly number[]): Promise<{ id: number; sender: string; at: Instant }[]> {
    return this.session.sql.rows(
      `SELECT id, (SELECT at FROM commits WHERE number = e.commit) AS at,
         (SELECT encode(substring(digest FOR 16), 'hex')::uuid FROM principals WHERE id = e.sender) AS sender
       FROM events e WHERE id = ANY($1::bigint[])`,
      [ids],
    );
  }

  /** Gives the runs of which one commit stored events, the earliest first. Events with no run count once for each source. */
  async runsStoredBy(commit: number): Promise<SentRun[]> {
    const rows = await this.session.sql.rows<Omit<SentRun, 'sender'> & { sender: string | null }>(
      `SELECT e.source, e.run_id AS "runId", min(e.at) AS at, (SELECT name FROM principals WHERE id = e.sender) AS sender
       FROM commits k JOIN events e ON e.id > k.last_event - k.event_count AND e.id <= k.last_event
       WHERE k.number = $1 GROUP BY e.source, e.run_id, e.sender ORDER BY min(e.at), min(e.id)`,
      [commit],
    );
    return rows.map((row) => ({
      ...row,
      runId: fromNullableColumn(row.runId),
      sender: fromNullableColumn(row.sender) ?? ERASED,
    }));
  }

  /** Gives those of these events whose bodies are gone. */
  async erasedAmong(ids: readonly number[]): Promise<number[]> {
    const query = 'SELECT id FROM events WHERE id = ANY($1::bigint[]) AND body IS NULL';
    return (await this.session.sql.rows<{ id: number }>(query, [ids])).map(({ id }) => id);
  }

  async bodies(ids: readonly number[]): Promise<EventBody[]> {
    type Row = Omit<PackedBody, 'body'> & { id: number; sender: string | null; body: Buffer | null };
    const rows = await this.session.sql.rows<Row>(
      `SELECT e.id, ${WITH_BASE_BODY}, (SELECT name FROM principals WHERE id = e.sender) AS sender
       FROM events e WHERE e.id = ANY($1::bigint[])`,
      [ids],
    );
    const textOf = textReader();
    return rows.map(({ id, sender, body, base, baseBody }) => ({
      id,
      sender: fromNullableColumn(sender) ?? ERASED,
      text: body && textOf({ body, base, baseBody }).toString(),
    }));
  }

  private async ask<Question>(
    columns: Columns<Question>,
    questions: readonly Question[],
    query: string,
  ): Promise<StoredEvent[][]> {
    const answers = await askEach<Record<string, unknown>, EventRow>(
      this.session.sql,
      { ...columns, commit: 'bigint' },
      questions.map((question) => ({ ...question, commit: this.commit })),
      query,
    );
    return this.withStatements(answers);
  }

  private async withStatements(answers: readonly EventRow[][]): Promise<StoredEvent[][]> {
    const valueOf = await this.session.contents.load(answers.flat().map((row) => row.statement));
    return answers.map((rows) =>
      rows.map(({ id, commit, at, type, runId, parentRunId, statement }) => ({
        id,
        commit,
        at,
        type,
        runId: fromNullableColumn(runId),
        parentRunId: fromNullableColumn(parentRunId),
        statement: valueOf(statement) as Statement,
      })),
    );
  }
}
