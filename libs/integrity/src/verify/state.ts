import { z } from 'zod';
import { VarveError } from '#model';

const whole = z.number().int().nonnegative();

const counts = z.object({ commits: whole, events: whole, claims: whole, values: whole, indexRows: whole });
const erased = z.object({
  texts: whole,
  events: whole,
  expiredEvents: whole,
  reasons: whole,
  principals: whole,
  proposals: whole,
  rejects: whole,
  names: whole,
  maskedEvents: whole,
});

/** All that a verification carries from step to step. The client holds it, so any server can take the next. */
const state = z.object({
  /** Where the ledger stood at the start. What is committed later is left for the next verification. */
  pinned: z.object({ commit: whole, lastEvent: whole, lastClaim: whole, lastContent: whole }),
  /** The checkpoint that the server had last signed. */
  signed: z.object({ size: whole, root: z.base64() }).nullable(),
  stage: whole,
  /** The key of the last row that the stage has checked. */
  after: z.array(z.union([z.number().int(), z.string().max(36)])).max(3),
  /** The Merkle tree so far. Null once a commit is missing. */
  frontier: z.array(z.base64()).max(64).nullable(),
  /** Rows of an index that are accounted for, less those that it holds. */
  balance: z.object({ links: z.number().int(), mentions: z.number().int() }),
  checked: counts,
  erased,
  jobsPassedOver: whole,
  faultCount: whole,
});

export type State = z.infer<typeof state>;
export type Pinned = State['pinned'];

export function initialState(pinned: Pinned, signed: State['signed']): State {
  return {
    ...{ pinned, signed, stage: 0, after: [], frontier: [], balance: { links: 0, mentions: 0 } },
    checked: { commits: 0, events: 0, claims: 0, values: 0, indexRows: 0 },
    erased: {
      texts: 0,
      events: 0,
      expiredEvents: 0,
      reasons: 0,
      principals: 0,
      proposals: 0,
      rejects: 0,
      names: 0,
      maskedEvents: 0,
    },
    jobsPassedOver: 0,
    faultCount: 0,
  };
}

export const cursorOf = (of: State): string => Buffer.from(JSON.stringify(of)).toString('base64url');

export function stateOf(cursor: string): State {
  try {
    return state.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw new VarveError('BAD_USER_INPUT', 'after: this is not the cursor of a verification.');
  }
}
