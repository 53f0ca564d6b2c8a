import type { Principal } from '#ledger';
import { VarveError } from '#model';
import { splitBatch } from '#openlineage';
import type { Intake } from './intake.js';
import type { Reject, Rejects } from './rejects.js';
import type { Sender } from './sender.js';
import { sift } from './sift.js';

export interface ReplayResult {
  /** The ids that have left the list. */
  readonly accepted: number[];
  readonly refused: Reject[];
}

/** Sends rejects through intake again. */
export class Replay {
  constructor(
    private readonly rejects: Rejects,
    private readonly intake: Intake,
    private readonly report: (error: unknown) => void,
  ) {}

  /** Oldest first; all of them where no ids are given. A mended body is the caller's word, and is sent as theirs. */
  async run(ids: readonly number[] | null, mended: string | null, caller: Principal): Promise<ReplayResult> {
    if (mended !== null && ids?.length !== 1) {
      throw new VarveError('BAD_USER_INPUT', 'A mended body needs the id of exactly one reject.');
    }
    const result: ReplayResult = { accepted: [], refused: [] };
    for (const reject of (await this.rejects.chosen(ids)).reverse()) {
      const kept = await this.rejects.bodyOf(reject.id);
      const body = mended ?? kept;
      if (body === null) {
        result.refused.push(reject);
        continue;
      }
      const unchanged = body.trim() === kept?.trim();
      const reason = await this.send(body, unchanged ? await this.rejects.senderOf(reject) : caller);
      if (reason === null) {
        await this.rejects.remove([reject]);
        result.accepted.push(reject.id);
      } else {
        result.refused.push(await this.rejects.restate(reject, unchanged ? reason : `as mended: ${reason}`));
      }
    }
    return result;
  }

  /** Gives the first reason, or null if all was stored. A body is one event or a batch, wherever it came in. */
  private async send(body: string, sender: Sender): Promise<string | null> {
    if (sender.namespaces?.length === 0) return `${sender.name} is not a producer`;
    const isBatch = body.trimStart().startsWith('[');
    let texts: string[];
    try {
      texts = isBatch ? splitBatch(body) : [body];
    } catch (error) {
      if (error instanceof VarveError) return error.message;
      throw error;
    }
    const events = texts.map((text, index) => ({ text, index }));
    const [first] = await sift(events, { intake: this.intake, sender, report: this.report });
    if (!first) return null;
    const [{ index }, reason] = first;
    return isBatch ? `[${index}]: ${reason}` : reason;
  }
}
