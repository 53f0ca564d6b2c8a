import { LRUCache } from 'lru-cache';
import { canBeRepeated, earlierStagesOf, type PlacedRun, routineSince } from '#consolidation';
import type { Draft, Head, StoredStatement } from '#ledger';
import { type ClaimChange, fingerprint, groupBy, type NodeId, type Statement } from '#model';
import type { Instant } from '#time';
import { courseOf, type RunRow, toRows } from './run-rows.js';

/** All that storing an event needs of its statement. */
export interface KnownStatement extends StoredStatement {
  readonly source: NodeId;
  /** The source and the statement's id, as the naming rules spell them. */
  readonly job: NodeId;
  readonly respelled: number;
}

/** What the run table holds of any run that takes one course. */
export type Outcome = Pick<RunRow, 'state' | 'flow' | 'execution_flow' | 'extraction_failed'>;

/** The courses that a job's runs can take after an instant without changing a claim. */
interface Routine {
  readonly since: Instant;
  readonly outcomes: Map<string, Outcome>;
}

/** What a commit did with the events that were read in full. */
export interface Consolidated {
  readonly statements: readonly Statement[];
  readonly runs: readonly PlacedRun[];
  readonly change: ClaimChange;
}

const LIMITS = {
  statements: 150_000,
  jobs: 75_000,
  coursesOfAJob: 16,
  claimsOfAJob: 2000,
  /** A job with dated partitions changes its claims at every run, and reading them all each time would teach nothing. */
  claimsOfAChangedJob: 40,
  changedClaims: 50_000,
};
// Sized by weight, since a cache with a `max` takes all of its memory at once.
const upTo = (maxSize: number): { maxSize: number; sizeCalculation: () => number } => ({
  maxSize,
  sizeCalculation: () => 1,
});

/** What one server knows of how jobs usually run. It is checked against the ledger at the start of each commit. */
export class Routines {
  private readonly statements = new LRUCache<string, KnownStatement>(upTo(LIMITS.statements));
  private readonly routines = new LRUCache<string, Routine>(upTo(LIMITS.jobs));
  private trueAt: Head | null = null;
  private databaseStart = 0;

  statement(key: string): KnownStatement | undefined {
    return this.statements.get(key);
  }

  outcomeOf(job: NodeId, beganAt: Instant, course: string): Outcome | undefined {
    const routine = this.routines.get(job);
    return routine && beganAt > routine.since ? routine.outcomes.get(course) : undefined;
  }

  has(job: NodeId): boolean {
    return this.routines.has(job);
  }

  /** Forgets what the commits of other writers have made untrue. */
  async catchUp(draft: Draft): Promise<void> {
    const [known, latest] = [this.trueAt, draft.previous];
    if (known && known.digest !== latest.digest) {
      const followsOn =
        draft.databaseStart === this.databaseStart &&
        known.number < latest.number &&
        known.rulesCommit === latest.rulesCommit;
      const changed = followsOn ? await draft.claims.sourcesChangedSince(known, LIMITS.changedClaims) : null;
      for (const source of changed ?? []) this.routines.delete(source);
      if (!changed) {
        this.routines.clear();
        this.statements.clear();
      }
    }
    this.trueAt = latest;
    this.databaseStart = draft.databaseStart;
  }

  /** Gives what to do once the draft is committed, since the ids that it learns are not certain before. */
  async learn(draft: Draft, { statements, runs, change }: Consolidated): Promise<(head: Head) => void> {
    const changed = new Set([...change.open, ...change.close].map(({ source }) => source));
    for (const source of changed) this.routines.delete(source);
    const lessons = await this.lessonsOf(draft, runs.filter(canBeRepeated), changed);
    const known = await knownStatements(draft, statements);
    return (head) => {
      for (const [key, statement] of known) this.statements.set(key, statement);
      for (const { job, since, course, outcome } of lessons) {
        const routine = this.routines.get(job) ?? { since, outcomes: new Map<string, Outcome>() };
        if (routine.outcomes.size >= LIMITS.coursesOfAJob) routine.outcomes.clear();
        routine.outcomes.set(course, outcome);
        this.routines.set(job, routine);
      }
      this.trueAt = head;
    };
  }

  private async onNewCourses(
    draft: Draft,
    runs: readonly PlacedRun[],
  ): Promise<{ run: PlacedRun; row: RunRow; course: string }[]> {
    const rows = await toRows(draft.session, runs);
    return runs.flatMap((run, index) => {
      const row = rows[index];
      const course = row && courseOf(row.trace);
      return course && !this.routines.get(run.job)?.outcomes.has(course) ? [{ run, row, course }] : [];
    });
  }

  private async lessonsOf(
    draft: Draft,
    runs: readonly PlacedRun[],
    changed: ReadonlySet<string>,
  ): Promise<{ job: NodeId; since: Instant; course: string; outcome: Outcome }[]> {
    const fresh = await this.onNewCourses(draft, runs);
    if (fresh.length === 0) return [];
    const stages = fresh.flatMap(({ run }) => earlierStagesOf(run)).filter(canBeRepeated);
    const byJob = [...groupBy([...fresh, ...(await this.onNewCourses(draft, stages))], ({ run }) => run.job)];
    const rules = await draft.rules();
    const claims = await draft.claims.observedBy(
      byJob.map(([job]) => ({
        job,
        limit: changed.has(job) ? LIMITS.claimsOfAChangedJob : LIMITS.claimsOfAJob,
      })),
    );
    return byJob.flatMap(([job, own], index) =>
      [...new Map(own.map((one) => [one.course, one])).values()].flatMap(({ run, row, course }) => {
        const since = claims[index] ? routineSince(run, claims[index], rules) : null;
        const { state, flow, execution_flow, extraction_failed } = row;
        return since === null
          ? []
          : [{ job, since, course, outcome: { state, flow, execution_flow, extraction_failed } }];
      }),
    );
  }
}

async function knownStatements(
  draft: Draft,
  statements: readonly Statement[],
): Promise<[string, KnownStatement][]> {
  const rules = await draft.rules();
  const stored = await draft.session.contents.find(
    statements.flatMap((statement) => [fingerprint(statement), fingerprint(rules.respell(statement))]),
  );
  return statements.flatMap((statement): [string, KnownStatement][] => {
    const respelled = rules.respell(statement);
    const [own, other] = [stored.get(fingerprint(statement)), stored.get(fingerprint(respelled))];
    if (!own || !other) return [];
    const { id, digest } = own;
    return [
      [
        own.fingerprint,
        { id, digest, source: statement.subject, job: respelled.subject, respelled: other.id },
      ],
    ];
  });
}
