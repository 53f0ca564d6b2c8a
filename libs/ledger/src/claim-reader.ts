import {
  type Aspect,
  type Citations,
  groupBy,
  type NodeId,
  type Origin,
  type RecordedClaim,
  unique,
} from '#model';
import { covers, FOREVER, type Instant, type Period } from '#time';
import type { Session } from './contents.js';
import { askEach } from './database/sql.js';
import type { Head } from './head.js';
import { findOpenClaims, type SlotQuery } from './open-claims.js';
import type { Overlay, ProposedClaim } from './overlay.js';

/** The `recorded_to` of a claim that no commit has closed. */
export const STILL_OPEN = FOREVER;

/** A claim with both ends of its recorded time, as history shows it. */
export type PastClaim = RecordedClaim & {
  readonly closedBy: number | null;
  /** What the overlay does to it. No commit has done that. */
  readonly proposed?: 'WRITTEN' | 'CLOSED';
};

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

/** Reads claims as they were known at one commit, with any overlay. */
export class ClaimReader {
  constructor(
    private readonly session: Session,
    private readonly commit: number,
    private readonly overlay: Overlay | null,
  ) {}

  /** Over all valid time. */
  about<A extends Aspect>(subjects: readonly string[], aspects: readonly A[]): Promise<RecordedClaim<A>[]> {
    const condition = 'c.subject = ANY($2::uuid[]) AND c.aspect = ANY($3::text[])';
    const proposed = this.overlay?.about(subjects).filter(hasAspect(aspects));
    return this.known(proposed, condition, subjects, aspects) as Promise<RecordedClaim<A>[]>;
  }

  /** Those that hold at one instant. */
  holding<A extends Aspect>(
    subjects: readonly string[],
    aspect: A,
    asOf: Instant,
  ): Promise<RecordedClaim<A>[]> {
    const condition =
      'c.subject = ANY($2::uuid[]) AND c.aspect = $3 AND c.valid_from <= $4 AND c.valid_to > $4';
    const proposed = this.overlay
      ?.about(subjects)
      .filter((claim) => claim.aspect === aspect && covers(claim, asOf));
    return this.known(proposed, condition, subjects, aspect, asOf) as Promise<RecordedClaim<A>[]>;
  }

  /** A source is a model's name, or the id of a job or dataset. */
  ofSources(sources: readonly string[], origins: readonly Origin[]): Promise<RecordedClaim[]> {
    const wanted = new Set(sources);
    const proposed = this.overlay?.claims.filter(
      ({ source, origin }) => wanted.has(source) && origins.includes(origin),
    );
    return this.known(
      proposed,
      'c.source = ANY($2::text[]) AND c.origin = ANY($3::origin[])',
      sources,
      origins,
    );
  }

  /** All that a model or a scan says. */
  ofModel(name: string): Promise<RecordedClaim[]> {
    return this.ofSources([name], ['MODELED', 'SCANNED']);
  }

  /** Of those of the claims that have any. */
  async citationsOf<C extends Pick<PastClaim, 'id'>>(claims: readonly C[]): Promise<Map<C, Citations>> {
    const rows =
      claims.length === 0
        ? []
        : await this.session.sql.rows<{ id: number; citations: number }>(
            'SELECT id, citations FROM claims WHERE id = ANY($1::bigint[]) AND recorded_from <= $2 AND citations IS NOT NULL',
            [claims.map(({ id }) => id), this.commit],
          );
    const valueOf = await this.session.contents.load(rows.map((row) => row.citations));
    const byId = new Map<number, Citations | undefined>([
      ...rows.map((row) => [row.id, valueOf(row.citations) as Citations] as const),
      ...(this.overlay?.claims ?? []).map(({ id, citations }) => [id, citations] as const),
    ]);
    return new Map(
      claims.flatMap((claim) => {
        const citations = byId.get(claim.id);
        return citations ? [[claim, citations]] : [];
      }),
    );
  }

