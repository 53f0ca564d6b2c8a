import { type Grant, namespacesOf } from '#access';
import type { Snapshot } from '#ledger';
import {
  type Claim,
  describeName,
  type Holder,
  matchesPattern,
  type NodeId,
  outputsOf,
  subjectNameOf,
  unique,
  VarveError,
} from '#model';
import type { Prepared } from '#modeling';

// A modeler who is limited to namespaces changes only what is said of the nodes in them.

const LINKS = ['owner', 'termLink', 'policyLink', 'policyException', 'control'] as const;

/** Refuses a change that goes beyond these grants, and names the first place where it does. */
export async function checkNamespaces(
  snapshot: Snapshot,
  prepared: Prepared,
  { name, grants }: { name: string; grants: readonly Grant[] },
): Promise<void> {
  const patterns = namespacesOf({ grants }, 'MODELER');
  if (patterns === null) return;
  if (patterns.length === 0) throw new VarveError('FORBIDDEN', `${name} does not have the modeler role.`);
  const beyond = await firstBeyond(snapshot, prepared, patterns);
  if (beyond !== null)
    throw new VarveError('FORBIDDEN', `${name} may model only in ${patterns.join(', ')}, and ${beyond}.`);
}

async function firstBeyond(
  snapshot: Snapshot,
  prepared: Prepared,
  patterns: readonly string[],
): Promise<string | null> {
  const { changes, model } = prepared;
  const after = await snapshot.with(prepared);
  const outside = (claims: readonly Claim[]): Promise<string | null> => firstOutside(after, claims, patterns);

  const direct = await outside(changes);
  if (direct !== null) return `this changes ${direct}`;

  const bySharedDefinition = await outside(await usesOf(snapshot, changes.flatMap(definitionAlteredBy)));
  if (bySharedDefinition !== null)
    return `this changes a party, term or policy that is used by ${bySharedDefinition}`;

  if (!changes.some(({ aspect }) => aspect === 'maintainer')) return null;
  const maintained = await outside(await snapshot.claims.ofSources([model], ['MODELED']));
  return maintained === null ? null : `this changes the maintainers of a model that speaks of ${maintained}`;
}

async function firstOutside(
  { names }: Snapshot,
  claims: readonly Claim[],
  patterns: readonly string[],
): Promise<string | null> {
  const allowed = (namespace: string): boolean =>
    patterns.some((pattern) => matchesPattern(pattern, namespace));
  if (claims.some(({ aspect }) => aspect === 'naming')) return 'naming rules, which reach every namespace';
  if (claims.some(({ aspect }) => aspect === 'handover')) return 'a handover, which reaches every namespace';
  if (claims.some((claim) => claim.aspect === 'party' && claim.value.knownAs))
    return "a party's knownAs, which reaches every namespace";
  const holder = claims.map(holderOf).find((one) => one?.kind === 'namespace' && !allowed(one.name));
  if (holder) return `the namespace ${holder.name}`;

  const ids = unique(claims.flatMap(nodesChangedBy));
  const datasets = new Map((await names.fieldsByIds(ids)).map(({ id, dataset }) => [id, dataset]));
  const wholes = unique(ids.map((id) => datasets.get(id) ?? id));
  const nodes = new Map((await names.byIds(wholes)).map((node) => [node.id, node]));
  for (const id of wholes) {
    const node = nodes.get(id);
    if (!node) return `${id}, which is in no namespace`;
    if (!allowed(node.namespace)) return describeName(node);
  }
  return null;
}

function nodesChangedBy(claim: Claim): NodeId[] {
  switch (claim.aspect) {
    case 'flow':
      return [claim.subject, ...outputsOf(claim.value)];
    case 'alias':
    case 'suppressedAlias':
    case 'renamedFrom':
      return [claim.subject, claim.value.node];
    default:
      return subjectNameOf(claim, (id) => id) === null ? [] : [claim.subject];
  }
}

function holderOf(claim: Claim): Holder | undefined {
  return claim.aspect === 'owner' || claim.aspect === 'policyLink' ? claim.value.of : undefined;
}

/** The party, term or policy that a claim defines or adds to, in the form that `definitionUsedBy` gives. */
function definitionAlteredBy(claim: Claim): string[] {
  if (claim.aspect === 'party') return [`party ${claim.subject}`];
  if (claim.aspect === 'term' || claim.aspect === 'policy') return [`${claim.aspect} ${claim.value.id}`];
  const holder = holderOf(claim);
  return holder?.kind === 'term' ? [`term ${holder.name}`] : [];
}

function definitionUsedBy(link: Claim<(typeof LINKS)[number]>): string {
  if (link.aspect === 'owner') return `party ${link.value.party}`;
  if (link.aspect === 'control') return `party ${link.value.performer}`;
  return link.aspect === 'termLink' ? `term ${link.value.term}` : `policy ${link.value.policy}`;
}

/** The recorded claims that use these definitions, also by way of a term that they are attached to. */
async function usesOf({ claims }: Snapshot, definitions: readonly string[]): Promise<Claim[]> {
  if (definitions.length === 0) return [];
  const links = await claims.modeled(LINKS);
  const using = (wanted: ReadonlySet<string>): Claim[] =>
    links.filter((link) => wanted.has(definitionUsedBy(link)));
  const direct = using(new Set(definitions));
  return [...direct, ...using(new Set(direct.flatMap(definitionAlteredBy)))];
}
