import { type CommitNote, type Draft, type Ledger, releaseBases } from '#ledger';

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
export async function eraseEvents(
  ledger: Ledger,
  ids: readonly number[],
  note: CommitNote,
  mayGoOn: (draft: Draft) => Promise<boolean> = () => Promise.resolve(true),
): Promise<ErasedEvents | null> {
  for (;;) {
    const outcome = await ledger.write(async (draft) => {
      if (!(await mayGoOn(draft))) return null;
      if (!(await releaseBases(draft.session, ids))) return 'again';
      const erased = await draft.erase({ kind: 'EVENT', ids });
      return { commit: (await draft.seal(note))?.number ?? null, count: erased.length };
    });
    if (outcome !== 'again') return outcome;
  }
}
