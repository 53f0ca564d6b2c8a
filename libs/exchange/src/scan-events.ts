import { isDirect, type Scan, type ScannedDataset, type ScannedEdge } from '#mainframe';
import {
  type Flow,
  flowOf,
  groupBy,
  hasEdges,
  inputsOf,
  isJob,
  mustGet,
  type Name,
  namedNode,
  type NodeId,
  outputsOf,
  sourcesIn,
  unique,
} from '#model';
import { eventSchema, facet, nameOf, PRODUCER } from './facets.js';
import { columnLineageFacet, exactSources } from './flow-facets.js';

const idOf = (dataset: Name): NodeId => namedNode('DATASET', dataset).id;

/**
 * A JobEvent for each JOB statement. A later event replaces an earlier one of its name, so each of several jobs that
 * share a name carries the edges of all. Provisional edges stay out of the standard facets, where they would pass for facts.
 */
export function* scanEvents(scan: Scan, eventTime: string): Generator<object> {
  const datasets = new Map(scan.datasets.map((dataset) => [idOf(dataset), dataset]));
  const namesakes = groupBy(scan.jobs, ({ name }) => name);
  const blindAt = groupBy(
    scan.blindSpots,
    ({ on, isOnJob }) => namedNode(isOnJob ? 'JOB' : 'DATASET', on).id,
  );
  for (const job of scan.jobs) {
    const id = namedNode('JOB', job).id;
    const edges = mustGet(namesakes, job.name).flatMap((one) => one.edges);
    const flow = flowOfScanned(
      id,
      edges.filter(({ provisional }) => !provisional),
    );
    const guesses = flowOfScanned(
      id,
      edges.filter(({ provisional }) => provisional),
    );
    const names = (node: NodeId): Name => nameOf(node === id ? job : mustGet(datasets, node));
    const described = (node: NodeId, more: object = {}): object => ({
      ...names(node),
      facets: { ...datasetFacets(mustGet(datasets, node)), ...more },
    });
    const touched = unique([
      id,
      ...edges.flatMap(({ from, to }) => [from, to]).flatMap((end) => (end ? idOf(end) : [])),
    ]);
    const blindSpots = touched
      .flatMap((node) => blindAt.get(node) ?? [])
      .map(({ on, isOnJob, ...spot }) => ({ ...spot, ...(!isOnJob && { dataset: on }) }));
    const facets = {
      jobType: facet('JobTypeJobFacet', {
        processingType: 'BATCH',
        integration: 'VARVE',
        jobType: 'MAINFRAME-JOB',
      }),
      lineage: facet('LineageJobFacet', { entries: entriesOf(flow, targetsOf(flow, id), names) }),
      // OpenLineage has no word for a guess, for missing detail, or for where an edge was read.
      varve_scan: {
        _producer: PRODUCER,
        _schemaURL: `${PRODUCER}:facets:scan:1`,
        member: job.member,
        at: job.at,
        edges: edges.map(({ from, to, provisional, coarse, at }) => ({ from, to, provisional, coarse, at })),
        blindSpots,
        ...(hasEdges(guesses) && { guesses: entriesOf(guesses, [...sourcesIn(guesses).keys()], names) }),
      },
    };
    const inOrder = (ids: Iterable<NodeId>): NodeId[] =>
      [...ids].sort((a, b) => (names(a).name < names(b).name ? -1 : 1));
    yield {
      ...{ eventTime, producer: PRODUCER, schemaURL: eventSchema('JobEvent') },
      job: { ...nameOf(job), facets },
      inputs: inOrder(inputsOf(flow)).map((node) => described(node)),
      outputs: inOrder(outputsOf(flow)).map((node) => described(node, columnLineageFacet(flow, node, names))),
    };
  }
}

function flowOfScanned(job: NodeId, edges: readonly ScannedEdge[]): Flow {
  return flowOf(
    edges.map(({ from, to }) => ({ from: [from ? idOf(from) : job], to: [to ? idOf(to) : job] })),
    edges.flatMap(({ from, to, fields }) => {
      const mappings = fields.map(({ kind, rule, ...ends }) => ({
        from: ends.from,
        to: ends.to,
        how: [{ direct: isDirect(kind), subtype: kind, description: rule }],
      }));
      return from && to ? { from: idOf(from), to: idOf(to), mappings } : [];
    }),
  );
}

/** What a job only reads is left out beside what it writes from nothing, or a reader would join the two through it. */
function targetsOf(flow: Flow, job: NodeId): NodeId[] {
  const sources = sourcesIn(flow);
  const writesFromNothing = [...sources.values()].some((from) => from.includes(job));
  return [...sources.keys()].filter((target) => target !== job || !writesFromNothing);
}

function entriesOf(flow: Flow, targets: readonly NodeId[], names: (id: NodeId) => Name): object[] {
  return targets.map((target) => ({
    ...names(target),
    type: isJob(target) ? 'JOB' : 'DATASET',
    ...exactSources(flow, target, names),
  }));
}

function datasetFacets({ namespace, type, fields, aliases }: ScannedDataset): object {
  const columns = fields.map(({ name, type: picture, offset, length }) => ({
    name,
    type: picture,
    description: offset === undefined ? undefined : `offset ${offset}, length ${length ?? 0}`,
  }));
  const identifiers = aliases.map(({ name }) => ({ namespace, name, type: 'ALTERNATE_PATH' }));
  const kind =
    type === 'table' ? { datasetType: 'TABLE' } : { datasetType: 'FILE', subType: type.toUpperCase() };
  return {
    datasetType: facet('DatasetTypeDatasetFacet', kind),
    ...(columns.length > 0 && { schema: facet('SchemaDatasetFacet', { fields: columns }) }),
    ...(identifiers.length > 0 && { symlinks: facet('SymlinksDatasetFacet', { identifiers }) }),
  };
}
