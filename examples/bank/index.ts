import { readFileSync } from 'node:fs';
import { administrator } from '#access';
import { packagePath } from '#folder';
import type { Intake } from '#ingest';
import type { Ledger } from '#ledger';
import { VarveError } from '#model';
import { parseModel } from '#modeling';
import { Review } from '#review';
import { Calendar } from '#time';
import { story } from './story.js';

export { questions } from './story.js';

/**
 * Plays the bank's story into an empty store, through the real intake and modeling code, and gives the number of
 * runs. A store that holds the whole story already is left as it is.
 */
export async function loadBank(
  ledger: Ledger,
  intake: Intake,
  onProgress: (share: number, day: string) => void,
): Promise<number> {
  const scenes = story();
  const { simulated, commit } = await ledger.status();
  if (simulated && commit >= scenes.length) return 0;
  if (commit > 0) {
    const state = simulated
      ? 'holds a demo that was stopped while loading. Delete it'
      : 'holds a store that is not the demo. Leave it';
    throw new VarveError('CONFLICT', `The data folder ${state}, or give the demo another with --data.`);
  }

  const calendar = new Calendar();
  const review = new Review(ledger, calendar);
  const scheduler = await ledger.principal('airflow');
  let [now, events] = [0, 0];
  await ledger.simulate(
    () => now,
    async () => {
      for (const [index, scene] of scenes.entries()) {
        now = scene.at;
        if ('events' in scene) {
          const { accepted, failures } = await intake.acceptAll(scene.events, scheduler);
          if (failures[0]) throw new Error(`The demo's own event was refused: ${failures[0].reason}`);
          events += accepted;
        } else {
          const source = parseModel(
            readFileSync(packagePath('examples/bank/models', scene.modelFile), 'utf8'),
          );
          const actor = await ledger.principal(scene.actor);
          await review.apply(administrator(actor, false), source, { route: 'FILES' });
        }
        onProgress(index / scenes.length, calendar.day(now));
      }
    },
  );
  return events / 2;
}
