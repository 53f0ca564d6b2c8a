import { resolve } from 'node:path';
import { Duplex } from 'node:stream';
import { Worker } from 'node:worker_threads';
import { DataFolder, FolderLock, packagePath } from '#folder';
import { messageOf, VarveError } from '#model';
import { Database } from './database.js';
import type { FromWorker, Start, ToWorker } from './embedded-worker.js';
import { newerStoreError, STORE_FORMAT } from './migrations.js';
import { localSource } from './pool.js';

const WORKER = packagePath('dist/libs/ledger/src/database/embedded-worker.js');
/** From a failure to the next start. */
const RESTART_MS = 1000;

/** The embedded database, in a folder that this process holds alone. */
export class EmbeddedDatabase extends Database {
  private constructor(
    private readonly thread: DatabaseThread,
    private readonly lock: FolderLock,
  ) {
    // One connection, lent to one user at a time, is what keeps transactions from interleaving.
    const local = { host: 'embedded', user: 'postgres', database: 'postgres', ssl: false };
    super(localSource({ ...local, max: 1, idleTimeoutMillis: 0, stream: () => thread.connect() }));
  }

  static async open(path: string): Promise<EmbeddedDatabase> {
    const folder = new DataFolder(path);
    // Merely starting the database writes to its files, so the format is also kept outside them.
    checkFormat(folder);
    folder.create();
    const lock = FolderLock.take(path);
    try {
      if (checkFormat(folder) < STORE_FORMAT) folder.setFormat(STORE_FORMAT);
      return new EmbeddedDatabase(await DatabaseThread.start(resolve(path, 'postgres')), lock);
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /**
   * Does the work of the background processes that PGlite lacks. Without checkpoints its log would grow for
   * ever. `before` and `after` count the store's events and claims around a commit.
   */
  async maintain(before: number, after: number): Promise<void> {
    const quarterGrowths = (size: number): number =>
      Math.floor(Math.log(Math.max(size, 1000)) / Math.log(1.25));
    if (quarterGrowths(after) > quarterGrowths(before)) {
      for (const table of ['links', 'claims', 'runs', 'events', 'contents', 'nodes', 'commits']) {
        await this.script(`VACUUM ANALYZE ${table}`);
      }
    }
    if (Math.floor(after / 10_000) > Math.floor(before / 10_000)) await this.script('CHECKPOINT');
  }

  override async close(): Promise<void> {
    await super.close();
    await this.thread.stop();
    this.lock.release();
  }
}

function checkFormat(folder: DataFolder): number {
  const format = folder.format() ?? 0;
  if (format <= STORE_FORMAT) return format;
  throw newerStoreError(`its format is ${format}, and this one reads up to ${STORE_FORMAT}`);
}

/** A database that panics, as on a full disk, takes its thread with it. The next one recovers from the log. */
class DatabaseThread {
  private worker: Worker | null = null;
  private socket: ThreadSocket | null = null;
  private failure = { error: new Error('it has stopped'), at: -Infinity };

  private constructor(private readonly folder: string) {}

  static async start(folder: string): Promise<DatabaseThread> {
    const thread = new DatabaseThread(folder);
    const worker = thread.spawn({ folder, mayCreate: true });
    await new Promise<void>((ready, fail) => {
      worker.on('message', (message: FromWorker) => message === 'ready' && ready());
      worker.on('exit', () => {
        const { message } = thread.failure.error;
        fail(new VarveError('UNAVAILABLE', `The database in ${folder} did not start: ${message}`));
      });
    });
    return thread;
  }

  connect(): Duplex {
    if (!this.worker && performance.now() - this.failure.at > RESTART_MS)
      this.spawn({ folder: this.folder, mayCreate: false });
    this.socket = new ThreadSocket((this.socket?.connection ?? 0) + 1, (message) => {
      if (this.worker) this.worker.postMessage(message);
      else this.socket?.destroy(this.failure.error);
    });
    return this.socket;
  }

  async stop(): Promise<void> {
    const { worker } = this;
    if (!worker) return;
    worker.postMessage('close' satisfies ToWorker);
    await new Promise((done) => worker.once('exit', done));
  }

  private spawn(workerData: Start): Worker {
    let error = new Error('it has stopped');
    this.worker = new Worker(WORKER, { workerData, execArgv: [] })
      .on('message', (message: FromWorker) => {
        if (message === 'ready') return;
        if ('failure' in message) error = new Error(message.failure);
        else if (message.connection === this.socket?.connection) this.socket.receive(message.bytes);
      })
      .on('error', (cause) => (error = new Error(messageOf(cause))))
      .on('exit', () => {
        this.worker = null;
        this.failure = { error, at: performance.now() };
        this.socket?.destroy(error);
      });
    return this.worker;
  }
}

/** What `pg` takes for a TCP socket. It writes whole protocol messages, and corks those of one query. */
class ThreadSocket extends Duplex {
  constructor(
    readonly connection: number,
    private readonly post: (message: ToWorker) => void,
  ) {
    super();
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  // There is no network to tune, and the thread keeps the process alive.
  readonly setNoDelay = (): this => this;
  readonly ref = (): this => this;
  readonly unref = (): this => this;

  receive(bytes: Uint8Array): void {
    if (bytes.length > 0) this.push(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  }

  override _read(): void {
    // Answers are pushed as they come.
  }

  override _writev(writes: { chunk: Buffer }[], done: () => void): void {
    this.post({
      connection: this.connection,
      bytes: new Uint8Array(Buffer.concat(writes.map(({ chunk }) => chunk))),
    });
    done();
  }

  override _final(done: () => void): void {
    this.push(null);
    done();
  }
}
