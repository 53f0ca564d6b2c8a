import { asUuid } from '#model';
import { bytea, fromNullableColumn, type Sql, toColumn } from './database/sql.js';
import { newSalt, saltedDigest } from './seals.js';

/** Whoever sends an event or makes a commit. */
export interface Principal {
  readonly id: number;
  readonly name: string;
  readonly digest: string;
}

/** What stands in for a name or a text that has been erased. */
export const ERASED = '(erased)';

/** The id by which claims refer to a principal. It outlives the erasure of the name, and does not give it away. */
export const subjectOfPrincipal = ({ digest }: Principal): string => asUuid(digest);

export async function findPrincipal(sql: Sql, name: string): Promise<Principal | undefined> {
  return (await select(sql, 'name = $1', toColumn(name)))[0];
}

/** Finds the principal of this name, making it if there is none. */
export async function principalNamed(sql: Sql, name: string): Promise<Principal> {
  const found = await findPrincipal(sql, name);
  if (found) return found;
  const salt = newSalt();
  await sql.rows('INSERT INTO principals (name, salt, digest) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
    toColumn(name),
    bytea(salt),
    bytea(saltedDigest(salt, name)),
  ]);
  return principalNamed(sql, name);
}

export async function principalsBySubject(
  sql: Sql,
  subjects: readonly string[],
): Promise<Map<string, Principal>> {
  const condition = `encode(substring(digest FOR 16), 'hex')::uuid = ANY($1::uuid[])`;
  const found = subjects.length === 0 ? [] : await select(sql, condition, subjects);
  return new Map(found.map((principal) => [subjectOfPrincipal(principal), principal]));
}

async function select(sql: Sql, condition: string, parameter: unknown): Promise<Principal[]> {
  const rows = await sql.rows<{ id: number; name: string | null; digest: string }>(
    `SELECT id, name, encode(digest, 'hex') AS digest FROM principals WHERE ${condition}`,
    [parameter],
  );
  return rows.map((row) => ({ ...row, name: fromNullableColumn(row.name) ?? ERASED }));
}
