import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { DataFolder } from '#folder';
import { ERASED, type Ledger, type Principal } from '#ledger';
import { messageOf, VarveError } from '#model';

const ADMINISTRATOR = 'admin';
/** A checked key is trusted this long, which spares intake a query for each event. */
const TRUST_MS = 5000;

function newKey(): string {
  return `varve_${randomBytes(32).toString('base64url')}`;
}

/** Keys are long and random, so a fast hash protects them as well as a slow one would. */
const digestOf = (key: string): Buffer<ArrayBuffer> => createHash('sha256').update(key).digest();

export class Keys {
  private readonly checked = new LRUCache<string, Principal>({
    max: 1000,
    ttl: TRUST_MS,
    fetchMethod: (key) => this.find(key),
  });

  constructor(private readonly ledger: Ledger) {}

  /** Undefined for a key that is unknown or revoked. */
  holderOf(key: string): Promise<Principal | undefined> {
    return this.checked.fetch(key);
  }

  /**
   * Makes the administrator's key if the store has none, or in place of the last if asked to, and leaves it in
   * the data folder. Gives the key where it made one.
   */
  async issueAdminKey(folder: DataFolder, replace: boolean): Promise<string | null> {
    const { id: principalId } = await this.ledger.principal(ADMINISTRATOR);
    return this.ledger.prisma.$transaction(async (transaction) => {
      // Servers that start together must not each make one.
      await transaction.$executeRaw`LOCK TABLE api_keys IN EXCLUSIVE MODE`;
      const live = { principalId, revokedAt: null };
      if (!replace && (await transaction.apiKey.count({ where: live })) > 0) return null;
      const key = newKey();
      await transaction.apiKey.updateMany({ where: live, data: { revokedAt: new Date() } });
      await transaction.apiKey.create({
        data: { id: randomUUID(), principalId, digest: digestOf(key), createdAt: new Date() },
      });
      // Before the commit, so that a crash cannot leave a store whose only key nobody has.
      folder.setAdminKey(key);
      return key;
    });
  }

  private async find(key: string): Promise<Principal | undefined> {
    const found = await this.ledger.prisma.apiKey
      .findUnique({ where: { digest: digestOf(key), revokedAt: null }, include: { principal: true } })
      .catch((error: unknown) => {
        const cause = messageOf(error).trim().split('\n').at(-1) ?? '';
        throw new VarveError('UNAVAILABLE', `The key could not be checked: ${cause}`);
      });
    if (!found) return undefined;
    const { id, name, digest } = found.principal;
    return { id, name: name ?? ERASED, digest: Buffer.from(digest).toString('hex') };
  }
}
