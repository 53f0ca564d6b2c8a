import pg from 'pg';
import { codeOf, messageOf, VarveError } from '#model';
import { DUMPED, LEFT_OUT } from '../dump/tables.js';
import type { Connection } from './database.js';

const INSUFFICIENT_PRIVILEGE = '42501';
const NAMES_SHOWN = 5;

const DATA_RIGHTS = {
  TABLES: 'SELECT, INSERT, UPDATE, DELETE',
  SEQUENCES: 'USAGE, SELECT',
  FUNCTIONS: 'EXECUTE',
};

/** Says what to do where the database has refused a role, and gives any other error as it is. */
export function explainDenial(error: unknown, cure: string): unknown {
  if (codeOf(error) !== INSUFFICIENT_PRIVILEGE) return error;
  return new VarveError('STORE_INCOMPATIBLE', `The database says: ${messageOf(error)}. ${cure}`);
}

/** The default privileges extend the rights to whatever a later migration of the same owner makes. */
export async function grantDataRights(connection: Connection, schema: string, role: string): Promise<void> {
  const [found] = await connection.rows<{ owns: boolean }>(
    `SELECT r.oid = relowner AS owns FROM pg_roles r, pg_class c WHERE rolname = $1 AND c.oid = 'commits'::regclass`,
    [role],
  );
  if (!found) throw new VarveError('NOT_FOUND', `The database has no role "${role}". Create it first.`);
  if (found.owns)
    throw new VarveError(
      'BAD_USER_INPUT',
      `The role "${role}" owns the store. Name the role that will serve it.`,
    );
  const place = pg.escapeIdentifier(schema);
  const grantee = pg.escapeIdentifier(role);
  const grants = Object.entries(DATA_RIGHTS).map(
    ([kind, rights]) => `
      GRANT ${rights} ON ALL ${kind} IN SCHEMA ${place} TO ${grantee};
      ALTER DEFAULT PRIVILEGES IN SCHEMA ${place} GRANT ${rights} ON ${kind} TO ${grantee};`,
  );
  await connection.script(`
    GRANT USAGE ON SCHEMA ${place} TO ${grantee}; ${grants.join('')}
    REVOKE INSERT, UPDATE, DELETE ON _prisma_migrations FROM ${grantee}`);
  // One who may not give a right gets only a warning from GRANT.
  await requireDataRights(connection, role);
}

/**
 * A missing right would otherwise show only when some request needs it. That to a sequence would not show at all,
 * and leave the sequence's place out of backups.
 */
export async function requireDataRights(connection: Connection, role: string | null = null): Promise<void> {
  const lacking = await connection.rows<{ role: string; name: string }>(
    `WITH tables AS (SELECT name, to_regclass(name) AS oid FROM unnest($1::text[]) AS name),
       asked AS (SELECT coalesce($3::name, current_user) AS role)
     SELECT role, 'the schema ' || current_schema() AS name FROM asked
       WHERE NOT has_schema_privilege(role, current_schema(), 'USAGE')
     UNION SELECT role, name FROM asked, tables, unnest($2::text[]) AS privilege
       WHERE NOT has_table_privilege(role, oid, privilege)
     UNION SELECT role, relname FROM asked, tables
       JOIN pg_depend ON refclassid = 'pg_class'::regclass AND classid = refclassid AND refobjid = tables.oid
       JOIN pg_class sequence ON sequence.oid = objid
       WHERE CASE WHEN relkind = 'S' THEN NOT has_sequence_privilege(role, sequence.oid, 'USAGE') END
     ORDER BY 2`,
    [[...DUMPED, ...LEFT_OUT], DATA_RIGHTS.TABLES.split(', '), role],
  );
  const [first] = lacking;
  if (!first) return;
  const names = lacking.slice(0, NAMES_SHOWN).map(({ name }) => name);
  const more = lacking.length > NAMES_SHOWN ? ` and ${lacking.length - NAMES_SHOWN} more` : '';
  throw new VarveError(
    'STORE_INCOMPATIBLE',
    `The role ${first.role} lacks rights to ${names.join(', ')}${more}. ` +
      `Run varve migrate --grant ${first.role} with the role of the schema's owner in DATABASE_URL.`,
  );
}
