import { producerNamespaces } from '#access';
import { ERASED, fromColumn, fromNullableColumn, type Ledger, toColumn, toNullableColumn } from '#ledger';
import { groupBy, idOf, unique, VarveError } from '#model';
import { maskBody, maskText } from '#openlineage';
import type { Instant } from '#time';
import type { Sender } from './sender.js';

/** For each sender, so that none can push another's off the list. */
export const MAX_REJECTS = 1000;
const MAX_BODY_BYTES = 2 ** 20;
const MAX_REASON_LENGTH = 2000;

export type Place =
  | { readonly transport: 'HTTP'; readonly route: string }
  | {
      readonly transport: 'KAFKA';
      readonly topic: string;
      readonly partition: number;
      readonly offset: bigint;
    };

export interface Refused {
  readonly place: Place;
  readonly sender: Sender;
  readonly reason: string;
  /** As received. Null where there was none, or it could not be read. */
  readonly body: string | null;
}

export interface Reject {
  readonly id: number;
  readonly at: Instant;
  readonly transport: Place['transport'];
  readonly route: string | null;
  readonly topic: string | null;
  readonly partition: number | null;
  readonly offset: string | null;
  readonly sender: Sender;
  readonly reason: string;
  /** Its body was kept. */
  readonly replayable: boolean;
}

/** The latest of what intake refused. The list is no part of the ledger, so it makes no commit. */
export class Rejects {
  constructor(private readonly ledger: Ledger) {}

  /** Resolves once they are durable. The same sender's oldest make room. */
  async record(refused: readonly Refused[]): Promise<void> {
    if (refused.length === 0) return;
    const { prisma } = this.ledger;
    const bySender = groupBy(refused, ({ sender }) => sender.id);
    const data = [...bySender.values()]
      .flatMap((own) => own.slice(-MAX_REJECTS))
      .map(({ place, sender, reason, body }) => {
        const kept = body === null || Buffer.byteLength(body) > MAX_BODY_BYTES ? null : maskBody(body);
        return {
          ...place,
          at: Date.now() * 1000,
          delivery:
            place.transport === 'KAFKA'
              ? idOf(place.topic, place.partition, String(place.offset), kept)
              : null,
          senderId: sender.id,
          namespaces: sender.namespaces ? JSON.stringify(sender.namespaces) : null,
          reason: reasonColumn(reason),
          replayable: kept !== null,
          body: toNullableColumn(kept),
        };
      });
    await prisma.reject.createMany({ data, skipDuplicates: true });
    for (const sender of bySender.keys()) {
      await prisma.$executeRaw`
        DELETE FROM rejects WHERE sender = ${sender} AND id <= (
          SELECT id FROM rejects WHERE sender = ${sender} ORDER BY id DESC OFFSET ${MAX_REJECTS} LIMIT 1)`;
    }
  }

  /** Newest first. */
  latest(limit: number, before: number | null): Promise<Reject[]> {
    return this.find(before === null ? {} : { lt: before }, limit);
  }

  /** Newest first; all of them where no ids are given. Refuses an id that is not listed. */
  async chosen(ids: readonly number[] | null): Promise<Reject[]> {
    const rejects = await this.find(ids ? { in: [...ids] } : {});
    const missing = ids?.find((id) => !rejects.some((reject) => reject.id === id));
    if (missing !== undefined) throw new VarveError('NOT_FOUND', `There is no reject ${missing}.`);
    return rejects;
  }

  /**
   * With the namespaces that it had then, and those that it has been granted since. A topic that had no limit is held
   * to today's, since topics had none before they could be given one.
   */
  async senderOf({ sender, transport }: Reject): Promise<Sender> {
    if (!sender.namespaces && transport !== 'KAFKA') return sender;
    const today = await producerNamespaces(this.ledger, sender);
    return { ...sender, namespaces: today && unique([...(sender.namespaces ?? []), ...today]) };
  }

  count(): Promise<number> {
    return this.ledger.prisma.reject.count();
  }

  async bodyOf(id: number): Promise<string | null> {
    const row = await this.ledger.prisma.reject.findUnique({ where: { id }, select: { body: true } });
    return fromNullableColumn(row?.body ?? null);
  }

  async restate(reject: Reject, reason: string): Promise<Reject> {
    const data = { reason: reasonColumn(reason) };
    await this.ledger.prisma.reject.updateMany({ where: { id: reject.id }, data });
    return { ...reject, reason: fromColumn(data.reason) };
  }

  /** Tells how many were still there. */
  async remove(rejects: readonly Reject[]): Promise<number> {
    const where = { id: { in: rejects.map(({ id }) => id) } };
    return (await this.ledger.prisma.reject.deleteMany({ where })).count;
  }

  private async find(id: { lt?: number; in?: number[] }, take?: number): Promise<Reject[]> {
    const rows = await this.ledger.prisma.reject.findMany({
      where: { id },
      orderBy: { id: 'desc' },
      take,
      omit: { body: true, delivery: true, senderId: true },
      include: { sender: true },
    });
    return rows.map(({ sender, namespaces, ...row }) => ({
      ...row,
      id: Number(row.id),
      at: Number(row.at),
      offset: row.offset?.toString() ?? null,
      reason: fromColumn(row.reason),
      sender: {
        id: sender.id,
        name: fromNullableColumn(sender.name) ?? ERASED,
        digest: Buffer.from(sender.digest).toString('hex'),
        namespaces: namespaces === null ? null : (JSON.parse(namespaces) as string[]),
      },
    }));
  }
}

/** A reason may quote the value at fault. */
function reasonColumn(reason: string): string {
  return toColumn(maskText(reason).slice(0, MAX_REASON_LENGTH));
}
