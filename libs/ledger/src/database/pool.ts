import pg from 'pg';

/** Where a database gets its connections. */
export interface ConnectionSource {
  connect(): Promise<pg.PoolClient>;
  query(client: pg.ClientBase, query: string | pg.QueryConfig): Promise<pg.QueryResult>;
  end(): Promise<void>;
}

// Statements are prepared once and planned without statistics on a new store, where a scan of a table would
// look cheapest and stay in use as it grew. An acknowledgement must be durable, whatever the server's default.
// The guards' functions keep the search path that they were made with, so it names the schema and never "$user".
export const SESSION = `
  SET jit = off; SET enable_seqscan = off; SET enable_bitmapscan = off; SET plan_cache_mode = force_generic_plan;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
  SELECT set_config('search_path', quote_ident(current_schema()), false) WHERE current_schema() IS NOT NULL`;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** A connection is lent only once `prepare` has run on it, and is closed if that fails. */
export function newPool(
  config: pg.PoolConfig,
  prepare: (client: pg.ClientBase) => Promise<unknown>,
): pg.Pool {
  const pool = new pg.Pool({
    ...config,
    types,
    // The pool awaits this, though its types do not say so.
    // eslint-disable-next-line @typescript-eslint/no-misused-promises
    onConnect: (client) => {
      // A broken connection is dropped and replaced; whoever was using it gets the error from their query.
      client.on('error', () => undefined);
      return prepare(client);
    },
  });
  return pool.on('error', () => undefined);
}

/** For a database on a thread of this process, whose end is always noticed. */
export function localSource(config: pg.PoolConfig): ConnectionSource {
  const pool = newPool(config, (client) => client.query(SESSION));
  return {
    connect: () => pool.connect(),
    query: (client, query) => client.query(query),
    end: () => pool.end(),
  };
}
