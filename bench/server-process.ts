import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';

const VARVE = fileURLToPath(new URL('../apps/cli/src/main.js', import.meta.url));
const BARE = fileURLToPath(new URL('bare-handler.js', import.meta.url));
const TICKS_A_SECOND = 100;
const DRAIN_MS = 15_000;

export interface Address {
  readonly url: string;
  readonly adminKey: string;
}

/** `varve serve` as users run it, asking for keys. */
export function startVarve(
  dataDir: string,
  databaseUrl: string | undefined,
  profileDir: string | undefined,
): ServerProcess {
  const profiling = profileDir ? ['--cpu-prof', '--cpu-prof-dir', profileDir] : [];
  return new ServerProcess(
    [...profiling, VARVE, 'serve', '--port', '0', '--json', '--data', dataDir],
    databaseUrl,
  );
}

export const startBareHandler = (databaseUrl: string): ServerProcess =>
  new ServerProcess([BARE], databaseUrl);

/** A server on loopback, in a process of its own. */
export class ServerProcess {
  private readonly child: ChildProcessByStdio<null, Readable, null>;
  private readonly ended: Promise<void>;

  constructor(args: readonly string[], databaseUrl: string | undefined) {
    this.child = spawn(process.execPath, args, {
      env: { ...process.env, DATABASE_URL: databaseUrl ?? '', VARVE_LOG_LEVEL: 'warn' },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    this.ended = new Promise((resolve) =>
      this.child.on('close', () => resolve()).on('error', () => resolve()),
    );
  }

  /** Resolves once the server is listening. */
  address(signal: AbortSignal): Promise<Address> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const cutShort = (): void => reject(new Error('The start was cut short.'));
      signal.addEventListener('abort', cutShort);
      void this.ended.then(() => {
        signal.removeEventListener('abort', cutShort);
        reject(new Error('The server ended before it was ready.'));
      });
      let printed = '';
      this.child.stdout.setEncoding('utf8').on('data', (text: string) => {
        printed += text;
        const object = /^\{$.*?^\}$/ms.exec(printed);
        if (object) resolve(JSON.parse(object[0]) as Address);
      });
    });
  }

  /** Null on a system without /proc. */
  peakRssBytes(): number | null {
    const status = `/proc/${String(this.child.pid)}/status`;
    const kilobytes = existsSync(status) && /^VmHWM:\s*(\d+) kB/m.exec(readFileSync(status, 'utf8'))?.[1];
    return kilobytes ? Number(kilobytes) * 1024 : null;
  }

  /** Of all its threads, which on a busy machine says more than the clock. Null on a system without /proc. */
  cpuSeconds(): number | null {
    const stat = `/proc/${String(this.child.pid)}/stat`;
    if (!existsSync(stat)) return null;
    const [user, system] = readFileSync(stat, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ')
      .slice(11, 13);
    return (Number(user) + Number(system)) / TICKS_A_SECOND;
  }

  async stop(): Promise<void> {
    this.child.kill('SIGTERM');
    const impatience = setTimeout(() => this.child.kill('SIGKILL'), DRAIN_MS);
    await this.ended;
    clearTimeout(impatience);
  }
}
