// The Merkle tree of RFC 6962. Sizes can pass 2^32, so nothing here uses bit operators.
import { hash } from 'node:crypto';

export const HASH_BYTES = 32;
export const EMPTY_ROOT: Buffer = hash('sha256', '', 'buffer');

/** The leaves from `start` up to, but without, `end`. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

export function leafHash(leaf: Uint8Array): Buffer {
  return hash('sha256', Buffer.concat([Uint8Array.of(0), leaf]), 'buffer');
}

export function nodeHash(left: Uint8Array, right: Uint8Array): Buffer {
  return hash('sha256', Buffer.concat([Uint8Array.of(1), left, right]), 'buffer');
}

/** The two subtrees of a range of several leaves. The left has the largest power of two that leaves any over. */
export function halvesOf({ start, end }: Range): [Range, Range] {
  let width = 1;
  while (width * 2 < end - start) width *= 2;
  return [
    { start, end: start + width },
    { start: start + width, end },
  ];
}

/** A tree that grows leaf by leaf, and holds only the roots of its complete subtrees, the largest first. */
export class Frontier {
  constructor(
    public size = 0,
    readonly hashes: Buffer[] = [],
  ) {}

  /** `onSubtree` hears of each subtree that the leaf completes. */
  append(hashOfLeaf: Buffer, onSubtree?: (range: Range, hash: Buffer) => void): void {
    const end = ++this.size;
    let joined = hashOfLeaf;
    for (let width = 2; end % width === 0; width *= 2) {
      joined = nodeHash(this.hashes.pop() ?? EMPTY_ROOT, joined);
      onSubtree?.({ start: end - width, end }, joined);
    }
    this.hashes.push(joined);
  }

  root(): Buffer {
    return this.size === 0 ? EMPTY_ROOT : this.hashes.reduceRight((right, left) => nodeHash(left, right));
  }
}

export function rootOf(leafHashes: readonly Buffer[]): Buffer {
  const frontier = new Frontier();
  for (const leaf of leafHashes) frontier.append(leaf);
  return frontier.root();
}
