import type { Linked } from '#ledger';
import { type Flow, groupBy, least, type NodeId, type RecordedClaim, sourcesIn, unique } from '#model';
import { covers, type Period } from '#time';
import type { View } from './view.js';

/** An edge with every name of its ends, and the job or dataset whose flow it is in. */
export interface Ends {
  readonly from: readonly NodeId[];
  readonly to: readonly NodeId[];
  readonly owner: NodeId;
}

/** Works out when retirements and suppressions hide an edge that some source claims. */
export class Cuts {
  private readonly resumptions = new Map<NodeId, readonly RecordedClaim<'resumed'>[]>();

  constructor(private readonly view: View) {}

  /** Whether anything is cut anywhere; on most stores nothing is. */
  get exist(): boolean {
    return this.view.rules.claims.length > 0;
  }

  async loadFor(claims: readonly Linked<Flow>[]): Promise<void> {
    const observed = claims.filter((claim) => claim.origin === 'OBSERVED').map((claim) => claim.subject);
    const jobs = unique(observed).filter((job) => !this.resumptions.has(job));
    if (jobs.length === 0) return;
    const found = groupBy(await this.view.snapshot.claims.about(jobs, ['resumed']), (claim) => claim.subject);
    for (const job of jobs) this.resumptions.set(job, found.get(job) ?? []);
  }

  /** A retirement hides an observed edge only until an execution shows it again. */
  retirements(ends: Ends, claim: Linked<Flow>): Period[] {
    return [...ends.from, ...ends.to, ends.owner].flatMap((node) =>
      this.view.rules.retirementsOf(node).map((period) => this.untilResumed(period, node, ends, claim)),
    );
  }

  suppressions(ends: Ends, claim: Linked<Flow>): Period[] {
    const { from, to, owner } = ends;
    return to
      .flatMap((node) => this.view.rules.suppressedEdgesInto(node))
      .filter(({ value }) => from.includes(value.from) && (value.via ?? owner) === owner)
      .flatMap((rule) => {
        if (!rule.value.untilSeen) return [rule];
        return claim.origin === 'OBSERVED' ? [this.untilResumed(rule, rule.subject, ends, claim)] : [];
      });
  }

  private untilResumed({ from, to }: Period, node: NodeId, ends: Ends, claim: Linked<Flow>): Period {
    const resumed = (claim.origin === 'OBSERVED' ? (this.resumptions.get(ends.owner) ?? []) : []).filter(
      ({ value }) => value.node === node && value.retiredAt === from && hasEdge(value.flow, ends),
    );
    return { from, to: least([to, ...resumed.map((resumption) => resumption.from)]) };
  }

  hideNow(ends: Ends, claim: Linked<Flow>): boolean {
    return [...this.retirements(ends, claim), ...this.suppressions(ends, claim)].some((cut) =>
      covers(cut, this.view.asOf),
    );
  }
}

function hasEdge(flow: Flow, { from, to }: Ends): boolean {
  return to.some((target) =>
    sourcesIn(flow)
      .get(target)
      ?.some((source) => from.includes(source)),
  );
}
