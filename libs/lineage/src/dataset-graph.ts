import type { Linked } from '#ledger';
import { byText, type Flow, getOrCreate, isJob, linksOutOf, type NodeId, sourcesIn, unique } from '#model';
import { type Instant, type Period, subtract } from '#time';
import { ChildRuns } from './child-runs.js';
import { Cuts, type Ends } from './cuts.js';
import { type Edge, isConfirmed, standingOf, type Support } from './edge.js';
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

const joined = (lists: readonly (readonly NodeId[])[]): readonly NodeId[] =>
  lists.length === 1 ? (lists[0] ?? []) : lists.flat();

/** The edges between datasets and jobs on one side of each node. */
export class DatasetGraph {
  readonly neighbours: Neighbours;
  private readonly cuts: Cuts;
  private readonly childRuns: ChildRuns;
  private readonly surroundings = new Map<NodeId, Surroundings>();

  constructor(
    readonly view: View,
    readonly heading: Heading,
    private readonly since: Instant,
    withFields: boolean,
  ) {
    this.neighbours = new Neighbours(view, heading === 'UPSTREAM' ? 'TO' : 'FROM', withFields);
    this.cuts = new Cuts(view);
    this.childRuns = new ChildRuns(view);
  }

  /** Loads what `around` needs. That takes in the far ends, whose aliases settle which edges are the same. */
  async prepare(nodes: readonly NodeId[]): Promise<void> {
    const { neighbours } = this;
    await neighbours.load(nodes);
    const lists = new Set<readonly NodeId[]>();
    const claims: Linked<Flow>[] = [];
    const assumed = new Set<Linked<Flow>>();
    for (const name of unique(nodes).flatMap((node) => neighbours.namesOf(node))) {
      for (const claim of neighbours.flowsOf(name)) {
        if (claim.value.assumed) assumed.add(claim);
        if (!this.mayShow(claim)) continue;
        claims.push(claim);
        for (const list of this.farEnds(claim.value, name)) lists.add(list);
      }
    }
    await neighbours.load([...lists].flat());
    if (assumed.size > 0) await this.childRuns.loadFor([...assumed]);
    if (this.cuts.exist) await this.cuts.loadFor(claims);
  }

  around(node: NodeId): Surroundings {
    return getOrCreate(this.surroundings, node, () => {
      const { asOf } = this.view;
      const connections = this.connectionsOf(node);
      const edges: (Edge & { connection: Connection })[] = [];
      for (const connection of connections) {
        const { from, to, via, all, since } = connection;
        const standing = standingOf(all, asOf, since);
        if (!standing) continue;
        const { period, origins, provisional, ended, supports, recent } = standing;
        edges.push({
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
        });
      }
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
    const isUpstream = this.heading === 'UPSTREAM';
    const byVia = new Map<NodeId | null, Map<NodeId, Connection>>();
    const connections: Connection[] = [];
    for (const name of neighbours.namesOf(node)) {
      for (const claim of neighbours.flowsOf(name)) {
        for (const other of joined(this.farEnds(claim.value, name))) {
          const source = isUpstream ? other : name;
          const target = isUpstream ? name : other;
          if (this.childRuns.rulesOut(claim, source, target)) continue;
          const via = isJob(claim.subject) && !isJob(source) && !isJob(target) ? claim.subject : null;
          // They all share their near end, so the far one and the job tell them apart.
          const byFarEnd = getOrCreate(byVia, via, () => new Map());
          let connection = byFarEnd.get(neighbours.preferred(other));
          if (!connection) {
            const [from, to] = [neighbours.preferred(source), neighbours.preferred(target)];
            connection = { from, to, via, all: [], since: this.since };
            byFarEnd.set(isUpstream ? from : to, connection);
            connections.push(connection);
          }
          this.support(connection, { claim, source, target, from: claim.from, to: claim.to });
        }
      }
    }
    return connections.sort(
      (a, b) => byText(a.from, b.from) || byText(a.to, b.to) || byText(a.via ?? '', b.via ?? ''),
    );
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
    const standing = subtract(claim, [...cuts.retirements(ends, claim), ...cuts.suppressions(ends, claim)]);
    for (const period of standing) connection.all.push({ ...support, ...period });
    if (cuts.hideNow(ends, claim)) connection.since = this.view.asOf;
  }
}
