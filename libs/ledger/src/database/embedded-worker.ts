// Runs PGlite on a thread of its own, since it blocks the event loop, and speaks PostgreSQL's wire protocol
// over the thread's message port. No socket is opened: PGlite's would let anyone in as the superuser.
import { existsSync, fsyncSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { syncPath } from '#folder';

export interface Start {
  readonly folder: string;
  /** Not on a restart: a store that has vanished must not come back empty. */
  readonly mayCreate: boolean;
}
export type ToWorker = { readonly connection: number; readonly bytes: Uint8Array } | 'close';
export type FromWorker =
  { readonly connection: number; readonly bytes: Uint8Array } | { readonly failure: string } | 'ready';

/** The part of Emscripten's file system that gains an fsync. */
interface EmscriptenNodeFs {
  stream_ops: { fsync?: (stream: { nfd?: number; node: unknown }) => number };
  realPath(node: unknown): string;
  tryFSOperation(operation: () => void): void;
}

const send = (message: FromWorker): void => parentPort?.postMessage(message);

/** Ends this thread at once. PGlite would catch an exception, and go on with a database that has given up. */
function fail(failure: string): never {
  send({ failure });
  process.exit(1);
}

/** Any further lines of a message begin with a tab, so no text that it quotes can pass for this. */
const LAST_WORDS = /^\d[^[]*\[\d+\] (?:PANIC|FATAL): +(.*)/;

/** PGlite's file system ignores fsync, so a power cut would lose acknowledged commits. */
class DurableFs extends NodeFS {
  override async init(...[pg, options]: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(pg, options);
    const addFsync = (module: unknown): void => {
      const { NODEFS } = module as { NODEFS: EmscriptenNodeFs };
      NODEFS.stream_ops.fsync = ({ nfd, node }) => {
        NODEFS.tryFSOperation(() => (nfd === undefined ? syncPath(NODEFS.realPath(node)) : fsyncSync(nfd)));
        return 0;
      };
    };
    const endings = {
      printErr(line: string): void {
        const words = LAST_WORDS.exec(line)?.[1];
        if (words !== undefined) fail(words);
      },
      onAbort: (cause: unknown) => fail(`it aborted ${String(cause)}`.trim()),
    };
    return {
      emscriptenOpts: { ...emscriptenOpts, ...endings, preRun: [...(emscriptenOpts.preRun ?? []), addFsync] },
    };
  }
}

const SETTINGS = ['wal_sync_method=fsync', 'default_statistics_target=10', 'random_page_cost=1.1'];

/** Builds the cluster beside its place and moves it in, so that an interrupted first start leaves nothing. */
async function create(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create({ fs: new NodeFS(draft) })).close();
  for (const entry of readdirSync(draft, { recursive: true, encoding: 'utf8' })) syncPath(join(draft, entry));
  syncPath(draft);
  renameSync(draft, folder);
  syncPath(dirname(folder));
}

const { folder, mayCreate } = workerData as Start;
if (mayCreate && !existsSync(folder)) await create(folder);
if (!existsSync(join(folder, 'PG_VERSION'))) throw new Error(`${folder} holds no database`);
const database = await PGlite.create({
  fs: new DurableFs(folder),
  startParams: [
    ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
  ],
});

async function handle(message: ToWorker): Promise<void> {
  if (message === 'close') {
    await database.close();
    parentPort?.close();
    return;
  }
  // There is one backend, so a new connection must not inherit the last one's transaction or statements.
  const isStartup = message.bytes[0] === 0;
  if (isStartup) await database.exec('ROLLBACK; DEALLOCATE ALL');
  send({ connection: message.connection, bytes: await answerTo(message.bytes) });
}

/** Streamed, because PGlite's other raw calls also parse every row, and keep it for ever. */
async function answerTo(request: Uint8Array): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  // Each part is a view of the database's memory, which the next one overwrites.
  await database.execProtocolRawStream(request, { onRawData: (part) => parts.push(part.slice()) });
  return new Uint8Array(Buffer.concat(parts));
}

let handling = Promise.resolve();
parentPort?.on('message', (message: ToWorker) => {
  handling = handling.then(() => handle(message));
});
send('ready');
