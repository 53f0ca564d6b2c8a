import type { Aspect, NodeId, Origin, RecordedClaim, Source } from '#model';
import { FOREVER, type Instant, type Period } from '#time';
import type { Session } from './contents.js';
import { askEach } from './database/sql.js';

/** The `recorded_to` of a claim that no commit has closed. */
export const STILL_OPEN = FOREVER;

/** A claim with both ends of its recorded time, as history shows it. */
export type PastClaim = RecordedClaim & { readonly closedBy: number | null };

export interface SlotQuery extends Source, Period {
  readonly subject: NodeId;
  readonly aspect: Aspect;
  readonly keyPrefix: string;
}

interface ClaimRow extends Period {
  readonly id: number;
  readonly origin: Origin;
  readonly source: string;
  readonly subject: string;
  readonly aspect: Aspect;
  readonly key: string;
  readonly content: number;
  readonly commit: number;
  readonly recorded_to: number;
}

const COLUMNS = `c.id, c.origin, c.source, c.subject, c.aspect, c.key, c.content,
  c.valid_from AS "from", c.valid_to AS "to", c.recorded_from AS commit, c.recorded_to`;

/** Reads claims as they were known at one commit. */
export class ClaimReader {
  constructor(
    private readonly session: Session,
    private readonly commit: number,
  ) {}

  /** Over all valid time. */
  about<A extends Aspect>(subjects: readonly string[], aspects: readonly A[]): Promise<RecordedClaim<A>[]> {
    const condition = 'c.subject = ANY($2::uuid[]) AND c.aspect = ANY($3::text[])';
    return this.known(condition, subjects, aspects) as Promise<RecordedClaim<A>[]>;
  }

  /** Those that hold at one instant. */
  holding<A extends Aspect>(
    subjects: readonly string[],
    aspect: A,
    asOf: Instant,
  ): Promise<RecordedClaim<A>[]> {
    const condition =
      'c.subject = ANY($2::uuid[]) AND c.aspect = $3 AND c.valid_from <= $4 AND c.valid_to > $4';
    return this.known(condition, subjects, aspect, asOf) as Promise<RecordedClaim<A>[]>;
  }

  /** A source is a model's name, or the id of a job or dataset. */
  ofSources(sources: readonly string[], origins: readonly Origin[]): Promise<RecordedClaim[]> {
    return this.known('c.source = ANY($2::text[]) AND c.origin = ANY($3::origin[])', sources, origins);
  }

  /** Of every model. */
  modeled<A extends Aspect>(aspects: readonly A[]): Promise<RecordedClaim<A>[]> {
    const condition = `c.origin = 'MODELED' AND c.aspect = ANY($2::text[])`;
    return this.known(condition, aspects) as Promise<RecordedClaim<A>[]>;
  }

  /** For each query, the open claims that overlap its period. */
  async openIn(queries: readonly SlotQuery[]): Promise<RecordedClaim[][]> {
    const answers = await askEach<
      SlotQuery,
      Pick<ClaimRow, 'id' | 'key' | 'content' | 'from' | 'to' | 'commit'>
    >(
      this.session.sql,
      {
        origin: 'origin',
        source: 'text',
        subject: 'uuid',
        aspect: 'text',
        keyPrefix: 'text',
        from: 'bigint',
        to: 'bigint',
      },
      queries,
      `SELECT id, key, content, valid_from AS "from", valid_to AS "to", recorded_from AS commit FROM claims c
       WHERE c.subject = q.subject AND c.aspect = q.aspect AND c.source = q.source AND c.valid_to > q."from"
         AND c.valid_from < q."to" AND c.recorded_to = ${STILL_OPEN} AND c.origin = q.origin
         AND starts_with(c.key, q."keyPrefix")`,
    );
    const valueOf = await this.session.contents.load(answers.flat().map((row) => row.content));
    return queries.map(({ origin, source, subject, aspect }, index) =>
      (answers[index] ?? []).map(
        ({ id, key, content, from, to, commit }) =>
          ({
            id,
            origin,
            source,
            subject,
            aspect,
            key,
            value: valueOf(content),
            from,
            to,
            commit,
          }) as RecordedClaim,
      ),
    );
  }

  /** All that was ever claimed of these subjects, or of edges and aliases that touch them, newest first. */
  history(subjects: readonly string[], options: HistoryOptions): Promise<PastClaim[]> {
    return this.select(
      `c.id IN (SELECT id FROM claims WHERE subject = ANY($2::uuid[])
         UNION SELECT claim FROM links WHERE node = ANY($2) AND role <> 'PARENT')
       AND c.recorded_from <= $1 AND ($3 OR c.recorded_to > $1) AND c.valid_from <= $4
       AND (c.valid_from, c.id) < ($5, $6) AND ($8::text[] IS NULL OR c.aspect = ANY($8))
       ORDER BY c.valid_from DESC, c.id DESC LIMIT $7`,
      subjects,
      options.superseded,
      options.asOf,
      ...(options.after ?? [FOREVER, 0]),
      options.limit,
      options.aspects,
    );
  }

  /** What one commit wrote and closed, by id. */
  changedBy(commit: number, afterId: number, limit: number): Promise<PastClaim[]> {
    return this.select(
      `c.id IN (
         SELECT generate_series(last_claim - written_count + 1, last_claim) FROM commits WHERE number = $2
         UNION ALL SELECT id FROM claims WHERE recorded_to = $2 AND recorded_to < ${STILL_OPEN}
       ) AND c.recorded_from <= $1 AND c.id > $3 ORDER BY c.id LIMIT $4`,
      commit,
      afterId,
      limit,
    );
  }

  private async known(condition: string, ...parameters: unknown[]): Promise<RecordedClaim[]> {
    const claims = await this.select(
      `${condition} AND c.recorded_from <= $1 AND c.recorded_to > $1`,
      ...parameters,
    );
    return claims.sort((a, b) => a.id - b.id);
  }

  private async select(condition: string, ...parameters: unknown[]): Promise<PastClaim[]> {
    const query = `SELECT ${COLUMNS} FROM claims c WHERE ${condition}`;
    const rows = await this.session.sql.rows<ClaimRow>(query, [this.commit, ...parameters]);
    const valueOf = await this.session.contents.load(rows.map((row) => row.content));
    return rows.map(
      ({ id, origin, source, subject, aspect, key, content, from, to, commit, recorded_to }) => {
        // A commit after this reader's is not known to it, and neither is what that commit closed.
        const closedBy = recorded_to <= this.commit ? recorded_to : null;
        return {
          id,
          origin,
          source,
          subject,
          aspect,
          key,
          value: valueOf(content),
          from,
          to,
          commit,
          closedBy,
        } as PastClaim;
      },
    );
  }
}

export interface HistoryOptions {
  /** Leaves out what began later. */
  readonly asOf: Instant;
  readonly aspects: readonly string[] | null;
  /** Takes in the claims that later commits closed. */
  readonly superseded: boolean;
  /** The start and id of the last claim of the page before. */
  readonly after: readonly [number, number] | null;
  readonly limit: number;
}
