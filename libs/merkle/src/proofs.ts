import { halvesOf, HASH_BYTES, nodeHash, type Range } from './tree.js';

/** Walks from the root towards a leaf until it has `arrived`, and gives the subtrees passed by, the nearest first. */
function descend(
  size: number,
  leaf: number,
  arrived: (range: Range) => boolean,
): { reached: Range; siblings: Range[] } {
  const siblings: Range[] = [];
  let reached: Range = { start: 0, end: size };
  while (!arrived(reached)) {
    const [left, right] = halvesOf(reached);
    siblings.unshift(leaf < left.end ? right : left);
    reached = leaf < left.end ? left : right;
  }
  return { reached, siblings };
}

const areSizes = (...sizes: number[]): boolean =>
  sizes.every((size) => Number.isSafeInteger(size) && size >= 0);
const areHashes = (...hashes: Uint8Array[]): boolean => hashes.every(({ length }) => length === HASH_BYTES);
const same = (a: Uint8Array, b: Uint8Array): boolean => Buffer.compare(a, b) === 0;

/** The subtrees whose hashes prove that a leaf is in a tree. Needs `index < size`. */
export function inclusionRanges(index: number, size: number): Range[] {
  return descend(size, index, ({ start, end }) => end - start <= 1).siblings;
}

/** The subtrees whose hashes prove that a tree extends an older one. Needs `0 < oldSize <= size`. */
export function consistencyRanges(oldSize: number, size: number): Range[] {
  const { reached, siblings } = descend(size, oldSize - 1, ({ end }) => end <= oldSize);
  return reached.start === 0 ? siblings : [reached, ...siblings];
}

export interface TreeHead {
  readonly size: number;
  readonly root: Uint8Array;
}

export function verifyInclusion(
  tree: TreeHead,
  index: number,
  hashOfLeaf: Uint8Array,
  proof: readonly Uint8Array[],
): boolean {
  if (!areSizes(index, tree.size) || index >= tree.size || !areHashes(hashOfLeaf, ...proof)) return false;
  const ranges = inclusionRanges(index, tree.size);
  if (ranges.length !== proof.length) return false;
  const root = proof.reduce(
    (below, sibling, level) =>
      (ranges[level]?.start ?? 0) > index ? nodeHash(below, sibling) : nodeHash(sibling, below),
    hashOfLeaf,
  );
  return same(root, tree.root);
}

/** Every tree extends the empty one, so a proof of that shows nothing, and is refused. */
export function verifyConsistency(old: TreeHead, tree: TreeHead, proof: readonly Uint8Array[]): boolean {
  if (!areSizes(old.size, tree.size) || old.size === 0 || old.size > tree.size) return false;
  const ranges = consistencyRanges(old.size, tree.size);
  if (ranges.length !== proof.length || !areHashes(...proof)) return false;
  // The old root is the first hash, unless the proof begins with the old tree's last subtree.
  let [oldRoot, root] = [old.root, old.root];
  for (const [level, hash] of proof.entries()) {
    const end = ranges[level]?.end ?? 0;
    if (end === old.size) [oldRoot, root] = [hash, hash];
    else if (end > old.size) root = nodeHash(root, hash);
    else [oldRoot, root] = [nodeHash(hash, oldRoot), nodeHash(hash, root)];
  }
  return same(oldRoot, old.root) && same(root, tree.root);
}
