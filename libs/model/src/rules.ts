import { covers, type Instant, type Period } from '#time';
import type { Aspect } from './aspects.js';
import { type Claim, withAspect } from './claim.js';
import { groupBy } from './collections.js';
import type { NodeId } from './node.js';

/** Aspects that act on other sources' claims. There are few of them, so they are read whole, once. */
export const RULE_ASPECTS: readonly Aspect[] = [
  'retired',
  'suppressedEdge',
  'suppressedAlias',
  'runs',
  'naming',
];

/** The rules in force at one commit. */
export class Rules {
  private readonly retirements: ReadonlyMap<NodeId, readonly Period[]>;
  private readonly hiddenEdges: ReadonlyMap<NodeId, readonly Claim<'suppressedEdge'>[]>;
  private readonly hiddenAliases: ReadonlyMap<NodeId, readonly Claim<'suppressedAlias'>[]>;
  private readonly accumulating: ReadonlySet<NodeId>;

  constructor(readonly claims: readonly Claim[]) {
    this.retirements = groupBy(withAspect(claims, 'retired'), (claim) => claim.subject);
    this.hiddenEdges = groupBy(withAspect(claims, 'suppressedEdge'), (claim) => claim.subject);
    this.hiddenAliases = groupBy(withAspect(claims, 'suppressedAlias'), (claim) => claim.subject);
    this.accumulating = new Set(withAspect(claims, 'runs').map((claim) => claim.subject));
  }

  retirementsOf(node: NodeId): readonly Period[] {
    return this.retirements.get(node) ?? [];
  }

  suppressedEdgesInto(node: NodeId): readonly Claim<'suppressedEdge'>[] {
    return this.hiddenEdges.get(node) ?? [];
  }

  suppressesAlias(a: NodeId, b: NodeId, at: Instant): boolean {
    const hides = (subject: NodeId, other: NodeId): boolean =>
      this.hiddenAliases.get(subject)?.some((claim) => claim.value.node === other && covers(claim, at)) ??
      false;
    return hides(a, b) || hides(b, a);
  }

  accumulates(job: NodeId): boolean {
    return this.accumulating.has(job);
  }
}
