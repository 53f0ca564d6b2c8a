import { type InclusionProof, type Signer, TransparencyLog } from '#integrity';
import type { Ledger } from '#ledger';
import { toBase64 } from '#merkle';
import { VarveError } from '#model';
import type { Question } from './dossier.js';
import { askAgain, dossierOf, type Subject } from './gather/gather.js';
import { fileNameOf } from './pack/manifest.js';
import type { Recheck } from './pack/recheck.js';
import { sealPack } from './pack/seal.js';
import { render } from './render/renderer.js';

const MAX_WAITING = 8;
const ERASURES_SHOWN = 100;

/** Makes packs, and answers their questions again. One at a time, since each may take much memory. */
export class Evidence {
  private readonly log: TransparencyLog;
  private last: Promise<unknown> = Promise.resolve();
  private waiting = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly signer: Signer,
  ) {
    this.log = new TransparencyLog(ledger, signer);
  }

  pack(subject: Subject, abandoned: AbortSignal): Promise<{ name: string; zip: Buffer }> {
    return this.inTurn(abandoned, async () => {
      // Asked first, so that a server that cannot sign says so before the long work.
      await this.signer.key();
      const { commit } = await this.ledger.latest();
      const dossier = await dossierOf(this.ledger, subject, this.ledger.zones.at(commit));
      const zip = await sealPack(dossier, await render(dossier, abandoned), this.log, this.signer);
      return { name: fileNameOf(dossier.question), zip };
    });
  }

  /** `size` is that of the pack's checkpoint. */
  recheck(question: Question, size: number, abandoned: AbortSignal): Promise<Recheck> {
    return this.inTurn(abandoned, async () => {
      const { ledger, log } = this;
      const tree = await log.latestTree();
      // An auditor's restored copy has no private key, and still has to answer.
      const key = await this.signer.keyIfHeld();
      const checkpoint = key ? log.signed(tree, key) : { size: tree.size, root: toBase64(tree.root) };
      if (checkpoint.size < size) return { checkpoint, consistency: null, dossier: null, erasures: [] };
      const { hashes } = await log.consistency(size, checkpoint.size);
      const rows = await ledger.sql.rows<{ number: number }>(
        `SELECT number FROM commits WHERE kind <> 'INTAKE' AND kind = 'ERASURE' AND number > $1 AND number <= $2
         ORDER BY number DESC LIMIT ${ERASURES_SHOWN}`,
        [question.nowCommit, checkpoint.size],
      );
      const erasures: InclusionProof[] = [];
      for (const { number } of rows.reverse()) erasures.push(await log.inclusion(number, checkpoint.size));
      return { checkpoint, consistency: hashes, dossier: await askAgain(ledger, question), erasures };
    });
  }

  private inTurn<T>(abandoned: AbortSignal, work: () => Promise<T>): Promise<T> {
    if (this.waiting >= MAX_WAITING)
      throw new VarveError('UNAVAILABLE', `${MAX_WAITING} packs are waiting to be made. Ask again shortly.`);
    this.waiting++;
    const result = this.last.then(() => {
      this.waiting--;
      abandoned.throwIfAborted();
      return work();
    });
    // Whatever came of it is not kept: a pack is large.
    this.last = result.then(
      () => null,
      () => null,
    );
    return result;
  }
}
