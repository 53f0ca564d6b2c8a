import { sha256 } from '#model';
import { DATASET_FACETS, INPUT_FACETS, JOB_FACETS, OUTPUT_FACETS } from './facet-schemas.js';
import { PER_RUN_FACETS, readFacets, type StatedRunFacets } from './facets.js';
import { isObject } from './issues.js';
import { withoutParameters } from './run-parameters.js';

const PER_RUN = Object.fromEntries(PER_RUN_FACETS.map((key) => [key, DATASET_FACETS[key]]));

/**
 * A digest of all that a run event's statement is made from, which leaves out row counts, data versions, custom
 * facets and the parameters in its SQL. What it leaves out is checked here. Null where that, or the event's shape, needs the full reading.
 */
export function gistOf(sent: Record<string, unknown>, run: StatedRunFacets): string | null {
  const warnings: string[] = [];
  const lasting = (facets: unknown, standard: object): unknown => {
    if (!isObject(facets)) return facets;
    return Object.entries(facets).map(([key, facet]) => {
      if (key === 'sql' && isObject(facet) && typeof facet.query === 'string')
        return [key, { ...facet, query: withoutParameters(facet.query) }];
      const matters = Object.hasOwn(standard, key) && !Object.hasOwn(PER_RUN, key);
      return matters || !isObject(facet) ? [key, facet] : [key];
    });
  };
  const ofDatasets = (datasets: unknown): unknown =>
    Array.isArray(datasets)
      ? datasets.map((dataset: unknown) => {
          if (!isObject(dataset)) return [dataset];
          readFacets(dataset.inputFacets, INPUT_FACETS, '', warnings);
          readFacets(dataset.outputFacets, OUTPUT_FACETS, '', warnings);
          readFacets(dataset.facets, PER_RUN, '', warnings);
          return [dataset.namespace, dataset.name, lasting(dataset.facets, DATASET_FACETS)];
        })
      : datasets;
  const { job } = sent;
  if (!isObject(job)) return null;
  readFacets(job.facets, {}, '', warnings);
  const parts = [
    (run.parent ?? run.parentRun)?.job,
    run.extractionError,
    [job.namespace, job.name, lasting(job.facets, JOB_FACETS)],
    ofDatasets(sent.inputs),
    ofDatasets(sent.outputs),
  ];
  return warnings.length > 0 ? null : sha256(JSON.stringify(parts));
}
