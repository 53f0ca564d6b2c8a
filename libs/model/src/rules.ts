import { covers, type Instant, type Period } from '#time';
import { aspectsWhere } from './aspect-registry.js';
import type { Aspect } from './aspects.js';
import { type Claim, withAspect } from './claim.js';
import { byText, groupBy, memoize, unique } from './collections.js';
import { type NamingRule, spell, type Spelling } from './naming.js';
import { isJob, type NamedNode, nodeId, type NodeId } from './node.js';
import { respell } from './respell.js';
import type { Statement } from './statement.js';

export const RULE_ASPECTS: readonly Aspect[] = aspectsWhere(({ isRule }) => isRule);

/** The rules in force at one commit. */
export class Rules {
  private readonly retirements: ReadonlyMap<NodeId, readonly Period[]>;
  private readonly hiddenEdges: ReadonlyMap<NodeId, readonly Claim<'suppressedEdge'>[]>;
  private readonly hiddenAliases: ReadonlyMap<NodeId, readonly Claim<'suppressedAlias'>[]>;
  private readonly replacing: ReadonlySet<NodeId>;

  private readonly renames: readonly Claim<'renamedFrom'>[];
  private readonly naming: readonly NamingRule[];

  /** The statement under the names that the naming rules give. */
  readonly respell = memoize((statement: Statement): Statement =>
    this.renameAnything ? respell(statement, (node) => this.spell(node)) : statement,
  );

  constructor(readonly claims: readonly Claim[]) {
    this.retirements = groupBy(withAspect(claims, 'retired'), (claim) => claim.subject);
    this.hiddenEdges = groupBy(withAspect(claims, 'suppressedEdge'), (claim) => claim.subject);
    this.hiddenAliases = groupBy(withAspect(claims, 'suppressedAlias'), (claim) => claim.subject);
    // Where two models disagree, the mode that ends fewer edges holds.
    const modes = groupBy(withAspect(claims, 'runs'), (claim) => claim.subject);
    this.replacing = new Set(
      [...modes].filter(([, own]) => own.every(({ value }) => value.mode === 'replace')).map(([job]) => job),
    );
    this.renames = withAspect(claims, 'renamedFrom');
    this.naming = withAspect(claims, 'naming')
      .sort((a, b) => byText(a.source, b.source))
      .flatMap(({ value }) => value.rules);
  }

  get renameAnything(): boolean {
    return this.naming.length > 0;
  }

  spell(node: NamedNode): NamedNode & Spelling {
    const spelling = spell(this.naming, isJob(node.id) ? 'job' : 'dataset', node);
    const same = spelling.name === node.name && spelling.namespace === node.namespace;
    return { ...spelling, id: same ? node.id : nodeId(isJob(node.id) ? 'JOB' : 'DATASET', spelling) };
  }

  retirementsOf(node: NodeId): readonly Period[] {
    return this.retirements.get(node) ?? [];
  }

  /** What modelers say has been renamed by an instant. */
  renamesAt(at: Instant): Claim<'renamedFrom'>[] {
    return this.renames.filter((claim) => covers(claim, at));
  }

  suppressedEdgesInto(node: NodeId): readonly Claim<'suppressedEdge'>[] {
    return this.hiddenEdges.get(node) ?? [];
  }

  /** Gives the instants from which the node, or an edge into it, is hidden until a run shows it again. */
  resumableFrom(node: NodeId): Instant[] {
    const edges = this.suppressedEdgesInto(node).filter(({ value }) => value.untilSeen);
    return unique([...this.retirementsOf(node), ...edges].map(({ from }) => from));
  }

  suppressesAlias(a: NodeId, b: NodeId, at: Instant): boolean {
    const hides = (subject: NodeId, other: NodeId): boolean =>
      this.hiddenAliases.get(subject)?.some((claim) => claim.value.node === other && covers(claim, at)) ??
      false;
    return hides(a, b) || hides(b, a);
  }

  /** Whether a modeler has set the job to `runs: replace`. */
  replacesWholeFlows(job: NodeId): boolean {
    return this.replacing.has(job);
  }
}
