import { type InclusionProof, provesConsistency, provesInclusion, type SignedCheckpoint } from '#integrity';
import { count } from '#model';
import type { Dossier } from '../dossier.js';
import { type Discrepancy, discrepancies } from './compare.js';
import type { OpenedPack } from './open.js';

/** What a server says today of a pack's question and checkpoint. */
export interface Recheck {
  /** It is signed if the server holds the store's key. */
  readonly checkpoint: Pick<SignedCheckpoint, 'size' | 'root'> & Partial<SignedCheckpoint>;
  /** Null, as the dossier is, where the ledger is now shorter than the pack's checkpoint. */
  readonly consistency: readonly string[] | null;
  readonly dossier: Dossier | null;
  /** The erasures since the pack's "now". */
  readonly erasures: readonly InclusionProof[];
}

export interface Comparison {
  readonly size: number;
  readonly sameKey: boolean;
  /** Empty where the pack stands. */
  readonly faults: readonly string[];
  readonly differences: readonly Discrepancy[];
  /** The commits that account for the differences marked as erased. */
  readonly erasures: readonly number[];
}

/** Failures are read from the bodies of events, so one goes whole when its event is erased or expires. */
const FROM_BODIES = /^asKnown(Then|Now)\.runs\.failures/;

export function compareWithServer(
  pack: OpenedPack,
  { checkpoint, consistency, dossier, erasures }: Recheck,
): Comparison {
  const tree = { size: checkpoint.size, root: Buffer.from(checkpoint.root, 'base64') };
  const found = {
    size: tree.size,
    sameKey: checkpoint.publicKey === undefined || checkpoint.publicKey === pack.key.text,
    differences: [],
    erasures: [],
  };
  if (!consistency || !dossier)
    return {
      ...found,
      faults: [
        `The ledger ends at commit ${tree.size}, and the pack's checkpoint is of commit ${pack.checkpoint.size}. It has been cut, or is another ledger.`,
      ],
    };
  if (!provesConsistency(pack.checkpoint, tree, consistency))
    return {
      ...found,
      faults: [
        `The ledger does not extend the pack's checkpoint of commit ${pack.checkpoint.size}. It has been rewritten, or is another ledger.`,
      ],
    };

  const recorded = erasures
    .filter((proof) => proof.commit.kind === 'ERASURE' && provesInclusion(tree, proof))
    .map(({ commit }) => commit.number);
  const differences = discrepancies(pack.dossier, dossier).map((one) => ({
    ...one,
    erased: (one.erased || FROM_BODIES.test(one.where)) && recorded.length > 0,
  }));
  const unexplained = differences.filter(({ erased }) => !erased).length;
  const fault = `The same question now has another answer, in ${count(unexplained, 'place')} that no recorded erasure explains. "varve verify" checks the store itself.`;
  return { ...found, differences, erasures: recorded, faults: unexplained > 0 ? [fault] : [] };
}
