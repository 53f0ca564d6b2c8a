import { type History, inExecutionOrder, type PlacedRun } from '#consolidation';
import { batched, type Draft, type StoredEvent } from '#ledger';
import type { NodeId, Rules } from '#model';
import { RunRepository } from './run-repository.js';
import { acrossSpellings } from './source-events.js';

/** Answers consolidation's questions from the store: those of all the jobs in a commit in one query each. */
export function storedHistory(
  draft: Draft,
  rules: Rules,
  onRuns: (added: readonly PlacedRun[]) => void,
): History {
  const { events, claims } = draft;
  const runs = new RunRepository(draft.session);
  const respelled = <Question extends { source: NodeId }>(
    ask: (questions: readonly Question[]) => Promise<StoredEvent[][]>,
  ): ((question: Question) => Promise<StoredEvent[]>) =>
    batched((questions) => acrossSpellings(draft, rules, questions, ask));
  const eventPages = respelled(events.pages.bind(events));
  const firstEvents = respelled(events.firstOfEachStatement.bind(events));
  const eventsOfRuns = respelled(events.ofRuns.bind(events));
  const runsWithId = batched(runs.withId.bind(runs));
  const runsUnder = batched(runs.under.bind(runs));
  const runsAround = batched(runs.around.bind(runs));
  const executions = batched(runs.executions.bind(runs));
  const firstExecutions = batched(runs.firstExecutionOfEachKind.bind(runs));
  const leadsAround = batched(runs.leadsAround.bind(runs));
  const leaderUnder = batched(runs.leadersUnder.bind(runs));
  const firstRuns = batched(runs.firstRunOfEachFlow.bind(runs));
  return {
    claims: batched(claims.openIn.bind(claims)),
    async events(source, from, size) {
      const found = await eventPages({ source, from, size });
      // Each spelling gave a page of its own, and only as far as the first to end are they all complete.
      const lastAt = found[size - 1]?.at;
      return { steps: found.filter(({ at }) => at <= (lastAt ?? at)), more: lastAt !== undefined };
    },
    firstEventOfEachStatement: (source, from) => firstEvents({ source, from }),
    eventsOfRun: async (source, runId, from) =>
      (await eventsOfRuns({ source, runId, from })).map((event) => ({ ...event, runId })),
    runsWithId: (job, runId, at) => runsWithId({ job, runId, at }),
    runsUnder: (job, parentRunId, at) => runsUnder({ job, parentRunId, at }),
    leaderUnder: (job, parentRunId, at) => leaderUnder({ job, parentRunId, at }),
    replaceRuns(removed, added) {
      onRuns(added);
      return runs.replace(removed, added);
    },
    overview: batched(runs.overviews.bind(runs)),
    async executions(job, at, size) {
      const found = (await executions({ job, at, size })).sort(inExecutionOrder);
      const steps = found.filter((execution) => execution.at >= at);
      return {
        steps,
        more: steps.length >= size,
        before: found.findLast((execution) => execution.at < at) ?? null,
      };
    },
    leadsAround: async (job, period) => (await leadsAround({ job, ...period })).sort(inExecutionOrder),
    firstExecutionOfEachKind: (job, at) => firstExecutions({ job, at }),
    firstRunOfEachFlow: (job, at) => firstRuns({ job, at }),
    runsAround: (job, period) => runsAround({ job, ...period }),
  };
}
