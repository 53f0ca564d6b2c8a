import {
  type Edge,
  fieldsOf,
  type GraphNode,
  graphNode,
  isOrigin,
  mappingsOn,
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
  type Mapping,
  type Transformation,
} from '#model';
import type { Period } from '#time';
import { exceptionsOf, policiesOf } from './applied-policies.js';
import { controlsOf } from './controls.js';
import { isCritical, termsOf } from './glossary.js';
import { ownersOf } from './ownership.js';

export const CATEGORIES = ['NODE', 'EDGE', 'RULE', 'FIELD', 'OWNER', 'TERM', 'POLICY', 'CONTROL'] as const;

/** One thing that is true of a node at a moment, in a form that can be compared with another moment's. */
export interface Feature {
  /** The same at both moments for the same thing. */
  readonly key: string;
  readonly category: (typeof CATEGORIES)[number];
  /** For an edge or a rule, where it ends. */
  readonly node: GraphNode;
  /** It differs exactly when the thing does. */
  readonly summary: string;
  /** Of an edge. */
  readonly period?: Period;
}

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
    node.names.slice(1).map((alias) => `also ${describeName(alias)}`),
  ];
  const parts = fields.map((field) => ({ field, part: graphNode(node.view, node.names, field.name) }));
  const governance = await Promise.all(
    [node, ...parts.map(({ part }) => part)].map((one) => governanceOf(one, lookback)),
  );
  return [
    feature('NODE', node, [], notes.flat().join(', ')),
    ...controls.map((control) =>
      feature(
        'CONTROL',
        node,
        [control.claim.source, control.performer.surrogate],
        describeControl(control, control.performer.name),
      ),
    ),
    ...parts.map(({ field, part }) =>
      feature('FIELD', part, [], [field.name, field.type ?? []].flat().join(' ')),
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
export function featuresOfEdge(edge: Edge, nodeOf: (id: string) => GraphNode): Feature[] {
  const [from, to] = [nodeOf(edge.from), nodeOf(edge.to)];
  const via = edge.via === null ? '' : ` via ${nodeOf(edge.via).name}`;
  const summary = `from ${describeName(from)}${via}${edge.provisional ? ', provisional' : ''}`;
  return [
    { ...feature('EDGE', to, [edge.from, edge.via], summary), period: edge.period },
    ...mappingsOn(edge).map((mapping) =>
      feature(
        'RULE',
        graphNode(to.view, to.names, mapping.to),
        [edge.from, edge.via, mapping.from],
        `from ${from.name} › ${mapping.from}${via}${describeHow(mapping)}`,
      ),
    ),
  ];
}

function describeHow({ how, inferred }: Mapping): string {
  const wordsOf = ({ direct, subtype, masking, description }: Transformation): string[] =>
    [
      direct ? [] : 'indirect',
      subtype?.toLowerCase() ?? [],
      masking ? 'masked' : [],
      description === undefined ? [] : canonicalJson(description),
    ].flat();
  const words = [...how.map((one) => wordsOf(one).join(' ')), inferred ? 'inferred' : ''].filter(Boolean);
  return words.length > 0 ? `: ${words.join('; ')}` : '';
}
