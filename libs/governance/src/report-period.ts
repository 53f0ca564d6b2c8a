import { best, type GraphNode, typeOf } from '#lineage';
import type { Filing } from '#model';
import { readDeadline } from '#schedule';
import { DAY } from '#time';

const CYCLE_DAYS = { day: 1, week: 7, month: 31, quarter: 92, 'half-year': 184, year: 366 } as const;

/** A run at the end of a period moves with weekends and holidays, so two of them can be over a period apart. */
const SLACK_DAYS = 7;

/** The filings of a report that were made by its moment and are not void, the latest first. */
export async function standingFilingsOf({ view, ids }: GraphNode): Promise<Filing[]> {
  const [filings, voidings] = await Promise.all([view.holding(ids, 'filing'), view.holding(ids, 'voiding')]);
  const voided = new Set(voidings.map(({ value }) => value.filing));
  return filings
    .filter(({ key }) => !voided.has(Number(key)))
    .sort((a, b) => b.from - a.from || b.id - a.id)
    .map(({ value }) => value);
}

/** The days that a question about a report looks back unless it says otherwise, so that each periodic flow counts. */
export async function ownLookbackOf(report: GraphNode): Promise<number> {
  if (report.view.moment.head.queryRules < 2) return 0;
  const days = await periodDaysOf(report);
  return days === null ? 0 : days + SLACK_DAYS;
}

async function periodDaysOf(report: GraphNode): Promise<number | null> {
  const [filing] = await standingFilingsOf(report);
  const expectations = await report.view.holding(report.ids, 'expectation');
  const deadline = best(expectations.filter(({ key }) => key === 'deadline'));
  const lengths = [
    ...(filing ? [Math.round((filing.period.to - filing.period.from) / DAY)] : []),
    ...(deadline ? [CYCLE_DAYS[readDeadline(deadline.value.rule).cycle]] : []),
  ];
  if (lengths.length > 0) return Math.max(...lengths);
  return (await typeOf(report)) === 'report' ? CYCLE_DAYS.month : null;
}
