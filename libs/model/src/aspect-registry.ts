// The compiler checks that this table covers every aspect. History, diff, restatement, attestation, impact, review and
// export all ask it, so that a new aspect reaches them by being declared here.
import type { Aspect, ModelHome } from './aspects.js';
import { type Fact, subjectOf } from './claim.js';
import { describeAccess } from './describe-access.js';
import { describeControl, describeParty, describePolicy, describeTerm } from './describe-governance.js';
import {
  describeCalculation,
  describeField,
  describeFlow,
  describeNaming,
  describeSchema,
  type Labels,
  list,
} from './describe-lineage.js';
import { describeMonitoring } from './describe-monitoring.js';
import type { Holder } from './governance.js';

/** The kinds of difference, in the order in which a diff lists them. */
export const CATEGORIES = [
  'NODE',
  'EDGE',
  'RULE',
  'CALCULATION',
  'FIELD',
  'BLIND_SPOT',
  'OWNER',
  'TERM',
  'POLICY',
  'CONTROL',
  'EXPECTATION',
] as const;
export type Category = (typeof CATEGORIES)[number];

/** How a change of an aspect shows when two moments are compared. */
export interface Comparison {
  readonly category: Category;
  /**
   * `stated` compares the descriptions of its claims, and needs no other code. `effect` is for an aspect that other
   * claims can inherit, merge or override, whose outcome `governance/features.ts` works out.
   */
  readonly by: 'stated' | 'effect';
  /** A change upstream of a report restates its filings and makes its attestation stale. */
  readonly bearsOnFilings: boolean;
  /** The `QUERY_RULES` that first compared it. Answers that are pinned to earlier commits go on without it. */
  readonly since?: number;
}

export interface AspectTraits<A extends Aspect = Aspect> {
  readonly subject: 'node' | 'party' | 'term' | 'policy' | 'model' | 'principal' | 'store';
  /** `model` takes in scans and imports, and `owner` is a report's owner. */
  readonly writers: readonly ('events' | 'model' | 'owner' | 'administrator')[];
  describe(fact: Fact<A>, label: Labels): string;
  /** It is null where a change is no difference, as a reworded description is not. */
  readonly diff: Comparison | null;
  /** Gives the subject of the party, term or policy that must be defined while a claim holds. */
  uses?(fact: Fact<A>): string | null;
  /** It acts on other sources' claims. There are few of these, so they are read whole, once. */
  readonly isRule?: true;
  /** It says who answers for a node or how, so a rename leaves it behind until a modeler moves it. */
  readonly governs?: true;
  /** A modeler's `renamedFrom` moves it to the new name, though it does not govern. */
  readonly followsRename?: true;
  /** A node that has it is part of the estate, even with no edge. */
  readonly showsLife?: true;
  /** A change of it can alter its subject's sources or fields, so impact starts there. */
  readonly altersLineage?: true;
  /** A change of it can alter who owns some node, or who must approve that. */
  readonly movesOwners?: true;
}

/** Each follows "is kept". */
export const HOMES: Readonly<Record<ModelHome, string>> = {
  FILES: 'in files',
  APP: 'in the app',
  SCAN: 'by a scan',
};

const byEffect = (category: Category): Comparison => ({ category, by: 'effect', bearsOnFilings: true });
const on = (holder: Holder | undefined): string => (holder ? ` on the ${holder.kind} ${holder.name}` : '');

const ANY_SOURCE = { subject: 'node', writers: ['events', 'model'] } as const;
const OBSERVED = { subject: 'node', writers: ['events'] } as const;
const MODELED = { subject: 'node', writers: ['model'] } as const;
const GOVERNING = { ...MODELED, governs: true, showsLife: true } as const;
const SIGNED = { subject: 'node', writers: ['owner'], diff: null } as const;
const SETTING = { subject: 'store', writers: ['administrator'], diff: null } as const;
const ACCESS = { ...SETTING, subject: 'principal', describe: describeAccess } as const;
const MONITORING = { ...SETTING, describe: describeMonitoring } as const;

