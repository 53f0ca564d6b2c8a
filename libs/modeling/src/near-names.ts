import type { GraphNode } from '#lineage';
import { byText, fold, getOrCreate, type Name, type NodeId, uniqueBy } from '#model';
import { fixForNames } from './fixes.js';
import { inEnvironments, type Likeness } from './likeness.js';
import { bestFirst, type Match, MATCHES_A_DATASET } from './match.js';
import {
  folderOf,
  folderOfAnyFile,
  liesIn,
  locationOf,
  stemOf,
  stripped,
  tidied,
  withoutQuotes,
  withoutSpareSlashes,
} from './name-forms.js';

/** A name that more namespaces than this have, such as `output`, picks none of them out. */
const COMMON = 20;

interface Written {
  readonly node: GraphNode;
  readonly name: Name;
}

/** A written name and a read one are near if they share a key. A file is near its folder, but not the folder's other files. */
export function keysOf(given: Name, role: 'written' | 'read'): string[] {
  const folder = folderOfAnyFile(given.name);
  const otherRole = role === 'read' ? 'written' : 'read';
  return [
    ...[tidied(given.name), stemOf(given.name)].flatMap((name, form) =>
      name === '' ? [] : [`${form} in ${locationOf(given, name)}`, `${form} anywhere ${name}`],
    ),
    `${role} folder ${locationOf(given, tidied(given.name))}`,
    ...(folder === null ? [] : [`${otherRole} folder ${locationOf(given, tidied(folder))}`]),
  ];
}

/** Finds the written datasets whose names are near a given one. A look-up costs the same however many there are. */
export class NearNames {
  /** By key, then by namespace. */
  private readonly index = new Map<string, Map<string, Written[]>>();

  constructor(
    written: readonly GraphNode[],
    private readonly modeled: ReadonlySet<NodeId>,
  ) {
    const all = written.flatMap((node) => node.names.map((name) => ({ node, name })));
    // Of a folder and its thousand partitions, the folder is the one to keep. Of dated names, the latest is.
    all.sort((a, b) => a.name.name.length - b.name.name.length || byText(b.name.name, a.name.name));
    for (const one of all) {
      for (const key of keysOf(one.name, 'written')) {
        const namespaces = getOrCreate(this.index, key, () => new Map<string, Written[]>());
        const kept = getOrCreate(namespaces, one.name.namespace, () => []);
        if (kept.length < MATCHES_A_DATASET) kept.push(one);
      }
    }
  }

  /** The likeliest first. Of those that one fix would join, only the best is given. */
  matchesFor(read: GraphNode): Match[] {
    const near = read.names.flatMap((own) =>
      uniqueBy(
        keysOf(own, 'read').flatMap((key) => this.writtenUnder(key)),
        (one) => one,
      )
        .filter(({ node }) => node.id !== read.id)
        .map((one) => ({ ...one, own, ...inEnvironments(likenessOfNear(one.name, own), one.name, own) })),
    );
    const matches = uniqueBy(
      near.sort((a, b) => b.score - a.score),
      ({ node }) => node.id,
    )
      .slice(0, MATCHES_A_DATASET)
      .map(({ node, name, own, score, reasons }) => {
        const fix = fixForNames(
          { ...name, isModeled: this.modeled.has(node.id) },
          { ...own, isModeled: this.modeled.has(read.id) },
        );
        return { from: node, to: read, score, reasons, fix };
      });
    return uniqueBy(matches, ({ fix }) => fix.yaml).sort(bestFirst);
  }

  private writtenUnder(key: string): Written[] {
    const namespaces = this.index.get(key);
    return namespaces && namespaces.size <= COMMON ? [...namespaces.values()].flat() : [];
  }
}

/** Each takes one kind of difference out of a name. */
const DIFFERENCES: readonly (Likeness & { without: (name: string) => string })[] = [
  {
    score: 0.95,
    reasons: ['the names differ in a partition of one folder'],
    without: (name) => stripped(name, ['partitions']),
  },
  { score: 0.85, reasons: ['the names differ in a date'], without: (name) => stripped(name, ['dates']) },
  {
    score: 0.8,
    reasons: ['the names differ in a month, a quarter or a week'],
    without: (name) => stripped(name, ['periods']),
  },
  {
    score: 0.9,
    reasons: ['the names differ in a file of one folder'],
    without: (name) => folderOf(name) ?? name,
  },
  { score: 0.98, reasons: ['the names differ in quotes'], without: withoutQuotes },
  { score: 0.98, reasons: ['the names differ in slashes'], without: withoutSpareSlashes },
  { score: 1, reasons: ['the names differ in letter case'], without: fold },
];

function likenessOfNear(a: Name, b: Name): Likeness {
  if (stemOf(a.name) !== stemOf(b.name) && (liesIn(a, b) || liesIn(b, a)))
    return { score: 0.7, reasons: ['the one is a file in the folder that is the other'] };
  const found: Likeness[] = [];
  const isElsewhere = locationOf(a, stemOf(a.name)) !== locationOf(b, stemOf(b.name));
  const isPathSplit = !isElsewhere && stemOf(a.name) !== stemOf(b.name);
  let names = [a, b].map(({ namespace, name }) => (isPathSplit ? `${namespace}/${name}` : name));
  for (const difference of DIFFERENCES) {
    if (names[0] === names[1]) break;
    const without = names.map(difference.without);
    if (isShownBy(names, without)) found.push(difference);
    names = without;
  }
  if (isElsewhere)
    found.push({
      score: 0.8,
      reasons: [`${found.length > 0 ? 'they are' : 'the same name'} in another namespace`],
    });
  else if (a.namespace !== b.namespace)
    found.push({ score: 0.98, reasons: ['the namespaces spell one place in two ways'] });
  return {
    score: found.reduce((score, one) => score * one.score, 1),
    reasons: found.flatMap(({ reasons }) => reasons),
  };
}

/** Capitals or a leading slash that both names have are no difference between them. */
function isShownBy(before: readonly string[], after: readonly string[]): boolean {
  const changed = before.filter((name, index) => name !== after[index]).length;
  return changed === 1 || (changed === 2 && after[0] === after[1]);
}
