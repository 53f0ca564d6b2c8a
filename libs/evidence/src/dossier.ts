// The form of `dossier.json`, which docs/evidence.md describes. Every other file of a pack is a rendering of it.
import type { Origin } from '#model';

export const DOSSIER_VERSION = 1;

/** UTC with six fractional digits. */
export type Time = string;

/** All that decides a dossier's content. */
export interface Question {
  readonly report: { readonly namespace: string; readonly name: string };
  readonly filing: number | null;
  readonly asOf: Time;
  readonly commit: number;
  readonly lookback: number;
  /** The commit that "now known" stands for. */
  readonly nowCommit: number;
  /** The zone of the days in messages and renderings. */
  readonly timeZone: string;
}

export interface Dossier {
  readonly format: 'varve-dossier';
  readonly version: typeof DOSSIER_VERSION;
  readonly question: Question;
  readonly notices: readonly Notice[];
  readonly filing: FilingRecord | null;
  readonly corrections: readonly Correction[];
  /** As filed, or at the moment asked. */
  readonly asKnownThen: Account;
  readonly asKnownNow: Account;
  /** Each commit that the rest names. */
  readonly commits: readonly CommitRecord[];
}

/** A limit on what the dossier is worth as evidence. Every rendering shows each one. */
export interface Notice {
  readonly kind: 'VOID' | 'SIMULATED' | 'RECONSTRUCTED' | 'TRUNCATED' | 'BYPASSED_REVIEW' | 'UNREVIEWED';
  readonly message: string;
}

export interface PartyRecord {
  readonly id: string;
  readonly name: string;
}

export interface FilingRecord {
  readonly id: number;
  readonly periodFrom: Time;
  readonly periodTo: Time;
  readonly producedAt: Time;
  readonly filedAt: Time;
  readonly party: PartyRecord | null;
  readonly reference: string | null;
  readonly reconstructed: boolean;
  readonly state: 'AS_FILED' | 'RESTATED' | 'IMMATERIAL' | 'REFILED' | 'CANNOT_TELL' | 'VOID';
  /** The commit that voided it. */
  readonly voidedBy?: number;
  /** Why a change that its owner has not answered may have gone unseen. */
  readonly cannotTell?: string;
}

/** A later commit that changed the past upstream of the report. */
export interface Correction {
  readonly commit: number;
  /** It is there if the commit stored events. */
  readonly lateEvents?: {
    readonly senders: readonly string[];
    readonly runs: readonly {
      readonly node: Place;
      readonly runId: string | null;
      readonly at: Time;
      readonly sender: string;
    }[];
    readonly runCount: number;
    readonly summary: string;
  };
  readonly differences: readonly Change[];
  readonly resolution: {
    readonly outcome: 'IMMATERIAL' | 'REFILED';
    readonly refiledAs: number | null;
    readonly commit: number;
  } | null;
}

export interface Place {
  readonly id: string;
  readonly namespace: string;
  readonly name: string;
  readonly field: string | null;
}

export interface Change {
  readonly change: 'ADDED' | 'REMOVED' | 'CHANGED';
  readonly category: string;
  readonly node: Place | null;
  readonly before: string | null;
  readonly after: string | null;
}

/** The report's upstream at `asOf`, as it was known at one commit. */
export interface Account {
  readonly commit: number;
  readonly knownAt: Time;
  readonly truncated: boolean;
  /** The report, then the datasets and jobs upstream. */
  readonly nodes: readonly NodeRecord[];
  readonly edges: readonly EdgeRecord[];
  readonly lines: readonly LineRecord[];
  readonly steps: readonly StepRecord[];
  /** Packs of version 0.1.0 lack it. */
  readonly calculations?: readonly CalculationRecord[];
  readonly terms: readonly TermRecord[];
  readonly policies: readonly PolicyRecord[];
  readonly attestation: AttestationRecord | null;
  readonly findings: readonly FindingRecord[];
  readonly coverage: Readonly<Record<Measure, Share>>;
  /** A pack of version 0.1.0 lacks it. */
  readonly runs?: RunsRecord;
}

/** What the runs upstream showed at `asOf`. */
export interface RunsRecord {
  readonly failures: readonly {
    readonly kind: string;
    readonly node: Place;
    readonly since: Time;
    readonly message: string;
    readonly job: string;
    readonly runId: string;
    readonly checks: readonly {
      readonly name: string;
      readonly column: string | null;
      readonly expected: string | null;
      readonly actual: string | null;
    }[];
  }[];
  readonly jobsWithRuns: number;
  /** Nothing can be told of these. */
  readonly jobsWithoutRuns: number;
  readonly truncated: boolean;
}

export type Gap = 'NO_WRITER' | 'WRITER_ENDED' | 'UNKNOWN_INPUTS' | 'BLIND_SPOT';

export interface BlindSpotRecord {
  readonly id: string;
  readonly kind: string;
  readonly description: string;
  /** It shows because of the lookback. */
  readonly ended: boolean;
  /** It is null for a disagreement between sources. */
  readonly commit: number | null;
  readonly accepted: {
    readonly by: PartyRecord | null;
    readonly reason: string;
    readonly commit: number;
  } | null;
}

