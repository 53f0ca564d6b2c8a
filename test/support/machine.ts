import { type ChildProcess, execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { codeOf } from '#model';

const isRoot = process.getuid?.() === 0;
/** What the tests fail to stop ends by itself. */
export const LIFETIME_MS = 15 * 60_000;

export async function until(what: string | (() => string), holds: () => unknown) {
  const deadline = Date.now() + 60_000;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Still not so: ${typeof what === 'string' ? what : what()}`);
    await sleep(100);
  }
}

export async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Outside the scratch folder, which PostgreSQL's user cannot enter. */
function openFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'varve-test-'));
  chmodSync(folder, 0o1777);
  return folder;
}

export const canMount = () =>
  isRoot && spawnSync('unshare', ['--mount', 'nsenter', '--version']).status === 0;

/** A file system of its own at `path`, seen only by programs run `under` it, and gone once they are. */
export async function smallDisk(megabytes: number) {
  const path = openFolder();
  const script = `mount -t tmpfs -o size=${megabytes}m tmpfs "$0" && echo && read -r _`;
  const holder = spawn('unshare', ['--mount', 'sh', '-c', script, path], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  await Promise.race([
    once(holder.stdout, 'data'),
    once(holder, 'close').then(() => Promise.reject(new Error('The disk was not mounted'))),
  ]);
  const fromOutside = `/proc/${holder.pid}/root${path}`;
  const filler = join(fromOutside, 'filler');
  return {
    path,
    fromOutside,
    under: ['nsenter', '--mount', `--target=${holder.pid}`],
    fill(megabytesLeft = 0) {
      try {
        for (;;) appendFileSync(filler, Buffer.alloc(2 ** 22));
      } catch (error) {
        if (codeOf(error) !== 'ENOSPC') throw error;
      }
      truncateSync(filler, statSync(filler).size - megabytesLeft * 2 ** 20);
    },
    free: () => rmSync(filler),
    async remove() {
      holder.stdin.end();
      await once(holder, 'close');
      rmSync(path, { recursive: true });
    },
  };
}

const VERSIONS = '/usr/lib/postgresql';
export const POSTGRES_PROGRAMS = (existsSync(VERSIONS) ? readdirSync(VERSIONS) : [])
  .sort((a, b) => Number(b) - Number(a))
  .map((version) => join(VERSIONS, version, 'bin'))
  .find((folder) => existsSync(join(folder, 'initdb')));

// PostgreSQL and PgBouncer refuse to run as root.
const asItsUser = isRoot ? ['setpriv', '--reuid=postgres', '--regid=postgres', '--clear-groups'] : [];

/** A running PostgreSQL server that a test may crash. With `standbyOf`, it streams from the server at that URL. */
export async function ownPostgres(disk?: { path: string; under: string[] }, standbyOf?: string) {
  const folder = disk?.path ?? openFolder();
  const [port] = await freePorts(1);
  const command = (name: string, args: string[]): [string, string[]] => {
    const [program, ...rest] = [...(disk?.under ?? []), ...asItsUser, join(POSTGRES_PROGRAMS!, name)];
    return [program, [...rest, '-D', join(folder, 'cluster'), ...args]];
  };
  const init = '-U varve -A trust -E UTF8 --no-locale --no-sync'.split(' ');
  const copy = ['--write-recovery-conf', '--checkpoint=fast', '--no-sync', `--dbname=${standbyOf}`];
  await promisify(execFile)(...(standbyOf ? command('pg_basebackup', copy) : command('initdb', init)), {
    cwd: '/',
  });

  let child: ChildProcess | undefined;
  const postgres = {
    url: `postgres://varve@127.0.0.1:${port}/postgres`,
    port,
    /** Puts a file into the cluster's folder, as the server's user and for it alone. */
    write(name: string, content: string | Buffer) {
      const path = join(folder, 'cluster', name);
      const { uid, gid } = statSync(join(folder, 'cluster'));
      writeFileSync(path, content, { mode: 0o600 });
      chownSync(path, uid, gid);
    },
    isRunning: () => child?.exitCode === null && child.signalCode === null,
    async start() {
      // Processes are killed here, never the machine, so nothing need wait for the disk.
      const settings = [
        'listen_addresses=127.0.0.1',
        'unix_socket_directories=',
        'fsync=off',
        `port=${port}`,
      ];
      const started = spawn(
        ...command(
          'postgres',
          settings.flatMap((setting) => ['-c', setting]),
        ),
        {
          cwd: '/',
          stdio: ['ignore', 'ignore', 'pipe'],
          timeout: LIFETIME_MS,
          killSignal: 'SIGQUIT',
        },
      );
      child = started;
      let log = '';
      await new Promise((ready, fail) => {
        started.stderr.setEncoding('utf8').on('data', (text) => {
          log = log.slice(-5000) + text;
          if (/ready to accept (read-only )?connections/.test(log)) ready(null);
        });
        started.on('error', fail).on('close', () => fail(new Error(`PostgreSQL ended: ${log}`)));
      });
    },
    /** With no checkpoint, so the next start recovers from the log. */
    async crash() {
      if (child?.kill('SIGQUIT')) await once(child, 'close');
    },
    async remove() {
      await postgres.crash();
      if (!disk) rmSync(folder, { recursive: true });
    },
  };
  await postgres.start();
  return postgres;
}

export const PGBOUNCER = ['/usr/sbin/pgbouncer', '/usr/bin/pgbouncer'].find((path) => existsSync(path));

/** PgBouncer before the database of this URL, with room for so many sessions. */
export async function ownPgBouncer(databaseUrl: string, poolSize: number, mode = 'session') {
  const folder = openFolder();
  const [port] = await freePorts(1);
  const url = new URL(databaseUrl);
  const password = url.password && `password=${decodeURIComponent(url.password)}`;
  const settings = [
    '[databases]',
    `* = host=${url.hostname} port=${url.port || 5432} user=${url.username} ${password}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    `default_pool_size = ${poolSize}`,
    `pool_mode = ${mode}`,
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), settings.join('\n'));
  const [program, ...args] = [...asItsUser, PGBOUNCER!, join(folder, 'pgbouncer.ini')];
  const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'], timeout: LIFETIME_MS });
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (log += text));
  await until(
    () => `PgBouncer is up: ${log}`,
    () => log.includes('process up'),
  );
  url.host = `127.0.0.1:${port}`;
  return {
    url: url.href,
    async remove() {
      if (child.kill('SIGKILL')) await once(child, 'close');
      rmSync(folder, { recursive: true });
    },
  };
}
