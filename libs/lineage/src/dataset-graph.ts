import type { Linked } from '#ledger';
import { byText, type Flow, getOrCreate, isJob, linksOutOf, type NodeId, sourcesIn, unique } from '#model';
import { type Instant, type Period, subtract } from '#time';
import { Cuts, type Ends } from './cuts.js';
import { type Edge, edgeKey, isConfirmed, standingOf, type Support } from './edge.js';
import { Neighbours } from './neighbours.js';
import type { View } from './view.js';

export type Heading = 'UPSTREAM' | 'DOWNSTREAM';

/** An edge between datasets or jobs, with every support that it ever had. */
export interface Connection extends Pick<Edge, 'from' | 'to' | 'via'> {
  readonly all: Support[];
  /** The start of the lookback; `asOf` itself for a retired or suppressed edge, which none brings back. */
  since: Instant;
}

export interface Surroundings {
  readonly edges: readonly (Edge & { readonly connection: Connection })[];
  /** Whether something other than the node itself wrote it before the view's moment. */
  readonly hadWriter: boolean;
}

/** The edges between datasets and jobs on one side of each node. */
export class DatasetGraph {
  readonly neighbours: Neighbours;
  private readonly cuts: Cuts;
  private readonly surroundings = new Map<NodeId, Surroundings>();

  constructor(
    readonly view: View,
    readonly heading: Heading,
    private readonly since: Instant,
    withFields: boolean,
  ) {
    this.neighbours = new Neighbours(view, heading === 'UPSTREAM' ? 'TO' : 'FROM', withFields);
    this.cuts = new Cuts(view);
  }

  /** Loads what `around` needs. That takes in the far ends, whose aliases settle which edges are the same. */
  async prepare(nodes: readonly NodeId[]): Promise<void> {
    const { neighbours } = this;
    await neighbours.load(nodes);
    const lists = new Set<readonly NodeId[]>();
    const claims: Linked<Flow>[] = [];
    for (const name of unique(nodes).flatMap((node) => neighbours.namesOf(node))) {
      for (const claim of neighbours.flowsOf(name)) {
        if (!this.mayShow(claim)) continue;
        claims.push(claim);
        for (const list of this.farEnds(claim.value, name)) lists.add(list);
      }
    }
    await neighbours.load([...lists].flat());
    if (this.cuts.exist) await this.cuts.loadFor(claims);
  }

  around(node: NodeId): Surroundings {
    return getOrCreate(this.surroundings, node, () => {
      const { asOf } = this.view;
      const connections = this.connectionsOf(node);
      const edges = connections.flatMap((connection) => {
        const { from, to, via, all, since } = connection;
        const standing = standingOf(all, asOf, since);
        if (!standing) return [];
        const { period, origins, provisional, ended, supports, recent } = standing;
        return [
          {
            from,
            to,
            via,
            coarse: false,
            field: null,
            connection,
            period,
            origins,
            provisional,
            ended,
            supports,
            recent,
          },
        ];
      });
      const hadWriter = connections.some(
        ({ from, to, all }) =>
          from !== to && all.some((support) => isConfirmed(support) && support.from <= asOf),
      );
      return { edges, hadWriter };
    });
  }

  /** Whether a period reaches the view's moment or its lookback. */
  mayShow({ from, to }: Period): boolean {
    return from <= this.view.asOf && to > this.since;
  }

  farEndOf(edge: Pick<Edge, 'from' | 'to'>): NodeId {
    return this.heading === 'UPSTREAM' ? edge.from : edge.to;
  }

  private farEnds(flow: Flow, name: NodeId): (readonly NodeId[])[] {
    if (this.heading === 'UPSTREAM') return [sourcesIn(flow).get(name) ?? []];
    return (linksOutOf(flow).get(name) ?? []).map((link) => link.to);
  }

  /** Over all valid time. */
  connectionsOf(node: NodeId): Connection[] {
    const { neighbours } = this;
    const connections = new Map<string, Connection>();
    for (const name of neighbours.namesOf(node)) {
      for (const claim of neighbours.flowsOf(name)) {
        for (const other of this.farEnds(claim.value, name).flat()) {
          const [source, target] = this.heading === 'UPSTREAM' ? [other, name] : [name, other];
          const via = isJob(claim.subject) && !isJob(source) && !isJob(target) ? claim.subject : null;
          const [from, to] = [neighbours.preferred(source), neighbours.preferred(target)];
          const connection = getOrCreate(connections, edgeKey({ from, to, via }), () => ({
            from,
            to,
            via,
            all: [],
            since: this.since,
          }));
          this.support(connection, { claim, source, target, from: claim.from, to: claim.to });
        }
      }
    }
    return [...connections].sort(([a], [b]) => byText(a, b)).map(([, connection]) => connection);
  }

  private support(connection: Connection, support: Support): void {
    const { cuts, neighbours } = this;
    if (!cuts.exist) {
      connection.all.push(support);
      return;
    }
    const { claim, source, target } = support;
    const ends: Ends = {
      from: neighbours.namesOf(source),
      to: neighbours.namesOf(target),
      owner: claim.subject,
    };
    const standing = subtract(claim, [...cuts.retirements(ends, claim), ...cuts.suppressions(ends)]);
    for (const period of standing) connection.all.push({ ...support, ...period });
    if (cuts.hideNow(ends, claim)) connection.since = this.view.asOf;
  }
}
