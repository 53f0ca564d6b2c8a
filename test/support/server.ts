import type { Persona } from '#access';
import { DataFolder } from '#folder';
import { readSettings, type RunningServer, startServer } from '#server';
import { Client } from './client.js';
import { newStore, type TestStore } from './store.js';

export class TestServer extends Client {
  constructor(
    readonly server: RunningServer,
    readonly location: TestStore,
    key: string,
  ) {
    super(server.url, key);
  }

  async stop() {
    await this.server.close();
    await this.location.remove();
  }
}

interface Options {
  store?: TestStore;
  env?: Record<string, string>;
  open?: boolean;
  personas?: Persona[];
  clock?: () => number;
  maxEdges?: number;
}

/** A real server in this process, on a new store unless one is given. */
export async function startTestServer({ store, env, open, personas, clock, maxEdges }: Options = {}) {
  const location = store ?? (await newStore());
  const server = await startServer({
    dataDir: location.dataDir,
    host: '127.0.0.1',
    ports: [0],
    access: open ? { mode: 'open' } : { mode: 'keys', personas },
    clock,
    maxEdges,
    settings: readSettings({ DATABASE_URL: location.databaseUrl, VARVE_LOG_LEVEL: 'warn', ...env }),
  });
  return new TestServer(server, location, new DataFolder(location.dataDir).adminKey() ?? '');
}

/** Runs the work against a server of its own. */
export async function withServer(work: (varve: TestServer) => Promise<void>, options?: Options) {
  const varve = await startTestServer(options);
  try {
    await work(varve);
  } finally {
    await varve.stop();
  }
}

/** One server for all the tests of a file, as a stand-in that is live from the first of them. */
export function sharedServer(options?: Options): TestServer {
  const varve = Object.create(TestServer.prototype);
  beforeAll(async () => void Object.assign(varve, await startTestServer(options)));
  afterAll(() => varve.stop());
  return varve;
}
