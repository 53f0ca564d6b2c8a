import {
  asSpelled,
  type Edge,
  edgesOwnedBy,
  type GraphNode,
  nodesNamed,
  retiredAt,
  type View,
} from '#lineage';
import {
  type Flow,
  hasEdges,
  inputsOf,
  isJob,
  isProvisionalIn,
  linksOutOf,
  mustGet,
  type Name,
  type NodeId,
  outputsOf,
  sourcesIn,
  unique,
} from '#model';
import { formatInstant } from '#time';
import { eventSchema, facet, nameOf, PRODUCER } from './facets.js';
import { columnLineageFacet, exactSources, flowOfEdges, jobLineageFacet } from './flow-facets.js';
import { datasetFacets, jobFacets, schemaFacet } from './node-facets.js';
import { scopeOf } from './scope.js';

export interface OpenLineageQuestion {
  /** Only this model's flows, and the nodes that it names. */
  readonly model: string | null;
  /** Counted in known names, some of which give no event. */
  readonly offset: number;
  readonly size: number;
}

/** A page of the model at the view's moment, as a JobEvent a job and a DatasetEvent a dataset. */
export async function openLineageEvents(
  view: View,
  { model, offset, size }: OpenLineageQuestion,
): Promise<{ events: object[]; more: boolean }> {
  const scope = model === null ? null : await scopeOf(view, model);
  const page = scope
    ? await view.snapshot.names
        .byIds(scope.nodes)
        .then((all) => all.sort((a, b) => (a.id < b.id ? -1 : 1)).slice(offset, offset + size + 1))
    : await view.snapshot.names.page(offset, size + 1);
  const names = page.slice(0, size);
  // A replaced spelling, or an alias, is exported once, under the name that stands for it.
  const own = new Set(names.map(({ id }) => id));
  const current = (await asSpelled(view, names)).map(({ id }) => id).filter((id) => own.has(id));
  const isFirstName = ({ ids }: GraphNode): boolean =>
    own.has(ids.find((id) => !scope || scope.nodes.includes(id)) ?? '');
  const nodes = (await nodesNamed(view, current)).filter(isFirstName);

  const owned = await edgesOwnedBy(
    view,
    nodes.flatMap(({ ids }) => ids),
    { withFields: true },
  );
  const edgesOf = ({ ids }: GraphNode): Edge[] =>
    ids
      .flatMap((id) => owned.get(id) ?? [])
      // OpenLineage cannot mark an edge as unconfirmed.
      .map((edge) => ({
        ...edge,
        supports: edge.supports.filter(
          ({ claim, source, target }) =>
            !isProvisionalIn(claim.value, source, target) && (scope?.claims.has(claim.id) ?? true),
        ),
      }))
      .filter(({ supports }) => supports.length > 0);
  const flows = new Map(nodes.map((node) => [node.id, flowOfEdges(edgesOf(node))]));
  const ends = unique(
    [...flows.values()].flatMap((flow) => [...linksOutOf(flow).keys(), ...sourcesIn(flow).keys()]),
  );
  const related = new Map((await nodesNamed(view, ends)).map((node) => [node.id, node]));
  const events = await Promise.all(nodes.map((node) => eventOf(node, mustGet(flows, node.id), related)));
  return { events: events.flat(), more: page.length > size };
}

/** Nothing for a node of which nothing holds at that moment. */
async function eventOf(
  node: GraphNode,
  flow: Flow,
  related: ReadonlyMap<NodeId, GraphNode>,
): Promise<object[]> {
  if (retiredAt(node) !== null && !hasEdges(flow)) return [];
  const names = (id: NodeId): Name => nameOf(mustGet(related, id));
  const head = { eventTime: formatInstant(node.view.asOf), producer: PRODUCER };
  const own = await (isJob(node.id) ? jobFacets(node) : datasetFacets(node));
  if (Object.keys(own).length === 0 && !hasEdges(flow)) return [];
  if (!isJob(node.id)) {
    const lineage = hasEdges(flow) && {
      lineage: facet('LineageDatasetFacet', exactSources(flow, node.id, names)),
    };
    const facets = { ...own, ...lineage, ...columnLineageFacet(flow, node.id, names) };
    return [{ ...head, schemaURL: eventSchema('DatasetEvent'), dataset: { ...nameOf(node), facets } }];
  }
  // Some consumers keep a column's lineage only if the same event gives both schemas.
  const dataset = async (id: NodeId, more: object): Promise<object> => ({
    ...names(id),
    facets: { ...(await schemaFacet(mustGet(related, id))), ...more },
  });
  const [inputs, outputs] = await Promise.all([
    Promise.all([...inputsOf(flow)].map((id) => dataset(id, {}))),
    Promise.all([...outputsOf(flow)].map((id) => dataset(id, columnLineageFacet(flow, id, names)))),
  ]);
  const job = { ...nameOf(node), facets: { ...own, ...jobLineageFacet(flow, node.id, names) } };
  return [{ ...head, schemaURL: eventSchema('JobEvent'), job, inputs, outputs }];
}
