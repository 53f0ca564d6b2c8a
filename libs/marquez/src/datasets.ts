import {
  best,
  descriptionOf,
  fieldsOf,
  type GraphNode,
  mappingsOn,
  placeOfNode,
  retiredAt,
  Stepper,
  type View,
} from '#lineage';
import { groupBy, idOf, type Mapping, type NodeId, type Transformation, uniqueBy } from '#model';
import { textIn } from '#openlineage';
import type { Instant } from '#time';
import { createdAt, facetsAt, type LatestFacets } from './activity.js';
import { gathered, mapAll, nameOf, type Page, timeOf } from './answers.js';
import { countOf, namesOf, nodeNamed, nodeWithId, requireNamespace } from './catalog.js';
import {
  lastModifiedAt,
  versionOf,
  type Write,
  currentWriteOf,
  writesOf,
  writeWithVersion,
} from './dataset-versions.js';
import { asRun } from './runs.js';
import { tagNames } from './tags.js';

/** Its last write, or its creation if no run has written it. Marquez also counts a read, which hides staleness. */
export async function datasetUpdatedAt(dataset: GraphNode): Promise<Instant> {
  return (await lastModifiedAt(dataset)) ?? createdAt(dataset.view, dataset.ids);
}

/** What a dataset and each of its versions have alike, at the moment of `view`. */
async function shapeOf(dataset: GraphNode, view: View): Promise<object> {
  const { ids, namespace, name } = dataset;
  const [fields, tagged, description] = await Promise.all([
    fieldsOf(view, ids),
    view.holding(ids, 'tags'),
    descriptionOf({ ...dataset, view }),
  ]);
  const tags = groupBy(best(tagged)?.value.tags ?? [], ({ field }) => field);
  return {
    id: nameOf(dataset),
    type: 'DB_TABLE',
    name,
    physicalName: name,
    namespace,
    sourceName: namespace,
    fields: fields.map((field) => ({
      name: field.name,
      type: field.type ?? null,
      tags: tagNames(tags.get(field.name) ?? []),
      description: field.description ?? null,
    })),
    tags: tagNames(tags.get(undefined) ?? []),
    description,
  };
}

const LIFECYCLE = 'lifecycleStateChange';

/** A change of state that came before the last write is over. */
function lifecycleIn({ facets, sentAt }: LatestFacets, write: Write): string | null {
  const isOver = write !== null && (sentAt.get(LIFECYCLE) ?? 0) < write.beganAt;
  return isOver ? null : textIn(facets[LIFECYCLE], LIFECYCLE);
}

export async function datasetInGraph(dataset: GraphNode): Promise<{ lastLifecycleState: string | null }> {
  const { view } = dataset;
  const [shape, created, modified, write, said] = await Promise.all([
    shapeOf(dataset, view),
    createdAt(view, dataset.ids),
    lastModifiedAt(dataset),
    currentWriteOf(dataset),
    facetsAt(dataset, view.asOf, [LIFECYCLE]),
  ]);
  return Object.assign(shape, {
    createdAt: timeOf(created),
    updatedAt: timeOf(modified ?? created),
    lastModifiedAt: timeOf(modified),
    lastLifecycleState: lifecycleIn(said, write),
  });
}

const mappingsInto = gathered<GraphNode, { source: NodeId; mapping: Mapping }[]>(async (view, datasets) => {
  const stepper = Stepper.in(view, { heading: 'UPSTREAM', lookback: 0, withFields: true });
  await stepper.prepare(datasets.map(placeOfNode));
  return datasets.map((dataset) =>
    stepper
      .from({ place: placeOfNode(dataset), by: null })
      .flatMap(({ edge }) => mappingsOn(edge).map((mapping) => ({ source: edge.from, mapping }))),
  );
});

export function transformationOf([first]: readonly Transformation[] = []): object {
  return {
    transformationDescription: first?.description ?? null,
    transformationType: first
      ? first.masking
        ? 'MASKED'
        : (first.subtype ?? (first.direct ? null : 'INDIRECT'))
      : null,
  };
}

async function columnLineageOf(dataset: GraphNode): Promise<object[] | null> {
  const mapped = (await mappingsInto(dataset.view, dataset)).filter(({ mapping }) => mapping.to !== null);
  const columns = await mapAll(
    groupBy(mapped, ({ mapping }) => mapping.to),
    async ([name, sources]) => ({
      name,
      inputFields: await mapAll(
        uniqueBy(sources, ({ source, mapping }) => source + mapping.from),
        async ({ source, mapping }) => {
          const { namespace, name: input } = await nodeWithId(dataset.view, source);
          return { namespace, dataset: input, field: mapping.from, ...transformationOf(mapping.how) };
        },
      ),
      ...transformationOf(sources[0]?.mapping.how),
    }),
  );
  return columns.length > 0 ? columns : null;
}

export async function getDataset(dataset: GraphNode): Promise<object> {
  const [data, write, { facets }, columnLineage] = await Promise.all([
    datasetInGraph(dataset),
    currentWriteOf(dataset),
    facetsAt(dataset, dataset.view.asOf),
    columnLineageOf(dataset),
  ]);
  const deleted = data.lastLifecycleState?.toUpperCase() === 'DROP' || retiredAt(dataset) !== null;
  return { ...data, currentVersion: versionOf(dataset, write), facets, deleted, columnLineage };
}

export async function listDatasets(view: View, namespace: string, page: Page): Promise<object> {
  await requireNamespace(view, namespace);
  const selection = { kind: 'DATASET', namespace } as const;
  const [names, totalCount] = await Promise.all([namesOf(view, selection, page), countOf(view, selection)]);
  return {
    datasets: await mapAll(names, async (name) => getDataset(await nodeNamed(view, name))),
    totalCount,
  };
}

/** When a version is looked at: the end of its run, or the present for a dataset that no run has written. */
export async function momentOfWrite(dataset: GraphNode, write: Write): Promise<Instant> {
  const { view } = dataset;
  if (write) return Math.min(write.lastEventAt, view.asOf);
  return (await lastModifiedAt(dataset)) === null ? view.asOf : createdAt(view, dataset.ids);
}

async function asVersion(dataset: GraphNode, write: Write): Promise<object> {
  const { view } = dataset;
  const at = await momentOfWrite(dataset, write);
  const then = view.at(at);
  const [shape, fields, said, createdByRun] = await Promise.all([
    shapeOf(dataset, then),
    fieldsOf(then, dataset.ids),
    facetsAt(dataset, at),
    write && asRun(view, write),
  ]);
  return {
    ...shape,
    createdAt: timeOf(write?.wroteAt ?? (await createdAt(view, dataset.ids))),
    version: versionOf(dataset, write),
    lifecycleState: lifecycleIn(said, write),
    currentSchemaVersion: idOf(dataset.id, ...fields.flatMap((field) => [field.name, field.type ?? null])),
    createdByRun,
    facets: said.facets,
  };
}

export async function listDatasetVersions(dataset: GraphNode, page: Page): Promise<object> {
  const { writes, count } = await writesOf(dataset, page);
  return { versions: await mapAll(writes, (write) => asVersion(dataset, write)), totalCount: count };
}

export async function getDatasetVersion(dataset: GraphNode, version: string): Promise<object> {
  return asVersion(dataset, await writeWithVersion(dataset, version));
}
