/** How to choose among members of one name by their paths. */
import { greatest } from '#model';

export function best<T>(items: readonly T[], scoreOf: (item: T) => number): readonly T[] {
  if (items.length < 2) return items;
  const scores = items.map(scoreOf);
  const highest = greatest(scores);
  return items.filter((_, index) => scores[index] === highest);
}

export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

export const sharedFolders = (a: string, b: string): number =>
  leadingMatches(folderOf(a).split('/'), folderOf(b).split('/'));

/** A path's folders as a library's qualifiers. Some exports name a file `PROD.JCL(PAY01)`. */
const qualifiersOf = (path: string): string[] =>
  path
    .toUpperCase()
    .replace(/\([^()]*\)[^/]*$|\/?[^/(]*$/, '')
    .split(/[/.]/);

/** How many of a library's last qualifiers are the last folders of a path. */
export function likeness(path: string, library: string): number {
  return leadingMatches(qualifiersOf(path).reverse(), library.split('.').reverse());
}

/** A load library is never named quite like its source, so any qualifier in common counts. */
export function sharedQualifiers(path: string, library: string): number {
  const qualifiers = qualifiersOf(path);
  return library.split('.').filter((qualifier) => qualifiers.includes(qualifier)).length;
}

function leadingMatches(a: readonly string[], b: readonly string[]): number {
  const differs = a.findIndex((part, index) => part !== b[index]);
  return differs === -1 ? a.length : differs;
}
