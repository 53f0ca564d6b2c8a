import { byText, type Formula, groupBy, memoize, mustGet, type NodeId, type Origin, uniqueBy } from '#model';
import type { Instant } from '#time';
import { type CalculationVersion, logicOf, sortOf, versionsAt } from './calculation-versions.js';
import { type CalculationHistory, calculationsOn, describeUnplaced } from './calculations.js';
import type { Edge } from './edge.js';
import { mappingsOn } from './field-graph.js';
import { type Lineage, lineageOfAll } from './lineage.js';
import { type GraphNode, wholeOf } from './nodes.js';

/** One formula behind a node of a trace. */
export interface TracedCalculation {
  readonly node: GraphNode;
  readonly job: GraphNode;
  readonly kind: Formula['kind'];
  /** Where the node is a whole dataset, this says which of its fields is computed. */
  readonly field: string | null;
  readonly expression: string;
  readonly origin: Origin;
  /** The last change of it, where one is known. */
  readonly changed: { readonly at: Instant; readonly from: string | null } | null;
}

type Part = Pick<TracedCalculation, 'kind' | 'field' | 'expression'>;
type Stated = Omit<TracedCalculation, 'node'>;

/** Gives the formulas of a version by the field that they compute. Those under null bear on any field. */
const partsOf = memoize(({ formulas }: CalculationVersion): ReadonlyMap<string, Part> => {
  const parts = formulas.map((formula): Part => {
    const field = formula.field === '*' ? null : (formula.field ?? null);
    return {
      kind: formula.kind,
      field,
      expression: field === null ? describeUnplaced(formula) : formula.expression,
    };
  });
  return new Map(
    [...groupBy(parts, ({ kind, field }) => `${kind} ${field ?? ''}`)].flatMap(([key, [first, ...others]]) =>
      first
        ? [[key, { ...first, expression: [first, ...others].map((one) => one.expression).join('; ') }]]
        : [],
    ),
  );
});

/** Says how each dataset and field of an answer is computed, in the order of its nodes. */
export async function calculationsOf({
  view,
  nodes,
  edges,
  lookback,
}: Lineage): Promise<TracedCalculation[]> {
  const places = nodes.filter(({ kind }) => kind !== 'JOB');
  // A field that is set to a constant has no edge of its own, so the datasets' edges name the jobs.
  const datasets = uniqueBy(places.map(wholeOf), ({ id }) => id);
  const inflow = await lineageOfAll(view, datasets, {
    direction: 'UPSTREAM',
    depth: 1,
    lookback,
    withFields: true,
  });
  const byId = new Map(inflow.nodes.map((node) => [node.id, node]));
  const nodeOf = (id: NodeId): GraphNode => mustGet(byId, id);
  const histories = await calculationsOn(view, inflow.edges, nodeOf);
  const byTarget = groupBy(histories, ({ target }) => target.id);
  const edgesInto = groupBy(inflow.edges, ({ to }) => to);
  const statedOf = new Map(
    datasets.map(({ id }) => {
      const computed = (byTarget.get(id) ?? []).flatMap((history) => {
        const own = statedIn(history);
        return own.length > 0 ? own : (byTarget.get(history.job.id) ?? []).flatMap(statedIn);
      });
      const all = [...computed, ...(edgesInto.get(id) ?? []).flatMap((edge) => rulesOn(edge, nodeOf))];
      return [
        id,
        groupBy(
          uniqueBy(all, keyOf).sort((a, b) => byText(keyOf(a), keyOf(b))),
          ({ field }) => field,
        ),
      ];
    }),
  );
  const carried = new Set(edges.map(({ from, to, via }) => to + (via ?? from)));
  return places.flatMap((node) => {
    const byField = mustGet(statedOf, node.names[0].id);
    if (node.field === null) return [...byField.values()].flat().map((one) => ({ ...one, node }));
    const own = byField.get(node.field) ?? byField.get(node.field.split('.', 1).join()) ?? [];
    const general = (byField.get(null) ?? []).filter(({ job, kind }) =>
      own.some((one) => one.job.id === job.id) ? kind !== 'FIELD' : carried.has(node.id + job.id),
    );
    return [...own, ...general].map((one) => ({ ...one, node }));
  });
}

const keyOf = ({ job, kind, field, expression }: Stated): string =>
  JSON.stringify([job.name, job.id, kind, field, expression]);

/** Gives the version that did this one's work in each execution up to its own. */
function forerunnersOf(
  version: CalculationVersion,
  versions: readonly CalculationVersion[],
): CalculationVersion[] {
  const alike = versions.filter((one) => sortOf(one) === sortOf(version));
  const place = alike.filter(({ execution }) => execution === version.execution).indexOf(version);
  const rowsOf = (one: CalculationVersion): string | undefined => partsOf(one).get('FILTER ')?.expression;
  const earlier = alike.filter(({ from }) => from <= version.from);
  return [...groupBy(earlier, ({ execution }) => execution).values()].flatMap(
    (steps) =>
      steps.find((one) => logicOf(one) === logicOf(version)) ??
      steps.find((one) => rowsOf(one) === rowsOf(version)) ??
      steps[place] ??
      [],
  );
}

function statedIn({ job, at, versions }: CalculationHistory): Stated[] {
  return versionsAt(versions, at).flatMap((version) => {
    const earlier = forerunnersOf(version, versions);
    return [...partsOf(version)].map(([key, part]) => {
      const textIn = (one: CalculationVersion | undefined): string | null =>
        (one && partsOf(one).get(key)?.expression) ?? null;
      const last = earlier.findLastIndex((one) => textIn(one) !== part.expression);
      const next = last < 0 ? undefined : earlier[last + 1];
      return {
        ...part,
        job,
        origin: version.origin,
        changed: next ? { at: next.from, from: textIn(earlier[last]) } : null,
      };
    });
  });
}

/** A modeler's rule is the calculation of the field that its mapping fills. */
function rulesOn(edge: Edge, nodeOf: (id: NodeId) => GraphNode): Stated[] {
  const { via } = edge;
  if (via === null) return [];
  const supports = edge.supports.filter(({ claim }) => claim.origin === 'MODELED');
  return mappingsOn({ ...edge, supports }).flatMap(({ to: field, how }) =>
    how.flatMap(({ description: expression }): Stated[] =>
      expression === undefined
        ? []
        : [
            {
              job: nodeOf(via),
              kind: field === null ? 'FILTER' : 'FIELD',
              field,
              expression,
              origin: 'MODELED',
              changed: null,
            },
          ],
    ),
  );
}
