import { type CommitNote, type Draft, type Erasing, type Ledger, releaseBases } from '#ledger';
import { maskBody } from '#openlineage';

/** As many as intake puts in one commit, so that it never waits long behind one of these. */
export const EVENTS_A_COMMIT = 1000;

export interface ErasedEvents {
  readonly commit: number | null;
  readonly count: number;
}

/**
 * Erases the bodies of a commit's worth of events. Those that are no dictionary are best erased first, which spares
 * packing them again. Gives null, and erases nothing, where `mayGoOn` says no.
 */
export function eraseEvents(
  ledger: Ledger,
  ids: readonly number[],
  note: CommitNote,
  mayGoOn?: (draft: Draft) => Promise<boolean>,
): Promise<ErasedEvents | null> {
  return changeBodies(ledger, { kind: 'EVENT', ids }, note, mayGoOn);
}

/** The same, but only their secrets go. */
export function maskEvents(
  ledger: Ledger,
  ids: readonly number[],
  note: CommitNote,
): Promise<ErasedEvents | null> {
  return changeBodies(ledger, { kind: 'SECRET', ids, rewrite: maskBody }, note);
}

async function changeBodies(
  ledger: Ledger,
  erasing: Erasing & { readonly ids: readonly number[] },
  note: CommitNote,
  mayGoOn: (draft: Draft) => Promise<boolean> = () => Promise.resolve(true),
): Promise<ErasedEvents | null> {
  for (;;) {
    const outcome = await ledger.write(async (draft) => {
      if (!(await mayGoOn(draft))) return null;
      if (!(await releaseBases(draft.session, erasing.ids))) return 'again';
      const erased = await draft.erase(erasing);
      return { commit: (await draft.seal(note))?.number ?? null, count: erased.length };
    });
    if (outcome !== 'again') return outcome;
  }
}
