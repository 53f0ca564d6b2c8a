import { linkSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { codeOf, greatest, VarveError } from '#model';
import { isRunning, type ProcessIdentity, thisProcess } from './process-identity.js';

// The embedded database has no lock of its own, and two processes in one folder lose rows. Lock files are
// numbered: whoever creates the next number holds the folder, so two processes that both find a dead holder
// cannot both take over.

const HEARTBEAT_MS = 2000;
/** A holder on another host or in another container cannot be asked, so its heartbeat has to stop. */
const SILENCE_MS = 20_000;

export class FolderLock {
  private readonly heartbeat: NodeJS.Timeout;

  private constructor(private readonly path: string) {
    this.heartbeat = setInterval(() => this.beat(), HEARTBEAT_MS).unref();
  }

  static take(folder: string): FolderLock {
    for (;;) {
      const latest = latestNumber(folder);
      const holder = liveHolder(pathOf(folder, latest));
      if (holder) {
        throw new VarveError(
          'STORE_LOCKED',
          `The store in ${folder} is in use by process ${holder.pid} on ${holder.host}. Stop it, or choose another --data.`,
        );
      }
      const path = pathOf(folder, latest + 1);
      if (createExclusively(path) && latestNumber(folder) === latest + 1) {
        for (const number of numbersIn(folder))
          if (number <= latest) rmSync(pathOf(folder, number), { force: true });
        return new FolderLock(path);
      }
    }
  }

  /** Empties the file rather than removing it, so that its number is never used again. */
  release(): void {
    clearInterval(this.heartbeat);
    try {
      writeFileSync(this.path, '');
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
    }
  }

  private beat(): void {
    try {
      utimesSync(this.path, new Date(), new Date());
    } catch {
      // A missed beat is harmless, and a lost folder shows in the database's own errors.
    }
  }
}

const pathOf = (folder: string, number: number): string => join(folder, `lock.${number}`);

function numbersIn(folder: string): number[] {
  return readdirSync(folder).flatMap((name) => (/^lock\.\d+$/.test(name) ? [Number(name.slice(5))] : []));
}

const latestNumber = (folder: string): number => greatest([0, ...numbersIn(folder)]);

/** Links a finished file into place, so that nobody ever reads a half-written lock. */
function createExclusively(path: string): boolean {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(thisProcess()));
  try {
    linkSync(draft, path);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft);
  }
}

function liveHolder(path: string): ProcessIdentity | null {
  try {
    const holder = JSON.parse(readFileSync(path, 'utf8')) as ProcessIdentity;
    const alive =
      holder.host === hostname() ? isRunning(holder) : Date.now() - statSync(path).mtimeMs < SILENCE_MS;
    return alive ? holder : null;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === undefined) return null;
    throw error;
  }
}
