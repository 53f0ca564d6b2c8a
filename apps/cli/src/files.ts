import { codeOf, messageOf, VarveError } from '#model';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder',
};

export function unreadable(path: string, error: unknown): VarveError {
  return new VarveError(
    'BAD_USER_INPUT',
    `Cannot read ${path}: ${REASONS[codeOf(error) ?? ''] ?? messageOf(error)}`,
  );
}
