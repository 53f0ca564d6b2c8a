import type { GraphNode } from '#lineage';
import type { Category, Comparison } from '#model';
import type { Instant, Period } from '#time';

/** One thing that is true of a node at a moment, in a form that can be compared with another moment's. */
export interface Feature {
  /** The same at both moments for the same thing. */
  readonly key: string;
  readonly category: Category;
  /** For an edge or a rule, where it ends. Null for a definition, and for what is said of a namespace or term. */
  readonly node: GraphNode | null;
  /** It differs whenever the thing does. */
  readonly summary: string;
  /** Where two features both have this and it is the same, they do not differ, whatever their summaries say. */
  readonly essence?: string;
  /** Of an edge or a rule: the stretches in which it held, as far as the lookback shows them. */
  readonly periods?: readonly Period[];
  /** Of a rule. */
  readonly wording?: RuleWording;
  /** Of a calculation: its other texts within the lookback. */
  readonly earlier?: readonly string[];
  /** Of an edge or a rule: runs alone have shown the edge, so it can come and go with its job's cycle. */
  readonly observed?: boolean;
  /** The aspect that it states, where it is compared as it is stated. */
  readonly stated?: Comparison;
}

export interface RuleWording {
  /** The key of the field edge. */
  readonly of: string;
  /** The feature's summary without its rules, and with them in one layout. */
  readonly bare: string;
  readonly essence: string;
  /** Whether every rule that the field edge has had since an instant is this one. */
  readonly isOnlyOneSince: (instant: Instant) => boolean;
}
