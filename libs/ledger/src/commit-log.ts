import type { Instant } from '#time';
import { fromNullableColumn } from './database/sql.js';
import type { CommitDetails, CommitKind, SealedDetails } from './draft.js';
import type { Prisma, PrismaClient } from './generated/client.js';
import { ERASED } from './principals.js';

export interface Commit extends CommitDetails {
  readonly number: number;
  readonly at: Instant;
  readonly kind: CommitKind;
  readonly actor: string;
  /** The person whose change it is: the actor, unless that acted for someone. */
  readonly author: string;
  readonly approver: string | null;
  /** Those who approved it before the approver did, where it needed several teams. */
  readonly earlierApprovers: readonly string[];
  readonly reason: string;
  readonly eventCount: number;
  readonly writtenCount: number;
  readonly closedCount: number;
  readonly erasedCount: number;
  readonly digest: string;
}

export class CommitLog {
  constructor(private readonly prisma: PrismaClient) {}

  /** Newest first, from `upTo` down. */
  async page(upTo: number, limit: number, includeIntake: boolean): Promise<Commit[]> {
    if (includeIntake) return this.find({ number: { lte: upTo, gt: upTo - limit } });
    // Written out so that the planner can use the index that leaves intake out.
    const rows = await this.prisma.$queryRaw<{ number: bigint }[]>`
      SELECT number FROM commits WHERE kind <> 'INTAKE' AND number <= ${upTo} ORDER BY number DESC LIMIT ${limit}`;
    return this.byNumbers(rows.map((row) => Number(row.number)));
  }

  /** The numbers of the commits that changed a model, after one commit and up to another, in order. */
  async modelChanges(after: number, upTo: number): Promise<number[]> {
    const rows = await this.prisma.$queryRaw<{ number: bigint }[]>`
      SELECT number FROM commits WHERE kind <> 'INTAKE' AND kind = 'MODEL' AND number > ${after} AND number <= ${upTo}
      ORDER BY number`;
    return rows.map((row) => Number(row.number));
  }

  byNumbers(numbers: readonly number[]): Promise<Commit[]> {
    return this.find({ number: { in: [...numbers] } });
  }

  private async find(where: Prisma.CommitWhereInput): Promise<Commit[]> {
    const include = { actor: true, approver: true };
    const rows = await this.prisma.commit.findMany({ where, include, orderBy: { number: 'desc' } });
    const textOf = (text: string | null): string => fromNullableColumn(text) ?? ERASED;
    const commits = rows.map((row) => ({
      ...row,
      details: JSON.parse(row.details) as CommitDetails & SealedDetails,
    }));
    const people = await this.namesByDigest(
      commits.flatMap(({ details }) => [details.author ?? [], details.earlierApprovers ?? []].flat()),
    );
    return commits.map(({ kind, eventCount, writtenCount, closedCount, details, ...row }) => ({
      ...details,
      ...{ kind, eventCount, writtenCount, closedCount },
      erasedCount: details.erasedCount ?? 0,
      number: Number(row.number),
      at: Number(row.at),
      actor: textOf(row.actor.name),
      author: textOf(details.author === undefined ? row.actor.name : (people.get(details.author) ?? null)),
      approver: row.approver && textOf(row.approver.name),
      earlierApprovers: (details.earlierApprovers ?? []).map((digest) => textOf(people.get(digest) ?? null)),
      reason: textOf(row.reason),
      digest: Buffer.from(row.digest).toString('hex'),
    }));
  }

  private async namesByDigest(digests: readonly string[]): Promise<Map<string, string | null>> {
    if (digests.length === 0) return new Map();
    const where = { digest: { in: digests.map((digest) => Buffer.from(digest, 'hex')) } };
    const principals = await this.prisma.principal.findMany({ where });
    return new Map(principals.map(({ digest, name }) => [Buffer.from(digest).toString('hex'), name]));
  }
}
