import {
  byText,
  type Claim,
  type ClaimChange,
  type Fact,
  fingerprint,
  flowOf,
  greatest,
  groupBy,
  hasEdges,
  isDataset,
  least,
  lifecycleFacts,
  memoize,
  type NodeId,
  type Occurrence,
  type RecordedClaim,
  type Source,
  type Statement,
  uniqueBy,
  type Withdrawal,
} from '#model';
import { BEGINNING, covers, type Period } from '#time';
import { calculationAfter, type EventOfAnyRun, executionIdOf } from './calculation-steps.js';
import type { History } from './history.js';
import { refold } from './refold.js';
import { inEventOrder } from './run.js';
import { flowOfStatements } from './run-flow.js';
import { type Effect, type Held, Timeline } from './timeline.js';

// Facets, and the flows of JobEvents and DatasetEvents, hold from their event until their source says otherwise.

/** A withdrawal with a key takes back only that one of an aspect's values. */
type Declared = Fact | (Withdrawal & { readonly key?: string });
type Said = Declared & Source;
type Topic = Pick<Said, 'origin' | 'source' | 'subject' | 'aspect'>;

const topicOf = ({ origin, subject, aspect }: Topic): string => `${origin} ${subject} ${aspect}`;

const saidByRun = memoize((statement: Statement): Said[] =>
  [...statement.facts, ...lifecycleFacts(statement)].map((fact) => ({
    ...fact,
    origin: 'OBSERVED',
    source: statement.subject,
  })),
);

const saidByDeclaration = memoize((statement: Statement): Said[] => {
  const { subject, facts, exact, guessed } = statement;
  const flow = flowOfStatements([statement]);
  const guess = { ...flowOf(guessed?.links ?? [], guessed?.fields), provisional: true as const };
  const declared = Object.entries(hasEdges(flow) || exact ? { '': flow, provisional: guess } : {}).map(
    ([key, value]): Declared =>
      hasEdges(value)
        ? { subject, aspect: 'flow', key, value }
        : { subject, aspect: 'flow', key, value: null },
  );
  // A JobEvent says what its job would do, and a DatasetEvent what has happened.
  const changes = isDataset(subject) ? lifecycleFacts(statement) : [];
  return [...facts, ...changes, ...declared].map((fact) => ({
    ...fact,
    origin: 'DECLARED',
    source: subject,
  }));
});

function saidBy({ type, statement }: Occurrence): Said[] {
  return type === 'JOB' || type === 'DATASET' ? saidByDeclaration(statement) : saidByRun(statement);
}

const takesBack = ({ key }: Said, held: Pick<Held, 'key'>): boolean => key === undefined || key === held.key;

const inStatedOrder = (a: EventOfAnyRun, b: EventOfAnyRun): number =>
  inEventOrder(a, b) || byText(executionIdOf(a), executionIdOf(b));

/** The next execution makes a new version even of the same statement, to show whether the others still run. */
const isLaterStep = (held: Held): boolean =>
  held.aspect === 'calculation' && held.value.step?.follows === true;

function placed(said: Held, event: Occurrence, timeline: Timeline): Held {
  if (said.aspect !== 'calculation') return said;
  const rival = timeline.rivalOf(said);
  const held = rival?.aspect === 'calculation' ? rival.value : undefined;
  return { ...said, value: calculationAfter(held, said.value, event) };
}

function effectOf(said: readonly Said[], event: Occurrence, timeline: Timeline): Effect {
  const withdrawn = groupBy(
    said.filter((one) => one.value === null),
    topicOf,
  );
  const ends = (held: Held): boolean =>
    withdrawn.get(topicOf(held))?.some((one) => takesBack(one, held)) ?? false;
  return {
    end: withdrawn.size > 0 ? timeline.held().filter(ends) : [],
    hold: said.filter((one): one is Held => one.value !== null).map((one) => placed(one, event, timeline)),
  };
}

/** What all of one source's events state. */
export function statedFacts(events: readonly Occurrence[]): Claim[] {
  const timeline = new Timeline(BEGINNING, []);
  for (const event of events.toSorted(inStatedOrder))
    timeline.advance(event.at, effectOf(saidBy(event), event, timeline));
  return timeline.claims();
}

export async function updateStatedFacts(
  history: History,
  source: NodeId,
  events: readonly Occurrence[],
): Promise<ClaimChange> {
  const recorded = async (topics: readonly Topic[], { from, to }: Period): Promise<RecordedClaim[]> => {
    const claims = topics.map(({ origin, subject, aspect }) =>
      history.claims({ origin, source, subject, aspect, keyPrefix: '', from, to }),
    );
    return (await Promise.all(claims)).flat();
  };

  const times = events.map((event) => event.at);
  const everySaid = uniqueBy(events.map(saidBy), (said) => said).flat();
  const span = { from: least(times), to: greatest(times) + 1 };
  const onRecord = groupBy(await recorded(uniqueBy(everySaid, topicOf), span), topicOf);
  const news = events.flatMap((event) =>
    saidBy(event)
      .filter((said) => {
        const live = onRecord.get(topicOf(said))?.filter((claim) => covers(claim, event.at)) ?? [];
        // The order of the events of one instant decides which execution a calculation belongs to.
        const isTied = said.aspect === 'calculation' && live.some(({ from }) => from === event.at);
        return isTied || isNews(said, live);
      })
      .map((said) => ({ said, at: event.at })),
  );

  const topics = new Map(news.map(({ said }) => [topicOf(said), said]));
  return refold<Occurrence>(
    {
      async page(from, size) {
        const { steps, more } = await history.events(source, from, size);
        return { steps: steps.toSorted(inStatedOrder), more };
      },
      needsEveryStep: (timeline) => timeline.held().some(isLaterStep),
      firstOfEachKind: (from) => history.firstEventOfEachStatement(source, from),
      effectOf: (event, timeline) =>
        effectOf(
          saidBy(event).filter((said) => topics.has(topicOf(said))),
          event,
          timeline,
        ),
      recorded: (period) => recorded([...topics.values()], period),
    },
    [...new Set(news.map(({ at }) => at))],
  );
}

/** Whether the event says nothing that these claims of its source do not. */
export function restatesOnly(event: Occurrence, live: readonly Claim[]): boolean {
  const byTopic = groupBy(live, topicOf);
  return !saidBy(event).some((said) => isNews(said, byTopic.get(topicOf(said)) ?? []));
}

function isNews(said: Said, live: readonly Claim[]): boolean {
  if (said.value === null) return live.some((claim) => takesBack(said, claim));
  if (said.aspect === 'calculation') {
    const print = fingerprint(said.value.formulas);
    return !live.some(
      (claim) =>
        claim.aspect === 'calculation' && !isLaterStep(claim) && fingerprint(claim.value.formulas) === print,
    );
  }
  return !live.some(
    (claim) => claim.key === said.key && fingerprint(claim.value) === fingerprint(said.value),
  );
}