const REGISTRY: { readonly [A in Aspect]: AspectTraits<A> } = {
  flow: { ...ANY_SOURCE, describe: ({ value }, label) => describeFlow(value, label), diff: byEffect('EDGE') },
  calculation: {
    ...ANY_SOURCE,
    describe: ({ key, value }, label) => describeCalculation(value, key === '' ? null : label(key)),
    diff: byEffect('CALCULATION'),
    altersLineage: true,
  },
  schema: {
    ...OBSERVED,
    describe: ({ value }) => describeSchema(value.fields),
    diff: byEffect('FIELD'),
    showsLife: true,
    altersLineage: true,
  },
  field: {
    ...MODELED,
    describe: ({ value }) => describeField(value),
    diff: byEffect('FIELD'),
    followsRename: true,
    showsLife: true,
    altersLineage: true,
  },
  type: {
    ...ANY_SOURCE,
    describe: ({ value }) => `type ${value.type}`,
    diff: byEffect('NODE'),
    showsLife: true,
  },
  system: {
    ...MODELED,
    describe: ({ value }) => `system ${value.system}`,
    diff: byEffect('NODE'),
    showsLife: true,
  },
  description: { ...ANY_SOURCE, describe: ({ value }) => `described as "${value.description}"`, diff: null },
  tags: {
    ...OBSERVED,
    describe: ({ value }) => `tags: ${list(value.tags.map((tag) => `${tag.key}=${tag.value}`))}`,
    diff: null,
  },
  contacts: {
    ...OBSERVED,
    describe: ({ value }) =>
      `owners named by the producer: ${list(value.contacts.map(({ handle }) => handle))}`,
    diff: byEffect('OWNER'),
    showsLife: true,
  },
  origin: {
    ...MODELED,
    describe: () => 'is an origin of data',
    diff: byEffect('NODE'),
    followsRename: true,
    showsLife: true,
    altersLineage: true,
  },
  alias: {
    ...ANY_SOURCE,
    describe: ({ value }, label) => `same as ${label(value.node)}`,
    diff: byEffect('NODE'),
    showsLife: true,
    altersLineage: true,
    movesOwners: true,
  },
  lifecycle: {
    ...OBSERVED,
    describe: ({ value }, label) =>
      `named in a ${value.change}${value.change === 'RENAME' ? ` to ${label(value.to)}` : ''}`,
    diff: byEffect('EDGE'),
  },
  renamedFrom: {
    ...MODELED,
    describe: ({ value }, label) => `renamed from ${label(value.node)}`,
    diff: byEffect('OWNER'),
    isRule: true,
    showsLife: true,
    movesOwners: true,
  },
  parent: { ...OBSERVED, describe: ({ value }, label) => `runs under ${label(value.job)}`, diff: null },

  owner: {
    ...GOVERNING,
    describe: ({ value }, label) => `${value.role} ${label(value.party)}${on(value.of)}`,
    diff: byEffect('OWNER'),
    uses: ({ value }) => value.party,
  },
  termLink: {
    ...GOVERNING,
    describe: ({ value }) => `term ${value.term}`,
    diff: byEffect('TERM'),
    uses: ({ value }) => subjectOf('term', value.term),
  },
  policyLink: {
    ...GOVERNING,
    describe: ({ value }) => `policy ${value.policy}${on(value.of)}`,
    diff: byEffect('POLICY'),
    uses: ({ value }) => subjectOf('policy', value.policy),
  },
  policyException: {
    ...GOVERNING,
    describe: ({ value }) => `exception to the policy ${value.policy}: ${value.reason}`,
    diff: byEffect('POLICY'),
    uses: ({ value }) => subjectOf('policy', value.policy),
  },
  critical: { ...GOVERNING, describe: () => 'is a critical data element', diff: byEffect('TERM') },
  control: {
    ...GOVERNING,
    describe: ({ value }, label) => describeControl(value, label(value.performer)),
    diff: byEffect('CONTROL'),
    uses: ({ value }) => value.performer,
  },
  blindSpot: {
    ...ANY_SOURCE,
    describe: ({ key, value }) => `blind spot ${key}: ${value.description}`,
    diff: { ...byEffect('BLIND_SPOT'), since: 2 },
    showsLife: true,
  },
  acceptance: {
    ...MODELED,
    describe: ({ key, value }, label) => `${label(value.party)} accepts blind spot ${key}: ${value.reason}`,
    diff: { category: 'BLIND_SPOT', by: 'stated', bearsOnFilings: true, since: 2 },
    uses: ({ value }) => value.party,
  },
  expectation: {
    ...MODELED,
    describe: describeMonitoring,
    diff: { category: 'EXPECTATION', by: 'stated', bearsOnFilings: false, since: 2 },
  },

  attestation: {
    ...SIGNED,
    describe: ({ value }, label) => `attested for ${label(value.party)}, as known at commit ${value.commit}`,
  },
  filing: {
    ...SIGNED,
    describe: ({ key, value }, label) =>
      `filing ${key}${value.reconstructed ? ', reconstructed' : ''}, for ${label(value.party)}, as known at commit ${value.commit}`,
  },
  resolution: {
    ...SIGNED,
    describe: ({ value }) =>
      `restatement of filing ${value.filing} resolved as ${value.outcome.toLowerCase()}`,
  },
  voiding: { ...SIGNED, describe: ({ value }) => `filing ${value.filing} voided` },

  retired: {
    ...MODELED,
    describe: () => 'retired',
    diff: byEffect('NODE'),
    isRule: true,
    showsLife: true,
    altersLineage: true,
  },
  resumed: {
    ...OBSERVED,
    describe: ({ value }, label) => `ran again after ${label(value.node)} was retired`,
    diff: byEffect('EDGE'),
  },
  suppressedEdge: {
    ...MODELED,
    describe: ({ value }, label) =>
      `edge from ${label(value.from)} ${value.untilSeen ? 'retired' : 'suppressed'}: ${value.reason}`,
    diff: byEffect('EDGE'),
    isRule: true,
    altersLineage: true,
  },
  suppressedAlias: {
    ...MODELED,
    describe: ({ value }, label) => `alias ${label(value.node)} suppressed: ${value.reason}`,
    diff: byEffect('NODE'),
    isRule: true,
    altersLineage: true,
    movesOwners: true,
  },
  runs: { ...MODELED, describe: ({ value }) => `runs ${value.mode}`, diff: byEffect('EDGE'), isRule: true },
  naming: {
    subject: 'model',
    writers: ['model'],
    describe: ({ value }) => describeNaming(value.rules),
    diff: byEffect('RULE'),
    isRule: true,
    movesOwners: true,
  },

  model: {
    subject: 'model',
    writers: ['model'],
    describe: ({ value }) => `model ${value.name}, kept ${HOMES[value.keptIn]}`,
    diff: null,
  },
  maintainer: {
    subject: 'model',
    writers: ['model'],
    describe: ({ value }, label) => `maintainer ${label(value.party)}`,
    diff: null,
    uses: ({ value }) => value.party,
    movesOwners: true,
  },
  party: {
    subject: 'party',
    writers: ['model'],
    describe: ({ value }) => describeParty(value),
    diff: byEffect('OWNER'),
    movesOwners: true,
  },
  handover: {
    subject: 'party',
    writers: ['model'],
    describe: ({ subject, value }, label) => `all that ${label(subject)} holds goes to ${label(value.to)}`,
    diff: byEffect('OWNER'),
    uses: ({ value }) => value.to,
    movesOwners: true,
  },
  term: {
    subject: 'term',
    writers: ['model'],
    describe: ({ value }) => describeTerm(value),
    diff: byEffect('TERM'),
    uses: ({ value }) => (value.parent === undefined ? null : subjectOf('term', value.parent)),
  },
  policy: {
    subject: 'policy',
    writers: ['model'],
    describe: ({ value }) => describePolicy(value),
    diff: byEffect('POLICY'),
  },

  review: { ...SETTING, describe: ({ value }) => `review is ${value.required ? 'on' : 'off'}` },
  retention: {
    ...SETTING,
    describe: ({ value }) =>
      `events' bodies are kept ${value.days === null ? 'for ever' : `for ${value.days} days`}`,
  },
  settingChange: {
    ...SETTING,
    describe: ({ value }) =>
      `the ${value.setting === 'timeZone' ? 'time zone' : 'signing key'} becomes ${value.to}`,
  },
  alertTarget: MONITORING,
  floor: MONITORING,
  maintenance: MONITORING,
  healthSettings: MONITORING,

  grant: ACCESS,
  membership: ACCESS,
  key: ACCESS,
  suspension: ACCESS,
  identity: ACCESS,
  groupRights: ACCESS,
};

export const ASPECTS = Object.keys(REGISTRY) as readonly Aspect[];

export function traitsOf(aspect: Aspect): AspectTraits {
  return REGISTRY[aspect];
}

export function aspectsWhere(test: (traits: AspectTraits) => unknown): Aspect[] {
  return ASPECTS.filter((aspect) => test(traitsOf(aspect)));
}
