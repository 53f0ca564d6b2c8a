import {
  areRelated,
  type Connection,
  type Edge,
  FieldGraph,
  isCoarseOn,
  mappingsOn,
  outermost,
  placeOf,
  standingOf,
  Stepper,
  type View,
} from '#lineage';
import {
  byText,
  canonicalJson,
  getOrCreate,
  groupBy,
  isJob,
  type NodeId,
  type Transformation,
  uniqueBy,
} from '#model';

/** One field edge, or a dataset edge whose field detail is not known, or not all of it. */
export interface Link {
  readonly edge: Edge;
  readonly coarse: boolean;
  readonly fromField: string | null;
  /** Null too where the field bears on the whole dataset, as a filter does. */
  readonly toField: string | null;
  readonly how: readonly Transformation[];
  /** It is provisional or inferred. */
  readonly guessed: boolean;
  readonly ended: boolean;
}

export const isIndirect = ({ how }: Link): boolean => how.length > 0 && how.every(({ direct }) => !direct);

/** The job that writes along it; for a dataset that declares its own sources, that source. */
export const writerOf = ({ edge }: Link): NodeId => edge.via ?? edge.from;

/** The job that reads along it, if one does. */
export const readerOf = ({ edge }: Link): NodeId | null => edge.via ?? (isJob(edge.to) ? edge.to : null);

/** A table that is rewritten from itself is not fed by that, nor by a job that has never succeeded. */
export const feeds = ({ edge, ended }: Link): boolean => !ended && !edge.provisional && edge.from !== edge.to;

export const mayWrite = ({ edge, coarse, toField }: Link, field: string): boolean =>
  (coarse && isCoarseOn(edge, field)) || (toField !== null && areRelated(toField, field));

/** The links on one side of each dataset and job. */
export class Links {
  private readonly stepper: Stepper;
  private readonly fields: FieldGraph;
  private readonly byNode = new Map<NodeId, readonly Link[]>();
  private readonly byField = new Map<NodeId, ReadonlyMap<string | null, readonly Link[]>>();

  constructor(
    readonly view: View,
    heading: 'UPSTREAM' | 'DOWNSTREAM',
    lookback: number,
  ) {
    this.stepper = Stepper.in(view, { heading, lookback, withFields: true });
    this.fields = new FieldGraph(this.stepper.graph);
  }

  async prepare(nodes: readonly NodeId[]): Promise<void> {
    await this.stepper.prepare(nodes.map((node) => placeOf(node)));
    await this.fields.prepare(nodes);
  }

  /** The name that a prepared node goes by. */
  preferred(node: NodeId): NodeId {
    return this.stepper.namesOf(node)[0] ?? node;
  }

  at(node: NodeId): readonly Link[] {
    return getOrCreate(this.byNode, node, () =>
      this.stepper.graph.around(node).edges.flatMap((edge) => this.linksOn(edge, edge.connection)),
    );
  }

  /** Those that may read one field. With no field, all. */
  reading(node: NodeId, field: string | null): readonly Link[] {
    if (field === null) return this.at(node);
    const groups = getOrCreate(this.byField, node, () =>
      groupBy(this.at(node), ({ fromField }) => (fromField === null ? null : outermost(fromField))),
    );
    const named = groups.get(outermost(field))?.filter(({ fromField }) => areRelated(fromField ?? '', field));
    return [...(named ?? []), ...(groups.get(null) ?? [])];
  }

  private linksOn(edge: Edge, connection: Connection): Link[] {
    const { provisional: guessed, ended } = edge;
    return [
      ...(mappingsOn(edge).length > 0 ? this.fieldLinksOn(edge, connection) : []),
      ...(isCoarseOn(edge)
        ? [{ edge, coarse: true, fromField: null, toField: null, how: [], guessed, ended }]
        : []),
    ];
  }

  private fieldLinksOn(edge: Edge, { all, since }: Connection): Link[] {
    // An edge that still holds can have lost a mapping within the lookback.
    const stated = all
      .filter((support) => this.stepper.graph.mayShow(support))
      .flatMap((support) =>
        mappingsOn({ ...edge, supports: [support] }).map((mapping) => ({ ...support, mapping })),
      );
    return [...groupBy(stated, ({ mapping }) => JSON.stringify([mapping.from, mapping.to]))]
      .sort(([a], [b]) => byText(a, b))
      .flatMap(([, supports]) => {
        const standing = standingOf(supports, this.view.asOf, since);
        const mappings = standing?.supports.map(({ mapping }) => mapping) ?? [];
        const [first] = mappings;
        if (!standing || !first) return [];
        const known = mappings.filter(({ inferred }) => !inferred);
        const how = (known.length > 0 ? known : mappings).flatMap((mapping) => mapping.how);
        return {
          edge,
          coarse: false,
          fromField: this.fields.spelled(first, first.from, edge.from),
          toField: first.to && this.fields.spelled(first, first.to, edge.to),
          how: how.length > 1 ? uniqueBy(how, canonicalJson) : how,
          guessed: standing.provisional || known.length === 0,
          ended: standing.ended,
        };
      });
  }
}
