import { useState } from 'react';

interface Attempt {
  readonly run: (work: () => Promise<void>) => void;
  readonly isBusy: boolean;
  readonly error: Error | null;
}

/** One action at a time. Unlike a mutation of the query client, it keeps no copy of a key. */
export function useAttempt(): Attempt {
  const [state, setState] = useState<Omit<Attempt, 'run'>>({ isBusy: false, error: null });
  const run: Attempt['run'] = (work) => {
    if (state.isBusy) return;
    setState({ isBusy: true, error: null });
    work().then(
      () => setState({ isBusy: false, error: null }),
      (error: unknown) => setState({ isBusy: false, error: error as Error }),
    );
  };
  return { ...state, run };
}
