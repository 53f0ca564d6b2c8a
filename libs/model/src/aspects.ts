import type { Instant } from '#time';
import type { AccessValues } from './access.js';
import type { Acceptance, BlindSpot } from './blind-spot.js';
import type { Calculation } from './calculation.js';
import type { Flow } from './flow.js';
import type { Attestation, Control, Filing, Holder, Policy, Resolution, Term } from './governance.js';
import type { MonitoringValues } from './monitoring.js';
import type { NamingRule } from './naming.js';
import type { NodeId } from './node.js';

export interface SchemaField {
  /** A nested field is named by its path: `address.city`. */
  readonly name: string;
  readonly type?: string;
  readonly description?: string;
  /** In a fixed record, in bytes from 0. */
  readonly offset?: number;
  readonly length?: number;
}

export interface Tag {
  readonly key: string;
  readonly value: string;
  readonly field?: string;
}

/** The one route that may write a model. */
export type ModelHome = 'FILES' | 'APP' | 'SCAN';

/** What every server of a store must have alike. */
export type SharedSetting = 'timeZone' | 'signingKey';

/**
 * The events of `by` drop the dataset, create it, or rename it to another. This holds from the first such event and
 * a repeat adds no claim, so a reader who needs to know when it last happened asks the runs of `by`.
 */
export type Lifecycle =
  | { readonly change: 'CREATE' | 'DROP'; readonly by: NodeId }
  | { readonly change: 'RENAME'; readonly by: NodeId; readonly to: NodeId };

type Mark = Readonly<Record<string, never>>;

/** The value that each aspect takes. `aspect-registry.ts` says everything else about it. */
export interface AspectValues extends AccessValues, MonitoringValues {
  /** Of a job, or of a dataset that declares its own sources. */
  flow: Flow;
  /** Of the dataset that is computed. The job is the source of an event's claim, and the key of a model's. */
  calculation: Calculation;
  /** As one job reads or writes the dataset; the key says which. */
  schema: {
    readonly fields: readonly SchemaField[];
    /** What a model says of a field goes first. Claims from version 0.1.0 lack this, and must read as they did then. */
    readonly yields?: true;
  };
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
  /**
   * Another name of the dataset. `table` is whichever of the two is known to name a table. A `secondary` name is only
   * a way in, as a VSAM path is to its cluster.
   */
  alias: { readonly node: NodeId; readonly table?: NodeId; readonly secondary?: true };
  lifecycle: Lifecycle;
  /** From the claim's start, what models said to govern that dataset governs this one instead. */
  renamedFrom: { readonly node: NodeId };
  /** The job whose runs start this one's. It is `foreign` where it lies outside the namespaces of this one's producer. */
  parent: { readonly job: NodeId; readonly foreign?: true };
  owner: { readonly party: string; readonly role: string; readonly of?: Holder };
  termLink: { readonly term: string };
  policyLink: { readonly policy: string; readonly of?: Holder };
  /** The policy does not pass to or through the subject. */
  policyException: { readonly policy: string; readonly reason: string };
  /** A critical data element. */
  critical: Mark;
  control: Control;
  blindSpot: BlindSpot;
  acceptance: Acceptance;
  attestation: Attestation;
  /** Its key is the number of the commit that recorded it, which is also its id. */
  filing: Filing;
  resolution: Resolution;
  /** An owner's word that a filing was recorded by mistake. */
  voiding: { readonly filing: number };

  retired: Mark;
  /** Of a job: these edges ran again after `node` was retired at `retiredAt`. */
  resumed: { readonly node: NodeId; readonly retiredAt: Instant; readonly flow: Flow };
  /** Hides the edge from `from` into the subject; through any job, unless `via` names one. */
  suppressedEdge: {
    readonly from: NodeId;
    readonly via?: NodeId;
    readonly reason: string;
    /** It hides only what runs have shown, and only until a run shows it again. */
    readonly untilSeen?: true;
  };
  suppressedAlias: { readonly node: NodeId; readonly reason: string };
  runs: { readonly mode: 'accumulate' | 'replace' };
  /** Of a model. */
  naming: { readonly rules: readonly NamingRule[] };

  /** Of a model. */
  model: { readonly name: string; readonly keptIn: ModelHome };
  /** Of a model: a party whose members alone approve changes to it. */
  maintainer: { readonly party: string };
  /** Of the store: whether a modeled change needs an approval. It does where nothing is claimed. */
  review: { readonly required: boolean };
  /** Of the store: the age in days at which an event's body expires. Null, or no claim, for never. */
  retention: { readonly days: number | null };
  /** Of the store. Its key is the number of the commit that made the change. */
  settingChange: { readonly setting: SharedSetting; readonly from: string | null; readonly to: string };
  /** Of a party's surrogate id: all that it held on that instant is the other's. */
  handover: { readonly to: string; readonly on: Instant };
  /** Of a party's surrogate id. */
  party: {
    readonly handle: string;
    readonly kind: 'person' | 'team';
    readonly fullName: string;
    readonly email?: string;
    /** How producers name it in ownership facets. */
    readonly knownAs?: readonly { readonly handle: string }[];
  };
  /** Of a term. */
  term: Term;
  /** Of a policy. */
  policy: Policy;
}

export type Aspect = keyof AspectValues;

/**
 * Keys whose text may have to be erased one day, in any aspect and at any depth. Digests depend on this list, so a
 * key may be added only if no stored value can have it yet.
 */
export const ERASABLE_KEYS: ReadonlySet<string> = new Set([
  'description',
  'definition',
  'reason',
  'handle',
  'fullName',
  'email',
  'evidence',
  'reference',
  'fileName',
  'expression',
  // A tag's.
  'value',
]);
