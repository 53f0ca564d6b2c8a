import { type Grant, namespacesOf } from '#access';
import type { Snapshot } from '#ledger';
import {
  aspectsWhere,
  type Claim,
  definitionUsedBy,
  describeName,
  holderOf,
  isAboutNode,
  matchesPattern,
  type NodeId,
  outputsOf,
  subjectOf,
  unique,
  VarveError,
} from '#model';
import type { Prepared } from '#modeling';

// A modeler who is limited to namespaces changes only what is said of the nodes in them.

const LINKS = aspectsWhere((traits) => traits.subject === 'node' && 'uses' in traits);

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
      return isAboutNode(claim) ? [claim.subject] : [];
  }
}

/** Gives the subject of the party, term or policy that a claim defines or adds to. */
function definitionAlteredBy(claim: Claim): string[] {
  if (claim.aspect === 'party' || claim.aspect === 'term' || claim.aspect === 'policy')
    return [claim.subject];
  const holder = holderOf(claim);
  return holder?.kind === 'term' ? [subjectOf('term', holder.name)] : [];
}

/** The recorded claims that use these definitions, also by way of a term that they are attached to. */
async function usesOf({ claims }: Snapshot, definitions: readonly string[]): Promise<Claim[]> {
  if (definitions.length === 0) return [];
  const links = await claims.modeled(LINKS);
  const using = (wanted: ReadonlySet<string>): Claim[] =>
    links.filter((link) => wanted.has(definitionUsedBy(link) ?? ''));
  const direct = using(new Set(definitions));
  return [...direct, ...using(new Set(direct.flatMap(definitionAlteredBy)))];
}
