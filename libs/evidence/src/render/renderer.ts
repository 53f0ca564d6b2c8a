import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { packagePath } from '#folder';
import { codeOf, VarveError } from '#model';
import type { Dossier } from '../dossier.js';

export const RENDERED = ['evidence.pdf', 'evidence.xlsx', 'dossier.json', 'prov.json'] as const;
export type Renderings = Record<(typeof RENDERED)[number], Uint8Array>;

const [TIME_LIMIT_S, MEMORY_LIMIT_MB] = [300, 2048];

/** Renders on a thread of its own, so that the server neither waits for it nor keeps its fonts and libraries. */
export async function render(dossier: Dossier, abandoned: AbortSignal): Promise<Renderings> {
  const worker = new Worker(packagePath('dist/libs/evidence/src/render/worker.js'), {
    workerData: JSON.stringify(dossier),
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MEMORY_LIMIT_MB },
  });
  const overdue = AbortSignal.timeout(TIME_LIMIT_S * 1000);
  try {
    const [renderings] = (await once(worker, 'message', {
      signal: AbortSignal.any([abandoned, overdue]),
    })) as [Renderings];
    return renderings;
  } catch (error) {
    if (!overdue.aborted && codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new VarveError(
      'TOO_LARGE',
      `This pack takes over ${overdue.aborted ? `${TIME_LIMIT_S} s` : `${MEMORY_LIMIT_MB} MB`} to render.`,
    );
  } finally {
    await worker.terminate();
  }
}
