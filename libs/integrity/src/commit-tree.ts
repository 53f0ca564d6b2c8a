import type { Sql } from '#ledger';
import { EMPTY_ROOT, halvesOf, leafHash, nodeHash, type Range, rootOf } from '#merkle';
import { VarveError } from '#model';

/** Narrower subtrees are hashed from their commits each time. */
const STORED_WIDTH = 512;

/** Commit `n` is leaf `n - 1`, and the leaf is the 32 bytes of its digest. */
export const leafOfCommit = (digest: string): Buffer => leafHash(Buffer.from(digest, 'hex'));

/**
 * The Merkle tree over the commits' stored digests. A complete subtree never changes, so whichever server first
 * needs its hash stores it, with no lock and no work for intake.
 */
export class CommitTree {
  constructor(private readonly sql: Sql) {}

  async hashOf(range: Range): Promise<Buffer> {
    const width = range.end - range.start;
    if (width === 0) return EMPTY_ROOT;
    if (width < STORED_WIDTH || !Number.isInteger(Math.log2(width))) return this.compute(range);
    const [stored] = await this.sql.rows<{ hash: Buffer }>(
      'SELECT hash FROM subtrees WHERE last_commit = $1 AND width = $2',
      [range.end, width],
    );
    if (stored) return stored.hash;
    const hash = await this.compute(range);
    await this.sql.rows('INSERT INTO subtrees VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
      range.end,
      width,
      hash,
    ]);
    return hash;
  }

  async hashesOf(ranges: readonly Range[]): Promise<Buffer[]> {
    const hashes: Buffer[] = [];
    for (const range of ranges) hashes.push(await this.hashOf(range));
    return hashes;
  }

  private async compute(range: Range): Promise<Buffer> {
    const { start, end } = range;
    if (end - start > STORED_WIDTH) {
      const [left, right] = halvesOf(range);
      return nodeHash(await this.hashOf(left), await this.hashOf(right));
    }
    const rows = await this.sql.rows<{ digest: Buffer }>(
      'SELECT digest FROM commits WHERE number > $1 AND number <= $2 ORDER BY number',
      [start, end],
    );
    if (rows.length === end - start) return rootOf(rows.map(({ digest }) => leafHash(digest)));
    throw new VarveError('CONFLICT', `A commit from ${start + 1} to ${end} is missing. Run varve verify.`);
  }
}
