import type { Instant } from '#time';
import type { Flow } from './flow.js';
import type { NamingRule } from './naming.js';
import type { NodeId } from './node.js';

export interface SchemaField {
  /** A nested field is named by its path: `address.city`. */
  readonly name: string;
  readonly type?: string;
  readonly description?: string;
}

export interface Tag {
  readonly key: string;
  readonly value: string;
  readonly field?: string;
}

type Mark = Readonly<Record<string, never>>;

/** What can be claimed, and the value that each aspect takes. The subject is a node unless noted. */
export interface AspectValues {
  /** Of a job, or of a dataset that declares its own sources. */
  flow: Flow;
  /** As one job reads or writes the dataset; the key says which. */
  schema: { readonly fields: readonly SchemaField[] };
  /** One modeled field of a dataset. */
  field: SchemaField;
  type: { readonly type: string };
  system: { readonly system: string };
  description: { readonly description: string };
  tags: { readonly tags: readonly Tag[] };
  /** Owners as a producer names them. */
  contacts: { readonly contacts: readonly { readonly handle: string; readonly role?: string }[] };
  /** Data is captured here, so having no source is no gap. */
  origin: Mark;
  /** Another name of the dataset. `table` is whichever of the two is known to name a table. */
  alias: { readonly node: NodeId; readonly table?: NodeId };
  /** The job whose runs start this one's. */
  parent: { readonly job: NodeId };
  owner: { readonly party: string; readonly role: string };
  termLink: { readonly term: string };
  policyLink: { readonly policy: string };

  retired: Mark;
  /** Of a job: these edges ran again after `node` was retired at `retiredAt`. */
  resumed: { readonly node: NodeId; readonly retiredAt: Instant; readonly flow: Flow };
  /** Hides the edge from `from` into the subject; through any job, unless `via` names one. */
  suppressedEdge: { readonly from: NodeId; readonly via?: NodeId; readonly reason: string };
  suppressedAlias: { readonly node: NodeId; readonly reason: string };
  runs: { readonly mode: 'accumulate' };
  /** Of a model. */
  naming: { readonly rules: readonly NamingRule[] };

  /** Of a model. */
  model: { readonly name: string; readonly keptIn: 'FILES' | 'APP' };
  /** Of a party's surrogate id. */
  party: {
    readonly handle: string;
    readonly kind: 'person' | 'team';
    readonly fullName: string;
    readonly email?: string;
  };
  /** Of a term. */
  term: { readonly id: string; readonly name: string; readonly definition: string };
  /** Of a policy. */
  policy: {
    readonly id: string;
    readonly name: string;
    readonly description?: string;
    readonly propagates?: 'downstream';
  };
}

export type Aspect = keyof AspectValues;

export const ASPECTS = Object.keys({
  ...{ flow: 0, schema: 0, field: 0, type: 0, system: 0, description: 0, tags: 0, contacts: 0, origin: 0 },
  ...{ alias: 0, parent: 0, owner: 0, termLink: 0, policyLink: 0, retired: 0, resumed: 0, suppressedEdge: 0 },
  ...{ suppressedAlias: 0, runs: 0, naming: 0, model: 0, party: 0, term: 0, policy: 0 },
} satisfies Record<Aspect, 0>);

/** Keys whose text may have to be erased one day, at whatever depth of a value they stand. */
export const ERASABLE_KEYS: ReadonlySet<string> = new Set([
  'description',
  'definition',
  'reason',
  'handle',
  'fullName',
  'email',
]);