  /** Of every source. No index serves it, so it is for rare questions. */
  ofAspect<A extends Aspect>(aspect: A): Promise<RecordedClaim<A>[]> {
    const proposed = this.overlay?.claims.filter(hasAspect([aspect]));
    return this.known(proposed, 'c.aspect = $2', aspect) as Promise<RecordedClaim<A>[]>;
  }

  /** Of every model. */
  modeled<A extends Aspect>(aspects: readonly A[]): Promise<RecordedClaim<A>[]> {
    const condition = `c.origin = 'MODELED' AND c.aspect = ANY($2::text[])`;
    const proposed = this.overlay?.claims
      .filter(hasAspect(aspects))
      .filter(({ origin }) => origin === 'MODELED');
    return this.known(proposed, condition, aspects) as Promise<RecordedClaim<A>[]>;
  }

  /**
   * Up to `limit` of those that hold at `asOf` and at none of the other moment's claims with the same value, and
   * all that the overlay writes or closes.
   */
  async holdingOnlyAt(
    asOf: Instant,
    other: { asOf: Instant; commit: number },
    limit: number,
  ): Promise<RecordedClaim[]> {
    const holdsThere = (c: string): string =>
      `${c}.recorded_from <= $4 AND ${c}.recorded_to > $4 AND ${c}.valid_from <= $3 AND ${c}.valid_to > $3`;
    const recorded = await this.select(
      `c.id = ANY($6::bigint[] || ARRAY(SELECT id FROM claims c
         WHERE c.recorded_from <= $1 AND c.recorded_to > $1 AND c.valid_from <= $2 AND c.valid_to > $2
         AND NOT (${holdsThere('c')}) AND NOT EXISTS (
           SELECT FROM claims twin WHERE twin.subject = c.subject AND twin.aspect = c.aspect AND twin.source = c.source
             AND twin.key = c.key AND twin.content = c.content AND ${holdsThere('twin')}
         ) LIMIT $5))`,
      ...[asOf, other.asOf, other.commit, limit, [...(this.overlay?.closedIds ?? [])]],
    );
    return [...recorded, ...(this.overlay?.claims ?? [])];
  }

