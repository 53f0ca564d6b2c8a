import { groupBy, uniqueBy } from '#model';
import type { AllocatedJob } from '../jcl/allocation.js';
import type { Effect } from '../steps/effect.js';
import type { Estate } from '../steps/step-run.js';

/** The libraries of the system, the language runtime, Db2, CICS, IMS and MQ hold no program of the estate. */
const SYSTEM_LIBRARY = /^SYS1\.|\.(SCEE|SDSN|SDFH|SDFS|SCSQ|SIGY|RESLIB)[^.]*$/;
/** A library is odd where the usual one comes first in this many times as many jobs. */
const RARITY = 2;

/**
 * A program runs from the first library that holds it, so one in an emergency or a test library may not be the scanned
 * source at all. A job's siblings are the other jobs in its folder.
 */
export function noteOddLoadLibraries(
  runs: readonly { readonly job: AllocatedJob; readonly effects: readonly Effect[] }[],
  { cobol, notes }: Estate,
): void {
  const uses = runs.flatMap(({ job, effects }) => {
    const own = job.steps.flatMap((step, index) => {
      const program = effects[index]?.programs.find((name) => cobol.holdersOf(name).length > 0);
      const steplib = step.dds
        .get('STEPLIB')
        ?.flatMap((one) => (one.kind === 'dataset' ? [one.name.base] : []));
      const library = (steplib ?? job.loadLibraries).find((name) => !SYSTEM_LIBRARY.test(name));
      return program === undefined || library === undefined ? [] : { job, program, library, at: step.at };
    });
    return uniqueBy(own, ({ library }) => library);
  });
  for (const siblings of groupBy(uses, ({ job }) => job.at.file.replace(/[^/]*$/, '')).values()) {
    const [usual = [], ...others] = [...groupBy(siblings, ({ library }) => library).values()].sort(
      (a, b) => b.length - a.length,
    );
    for (const { job, program, library, at } of others
      .filter(({ length }) => length * RARITY <= usual.length)
      .flat())
      notes.find(
        'odd-load-library',
        `${job.name} looks for ${program} in ${library} first, where ${usual.length} jobs beside it use ${usual[0]?.library ?? ''}. What runs may not be this source.`,
        at,
      );
  }
}
