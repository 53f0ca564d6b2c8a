import type { Intake } from '#ingest';
import type { Ledger } from '#ledger';
import { VarveError } from '#model';
import { Stage } from './stage.js';
import { PROPOSALS, story } from './story.js';

export { PERSONAS } from './cast.js';
export { questions } from './questions.js';

/**
 * Plays the bank's story into an empty store, and gives the number of runs. A store that holds the whole story
 * already is left as it is.
 */
export async function loadBank(
  ledger: Ledger,
  intake: Intake,
  onProgress: (share: number, day: string) => void,
): Promise<number> {
  const stage = new Stage(ledger, intake);
  const { simulated, commit } = await ledger.status();
  // The story ends with its last proposal.
  if (simulated && (await stage.review.find(PROPOSALS))) return 0;
  if (commit > 0) {
    const state = simulated
      ? 'holds a demo that was stopped while loading. Delete it'
      : 'holds a store that is not the demo. Leave it';
    throw new VarveError('CONFLICT', `The data folder ${state}, or give the demo another with --data.`);
  }

  const scenes = story();
  await ledger.simulate(
    () => stage.now,
    async () => {
      for (const [index, { at, play }] of scenes.entries()) {
        stage.now = at;
        await play(stage);
        onProgress(index / scenes.length, stage.calendar.day(at));
      }
    },
  );
  return stage.events / 2;
}
