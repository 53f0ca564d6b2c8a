import { spawnSync } from 'node:child_process';

/** Gives the git commit that a folder is checked out at, with `-dirty` where its files differ from that commit's. */
export function sourceCommitOf(folder: string): string | undefined {
  const git = (...args: string[]): string | null => {
    // A repository's settings must not make a scan start a program.
    const options = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-C', folder];
    const { status, stdout } = spawnSync('git', [...options, ...args], {
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    });
    return status === 0 ? stdout.trim() : null;
  };
  // A folder may lie inside a repository that holds none of its files.
  if (!git('ls-tree', 'HEAD', '.')) return undefined;
  const commit = git('rev-parse', 'HEAD') ?? undefined;
  return (
    commit &&
    (git('status', '--porcelain', '--untracked-files=normal', '.') === '' ? commit : `${commit}-dirty`)
  );
}
