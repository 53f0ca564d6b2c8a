import {
  byText,
  canonicalJson,
  type Flow,
  getOrCreate,
  groupBy,
  isJob,
  type Mapping,
  memoize,
  mergeFieldLinks,
  type NodeId,
  unique,
  uniqueBy,
} from '#model';
import { subtract } from '#time';
import type { Connection, DatasetGraph } from './dataset-graph.js';
import { fieldsOf } from './details.js';
import { type Edge, standingOf, type Support } from './edge.js';
import { areRelated, areRelatedInAnyCase, type Place, placeOf } from './place.js';

export interface Stride {
  readonly edge: Edge;
  readonly next: Place;
}

/** The mappings of one pair of datasets, by the `indexKeyOf` the field at each end. */
interface PairMappings {
  readonly all: readonly Mapping[];
  readonly coarse: readonly (string | null)[];
  readonly oneRunOnly: boolean;
  readonly hasAnyCase: boolean;
  readonly from: ReadonlyMap<string, readonly Mapping[]>;
  readonly to: ReadonlyMap<string | null, readonly Mapping[]>;
}

export const outermost = (field: string): string => field.split('.', 1)[0] ?? field;

/** It is the same for a struct and the fields in it, in any letter case. */
export const indexKeyOf = (field: string): string => outermost(field).toLowerCase();

/** Whether the field at one end of a mapping is this one, holds it, or lies in it. */
export function meets({ anyCase }: Mapping, end: string, field: string): boolean {
  return anyCase ? areRelatedInAnyCase(end, field) : areRelated(end, field);
}

const pairsOf = memoize(
  (flow: Flow): ReadonlyMap<string, PairMappings> =>
    new Map(
      flow.fields?.map(({ from, to, mappings, coarse = [], oneRunOnly = false }) => [
        from + to,
        {
          all: mappings,
          coarse,
          oneRunOnly,
          hasAnyCase: mappings.some(({ anyCase }) => anyCase),
          from: groupBy(mappings, (mapping) => indexKeyOf(mapping.from)),
          to: groupBy(mappings, (mapping) => mapping.to && indexKeyOf(mapping.to)),
        },
      ]),
    ),
);

const mappingsOf = ({ claim, source, target }: Support): PairMappings | undefined =>
  pairsOf(claim.value).get(source + target);

/** The field edges that the sources of a dataset edge state. Its walk must have loaded fields. */
export function mappingsOn({
  supports,
  from,
  to,
}: Pick<Edge, 'supports' | 'from' | 'to'>): readonly Mapping[] {
  const links = supports.flatMap(({ claim, source, target }) => {
    const mappings = pairsOf(claim.value).get(source + target)?.all;
    return mappings ? [{ from, to, mappings }] : [];
  });
  return (links.length === 1 ? links : mergeFieldLinks(links))[0]?.mappings ?? [];
}

/**
 * Whether a field of the edge's target, or with null any, may have sources that no mapping names. A source that claims
 * to know all of the pair's mappings settles that, but one run's SQL does not speak for the job's other runs.
 */
export function isCoarseOn({ supports }: Pick<Edge, 'supports'>, field: string | null = null): boolean {
  const isMeant = (vague: string | null, { hasAnyCase }: PairMappings): boolean =>
    vague === null || field === null || (hasAnyCase ? areRelatedInAnyCase : areRelated)(vague, field);
  const isVague = (support: Support): boolean => {
    const pair = mappingsOf(support);
    return pair?.coarse.some((vague) => isMeant(vague, pair)) ?? true;
  };
  const vagueOrigins = new Set(supports.filter(isVague).map(({ claim }) => claim.origin));
  return supports.every(
    (support) =>
      isVague(support) ||
      (mappingsOf(support)?.oneRunOnly === true && vagueOrigins.has(support.claim.origin)),
  );
}

/** The edges on one side of each field, read from the flows between their datasets. */
export class FieldGraph {
  /** The fields of the datasets that a filter or join key bears on as a whole, or that SQL may spell otherwise. */
  private readonly schemas = new Map<NodeId, readonly string[]>();

  constructor(private readonly graph: DatasetGraph) {}

  /** Call after the dataset graph's own `prepare`. */
  async prepare(datasets: readonly NodeId[]): Promise<void> {
    const { graph } = this;
    const wanted = unique(datasets)
      .flatMap((dataset) => graph.around(dataset).edges)
      .flatMap(({ from, to, supports }) => {
        const pairs = supports.flatMap((support) => mappingsOf(support) ?? []);
        if (pairs.some(({ hasAnyCase }) => hasAnyCase)) return [from, to];
        return graph.heading === 'DOWNSTREAM' && pairs.some((pair) => pair.to.has(null)) ? [to] : [];
      })
      .filter((dataset) => !this.schemas.has(dataset));
    await Promise.all(
      unique(wanted).map(async (dataset) => {
        const fields = await fieldsOf(graph.view, graph.neighbours.namesOf(dataset));
        this.schemas.set(
          dataset,
          fields.map(({ name }) => name),
        );
      }),
    );
  }

