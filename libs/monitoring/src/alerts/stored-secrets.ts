import type { Ledger, Sql } from '#ledger';
import { readState } from '../watch/state.js';
import type { Secrets, SecretsKey } from './secrets-key.js';

interface Row {
  readonly name: string;
  readonly secrets: string;
}

const rowsIn = (sql: Sql): Promise<Row[]> =>
  sql.rows('SELECT name, secrets FROM alert_targets ORDER BY name');

/** The secrets of each target. They are null for a locked target, which is one that the key does not open. */
export async function storedSecrets(sql: Sql, key: SecretsKey): Promise<Map<string, Secrets | null>> {
  const opened = new Map<string, Secrets | null>();
  for (const { name, secrets } of await rowsIn(sql))
    opened.set(name, (await key.decrypt(name, secrets))?.secrets ?? null);
  return opened;
}

export function lockedAmong(stored: ReadonlyMap<string, Secrets | null>): string[] {
  return [...stored].filter(([, secrets]) => secrets === null).map(([name]) => name);
}

/**
 * Makes the key, and encrypts with it whatever lies in the clear or under an earlier key. Gives the locked targets.
 * A `visitor` is a command whose data folder may be no server's. It makes no key for a store that has been served,
 * since the servers could not read what it encrypted.
 */
export async function protectSecrets(
  ledger: Ledger,
  key: SecretsKey,
  { isVisitor }: { isVisitor: boolean },
): Promise<string[]> {
  const { sql } = ledger;
  if (!isVisitor || (await readState(sql)).evaluatedAt === null) key.create();
  const locked: string[] = [];
  let hasChanged = false;
  for (const { name, secrets: stored } of await rowsIn(sql)) {
    const opened = await key.decrypt(name, stored);
    if (!opened) locked.push(name);
    if (!opened || opened.isCurrent || !key.exists()) continue;
    await sql.rows('UPDATE alert_targets SET secrets = $3 WHERE name = $1 AND secrets = $2', [
      name,
      stored,
      await key.encrypt(name, opened.secrets),
    ]);
    hasChanged = true;
  }
  if (hasChanged) {
    // An update leaves the old row in the table's file, and in the embedded store's write-ahead log.
    await sql.rows('VACUUM FULL alert_targets');
    await ledger.scrub();
  }
  return locked;
}
