import type { Database } from './database/database.js';
import { bytea, toColumn } from './database/sql.js';
import { newSalt, saltedDigest } from './seals.js';

/** Whoever sends an event or makes a commit. */
export interface Principal {
  readonly id: number;
  readonly name: string;
  readonly digest: string;
}

/** What stands in for a name or a text that has been erased. */
export const ERASED = '(erased)';

/** Finds the principal of this name, making it if there is none. */
export async function principalNamed(database: Database, name: string): Promise<Principal> {
  const salt = newSalt();
  const found = await database.prisma.principal.findUnique({ where: { name: toColumn(name) } });
  if (found) return { id: found.id, name, digest: Buffer.from(found.digest).toString('hex') };
  await database.rows(
    'INSERT INTO principals (name, salt, digest) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING',
    [toColumn(name), bytea(salt), bytea(saltedDigest(salt, name))],
  );
  return principalNamed(database, name);
}
