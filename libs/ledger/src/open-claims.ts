import type { Aspect, NodeId, Source } from '#model';
import { FOREVER, type Instant, type Period } from '#time';
import { askEach, type Sql } from './database/sql.js';

export interface SlotQuery extends Source, Period {
  readonly subject: NodeId;
  readonly aspect: Aspect;
  readonly keyPrefix: string;
  /** Narrows the query to the flows with an edge into one of some nodes, or out of one of others. */
  readonly touching?: { readonly into: readonly NodeId[]; readonly outOf: readonly NodeId[] };
  /** Narrows the query to the claims that end by this instant. */
  readonly endingBy?: Instant;
}

interface OpenRow extends Period {
  readonly id: number;
  readonly key: string;
  readonly content: number;
  readonly commit: number;
}

const SLOT = {
  origin: 'origin',
  source: 'text',
  subject: 'uuid',
  aspect: 'text',
  keyPrefix: 'text',
  from: 'bigint',
  to: 'bigint',
  endingBy: 'bigint',
};
const COLUMNS = 'id, key, content, valid_from AS "from", valid_to AS "to", recorded_from AS commit';
const IS_OPEN = `subject = q.subject AND origin = q.origin AND recorded_to = ${FOREVER}
  AND valid_to > q."from" AND valid_to <= q."endingBy" AND valid_from < q."to"`;
const IN_SLOT = 'aspect = q.aspect AND source = q.source AND starts_with(key, q."keyPrefix")';

const linked = (nodes: string, role: string): string =>
  `SELECT claim FROM links WHERE node = ANY(q."${nodes}"::uuid[]) AND role = '${role}' AND ${IS_OPEN}`;

const OF_SUBJECT = `SELECT ${COLUMNS} FROM claims WHERE ${IS_OPEN} AND ${IN_SLOT}`;
// OFFSET 0 keeps the planner on the ids, since a subject can have thousands of flows that touch other nodes.
const TOUCHING = `SELECT ${COLUMNS} FROM (
    SELECT * FROM claims WHERE id = ANY(ARRAY(${linked('into', 'TO')} UNION ${linked('outOf', 'FROM')})) OFFSET 0
  ) AS found WHERE ${IN_SLOT}`;

/** Gives, for each query, the rows of the claims that no commit has closed and that overlap its period. */
export async function findOpenClaims(sql: Sql, queries: readonly SlotQuery[]): Promise<OpenRow[][]> {
  const ask = async (some: readonly SlotQuery[], statement: string): Promise<[SlotQuery, OpenRow[]][]> => {
    if (some.length === 0) return [];
    const questions = some.map(({ touching, endingBy = FOREVER, ...slot }) => ({
      ...slot,
      endingBy,
      into: `{${touching?.into.join() ?? ''}}`,
      outOf: `{${touching?.outOf.join() ?? ''}}`,
    }));
    const columns = { ...SLOT, into: 'text', outOf: 'text' };
    const answers = await askEach<(typeof questions)[number], OpenRow>(sql, columns, questions, statement);
    return some.map((query, index) => [query, answers[index] ?? []]);
  };
  const whole = queries.filter(({ touching }) => !touching);
  const narrowed = queries.filter(({ touching }) => touching);
  const found = new Map([...(await ask(whole, OF_SUBJECT)), ...(await ask(narrowed, TOUCHING))]);
  return queries.map((query) => found.get(query) ?? []);
}