  /** For each query, the open claims that overlap its period. */
  async openIn(queries: readonly SlotQuery[]): Promise<RecordedClaim[][]> {
    if (this.overlay) throw new Error('Only a writer asks for open claims, and it has no overlay');
    const answers = await findOpenClaims(this.session.sql, queries);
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

  /** Each job's observed claims over all valid time. Null for a job that has ever had more than `limit`. */
  async observedBy(
    questions: readonly { job: NodeId; limit: number }[],
  ): Promise<(RecordedClaim[] | null)[]> {
    const answers = await askEach<{ job: NodeId; limit: number }, ClaimRow>(
      this.session.sql,
      { job: 'text', limit: 'integer' },
      questions,
      `SELECT ${COLUMNS} FROM claims c WHERE c.source = q.job LIMIT q."limit" + 1`,
    );
    const isWithinLimit = (index: number): boolean =>
      (answers[index]?.length ?? 0) <= (questions[index]?.limit ?? 0);
    const isKnown = ({ origin, commit, recorded_to }: ClaimRow): boolean =>
      origin === 'OBSERVED' && commit <= this.commit && recorded_to > this.commit;
    const rows = answers.flatMap((own, index) => (isWithinLimit(index) ? own.filter(isKnown) : []));
    const bySource = groupBy(await this.withValues(rows), ({ source }) => source);
    return questions.map(({ job }, index) => (isWithinLimit(index) ? (bySource.get(job) ?? []) : null));
  }

  /** Of the observed claims that later commits wrote or closed. Null after an erasure, or for more claims than `limit`. */
  async sourcesChangedSince({ number, lastClaim }: Head, limit: number): Promise<string[] | null> {
    const rows = await this.session.sql.rows<{ source: string | null }>(
      `SELECT NULL AS source FROM commits WHERE kind <> 'INTAKE' AND kind = 'ERASURE' AND number > $1
       UNION ALL SELECT source FROM claims WHERE id > $2 AND origin = 'OBSERVED'
       UNION ALL SELECT source FROM claims WHERE recorded_to > $1 AND recorded_to < ${STILL_OPEN}
         AND origin = 'OBSERVED' LIMIT $3`,
      [number, lastClaim, limit + 1],
    );
    const sources = rows.flatMap(({ source }) => source ?? []);
    return sources.length < rows.length || rows.length > limit ? null : sources;
  }

  /** All that was ever claimed of these subjects, or of edges and aliases that touch them, newest first. */
  async history(subjects: readonly string[], options: HistoryOptions): Promise<PastClaim[]> {
    const { overlay } = this;
    const [afterFrom, afterId] = options.after ?? [FOREVER, 0];
    const recorded = await this.select(
      `c.id IN (SELECT id FROM claims WHERE subject = ANY($2::uuid[])
         UNION SELECT claim FROM links WHERE node = ANY($2) AND role <> 'PARENT')
       AND c.recorded_from <= $1 AND ($3 OR c.recorded_to > $1) AND c.valid_from <= $4
       AND (c.valid_from, c.id) < ($5, $6) AND ($8::text[] IS NULL OR c.aspect = ANY($8))
       AND c.id <> ALL($9::bigint[])
       ORDER BY c.valid_from DESC, c.id DESC LIMIT $7`,
      subjects,
      options.superseded,
      options.asOf,
      afterFrom,
      afterId,
      options.limit,
      options.aspects,
      options.superseded ? [] : [...(overlay?.closedIds ?? [])],
    );
    if (!overlay) return recorded;
    const linked = overlay.linksAt(subjects).flatMap(({ role, claim }) => (role === 'PARENT' ? [] : claim));
    const proposed = unique([...overlay.about(subjects), ...linked])
      .filter(({ from, aspect }) => from <= options.asOf && (options.aspects?.includes(aspect) ?? true))
      .filter(({ from, id }) => from < afterFrom || (from === afterFrom && id < afterId));
    return [...recorded, ...proposed].sort((a, b) => b.from - a.from || b.id - a.id).slice(0, options.limit);
  }

  /** A model's claims that the commits after this one wrote or closed. */
  changedSince(model: string, commit: number): Promise<PastClaim[]> {
    return this.select(
      `c.source = $2 AND c.origin IN ('MODELED', 'SCANNED') AND c.recorded_from <= $1
       AND (c.recorded_from > $3 OR c.recorded_to BETWEEN $3 + 1 AND $1)`,
      model,
      commit,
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

  /** `proposed` are those of the overlay's claims that meet the condition. */
  private async known(
    proposed: readonly ProposedClaim[] | undefined,
    condition: string,
    ...parameters: unknown[]
  ): Promise<RecordedClaim[]> {
    const claims = await this.select(
      `${condition} AND c.recorded_from <= $1 AND c.recorded_to > $1`,
      ...parameters,
    );
    const all = proposed ? [...claims.filter((claim) => !claim.proposed), ...proposed] : claims;
    return all.sort((a, b) => a.id - b.id);
  }

  private async select(condition: string, ...parameters: unknown[]): Promise<PastClaim[]> {
    const query = `SELECT ${COLUMNS} FROM claims c WHERE ${condition}`;
    return this.withValues(await this.session.sql.rows<ClaimRow>(query, [this.commit, ...parameters]));
  }

  private async withValues(rows: readonly ClaimRow[]): Promise<PastClaim[]> {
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
          ...(this.overlay?.closedIds.has(id) && { proposed: 'CLOSED' }),
        } as PastClaim;
      },
    );
  }
}

function hasAspect(aspects: readonly Aspect[]): (claim: RecordedClaim) => boolean {
  return ({ aspect }) => aspects.includes(aspect);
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
