import {
  type Connection,
  type Edge,
  fieldsOf,
  type GraphNode,
  graphNode,
  isFolderOf,
  isOrigin,
  mappingsOn,
  replacesByNode,
  retiredAt,
  systemOf,
  typeOf,
} from '#lineage';
import {
  canonicalJson,
  describeControl,
  describeName,
  describePolicy,
  describeTerm,
  groupBy,
  type Mapping,
  type NamedNode,
  type Transformation,
} from '#model';
import { type Instant, merge, type Period } from '#time';
import { policiesOf } from './applied-policies.js';
import { essenceOf } from './comparable-rules.js';
import { exceptionsOf } from './exceptions.js';
import { controlsOf } from './controls.js';
import type { Feature } from './feature.js';
import { isCritical, termsOf } from './glossary.js';
import { ownersOf } from './ownership.js';

function feature(
  category: Feature['category'],
  node: GraphNode,
  what: readonly (string | null)[],
  summary: string,
): Feature {
  return { key: JSON.stringify([node.id, category, ...what]), category, node, summary };
}

/** Of a dataset or job, and of its fields. */
export async function featuresOfNode(node: GraphNode, lookback: number): Promise<Feature[]> {
  const [type, system, origin, controls, fields] = await Promise.all([
    typeOf(node),
    systemOf(node),
    isOrigin(node),
    controlsOf(node),
    node.kind === 'DATASET' ? fieldsOf(node.view, node.ids) : [],
  ]);
  const notes = [
    `${type ?? node.kind.toLowerCase()} in ${system}`,
    origin ? 'an origin of data' : [],
    retiredAt(node) === null ? [] : 'retired',
  ].flat();
  const describe = (aliases: readonly NamedNode[]): string =>
    [...notes, ...aliases.map((alias) => `also ${describeName(alias)}`)].join(', ');
  const aliases = node.names.slice(1);
  // A table that is swapped or replaced each day is in a new folder each day, and no different for it.
  const essence = replacesByNode(node.view)
    ? describe(aliases.filter(({ id }) => !isFolderOf(node, id)))
    : undefined;
  const parts = fields.map((field) => ({ field, part: graphNode(node.view, node.names, field.name) }));
  const governance = await Promise.all(
    [node, ...parts.map(({ part }) => part)].map((one) => governanceOf(one, lookback)),
  );
  return [
    { ...feature('NODE', node, [], describe(aliases)), essence },
    ...controls.map((control) =>
      feature(
        'CONTROL',
        node,
        [control.claim.source, control.performer.surrogate],
        describeControl(control, control.performer.name),
      ),
    ),
    ...parts.map(({ field, part }) =>
      feature('FIELD', part, [], field.type === undefined ? 'a field' : `a field of the type ${field.type}`),
    ),
    ...governance.flat(),
  ];
}

/** A field has only what is said of the field itself; the rest shows on its dataset. */
async function governanceOf(node: GraphNode, lookback: number): Promise<Feature[]> {
  const [owners, terms, policies, exceptions, critical] = await Promise.all([
    ownersOf(node),
    termsOf(node),
    policiesOf(node, lookback),
    exceptionsOf(node),
    isCritical(node),
  ]);
  const whole = node.field === null;
  return [
    ...owners
      .filter(({ inheritedFrom }) => whole || inheritedFrom === null)
      .map(({ role, party }) => feature('OWNER', node, [role, party.surrogate], `${role} ${party.name}`)),
    ...terms.map(({ id, claim }) => feature('TERM', node, [id], describeTerm(claim.value))),
    ...(critical ? [feature('TERM', node, [null], 'a critical data element')] : []),
    ...policies
      .filter(({ through }) => whole || through === 'ATTACHED' || through === 'TERM')
      .map(({ policy, uncertain }) =>
        feature(
          'POLICY',
          node,
          [policy.id],
          `${uncertain ? 'possibly ' : ''}${describePolicy(policy.claim.value)}`,
        ),
      ),
    ...exceptions.map(({ policy, reason, claim }) =>
      feature('POLICY', node, [policy.id, claim.source], `exception to the policy ${policy.id}: ${reason}`),
    ),
  ];
}

/** Of an edge between datasets or jobs, and of the field edges within it. */
export function featuresOfEdge(
  edge: Edge & { readonly connection?: Connection },
  nodeOf: (id: string) => GraphNode,
): Feature[] {
  const [from, to] = [nodeOf(edge.from), nodeOf(edge.to)];
  const via = edge.via === null ? '' : ` via ${nodeOf(edge.via).name}`;
  const summary = `from ${describeName(from)}${via}${edge.provisional ? ', provisional' : ''}`;
  const ruleOf = (mapping: Mapping): Feature => {
    const source = `from ${from.name} › ${mapping.from}${via}`;
    const target = graphNode(to.view, to.names, mapping.to);
    const rule = feature('RULE', target, [edge.from, edge.via, mapping.from], source + describeHow(mapping));
    const bare = describeHow(mapping, () => []);
    const essence = describeHow(mapping, essenceOf);
    const isOnlyOneSince = (instant: Instant): boolean =>
      edge.connection?.all
        .filter((support) => support.to > instant && support.from <= to.view.asOf)
        .flatMap((support) => mappingsOn({ ...edge, supports: [support] }))
        .filter((other) => other.from === mapping.from && other.to === mapping.to)
        .every((other) => [bare, essence].includes(describeHow(other, essenceOf))) ?? false;
    return {
      ...rule,
      wording: { of: rule.key, bare: source + bare, essence: source + essence, isOnlyOneSince },
    };
  };
  const stated = edge.recent.flatMap((support) =>
    mappingsOn({ ...edge, supports: [support] }).map((mapping) => ({ rule: ruleOf(mapping), support })),
  );
  const spells = groupBy(stated, ({ rule }) => rule.key + rule.summary);
  const periodsOf = ({ key, summary: words }: Feature): Period[] =>
    merge((spells.get(key + words) ?? []).map(({ support }) => support));
  const rules = mappingsOn(edge).map(ruleOf);
  const shown = new Set(rules.map((rule) => rule.key + rule.summary));
  // A rule that ended within the lookback, or had other words then, stands beside the one that holds.
  const earlier = stated.filter(
    ({ rule, support }) => !edge.supports.includes(support) && !shown.has(rule.key + rule.summary),
  );
  return [
    { ...feature('EDGE', to, [edge.from, edge.via], summary), periods: merge(edge.recent) },
    ...rules.map((rule) => ({ ...rule, periods: periodsOf(rule) })),
    ...earlier.map(({ rule }) => ({
      ...rule,
      key: rules.some(({ key }) => key === rule.key) ? rule.key + rule.summary : rule.key,
      periods: periodsOf(rule),
    })),
  ];
}

/** In the order of their words, since an erasure can change the order in which they are stored. */
function describeHow(
  { how, inferred }: Mapping,
  write: (rule: string) => string | string[] = canonicalJson,
): string {
  const wordsOf = ({ direct, subtype, masking, description }: Transformation): string[] =>
    [
      direct ? [] : 'indirect',
      subtype?.toLowerCase() ?? [],
      masking ? 'masked' : [],
      description === undefined ? [] : write(description),
    ].flat();
  const words = [...how.map((one) => wordsOf(one).join(' ')).sort(), inferred ? 'inferred' : ''].filter(
    Boolean,
  );
  return words.length > 0 ? `: ${words.join('; ')}` : '';
}