/** What is said alike of a dataset, a job and a line. Each `commit` wrote the claim that its entry rests on. */
export interface Governed {
  readonly id: string;
  readonly name: string;
  readonly type: string | null;
  readonly description: string | null;
  readonly critical: boolean;
  readonly owners: readonly {
    readonly party: PartyRecord;
    readonly role: string;
    readonly inheritedFrom: 'DATASET' | 'NAMESPACE' | null;
    readonly commit: number;
  }[];
  /** A source also has those of its fields. */
  readonly terms: readonly { readonly id: string; readonly field: string | null; readonly commit: number }[];
  readonly policies: readonly {
    readonly id: string;
    readonly through: 'ATTACHED' | 'TERM' | 'DATASET' | 'FIELD' | 'UPSTREAM';
    /** Where it is attached, if it came down an edge. */
    readonly from: Place | null;
    readonly uncertain: boolean;
    readonly commit: number;
  }[];
  readonly exceptions: readonly {
    readonly policy: string;
    readonly reason: string;
    readonly commit: number;
  }[];
}

export interface NodeRecord extends Governed {
  readonly kind: 'DATASET' | 'JOB';
  readonly namespace: string;
  readonly system: string;
  readonly aliases: readonly { readonly namespace: string; readonly name: string }[];
  /** How the edges at it are known. */
  readonly origins: readonly Origin[];
  /** Data is captured here. */
  readonly declaredOrigin: boolean;
  readonly gap: Gap | null;
  /** It is left out where there are none. */
  readonly blindSpots?: readonly BlindSpotRecord[];
  /** The walk hit its limit here. */
  readonly frontier: boolean;
  readonly manual: boolean;
  readonly controls: readonly {
    readonly performer: PartyRecord;
    readonly frequency: string;
    readonly description: string;
    readonly evidence: string | null;
    readonly commit: number;
  }[];
  /** Those that wrote its type, system, description and other marks. */
  readonly commits: readonly number[];
}

export interface EdgeRecord {
  readonly from: string;
  readonly to: string;
  readonly via: string | null;
  readonly origins: readonly Origin[];
  readonly validFrom: Time | null;
  readonly validTo: Time | null;
  readonly provisional: boolean;
  /** It shows because of the lookback. */
  readonly ended: boolean;
  readonly commits: readonly number[];
  /** The rows of spreadsheets and the lines of scanned source that say it. */
  readonly citations: readonly {
    readonly file: string;
    readonly digest: string;
    readonly tab: string | null;
    readonly sourceCommit?: string;
    readonly lines: readonly number[];
  }[];
}

export interface LineRecord extends Governed {
  readonly tracing: 'EXACT' | 'COARSE' | 'UNTRACED' | 'CANNOT_TELL';
  /** The reason for `CANNOT_TELL`. */
  readonly cannotTell?: string;
  /** Indexes into `steps`, nearest first. From a step that starts at a whole dataset or job, `edges` go on. */
  readonly trace: readonly number[];
}

/** An edge into a field. */
export interface StepRecord {
  readonly from: Place;
  readonly to: Place;
  readonly via: Place | null;
  readonly rules: readonly string[];
  readonly coarse: boolean;
  readonly inferred: boolean;
  readonly provisional: boolean;
  readonly ended: boolean;
  /** Why the trace ends at `from`, where it does. */
  readonly start: 'ORIGIN' | Gap | null;
}

/** How a job computes a field or a dataset on the trace of some line. */
export interface CalculationRecord {
  readonly of: Place;
  readonly job: Place;
  readonly kind: 'FIELD' | 'FILTER' | 'WHOLE';
  readonly field: string | null;
  readonly expression: string;
  readonly origin: string;
  readonly changedAt: Time | null;
  readonly previous: string | null;
}

export interface TermRecord {
  readonly id: string;
  readonly name: string;
  readonly definition: string;
  readonly status: string;
  readonly commit: number;
}

export interface PolicyRecord {
  readonly id: string;
  readonly name: string;
  readonly kind: string | null;
  readonly description: string | null;
  readonly retention: string | null;
  readonly reference: string | null;
  readonly commit: number;
}

export interface AttestationRecord {
  readonly party: PartyRecord | null;
  readonly attestedAsOf: Time;
  readonly attestedCommit: number;
  readonly reviewBy: Time;
  readonly current: boolean;
  readonly overdue: boolean;
  readonly changes: readonly Change[];
  readonly commit: number;
}

export interface FindingRecord {
  readonly kind: string;
  readonly node: Place;
  readonly message: string;
  readonly policy: string | null;
  readonly uncertain: boolean;
}

export type Measure = 'traced' | 'tracedExactly' | 'owned' | 'defined' | 'attested' | 'upstreamOwned';

export interface Share {
  readonly count: number;
  readonly total: number;
  /** Why the true share may be another. */
  readonly cannotTell?: string;
}

export interface CommitRecord {
  readonly number: number;
  readonly at: Time;
  readonly kind: string;
  readonly actor: string;
  readonly author: string;
  readonly approver: string | null;
  /** Null for a commit that changed no model. */
  readonly review: 'APPROVED' | 'UNREVIEWED' | 'BYPASSED' | null;
  readonly model: string | null;
  readonly proposal: number | null;
  readonly correction: boolean;
  readonly reason: string;
  readonly digest: string;
}
