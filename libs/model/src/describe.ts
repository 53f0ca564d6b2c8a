import type { Aspect, ModelHome, SchemaField } from './aspects.js';
import type { Fact } from './claim.js';
import { describeAccess } from './describe-access.js';
import { describeControl, describeParty, describePolicy, describeTerm } from './describe-governance.js';
import { type Flow, linksOutOf, sourcesIn } from './flow.js';
import { describeMonitoring } from './describe-monitoring.js';
import type { NamingRule } from './naming.js';
import { isJob } from './node.js';
import { count } from './text.js';

/** Each follows "is kept". */
export const HOMES: Readonly<Record<ModelHome, string>> = {
  FILES: 'in files',
  APP: 'in the app',
  SCAN: 'by a scan',
};

/** Gives the name to show for the id of a node, field or party. */
export type Labels = (id: string) => string;

const LISTED = 6;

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

/** Aspects whose subject is a party, a term, a policy, a model, a principal or the store rather than a node. */
const DEFINING_ASPECTS: readonly Aspect[] = [
  'party',
  'term',
  'policy',
  'model',
  'naming',
  'maintainer',
  'review',
  'retention',
  'settingChange',
  'suspension',
  'handover',
  'grant',
  'membership',
  'key',
  'identity',
  'groupRights',
  'alertTarget',
  'floor',
  'maintenance',
  'healthSettings',
];

/** The name of the node that a fact is about; null where it is about something else, which its line then names. */
export function subjectNameOf(fact: Fact, label: Labels): string | null {
  return DEFINING_ASPECTS.includes(fact.aspect) || holderOf(fact) ? null : label(fact.subject);
}

function holderOf(fact: Fact): string {
  const holder = fact.aspect === 'owner' || fact.aspect === 'policyLink' ? fact.value.of : undefined;
  return holder ? ` on the ${holder.kind} ${holder.name}` : '';
}

/** What a fact says of its subject, in a line for people. */
export function describeFact(fact: Fact, label: Labels): string {
  switch (fact.aspect) {
    case 'flow':
      return describeFlow(fact.value, label);
    case 'schema':
      return `schema: ${list(
        fact.value.fields.map(({ name, type }) => (type ? `${name} ${type}` : name)),
        12,
      )}`;
    case 'field':
      return describeField(fact.value);
    case 'type':
      return `type ${fact.value.type}`;
    case 'system':
      return `system ${fact.value.system}`;
    case 'description':
      return `described as "${fact.value.description}"`;
    case 'tags':
      return `tags: ${list(fact.value.tags.map(({ key, value }) => `${key}=${value}`))}`;
    case 'contacts':
      return `owners named by the producer: ${list(fact.value.contacts.map(({ handle }) => handle))}`;
    case 'origin':
      return 'is an origin of data';
    case 'alias':
      return `same as ${label(fact.value.node)}`;
    case 'lifecycle':
      return `named in a ${fact.value.change}${fact.value.change === 'RENAME' ? ` to ${label(fact.value.to)}` : ''}`;
    case 'renamedFrom':
      return `renamed from ${label(fact.value.node)}`;
    case 'parent':
      return `runs under ${label(fact.value.job)}`;
    case 'owner':
      return `${fact.value.role} ${label(fact.value.party)}${holderOf(fact)}`;
    case 'termLink':
      return `term ${fact.value.term}`;
    case 'policyLink':
      return `policy ${fact.value.policy}${holderOf(fact)}`;
    case 'policyException':
      return `exception to the policy ${fact.value.policy}: ${fact.value.reason}`;
    case 'critical':
      return 'is a critical data element';
    case 'control':
      return describeControl(fact.value, label(fact.value.performer));
    case 'attestation':
      return `attested for ${label(fact.value.party)}, as known at commit ${fact.value.commit}`;
    case 'filing':
      return `filing ${fact.key}${fact.value.reconstructed ? ', reconstructed' : ''}, for ${label(fact.value.party)}, as known at commit ${fact.value.commit}`;
    case 'resolution':
      return `restatement of filing ${fact.value.filing} resolved as ${fact.value.outcome.toLowerCase()}`;
    case 'maintainer':
      return `maintainer ${label(fact.value.party)}`;
    case 'retention':
      return `events' bodies are kept ${fact.value.days === null ? 'for ever' : `for ${fact.value.days} days`}`;
    case 'settingChange':
      return `the ${fact.value.setting === 'timeZone' ? 'time zone' : 'signing key'} becomes ${fact.value.to}`;
    case 'review':
      return `review is ${fact.value.required ? 'on' : 'off'}`;
    case 'handover':
      return `all that ${label(fact.subject)} holds goes to ${label(fact.value.to)}`;
    case 'retired':
      return 'retired';
    case 'resumed':
      return `ran again after ${label(fact.value.node)} was retired`;
    case 'suppressedEdge':
      return `edge from ${label(fact.value.from)} ${fact.value.untilSeen ? 'retired' : 'suppressed'}: ${fact.value.reason}`;
    case 'suppressedAlias':
      return `alias ${label(fact.value.node)} suppressed: ${fact.value.reason}`;
    case 'runs':
      return `runs ${fact.value.mode}`;
    case 'naming':
      return `naming rules: ${list(fact.value.rules.map(describeRule), LISTED, '; ')}`;
    case 'model':
      return `model ${fact.value.name}, kept ${HOMES[fact.value.keptIn]}`;
    case 'party':
      return describeParty(fact.value);
    case 'term':
      return describeTerm(fact.value);
    case 'policy':
      return describePolicy(fact.value);
    case 'grant':
    case 'membership':
    case 'key':
    case 'identity':
    case 'suspension':
    case 'groupRights':
      return describeAccess(fact, label);
    case 'expectation':
    case 'alertTarget':
    case 'floor':
    case 'maintenance':
    case 'healthSettings':
      return describeMonitoring(fact, label);
  }
}

function describeRule({ kind, namespace, name, ...actions }: NamingRule): string {
  const done = Object.entries(actions).map(([action, value]) => `${action} ${String(value)}`);
  return `${kind ?? 'any'} ${name ?? '*'} in ${namespace ?? '*'}: ${done.join(', ')}`;
}

function describeField({ name, type, offset }: SchemaField): string {
  return ['field', name, type ?? [], offset === undefined ? [] : `at offset ${offset}`].flat().join(' ');
}

function describeFlow(flow: Flow, label: Labels): string {
  const names = (ids: readonly string[]): string => list(ids.map(label).sort());
  const links = flow.links.map(({ from, to }) => {
    if (to.length === 1 && to.every(isJob) && !from.some(isJob)) return `reads ${names(from)}`;
    if (from.length === 1 && from.every(isJob) && !to.some(isJob)) return `writes ${names(to)}`;
    return `${names(from)} → ${names(to)}`;
  });
  const mappings = (flow.fields ?? []).reduce((sum, link) => sum + link.mappings.length, 0);
  const notes = [
    mappings > 0 ? count(mappings, 'field edge') : [],
    flow.provisional ? 'provisional' : flow.confirmed ? 'partly provisional' : [],
  ].flat();
  return list(links.sort(), LISTED, '; ') + (notes.length > 0 ? ` (${notes.join(', ')})` : '');
}

function list(items: readonly string[], most = LISTED, separator = ', '): string {
  const shown = items.slice(0, most).join(separator) || 'none';
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
