import type { Ledger } from '#ledger';
import { Frontier, toBase64 } from '#merkle';
import { messageOf, VarveError } from '#model';
import type { Signer } from '../signer.js';
import { checkBounds } from './bounds.js';
import { CLAIMS } from './claims.js';
import { COMMITS } from './commits.js';
import { CONTENTS } from './contents.js';
import { EVENTS } from './events.js';
import { NAMES } from './names.js';
import { KEYS, PRINCIPALS, PROPOSALS } from './people.js';
import { RUNS } from './runs.js';
import type { Inspection, Stage } from './stage.js';
import { cursorOf, initialState, type State, stateOf } from './state.js';
import { STRAYS } from './strays.js';

const STAGES: readonly Stage[] = [
  COMMITS,
  PRINCIPALS,
  CONTENTS,
  CLAIMS,
  EVENTS,
  ...STRAYS,
  ...NAMES,
  KEYS,
  PROPOSALS,
  RUNS,
];

/** Further faults are only counted. */
export const MAX_FAULTS = 100;

export interface Fault {
  readonly place: string;
  readonly message: string;
}

/** The counts cover all steps so far, and `faults` this step alone. */
export interface VerificationStep extends Pick<
  State,
  'checked' | 'erased' | 'faultCount' | 'jobsPassedOver'
> {
  readonly commit: number;
  readonly nextCursor: string | null;
  readonly stage: string | null;
  readonly progress: number;
  readonly faults: readonly Fault[];
  /** Of the Merkle tree, worked out afresh. Null until the last step, and where a commit is missing. */
  readonly root: string | null;
}

/** Checks a store in steps, each of which reads a few pages. It takes no lock, and keeps nothing between steps. */
export class Verifier {
  constructor(
    private readonly ledger: Ledger,
    private readonly signer: Signer,
  ) {}

  /** Reads at least one page, and further ones until the time is up. */
  async step(cursor: string | null, milliseconds: number): Promise<VerificationStep> {
    const deadline = performance.now() + milliseconds;
    const faults: Fault[] = [];
    const faultsOf =
      (of: State): Inspection['fault'] =>
      (place, message) => {
        if (++of.faultCount <= MAX_FAULTS) faults.push({ place, message });
      };
    const state = cursor === null ? await this.begin(faultsOf) : stateOf(cursor);
    for (let stage = STAGES[state.stage]; stage; stage = STAGES[state.stage]) {
      const after = await this.page(stage, state, faultsOf(state));
      state.after = after ?? [];
      if (!after) state.stage++;
      if (performance.now() >= deadline) break;
    }
    const { pinned, frontier, checked, erased, faultCount, jobsPassedOver } = state;
    const next = STAGES[state.stage];
    const tree =
      frontier &&
      new Frontier(
        pinned.commit,
        frontier.map((hash) => Buffer.from(hash, 'base64')),
      );
    return {
      ...{ commit: pinned.commit, faults, faultCount, checked, erased, jobsPassedOver },
      nextCursor: next ? cursorOf(state) : null,
      stage: next?.name ?? null,
      progress: progressOf(state),
      root: next || !tree ? null : toBase64(tree.root()),
    };
  }

  private begin(faultsOf: (state: State) => Inspection['fault']): Promise<State> {
    // Read before the head, so that no server can have signed a later one in between.
    const signed = this.signer.lastCheckpoint();
    return this.ledger.inspect(async (snapshot, latest) => {
      const { sql } = snapshot.session;
      const [contents] = await sql.rows<{ last: number }>(
        'SELECT greatest(max(id), 0) AS last FROM contents',
      );
      const [commit = 0, lastEvent = 0, lastClaim = 0] = [
        latest.number,
        latest.lastEvent,
        latest.lastClaim,
      ].map((last) => Math.max(last, 0));
      const state = initialState(
        { commit, lastEvent, lastClaim, lastContent: contents?.last ?? 0 },
        signed && { size: signed.size, root: toBase64(signed.root) },
      );
      const fault = faultsOf(state);
      if (signed && signed.size > commit)
        fault(
          placeOfTail(commit, signed.size),
          'The ledger ends before the checkpoint that this server last signed.',
        );
      await checkBounds({ snapshot, sql, latest, state, fault });
      return state;
    });
  }

  /** Rows can be damaged in more ways than the stages foresee, and what cannot be checked has not passed. */
  private async page(stage: Stage, state: State, fault: Inspection['fault']): Promise<State['after'] | null> {
    try {
      return await this.ledger.inspect((snapshot, latest) =>
        stage.check({ snapshot, sql: snapshot.session.sql, latest, state, fault }),
      );
    } catch (error) {
      if (error instanceof VarveError) throw error;
      if (stage === COMMITS) state.frontier = null;
      const from = state.after.length > 0 ? ` after ${state.after.join(' ')}` : '';
      fault(stage.name + from, `The rest could not be checked: ${messageOf(error)}`);
      return null;
    }
  }
}

/** The commits that a checkpoint covers and the ledger lacks. */
function placeOfTail(last: number, covered: number): string {
  return covered === last + 1 ? `commit ${covered}` : `commits ${last + 1} to ${covered}`;
}

function progressOf(state: State): number {
  const weights = STAGES.map((stage) => 100 + (stage.weight?.(state.pinned) ?? 0));
  const share = Math.min(STAGES[state.stage]?.done?.(state) || 0, 1);
  const sum = (list: number[]): number => list.reduce((a, b) => a + b, 0);
  return (sum(weights.slice(0, state.stage)) + share * (weights[state.stage] ?? 0)) / sum(weights);
}
