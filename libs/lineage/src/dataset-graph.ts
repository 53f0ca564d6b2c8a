import type { Linked } from '#ledger';
import {
  byText,
  type Flow,
  getOrCreate,
  isJob,
  isProvisionalIn,
  linksOutOf,
  type NodeId,
  sourcesIn,
  unique,
} from '#model';
import { covers, type Instant, type Period, subtract } from '#time';
import { ChildRuns } from './child-runs.js';
import { Cuts, type Ends } from './cuts.js';
import { type Edge, isConfirmed, standingOf, type Support } from './edge.js';
import { Denotations } from './inflow.js';
import { Neighbours } from './neighbours.js';
import { isRespelled, replacesByNode } from './respelled-writes.js';
import { possibleTargetsOf, Succession } from './succession.js';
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

/** A support, with the nodes that its ends stand for. */
interface Crossing extends Pick<Edge, 'from' | 'to'> {
  readonly support: Support;
}

const joined = (lists: readonly (readonly NodeId[])[]): readonly NodeId[] =>
  lists.length === 1 ? (lists[0] ?? []) : lists.flat();

/** The edges between datasets and jobs on one side of each node. */
export class DatasetGraph {
  readonly neighbours: Neighbours;
  private readonly cuts: Cuts;
  private readonly childRuns: ChildRuns;
  private readonly known: Denotations;
  private readonly succession: Succession;
  private readonly prepared = new Set<NodeId>();
  /** The edges of the few nodes for which claims cannot be taken as they are spelled. */
  private readonly resolved = new Map<NodeId, Crossing[]>();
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
    this.known = new Denotations(view, this.neighbours);
    this.succession = new Succession(view, since, withFields);
  }

  /** Loads what `around` needs. That takes in the far ends, whose aliases settle which edges are the same. */
  async prepare(nodes: readonly NodeId[]): Promise<void> {
    const { neighbours } = this;
    await neighbours.load(nodes);
    const lists = new Set<readonly NodeId[]>();
    const endedLists = new Set<readonly NodeId[]>();
    const claims: Linked<Flow>[] = [];
    const assumed = new Set<Linked<Flow>>();
    for (const name of unique(nodes).flatMap((node) => neighbours.namesOf(node))) {
      for (const claim of neighbours.flowsOf(name)) {
        if (claim.value.assumed) assumed.add(claim);
        const shows = this.mayShow(claim);
        if (shows) claims.push(claim);
        else if (claim.from > this.view.asOf || this.heading === 'UPSTREAM') continue;
        for (const list of this.farEnds(claim.value, name)) (shows ? lists : endedLists).add(list);
      }
    }
    await neighbours.load([...lists].flat());
    // A rename can have carried off what an edge brought before it ended.
    if (replacesByNode(this.view)) await neighbours.loadNotable([...endedLists].flat());
    const resolved = await this.resolve(nodes, unique([...lists, ...endedLists].flat()));
    for (const { support } of resolved) {
      claims.push(support.claim);
      if (support.claim.value.assumed) assumed.add(support.claim);
    }
    if (assumed.size > 0) await this.childRuns.loadFor([...assumed]);
    if (this.cuts.exist) await this.cuts.loadFor(claims);
  }

  /** Works out the edges of those of the nodes that a drop, a rename or another spelling bears on. */
  private async resolve(nodes: readonly NodeId[], farEnds: readonly NodeId[]): Promise<Crossing[]> {
    const { neighbours, known } = this;
    const isUpstream = this.heading === 'UPSTREAM';
    const preferred = (ids: readonly NodeId[]): NodeId[] => unique(ids.map((id) => neighbours.preferred(id)));
    const near = preferred(nodes).filter((node) => !this.prepared.has(node));
    const far = preferred(farEnds);
    for (const node of near) this.prepared.add(node);
    const written = replacesByNode(this.view) ? (isUpstream ? near : far) : [];
    const aliased = written.filter((node) => neighbours.namesOf(node).length > 1);
    await neighbours.loadWriters(aliased.flatMap((node) => neighbours.namesOf(node)));
    const notable = new Set([
      ...[...near, ...far].filter((node) => known.hasPast(node)),
      ...aliased.filter((node) => isRespelled(neighbours, node)),
    ]);
    if (notable.size === 0) return [];

    const wanted = near.filter(
      (node) =>
        notable.has(node) || this.statedAt(node).some((crossing) => notable.has(this.farEndOf(crossing))),
    );
    for (const node of wanted) this.resolved.set(node, []);
    const inflows = await this.succession.into(isUpstream ? wanted : await possibleTargetsOf(known, wanted));
    const isWanted = new Set(wanted);
    const crossings = [...inflows].flatMap(([to, some]) =>
      some
        .filter(({ far: from }) => isWanted.has(isUpstream ? to : from))
        .map(({ far: from, ...support }): Crossing => ({ from, to, support })),
    );
    for (const crossing of crossings)
      this.resolved.get(isUpstream ? crossing.to : crossing.from)?.push(crossing);
    await neighbours.load(crossings.map((crossing) => this.farEndOf(crossing)));
    return crossings;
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

  /**
   * The far ends of a job's edges from a prepared node that child runs rule out at an instant, or that the job's own
   * column lineage or SQL leaves provisional.
   */
  doubtsOn(node: NodeId, job: readonly NodeId[], at: Instant): Map<NodeId, 'RULED_OUT' | 'PROVISIONAL'> {
    const { neighbours } = this;
    const doubts = new Map<NodeId, 'RULED_OUT' | 'PROVISIONAL'>();
    const sure = new Set<NodeId>();
    for (const name of neighbours.namesOf(node)) {
      for (const claim of neighbours.flowsOf(name)) {
        if (claim.origin !== 'OBSERVED' || !job.includes(claim.subject) || !covers(claim, at)) continue;
        for (const other of joined(this.farEnds(claim.value, name))) {
          const source = this.heading === 'UPSTREAM' ? other : name;
          const target = this.heading === 'UPSTREAM' ? name : other;
          if (this.childRuns.rulesOut(claim, source, target))
            doubts.set(other, doubts.get(other) ?? 'RULED_OUT');
          else if (claim.value.confirmed && isProvisionalIn(claim.value, source, target))
            doubts.set(other, 'PROVISIONAL');
          else sure.add(other);
        }
      }
    }
    for (const other of sure) doubts.delete(other);
    return doubts;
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

  private statedAt(node: NodeId): Crossing[] {
    const { neighbours } = this;
    const isUpstream = this.heading === 'UPSTREAM';
    const crossings: Crossing[] = [];
    for (const name of neighbours.namesOf(node)) {
      for (const claim of neighbours.flowsOf(name)) {
        for (const other of joined(this.farEnds(claim.value, name))) {
          const source = isUpstream ? other : name;
          const target = isUpstream ? name : other;
          const support = { claim, source, target, from: claim.from, to: claim.to };
          crossings.push({ from: neighbours.preferred(source), to: neighbours.preferred(target), support });
        }
      }
    }
    return crossings;
  }

  /** Over all valid time. */
  connectionsOf(node: NodeId): Connection[] {
    const byVia = new Map<NodeId | null, Map<NodeId, Connection>>();
    const connections: Connection[] = [];
    for (const crossing of this.resolved.get(this.neighbours.preferred(node)) ?? this.statedAt(node)) {
      const { from, to, support } = crossing;
      if (this.childRuns.rulesOut(support.claim, support.source, support.target)) continue;
      const job = support.claim.subject;
      const via = isJob(job) && !isJob(from) && !isJob(to) ? job : null;
      // They all share their near end, so the far one and the job tell them apart.
      const byFarEnd = getOrCreate(byVia, via, () => new Map());
      let connection = byFarEnd.get(this.farEndOf(crossing));
      if (!connection) {
        connection = { from, to, via, all: [], since: this.since };
        byFarEnd.set(this.farEndOf(crossing), connection);
        connections.push(connection);
      }
      this.support(connection, support);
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
    const { claim } = support;
    const ends: Ends = {
      from: neighbours.namesOf(connection.from),
      to: neighbours.namesOf(connection.to),
      owner: claim.subject,
    };
    const standing = subtract(support, [...cuts.retirements(ends, claim), ...cuts.suppressions(ends, claim)]);
    for (const period of standing) connection.all.push({ ...support, ...period });
    if (cuts.hideNow(ends, claim)) connection.since = this.view.asOf;
  }
}
