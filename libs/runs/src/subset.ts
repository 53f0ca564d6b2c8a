import { canonicalJson } from '#model';
import type { SentFacets } from '#openlineage';
import { entriesOf, listOf, textOf } from './sent.js';

/** The part of a dataset that a run read or wrote. Only subsets of one `form` can be compared. */
export interface Subset {
  readonly form: string;
  readonly parts: readonly string[];
}

/** How one subset lies to another. */
export type Lie = 'COVERS' | 'OVERLAPS' | 'APART' | 'UNKNOWN';

const LOCATIONS = 'locations';
const DATED = 'name ';
const OPAQUE = 'condition';

interface NamedInRun {
  readonly name: string;
  readonly sentAs: readonly string[];
  readonly facets: SentFacets;
}

/** Null for the whole dataset. */
export function subsetOf({ facets, name, sentAs }: NamedInRun): Subset | null {
  const { inputCondition, outputCondition } = entriesOf(facets.subset);
  const condition = entriesOf(inputCondition ?? outputCondition);
  return Object.keys(condition).length > 0 ? subsetIn(condition, name) : datedSubset(sentAs, name);
}

/** A naming rule makes one dataset of many dated files, and writing one of them leaves the others alone. */
export function datedSubset(sentAs: readonly string[], name: string): Subset | null {
  const dated = sentAs.filter((given) => digitsOf(given) !== digitsOf(name)).map((one) => one.toLowerCase());
  return dated.length > 0 ? { form: `${DATED}${dated[0]?.replace(/\d+/g, '0') ?? ''}`, parts: dated } : null;
}

export const isDated = (subset: Subset | null): boolean => subset?.form.startsWith(DATED) ?? false;

const digitsOf = (text: string): string => text.replace(/\D/g, '');

function subsetIn(condition: Readonly<Record<string, unknown>>, name: string): Subset | null {
  const locations = listOf(condition.locations).flatMap((one) => textOf(one)?.replace(/\/+$/, '') ?? []);
  if (locations.some((one) => one.endsWith(name.startsWith('/') ? name : `/${name}`))) return null;
  // Producers spell a store's scheme and host in several ways, so only paths are compared.
  if (locations.length > 0)
    return { form: LOCATIONS, parts: locations.map((one) => one.replace(/^[\w+.-]+:(\/\/[^/]*)?/, '')) };
  const partitions = listOf(condition.partitions).map((one) => entriesOf(entriesOf(one).dimensions));
  const [keys, ...otherKeys] = new Set(partitions.map((one) => Object.keys(one).sort().join()));
  if (!keys || otherKeys.length > 0) return { form: OPAQUE, parts: [canonicalJson(condition)] };
  const valuesOf = (partition: object): string =>
    canonicalJson(Object.fromEntries(Object.entries(partition).map(([key, one]) => [key, textOf(one)])));
  return { form: `partitions ${keys}`, parts: partitions.map(valuesOf) };
}

export function compareSubsets(a: Subset | null, b: Subset | null): Lie {
  if (a === null) return 'COVERS';
  if (a.form !== b?.form) return 'UNKNOWN';
  const [ours, theirs] = [new Set(a.parts), new Set(b.parts)];
  const isIn = (parts: ReadonlySet<string>) => (part: string) =>
    a.form === LOCATIONS ? foldersOf(part).some((folder) => parts.has(folder)) : parts.has(part);
  if (b.parts.every(isIn(ours))) return 'COVERS';
  if (b.parts.some(isIn(ours)) || a.parts.some(isIn(theirs))) return 'OVERLAPS';
  return a.form === OPAQUE ? 'UNKNOWN' : 'APART';
}

/** A path, and each folder that it is in. */
function foldersOf(path: string): string[] {
  const steps = path.split('/');
  return steps.map((_, index) => steps.slice(0, index + 1).join('/'));
}
