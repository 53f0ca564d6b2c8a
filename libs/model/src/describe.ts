import { traitsOf } from './aspect-registry.js';
import type { Fact } from './claim.js';
import type { Labels } from './describe-lineage.js';
import { linksOutOf, sourcesIn } from './flow.js';
import type { Holder } from './governance.js';

export type { Labels };

/** What a fact says of its subject, in a line for people. */
export function describeFact(fact: Fact, label: Labels): string {
  return traitsOf(fact.aspect).describe(fact, label);
}

/** The ids whose names `describeFact` asks for. */
export function idsShownBy(fact: Fact): string[] {
  const ids = [fact.subject];
  describeFact(fact, (id) => String(ids.push(id)));
  return ids;
}

/** Every node that a fact names, among other ids. */
export function nodesNamedBy(fact: Fact): string[] {
  if (fact.aspect === 'flow')
    return [fact.subject, ...linksOutOf(fact.value).keys(), ...sourcesIn(fact.value).keys()];
  return [
    ...idsShownBy(fact),
    ...(fact.aspect === 'suppressedEdge' && fact.value.via ? [fact.value.via] : []),
  ];
}

/** Gives the namespace or term that an owner or a policy is attached to, where that is no node. */
export function holderOf(fact: Fact): Holder | undefined {
  return fact.aspect === 'owner' || fact.aspect === 'policyLink' ? fact.value.of : undefined;
}

export function isAboutNode(fact: Fact): boolean {
  return traitsOf(fact.aspect).subject === 'node' && !holderOf(fact);
}

/** The name of the node that a fact is about; null where it is about something else, which its line then names. */
export function subjectNameOf(fact: Fact, label: Labels): string | null {
  return isAboutNode(fact) ? label(fact.subject) : null;
}

/** Gives the subject of the party, term or policy that must be defined for as long as this fact holds. */
export function definitionUsedBy(fact: Fact): string | null {
  return traitsOf(fact.aspect).uses?.(fact) ?? null;
}