  stridesFrom(place: Place, field: string): Stride[] {
    return this.graph.around(place.node).edges.flatMap((edge) => {
      const known = edge.supports.some(mappingsOf) ? this.fieldStrides(place, field, edge.connection) : [];
      const target = this.graph.heading === 'UPSTREAM' ? field : null;
      if (!isCoarseOn(edge, target)) return known;
      // No source has the whole of the field detail, so the trace goes on through the whole dataset.
      const { all } = edge.connection;
      const precise = new Set(all.filter((one) => !isCoarseOn({ supports: [one] }, target)));
      const settles = (other: Support, one: Support): boolean =>
        precise.has(one) || !mappingsOf(other)?.oneRunOnly || other.claim.origin !== one.claim.origin;
      const vague = all.flatMap((one) =>
        subtract(
          one,
          [...precise].filter((other) => settles(other, one)),
        ).map((part) => ({ ...one, ...part })),
      );
      const standing = standingOf(vague, this.graph.view.asOf, edge.connection.since) ?? edge;
      const next = placeOf(this.graph.farEndOf(edge));
      return [
        ...known,
        { next, edge: { ...standing, ...this.ends(place, next), via: edge.via, coarse: true, field: null } },
      ];
    });
  }

  private fieldStrides(place: Place, field: string, connection: Connection): Stride[] {
    const far = this.graph.farEndOf(connection);
    const byField = new Map<string | null, (Support & { mapping: Mapping })[]>();
    for (const support of connection.all) {
      for (const mapping of this.mappingsAt(field, support)) {
        for (const other of this.farFields(mapping, support, far)) {
          getOrCreate(byField, other, () => []).push({ ...support, mapping });
        }
      }
    }
    return [...byField]
      .sort(([a], [b]) => byText(a ?? '', b ?? ''))
      .flatMap(([other, supports]) => {
        const standing = standingOf(supports, this.graph.view.asOf, connection.since);
        if (!standing) return [];
        const all = standing.supports.map(({ mapping }) => mapping);
        const stated = all.filter((mapping) => !mapping.inferred);
        const how = uniqueBy(
          (stated.length > 0 ? stated : all).flatMap((mapping) => mapping.how),
          canonicalJson,
        );
        const next = placeOf(far, isJob(far) ? null : other);
        const detail = { how, inferred: stated.length === 0 };
        return [
          {
            next,
            edge: {
              ...standing,
              ...this.ends(place, next),
              via: connection.via,
              coarse: false,
              field: detail,
            },
          },
        ];
      });
  }

  private mappingsAt(field: string, support: Support): Mapping[] {
    const mappings = mappingsOf(support);
    if (this.graph.heading === 'DOWNSTREAM') {
      return (mappings?.from.get(indexKeyOf(field)) ?? []).filter((one) => meets(one, one.from, field));
    }
    const own = (mappings?.to.get(indexKeyOf(field)) ?? []).filter(
      (one) => one.to !== null && meets(one, one.to, field),
    );
    return [...own, ...(mappings?.to.get(null) ?? [])];
  }

  /** A dependency of the whole dataset is one of each of its fields. Null stands for fields that nobody names. */
  private farFields(mapping: Mapping, { claim, target }: Support, far: NodeId): readonly (string | null)[] {
    if (this.graph.heading === 'UPSTREAM') return [this.spelled(mapping, mapping.from, far)];
    if (mapping.to !== null) return [this.spelled(mapping, mapping.to, far)];
    const links = (claim.value.fields ?? []).filter((link) => link.to === target);
    const mapped = links.flatMap((link) =>
      link.mappings.flatMap((one) => (one.to === null ? [] : this.spelled(one, one.to, far))),
    );
    const fields = unique([...(this.schemas.get(far) ?? []), ...mapped]);
    return fields.length > 0 ? fields : [null];
  }

  /** The field at one end of a mapping, in the letter case of its dataset's schema. */
  spelled({ anyCase }: Mapping, end: string, dataset: NodeId): string {
    const schema = this.schemas.get(dataset) ?? [];
    if (!anyCase || schema.includes(end)) return end;
    return schema.find((field) => field.toLowerCase() === end.toLowerCase()) ?? end;
  }

  private ends(here: Place, next: Place): Pick<Edge, 'from' | 'to'> {
    return this.graph.heading === 'UPSTREAM'
      ? { from: next.id, to: here.id }
      : { from: here.id, to: next.id };
  }
}
