import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '#model';

export interface ProcessIdentity {
  readonly pid: number;
  readonly host: string;
  /** When the process started, where the system tells; a process id alone can be reused. */
  readonly started: string | null;
}

export function thisProcess(): ProcessIdentity {
  return { pid: process.pid, host: hostname(), started: startOf(process.pid) };
}

/** Whether that very process is running on this host. */
export function isRunning({ pid, host, started }: ProcessIdentity): boolean {
  if (host !== hostname()) return false;
  if (started !== null) return startOf(pid) === started;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** From Linux's /proc. Null elsewhere, and for a process that has ended. */
function startOf(pid: number): string | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return state === 'Z' ? null : `${boot} ${fields[18] ?? ''}`;
  } catch {
    return null;
  }
}
