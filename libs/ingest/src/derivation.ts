import type { Sql } from '#ledger';
import type { NodeId } from '#model';

/**
 * The version of the rules that read events and turn them into claims. Raise it with any change that makes stored
 * events give other statements, runs or claims, and every store will derive itself again.
 */
export const RULES_VERSION = 2;

/** How far today's rules have derived a store. */
export interface Derivation {
  readonly complete: boolean;
  /** Sources are derived in the order of their ids, and this is the last one that is done. */
  readonly lastSource: NodeId | null;
}

export async function derivationOf(sql: Sql): Promise<Derivation> {
  const [found] = await sql.rows<Derivation>(
    'SELECT complete, last_source AS "lastSource" FROM derivations WHERE rules_version = $1',
    [RULES_VERSION],
  );
  return found ?? { complete: false, lastSource: null };
}

export async function saveDerivation(sql: Sql, { complete, lastSource }: Derivation): Promise<void> {
  await sql.rows(
    `INSERT INTO derivations (rules_version, last_source, complete) VALUES ($1, $2, $3)
     ON CONFLICT (rules_version) DO UPDATE SET last_source = $2, complete = $3`,
    [RULES_VERSION, lastSource, complete],
  );
}

/** Gives the newest version of the rules that has derived the whole store. */
export async function rulesVersionOf(sql: Sql): Promise<number> {
  const [found] = await sql.rows<{ version: number }>(
    'SELECT coalesce(max(rules_version), 1) AS version FROM derivations WHERE complete',
  );
  return found?.version ?? 1;
}

export function isDerived(source: NodeId, { complete, lastSource }: Derivation): boolean {
  return complete || (lastSource !== null && source <= lastSource);
}
