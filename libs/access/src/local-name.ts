import { userInfo } from 'node:os';

/** The name of the principal that stands for this machine's user, where no credential names one. */
export function localName(): string {
  try {
    return `local:${userInfo().username}`;
  } catch {
    // A container's user often has no entry in /etc/passwd.
    return `local:uid-${process.getuid?.() ?? 'unknown'}`;
  }
}
