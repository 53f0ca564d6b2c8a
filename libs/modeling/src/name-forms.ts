// The ways in which producers spell one dataset differently.
import { fold, type Name, spell, STRIPS } from '#model';

const QUOTES = /["'`[\]]/g;
/** A file that an engine names by itself, or a pattern for files. One that a person named may well stand alone. */
const PART_FILE =
  /^(?:part[-_.](?:[mr]-)?\d.*|\d+[_.]\w.*|.*\*.*|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}.*)$/i;

export function stripped(name: string, strip: readonly (typeof STRIPS)[number][]): string {
  return spell([{ strip }], 'dataset', { namespace: '', name }).name;
}

/** Null unless the name is that of one of a folder's part files. */
export function folderOf(name: string): string | null {
  const slash = name.lastIndexOf('/');
  return slash > 0 && PART_FILE.test(name.slice(slash + 1)) ? name.slice(0, slash) : null;
}

/** Null unless the name is that of a file, however it is called, in a folder. */
export function folderOfAnyFile(name: string): string | null {
  const slash = name.lastIndexOf('/');
  return slash > 0 && /\.\p{L}\w{1,7}$/u.test(name.slice(slash)) ? name.slice(0, slash) : null;
}

/** Tells whether the first is a file in the second. */
export function liesIn(file: Name, folder: Name): boolean {
  const own = folderOfAnyFile(file.name);
  return own !== null && locationOf(file, tidied(own)) === locationOf(folder, tidied(folder.name));
}

export const withoutQuotes = (name: string): string => name.replace(QUOTES, '');

export const withoutSpareSlashes = (name: string): string => name.split(/[/\\]/).filter(Boolean).join('/');

/** The same for names that differ only in letter case, quotes and slashes. */
export const tidied = (name: string): string => withoutSpareSlashes(withoutQuotes(fold(name)));

/** The same for a dataset and its partitions, dated copies and part files too. */
export function stemOf(name: string): string {
  // BigQuery names a partition as `table$20260131`.
  const stem = stripped(name, STRIPS).replace(/\$$/, '');
  return tidied(folderOf(stem) ?? stem);
}

/** Producers do not agree on how much of a path belongs to the namespace, nor on Hadoop's schemes for S3. */
export function locationOf({ namespace }: Name, name: string): string {
  return `${tidied(namespace).replace(/^s3[an]:/, 's3:')}/${name}`;
}
