import type { Instant, Period } from '#time';

export const OWNER = 'owner';

/** What an owner or a policy is attached to, where that is no node. */
export interface Holder {
  readonly kind: 'namespace' | 'term';
  readonly name: string;
}

export const TERM_STATUSES = ['draft', 'approved', 'deprecated'] as const;

export interface Term {
  readonly id: string;
  readonly name: string;
  readonly definition: string;
  readonly synonyms?: readonly string[];
  readonly parent?: string;
  /** Approved unless given. */
  readonly status?: (typeof TERM_STATUSES)[number];
  /** Whatever it is linked to is a critical data element. */
  readonly critical?: true;
}

export const POLICY_KINDS = ['classification', 'retention', 'regulation'] as const;
export const REQUIREMENTS = ['owner', 'term', 'control', 'facet', 'attestation'] as const;
export const CHECK_SCOPES = ['node', 'fields', 'upstream'] as const;

/** Has either `require` or `forbid`. */
export interface Check {
  readonly require?: (typeof REQUIREMENTS)[number];
  /** Patterns of the namespaces that the policy must not reach. */
  readonly forbid?: readonly string[];
  /** Which nodes must meet it, seen from one that the policy applies to. That node itself unless given. */
  readonly of?: (typeof CHECK_SCOPES)[number];
  readonly kind?: 'dataset' | 'job';
  readonly types?: readonly string[];
  readonly critical?: true;
  readonly role?: string;
  readonly facet?: string;
  /** The oldest that an attestation may be. */
  readonly days?: number;
  readonly description?: string;
}

export interface Policy {
  readonly id: string;
  readonly name: string;
  readonly description?: string;
  readonly kind?: (typeof POLICY_KINDS)[number];
  /** How long the data is kept, in words. */
  readonly retention?: string;
  /** The text that demands it. */
  readonly reference?: string;
  readonly propagates?: 'downstream';
  readonly checks?: readonly Check[];
}

/** How a manual process or an end-user spreadsheet is kept right. */
export interface Control {
  /** A party's surrogate id. */
  readonly performer: string;
  readonly frequency: string;
  readonly description: string;
  readonly evidence?: string;
}

/** The moment at which an owner vouched for a report's upstream. */
export interface Attestation {
  readonly asOf: Instant;
  readonly commit: number;
  readonly lookback: number;
  /** The surrogate id of the owner that it is made for. */
  readonly party: string;
  readonly reviewBy: Instant;
}

/** A report as it was filed, pinned to the moment at which it was produced. */
export interface Filing {
  readonly period: Period;
  readonly producedAt: Instant;
  /** Where no exact time was given, it was produced between this and `producedAt`. */
  readonly producedFrom?: Instant;
  readonly filedAt: Instant;
  readonly commit: number;
  readonly lookback: number;
  /** The surrogate id of the owner that filed it. */
  readonly party: string;
  /** Its commit was made after it was filed, so it is not what was known then. */
  readonly reconstructed: boolean;
  /** The supervisor's receipt, or the bank's own number. */
  readonly reference?: string;
}

/** An owner's answer to all that had changed of a filing's upstream by one commit. */
export interface Resolution {
  readonly filing: number;
  readonly commit: number;
  readonly outcome: 'IMMATERIAL' | 'REFILED';
  /** The filing that takes its place. */
  readonly refiledAs?: number;
}

/** Sources of the claims that no model makes. No model can have such a name. */
export const ACCESS_SOURCE = '(access)';
export const SETTINGS_SOURCE = '(settings)';
export const ATTESTATIONS_SOURCE = '(attestations)';
export const FILINGS_SOURCE = '(filings)';
