import { VarveError } from '#model';
import { Cluster } from './cluster.js';
import { Database } from './database.js';
import { EmbeddedDatabase } from './embedded.js';
import { migrate, STORE_FORMAT } from './migrations.js';
import { unavailable } from './outage.js';
import { requireOwnSessions } from './pooler.js';

/** A PostgreSQL server where a URL is given, else the embedded database in the folder. */
export interface StoreLocation {
  readonly dataDir: string;
  readonly databaseUrl?: string | undefined;
}

/** As it is, with no migration. */
export async function openDatabase({ dataDir, databaseUrl }: StoreLocation): Promise<Database> {
  if (!databaseUrl) return EmbeddedDatabase.open(dataDir);
  const cluster = new Cluster(databaseUrl);
  try {
    await requireOwnSessions(cluster);
    return new Database(cluster, await schemaOf(cluster));
  } catch (error) {
    await cluster.end();
    throw error instanceof VarveError ? error : unavailable(error);
  }
}

export interface Migration {
  readonly schema: string;
  readonly format: number;
  readonly applied: readonly string[];
}

/** Migrates the store and writes no row of its own, so that a backup can still be restored into a new one. */
export async function migrateStore(location: StoreLocation, grantees: readonly string[]): Promise<Migration> {
  const database = await openDatabase(location);
  try {
    return { schema: database.schema, format: STORE_FORMAT, applied: await migrate(database, grantees) };
  } finally {
    await database.close();
  }
}

async function schemaOf(cluster: Cluster): Promise<string> {
  const client = await cluster.connect();
  const { rows } = await cluster
    .query(
      client,
      `SELECT current_schema() AS schema, current_user AS role, current_setting('search_path') AS path`,
    )
    .finally(() => client.release());
  const [{ schema, role, path }] = rows as [{ schema: string | null; role: string; path: string }];
  if (schema !== null) return schema;
  throw new VarveError(
    'STORE_INCOMPATIBLE',
    `The search path (${path}) names no schema that exists and that the role ${role} may use. ` +
      `Create the schema, or have its owner run varve migrate --grant ${role}.`,
  );
}
