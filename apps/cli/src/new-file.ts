import { randomUUID } from 'node:crypto';
import { accessSync, constants, lstatSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, messageOf, VarveError } from '#model';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder does not exist',
  EACCES: 'permission denied',
  ENOSPC: 'the disk is full',
};

function unwritable(path: string, error: unknown): VarveError {
  return new VarveError(
    'BAD_USER_INPUT',
    `Cannot write ${path}: ${REASONS[codeOf(error) ?? ''] ?? messageOf(error)}.`,
  );
}

/** For use before long work too, so that it is not done in vain. */
export function checkWritable(path: string, replace: boolean): void {
  try {
    accessSync(dirname(path), constants.W_OK);
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false || /[/\\]$/.test(path))
      throw new Error('it is not a file');
    if (!replace && lstatSync(path, { throwIfNoEntry: false }))
      throw new Error('it exists already. Give another --out, or --force to replace it');
  } catch (error) {
    throw unwritable(path, error);
  }
}

/** The file appears whole or not at all. */
export function writeNewFile(path: string, content: Buffer, replace: boolean): void {
  const draft = join(dirname(path), `.varve-${randomUUID()}.part`);
  try {
    writeFileSync(draft, content, { flush: true, flag: 'wx' });
    checkWritable(path, replace);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error instanceof VarveError ? error : unwritable(path, error);
  }
}
