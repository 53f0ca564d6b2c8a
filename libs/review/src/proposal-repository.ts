import type { Caller } from '#access';
import {
  bytea,
  type Draft,
  ERASED,
  fromNullableColumn,
  newSalt,
  type Principal,
  type Session,
  toColumn,
  toNullableColumn,
} from '#ledger';
import { mustGet, unique, VarveError } from '#model';
import { type Content, digestOf, type Proposal, type ProposalState } from './proposal.js';

interface Row extends Omit<
  Proposal,
  'author' | 'submitter' | 'submitters' | 'approvers' | 'decider' | 'reason'
> {
  readonly author: number;
  readonly submitter: number;
  readonly submitters: number[];
  readonly approvers: number[];
  readonly decider: number | null;
  readonly reason: string | null;
}

export interface Filter {
  readonly state?: ProposalState | null;
  readonly model?: string | null;
  /** Only those with a lower id. */
  readonly before?: number | null;
}

export interface Version {
  readonly model: string;
  readonly reason: string;
  readonly content: Content;
  /** It shows what the proposal showed before, so the digest stays. */
  readonly showsTheSame: boolean;
}

const MAX_CONTENT_CHARACTERS = 64 * 2 ** 20;

const COLUMNS = `id, model, state, revision, encode(digest, 'hex') AS digest, base, change_count AS "changeCount", reason,
  author, submitter, submitters, approvers, created_at AS "createdAt", updated_at AS "updatedAt",
  decider, decision, merged_commit AS commit, content IS NULL AS erased`;

/** The proposals table. Every write takes a draft, so the ledger's one writer at a time is the only lock. */
export class ProposalRepository {
  constructor(private readonly session: Session) {}

  async find(id: number): Promise<Proposal | null> {
    return (await this.select('id = $1::bigint', id))[0] ?? null;
  }

  async require(id: number): Promise<Proposal> {
    const proposal = await this.find(id);
    if (!proposal) throw new VarveError('NOT_FOUND', `There is no proposal ${id}.`);
    return proposal;
  }

  async openOf(author: Principal, model: string): Promise<Proposal | null> {
    return (
      (await this.select(`state = 'OPEN' AND author = $1 AND model = $2`, author.id, toColumn(model)))[0] ??
      null
    );
  }

  /** Newest first. */
  page({ state = null, model = null, before }: Filter, limit: number): Promise<Proposal[]> {
    return this.select(
      `id < $1::bigint AND ($2::proposal_state IS NULL OR state = $2) AND ($3::text IS NULL OR model = $3)
       ORDER BY id DESC LIMIT $4`,
      before ?? Number.MAX_SAFE_INTEGER,
      state,
      toNullableColumn(model),
      limit,
    );
  }

  /** Never that of a later revision, which would show one content under another's digest. */
  async contentOf({ id, revision }: Proposal): Promise<Content> {
    const [row] = await this.session.sql.rows<{ content: string | null }>(
      'SELECT content FROM proposals WHERE id = $1 AND revision = $2',
      [id, revision],
    );
    if (!row) throw new VarveError('CONFLICT', `Proposal ${id} has just been edited. Ask again.`);
    if (row.content === null)
      throw new VarveError('NOT_FOUND', `The content of proposal ${id} has been erased.`);
    return JSON.parse(row.content) as Content;
  }

  /** Makes a proposal of the caller's, or gives their open one its next version. */
  async save(draft: Draft, caller: Caller, open: Proposal | null, version: Version): Promise<Proposal> {
    const { model, reason, content, showsTheSame } = version;
    const text = JSON.stringify(content);
    if (text.length > MAX_CONTENT_CHARACTERS)
      throw new VarveError(
        'TOO_LARGE',
        'The proposal is past the limit of 64 MB. Split it into several models.',
      );
    const id = open?.id ?? ((await this.page({}, 1))[0]?.id ?? 0) + 1;
    const revision = (open?.revision ?? 0) + (showsTheSame ? 0 : 1);
    const salt = newSalt();
    const submitters = unique([...(open?.submitters ?? []), caller].map((one) => one.id));
    await draft.session.sql.rows(
      `INSERT INTO proposals AS p (id, revision, model, state, base, created_at, updated_at, author, submitter,
         submitters, change_count, digest, salt, reason, content)
       VALUES ($1, $2, $3, 'OPEN', $4, $5, $5, $6, $7, $8, $9, $10, $11, $12, $13)
       ON CONFLICT (id) DO UPDATE SET revision = $2, base = $4, updated_at = $5, submitter = $7, submitters = $8,
         change_count = $9, reason = $12, content = $13,
         approvers = CASE WHEN p.revision = $2 THEN p.approvers ELSE '{}' END,
         digest = CASE WHEN p.revision = $2 THEN p.digest ELSE $10 END,
         salt = CASE WHEN p.revision = $2 THEN p.salt ELSE $11 END`,
      [
        ...[
          id,
          revision,
          toColumn(model),
          draft.previous.number,
          draft.at,
          caller.person.id,
          caller.id,
          submitters,
        ],
        ...[content.changes.length, bytea(digestOf(salt, { id, revision, reason }, content.changes))],
        ...[bytea(salt), toColumn(reason), text],
      ],
    );
    return this.require(id);
  }

  /** Keeps an approval that is not the last one needed. */
  async addApproval(draft: Draft, { id, approvers }: Proposal, approver: Principal): Promise<Proposal> {
    await draft.session.sql.rows('UPDATE proposals SET approvers = $2 WHERE id = $1', [
      id,
      unique([...approvers, approver].map((one) => one.id)),
    ]);
    return this.require(id);
  }

  async close(
    draft: Draft,
    { id }: Proposal,
    state: Exclude<ProposalState, 'OPEN'>,
    decider: Principal,
    decision: string | null,
  ): Promise<Proposal> {
    await draft.session.sql.rows(
      'UPDATE proposals SET state = $2, decider = $3, decision = $4, merged_commit = $5, updated_at = $6 WHERE id = $1',
      [id, state, decider.id, toNullableColumn(decision), state === 'MERGED' ? draft.commit : null, draft.at],
    );
    return this.require(id);
  }

  private async select(condition: string, ...parameters: unknown[]): Promise<Proposal[]> {
    const { sql } = this.session;
    const rows = await sql.rows<Row>(`SELECT ${COLUMNS} FROM proposals WHERE ${condition}`, parameters);
    if (rows.length === 0) return [];
    const found = await sql.rows<{ id: number; name: string | null; digest: string }>(
      `SELECT id, name, encode(digest, 'hex') AS digest FROM principals WHERE id = ANY($1::integer[])`,
      [
        unique(
          rows.flatMap(({ author, submitters, approvers, decider }) => [
            author,
            ...submitters,
            ...approvers,
            decider ?? author,
          ]),
        ),
      ],
    );
    const principals = new Map(
      found.map((one) => [one.id, { ...one, name: fromNullableColumn(one.name) ?? ERASED }]),
    );
    const principal = (id: number): Principal => mustGet(principals, id);
    return rows.map((row) => ({
      ...row,
      reason: fromNullableColumn(row.reason) ?? ERASED,
      decision: fromNullableColumn(row.decision),
      author: principal(row.author),
      submitter: principal(row.submitter),
      submitters: row.submitters.map(principal),
      approvers: row.approvers.map(principal),
      decider: row.decider === null ? null : principal(row.decider),
    }));
  }
}
