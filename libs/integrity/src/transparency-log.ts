import { commitDigest, type CommitParts, type Ledger, publishedParts } from '#ledger';
import {
  consistencyRanges,
  fromBase64,
  inclusionRanges,
  type SigningKey,
  toBase64,
  type TreeHead,
  verifyConsistency,
  verifyInclusion,
} from '#merkle';
import { VarveError } from '#model';
import { CommitTree, leafOfCommit } from './commit-tree.js';
import type { Signer } from './signer.js';

// Hashes of the tree are base64, as in a checkpoint. The ledger's digests are hex.

export interface SignedCheckpoint {
  /** The number of the last commit that it covers. */
  readonly size: number;
  readonly root: string;
  /** The checkpoint itself: a signed note. */
  readonly note: string;
  readonly publicKey: string;
}

export interface InclusionProof {
  readonly commit: CommitParts;
  readonly digest: string;
  readonly size: number;
  readonly hashes: readonly string[];
}

export interface ConsistencyProof {
  readonly from: number;
  readonly to: number;
  readonly hashes: readonly string[];
}

const decoded = (hashes: readonly string[]): Buffer[] =>
  hashes.map((hash) => fromBase64(hash) ?? Buffer.of());

/** Whether the commit, with its digest worked out from its parts, is in the tree. Needs no server. */
export function provesInclusion(
  tree: TreeHead,
  { commit, hashes }: Pick<InclusionProof, 'commit' | 'hashes'>,
): boolean {
  return verifyInclusion(tree, commit.number - 1, leafOfCommit(commitDigest(commit)), decoded(hashes));
}

/** Whether the tree extends the old one. Needs no server. */
export function provesConsistency(old: TreeHead, tree: TreeHead, hashes: readonly string[]): boolean {
  return verifyConsistency(old, tree, decoded(hashes));
}

/** The ledger as a transparency log: checkpoints, and proofs against them. */
export class TransparencyLog {
  private readonly tree: CommitTree;

  constructor(
    private readonly ledger: Ledger,
    private readonly signer: Signer,
  ) {
    this.tree = new CommitTree(ledger.sql);
  }

  /** Of the latest commit. */
  async checkpoint(): Promise<SignedCheckpoint> {
    const tree = await this.latestTree();
    // Asked after the tree, so that no key signs a tree that holds its own replacement.
    return this.signed(tree, await this.signer.key());
  }

  signed(tree: TreeHead, key: SigningKey): SignedCheckpoint {
    const note = this.signer.signTree(tree, key);
    return { size: tree.size, root: toBase64(tree.root), note, publicKey: key.verifier.text };
  }

  /** Refuses a ledger that does not extend the last checkpoint signed. */
  async latestTree(): Promise<TreeHead> {
    // Read before the head, so that another server cannot have signed a later one in between.
    const last = this.signer.lastCheckpoint();
    const size = await this.size();
    const tree = { size, root: await this.tree.hashOf({ start: 0, end: size }) };
    if (last && !(await this.extends(last, tree))) {
      throw new VarveError(
        'CONFLICT',
        `The ledger does not extend the checkpoint last signed, of commit ${last.size}, so no new one is signed. ` +
          `Run varve verify. If the store was restored or replaced on purpose, move ${this.signer.checkpointPath} away.`,
      );
    }
    return tree;
  }

  /** That a commit is in the tree of `size` commits, the latest unless given. */
  async inclusion(number: number, size?: number | null): Promise<InclusionProof> {
    size = await this.size(size);
    const commit = number <= size ? await publishedParts(this.ledger.sql, number) : undefined;
    if (!commit) throw new VarveError('NOT_FOUND', `There is no commit ${number} among the first ${size}.`);
    const hashes = await this.tree.hashesOf(inclusionRanges(number - 1, size));
    return { commit, digest: commitDigest(commit), size, hashes: hashes.map(toBase64) };
  }

  /** That the tree of `to` commits, the latest unless given, extends the tree of `from`. */
  async consistency(from: number, to?: number | null): Promise<ConsistencyProof> {
    to = await this.size(to);
    if (from < 1 || from > to)
      throw new VarveError('BAD_USER_INPUT', `from: ${from} is not among the commits 1 to ${to}.`);
    return { from, to, hashes: (await this.tree.hashesOf(consistencyRanges(from, to))).map(toBase64) };
  }

  private async extends(old: TreeHead, tree: TreeHead): Promise<boolean> {
    if (old.size > tree.size) return false;
    // Stored subtrees could hide a rewritten chain, but its last digest cannot stay the same.
    const [inclusion, consistency] = [
      await this.inclusion(old.size, old.size),
      await this.consistency(old.size, tree.size),
    ];
    return provesInclusion(old, inclusion) && provesConsistency(old, tree, consistency.hashes);
  }

  private async size(commit?: number | null): Promise<number> {
    return (await this.ledger.moments().resolve({ commit })).head.number;
  }
}
