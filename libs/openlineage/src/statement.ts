import { mergeFieldLinks, type Name, type NodeId, settle, sortedUnique, type Statement } from '#model';
import { columnLinks, exactEdges, withCoarse } from './edges.js';
import { extractionErrorFacts, scannedBlindSpotFacts } from './blind-spots.js';
import type { JobFacets, SentDataset, StatedRunFacets } from './facets.js';
import { datasetFacts, jobFacts } from './facts.js';
import { isDropped, lifecycleOf, unfilledOf } from './lifecycle.js';
import { Names } from './names.js';
import { ColumnSources } from './sources.js';

interface SentJob {
  readonly job: Name & { readonly facets: JobFacets; readonly facetKeys: readonly string[] };
  /** Null for a JobEvent. */
  readonly run: StatedRunFacets | null;
  readonly inputs: readonly SentDataset[];
  readonly outputs: readonly SentDataset[];
}

export function jobStatement({ job, run, inputs, outputs }: SentJob): Statement {
  const names = new Names();
  const subject = names.job(job);
  const ids = (datasets: readonly SentDataset[]): NodeId[] =>
    sortedUnique(datasets.map((dataset) => names.dataset(dataset)));
  const written = outputs.filter((output) => !isDropped(output));
  const { lineage, jobType, varve_scan: scan } = job.facets;
  const withdrawn = lineage === null && run === null && inputs.length + outputs.length === 0;
  const sources = new ColumnSources(inputs, outputs);
  const failures = run?.extractionError;
  const said = {
    subject,
    inputs: ids(inputs),
    outputs: ids(written),
    ...lifecycleOf(outputs, names),
    ...unfilledOf(written, inputs, job.facets.sql?.query ?? '', names),
    columns: mergeFieldLinks(written.flatMap((output) => columnLinks(output, names, sources))),
    ...((lineage || withdrawn) && {
      exact: withCoarse(exactEdges(lineage?.entries ?? [], subject, names), scan, false, names),
    }),
    ...(scan?.guesses && {
      guessed: withCoarse(exactEdges(scan.guesses, subject, names), scan, true, names),
    }),
    facts: settle([
      ...jobFacts(subject, job.facets, run, names),
      ...extractionErrorFacts(subject, failures),
      ...(run === null ? scannedBlindSpotFacts(subject, scan, names) : []),
      ...inputs.flatMap((input) => datasetFacts(input, 'read', names)),
      // A dropped table comes with an empty schema, which says nothing of the table that will replace it.
      ...outputs.flatMap((output) =>
        datasetFacts(isDropped(output) ? symlinksOnly(output) : output, 'written', names),
      ),
    ]),
    facets: facetKeys([
      [subject, job],
      ...[...inputs, ...outputs].map((one) => [names.dataset(one), one] as const),
    ]),
    ...(/^(STREAMING|SERVICE)$/i.test(jobType?.processingType ?? '') && { continuous: true as const }),
    ...((failures?.failedTasks ?? 0) + (failures?.errors?.length ?? 0) > 0 && { incomplete: true as const }),
  };
  return { ...said, nodes: names.all() };
}

export function datasetStatement(dataset: SentDataset): Statement {
  const names = new Names();
  const subject = names.dataset(dataset);
  const { lineage, columnLineage } = dataset.facets;
  const entry = { type: 'DATASET' as const, namespace: dataset.namespace, name: dataset.name, ...lineage };
  const statesSources = lineage !== undefined || columnLineage !== undefined;
  const exact = lineage
    ? exactEdges([entry], null, names)
    : { links: [], fields: columnLinks(dataset, names, new ColumnSources([], [dataset])) };
  const facts = settle(datasetFacts(dataset, 'written', names));
  return {
    subject,
    inputs: [],
    outputs: [],
    columns: [],
    ...lifecycleOf([dataset], names),
    ...(statesSources && { exact }),
    facts,
    facets: facetKeys([[subject, dataset]]),
    nodes: names.all(),
  };
}

function facetKeys(
  carriers: readonly (readonly [NodeId, Pick<SentDataset, 'facetKeys'>])[],
): Record<NodeId, string[]> {
  const keys: Record<NodeId, string[]> = {};
  for (const [id, { facetKeys: own }] of carriers)
    if (own.length > 0) keys[id] = sortedUnique([...(keys[id] ?? []), ...own]);
  return keys;
}

function symlinksOnly(dataset: SentDataset): SentDataset {
  return { ...dataset, facets: { symlinks: dataset.facets.symlinks } };
}
