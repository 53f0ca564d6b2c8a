import { standingFilingsOf } from '#governance';
import type { GraphNode } from '#lineage';
import { least } from '#model';
import { deadlineAfter, lastDeadline, limitEnd, readDeadline, readLimit } from '#schedule';
import { HOUR, type Instant } from '#time';
import { type Declared, expectationsOf } from './expectations.js';
import { lastWriteOf } from './last-write.js';
import type { Gauge, Problem, Standing } from './standing.js';

interface Verdict {
  readonly dueAt: Instant;
  readonly problem?: Problem;
}

/** Unless `inFull`, the last write is sought only of a dataset that has a limit or a deadline. */
export async function standingOfDatasets(
  nodes: readonly GraphNode[],
  gauge: Gauge,
  inFull: boolean,
): Promise<Standing[]> {
  const declared = await expectationsOf(nodes);
  const standings: Standing[] = [];
  for (const [index, node] of nodes.entries()) {
    const { freshness, deadline } = declared[index] ?? {};
    const lastWriteAt = freshness || deadline || inFull ? await lastWriteOf(node) : null;
    const verdicts = [
      ...(freshness ? [byFreshness(node, freshness, lastWriteAt, gauge)] : []),
      ...(deadline ? [await byDeadline(node, deadline, lastWriteAt, gauge)] : []),
    ];
    const ahead = verdicts.filter(({ problem }) => !problem).map(({ dueAt }) => dueAt);
    const rules = [freshness && `written within ${freshness.rule}`, deadline && `due ${deadline.rule}`];
    standings.push({
      ...{ node, lastWriteAt, checkAt: ahead.length > 0 ? least(ahead) : null },
      problems: verdicts.flatMap(({ problem }) => problem ?? []),
      ...(verdicts.length > 0 && {
        dueAt: least(verdicts.map(({ dueAt }) => dueAt)),
        expectation: rules.filter(Boolean).join('; '),
      }),
    });
  }
  return standings;
}

function byFreshness(
  node: GraphNode,
  { rule, since }: Declared,
  lastWriteAt: Instant | null,
  { days }: Gauge,
): Verdict {
  const dueAfter = (instant: Instant): Instant => limitEnd(readLimit(rule), instant, days);
  const from = lastWriteAt ?? since;
  const dueAt = dueAfter(from);
  if (node.view.asOf < dueAt) return { dueAt };
  const facts = { kind: 'DATASET_STALE', lastWriteAt, rule } as const;
  const wait = { from, dueAt, dueAfter, heardAt: from };
  return { dueAt, problem: { subject: node.id, key: '', since: dueAt, facts, wait } };
}

/** A report that has ever been filed meets its deadline by a filing; any other, by being written. */
async function byDeadline(
  node: GraphNode,
  { rule, since }: Declared,
  lastWriteAt: Instant | null,
  { days, calendar }: Gauge,
): Promise<Verdict> {
  const { view, id, ids } = node;
  const deadline = readDeadline(rule);
  const { period, opensAt, dueAt } = lastDeadline(deadline, view.asOf, days);
  const filings = await standingFilingsOf(node);
  // Voiding its only filing does not let a mere write meet the deadline.
  const needsFiling = (await view.holding(ids, 'filing')).length > 0;
  // A period may be filed as ending on its last business day.
  const periodEnd = days.at(Math.min(period, days.after(period, 0)));
  const isMet = needsFiling
    ? filings.some((filing) => filing.period.from <= days.at(period) && filing.period.to > periodEnd)
    : lastWriteAt !== null && lastWriteAt >= opensAt;
  if (isMet || dueAt < since) return { dueAt: deadlineAfter(deadline, view.asOf, days).dueAt };
  const facts = {
    kind: 'DEADLINE_MISSED',
    periodEnd: calendar.day(days.at(period)),
    rule,
    needsFiling,
  } as const;
  // After an outage there is time for a backlog to come in, and no more: a deadline does not move.
  const wait = { from: opensAt, dueAt, heardAt: since, dueAfter: (instant: Instant) => instant + HOUR };
  return { dueAt, problem: { subject: id, key: String(period), since: dueAt, facts, wait } };
}
