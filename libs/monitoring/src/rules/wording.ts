import { count } from '#model';
import { describeDuration } from '#schedule';
import { BEGINNING, type Calendar, type Instant, MINUTE } from '#time';
import type { Basis, Condition, Facts } from './findings.js';

/** What a finding's words need that it does not keep. */
export interface Glossary {
  readonly calendar: Calendar;
  nameOf(id: string): string;
  /** None once the event's body is erased. */
  readonly failedChecks: readonly string[];
}

export function listOf(items: readonly string[], most = 5, total = items.length): string {
  const shown = items.slice(0, most);
  return shown.join(', ') + (total > shown.length ? ` and ${total - shown.length} more` : '');
}

export function describeBasis(basis: Basis): string {
  if (basis.by === 'HISTORY')
    return `about every ${describeDuration(basis.period).replace(/^1 /, '')}, by its history`;
  return `"${basis.rule}", by its ${basis.by === 'MODEL' ? 'model' : 'producer'}`;
}

export function describeCondition({ subject, since, facts }: Condition, glossary: Glossary): string {
  const { calendar } = glossary;
  const time = (instant: Instant): string => `${calendar.minute(instant)} ${calendar.zone}`;
  const message = sentenceOf(facts, glossary.nameOf(subject), time(since), time, glossary);
  if (!facts.outage || facts.outage.from === BEGINNING) return message;
  const down = `from ${time(facts.outage.from)} to ${time(facts.outage.to)}`;
  return `${message} Varve itself was down ${down}, so events may have been lost.`;
}

function sentenceOf(
  facts: Facts,
  name: string,
  since: string,
  time: (instant: Instant) => string,
  glossary: Glossary,
): string {
  switch (facts.kind) {
    case 'JOB_OVERDUE': {
      const what = facts.streaming ? 'Its last heartbeat was' : 'Its last run ended';
      const last =
        facts.lastRunAt === null ? 'No run of it has ended' : `${what} at ${time(facts.lastRunAt)}`;
      return `${name} has been overdue since ${since}. ${last}, and it is expected ${describeBasis(facts.basis)}.`;
    }
    case 'JOB_FAILING':
      return facts.failures === 1 && !facts.orMore
        ? `${name} failed at ${since}.`
        : `${name} has failed ${facts.orMore ? 'at least ' : ''}${facts.failures} times in a row, since ${since}.`;
    case 'QUALITY_FAILED': {
      const checks = glossary.failedChecks.length > 0 ? `: ${listOf(glossary.failedChecks)}` : '';
      return `${name} failed the quality checks of ${glossary.nameOf(facts.job)} at ${since}${checks}.`;
    }
    case 'DATASET_STALE': {
      const last =
        facts.lastWriteAt === null
          ? 'No successful write of it is on record'
          : `It was last written at ${time(facts.lastWriteAt)}`;
      return `${name} has been stale since ${since}. ${last}, and its limit is ${facts.rule}.`;
    }
    case 'DEADLINE_MISSED':
      return `${name} has not been ${facts.needsFiling ? 'filed' : 'written'} for the period to ${facts.periodEnd}. It was due at ${since}, ${facts.rule}.`;
    case 'SCHEMA_CHANGED': {
      const changes = (['removed', 'retyped', 'added'] as const).flatMap((how) =>
        facts[how].length > 0 ? `${how} ${listOf(facts[how])}` : [],
      );
      return `The schema of ${name} changed at ${since}: ${changes.join('; ') || 'its fields are in another order'}.`;
    }
    case 'FLOW_ALTERNATING':
      return `${name} keeps alternating between flows: ${facts.changes} ended in its last ${facts.executions} executions. If all of them hold, take "runs: replace" out of its model.`;
    case 'FLOW_UNSEEN':
      return `${name} still runs, but has not shown its edges with ${listOf(facts.datasets.map((id) => glossary.nameOf(id)))} since ${time(facts.lastShownAt)}. If they have ended, retire them on the Health page or with \`varve retire-unseen\`.`;
    case 'BELOW_FLOOR':
      return `${name} sent ${count(facts.events, 'event')} in ${describeDuration(facts.minutes * MINUTE)}, against a floor of ${facts.floor}.`;
    case 'INTAKE_LAG':
      return `Events from ${name} arrive ${describeDuration(facts.lag)} or more after their time.`;
    case 'KAFKA_LAG':
      return facts.messages === null
        ? `Kafka has been out of reach since ${since}.`
        : `Kafka intake has been behind since ${since}, now by ${count(facts.messages, 'message')}.`;
    case 'REJECTS':
      return `Intake refused ${count(facts.rejects, 'event')} from ${name} in the last day.`;
    case 'FUTURE_EVENTS':
      return `${name} sent ${count(facts.events, 'event')} dated in the future, by up to ${describeDuration(facts.ahead)}. Check its clock and time zone.`;
  }
}
