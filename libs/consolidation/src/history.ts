import type { Aspect, Flow, NodeId, Occurrence, RecordedClaim, RunOccurrence, Source } from '#model';
import type { Instant, Period } from '#time';
import type { Execution, Lead, PlacedRun } from './execution.js';
import type { Page } from './refold.js';

/** Narrows a question to the flows with an edge into one of some nodes, or out of one of others. */
export interface Touching {
  readonly into: readonly NodeId[];
  readonly outOf: readonly NodeId[];
}

export interface ClaimQuery extends Source, Period {
  readonly subject: NodeId;
  readonly aspect: Aspect;
  readonly keyPrefix: string;
  readonly touching?: Touching;
  /** Narrows the question to the claims that end by this instant. */
  readonly endingBy?: Instant;
}

export interface Overview {
  readonly firstExecutionAt: Instant | null;
  readonly hasContinuousRuns: boolean;
}

export interface FirstSeen {
  readonly at: Instant;
  readonly flow: Flow;
}

/**
 * What consolidation asks of the store. Every question is about one job near one time, and its answer takes in
 * the events being consolidated.
 */
export interface History {
  /** The current claims that overlap the period. */
  claims(query: ClaimQuery): Promise<readonly RecordedClaim[]>;

  events(source: NodeId, from: Instant, size: number): Promise<Page<Occurrence>>;
  firstEventOfEachStatement(source: NodeId, from: Instant): Promise<readonly Occurrence[]>;
  eventsOfRun(job: NodeId, runId: string, from: Instant): Promise<readonly RunOccurrence[]>;

  /** The runs under an id: the last to begin at or before `from`, and all later ones. */
  runsWithId(job: NodeId, runId: string, from: Instant): Promise<readonly PlacedRun[]>;
  /** The runs under a parent whose executions take effect at `from` or later. */
  runsUnder(job: NodeId, parentRunId: string, from: Instant): Promise<readonly PlacedRun[]>;
  /** The first run of the last execution under a parent to take effect by `at`. */
  leaderUnder(job: NodeId, parentRunId: string, at: Instant): Promise<PlacedRun | null>;
  replaceRuns(removed: readonly PlacedRun[], added: readonly PlacedRun[]): Promise<void>;

  overview(job: NodeId): Promise<Overview>;
  /** A page of executions, and the one before it. */
  executions(job: NodeId, from: Instant, size: number): Promise<Page<Execution> & { before: Lead | null }>;
  /** The executions in a period, in order, with the last before it and the first after it. */
  leadsAround(job: NodeId, period: Period): Promise<readonly Lead[]>;
  /** For each set of flows that an execution has had since `from`, when the first such took effect. */
  firstExecutionOfEachKind(job: NodeId, from: Instant): Promise<readonly Pick<Execution, 'at' | 'flows'>[]>;
  /** For each flow of the batch runs that began before `before`, when the first of them began. */
  firstRunOfEachFlow(job: NodeId, before: Instant): Promise<readonly FirstSeen[]>;
  /**
   * The runs with an edge that began in the period, with the last to begin before it and the first after it,
   * and the continuous runs that were still sending events when it started.
   */
  runsAround(job: NodeId, period: Period): Promise<readonly PlacedRun[]>;
}
