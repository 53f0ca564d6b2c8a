import { Socket } from 'node:net';
import pg from 'pg';

// Time is counted in ticks, so a stall of this process is never taken for the database's.
const TICK_MS = 500;
const QUIET_TICKS = 2;
const PROBE_TICKS = 6;
/** Before a query that is being worked on is asked after again. */
const TRUSTED_TICKS = 6;
/** The slowest link over which a long statement still counts as on its way. */
const BYTES_A_TICK = 2 ** 18;

const SILENT = 'it has stopped answering';

const BACKEND = `pid || ' ' || extract(epoch FROM backend_start)`;

/**
 * The other direction: the database ends the session of a server that has vanished, after 30 s, or that hangs in a
 * transaction. Its lock would hold up all other writers.
 */
const ENROL = `
  SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;
  SET tcp_user_timeout = '30s'; SET idle_in_transaction_session_timeout = '5min';
  SELECT ${BACKEND} AS backend FROM pg_stat_activity WHERE pid = pg_backend_pid()`;

interface Wait {
  bytesRead: number;
  quietTicks: number;
}

function socketOf(client: pg.ClientBase): Socket {
  if (client instanceof pg.Client && client.connection.stream instanceof Socket)
    return client.connection.stream;
  throw new Error('Only a connection over a socket can be watched');
}

/** Fails the query that is under way, if there is one. */
function cutOff(client: pg.ClientBase, reason: string): void {
  socketOf(client).destroy(new Error(reason));
}

/**
 * Ends connections to a PostgreSQL server that has gone silent, which TCP would keep for many minutes or for ever.
 * A query may rightly take any time, so it has no deadline: a new connection asks whether it is being worked on.
 */
export class Watchdog {
  private readonly waits = new Map<pg.ClientBase, Wait>();
  /** Every open connection, with what tells its process from all others, if its role may see that. */
  private readonly backends = new Map<pg.ClientBase, string | null>();
  private readonly idle = new WeakSet<pg.ClientBase>();
  private readonly timer = setInterval(() => this.tick(), TICK_MS).unref();
  private probe: { readonly client: pg.Client; ticks: number } | null = null;

  constructor(
    private readonly config: pg.ClientConfig,
    private readonly onSilence: (reason: string) => void,
  ) {}

  get isWatching(): boolean {
    return this.backends.size > 0;
  }

  /** Watches a connection once `prepare` has run. Until then it has a deadline, since a full pooler keeps it waiting. */
  async enrol(client: pg.ClientBase, timeoutMs: number, prepare: () => Promise<void>): Promise<void> {
    const deadline = setTimeout(() => {
      // An answer that came while this process was stalled is read first.
      const { bytesRead } = socketOf(client);
      setImmediate(() => {
        if (socketOf(client).bytesRead === bytesRead)
          cutOff(client, 'it does not answer a new connection, as when the pool of a pooler is full');
      });
    }, timeoutMs);
    try {
      await prepare();
      const results = await client.query<{ backend: string | null }>(ENROL);
      this.backends.set(client, [results].flat().at(-1)?.rows[0]?.backend ?? null);
      client.once('end', () => this.backends.delete(client));
    } finally {
      clearTimeout(deadline);
    }
  }

  async over<T>(client: pg.ClientBase, ask: () => Promise<T>): Promise<T> {
    const socket = socketOf(client);
    const { bytesRead, bytesWritten } = socket;
    const answer = ask();
    this.waits.set(client, { bytesRead, quietTicks: (bytesWritten - socket.bytesWritten) / BYTES_A_TICK });
    try {
      return await answer;
    } finally {
      this.waits.delete(client);
    }
  }

  /** Keeps track of which connections are lent out. */
  follow(pool: pg.Pool): void {
    pool.on('acquire', (client) => this.idle.delete(client));
    pool.on('release', (_error, client) => this.idle.add(client));
  }

  cutOffAll(reason: string): void {
    for (const client of this.backends.keys()) cutOff(client, reason);
    this.backends.clear();
  }

  /** Once the pool has ended. A silent server never closes its side, which would keep this process alive. */
  stop(): void {
    clearInterval(this.timer);
    for (const client of this.backends.keys()) socketOf(client).unref();
    if (this.probe) socketOf(this.probe.client).destroy();
  }

  private tick(): void {
    for (const [client, wait] of this.waits) {
      const { bytesRead } = socketOf(client);
      wait.quietTicks = bytesRead === wait.bytesRead ? wait.quietTicks + 1 : 0;
      wait.bytesRead = bytesRead;
    }
    if (this.probe) {
      if (++this.probe.ticks >= PROBE_TICKS) socketOf(this.probe.client).destroy();
      return;
    }
    const suspects = [...this.waits].filter(([, { quietTicks }]) => quietTicks >= QUIET_TICKS);
    if (suspects.length > 0) void this.examine(suspects);
  }

  private async examine(suspects: readonly [pg.ClientBase, Wait][]): Promise<void> {
    const read = new Map(suspects.map(([client]) => [client, socketOf(client).bytesRead]));
    const isStillQuiet = (client: pg.ClientBase): boolean => socketOf(client).bytesRead === read.get(client);
    const probe = new pg.Client(this.config);
    this.probe = { client: probe.on('error', () => undefined), ticks: 0 };
    let isConnected = false;
    try {
      await probe.connect();
      isConnected = true;
      const { rows } = await probe.query<{ backend: string }>(
        `SELECT ${BACKEND} AS backend FROM pg_stat_activity WHERE ${BACKEND} = ANY($1)
         AND (state NOT LIKE 'idle%' OR state_change > now() - interval '1 s') AND wait_event IS DISTINCT FROM 'ClientWrite'`,
        [suspects.map(([client]) => this.backends.get(client))],
      );
      const working = new Set(rows.map(({ backend }) => backend));
      const orphans: string[] = [];
      for (const [client] of suspects) {
        const backend = this.backends.get(client);
        if (!backend || working.has(backend) || !isStillQuiet(client)) continue;
        cutOff(client, SILENT);
        orphans.push(backend);
      }
      if (orphans.length === 0) return;
      // What lost these, such as a failover behind one address, has most likely lost the idle ones too.
      for (const client of this.backends.keys()) if (this.idle.has(client)) cutOff(client, SILENT);
      // One of them may hold the writers' lock.
      await probe.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE ${BACKEND} = ANY($1)`, [
        orphans,
      ]);
    } catch (error) {
      // A server that refuses one more connection is there all the same. So is a pooler that takes the connection
      // and has no room for its query.
      const isThere = isConnected || error instanceof pg.DatabaseError;
      if (!isThere && suspects.some(([client]) => isStillQuiet(client))) this.onSilence(SILENT);
    } finally {
      for (const [, wait] of suspects) wait.quietTicks = -TRUSTED_TICKS;
      await probe.end();
      this.probe = null;
    }
  }
}
