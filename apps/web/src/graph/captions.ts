import type { Dates } from '../time/dates.js';
import { count } from '../ui/marks.js';
import type { Moment } from './fetch.js';
import { TRUNCATED } from './Status.js';
import type { Answer } from './useGraph.js';
import type { View } from './view.js';

const DIRECTIONS = { BOTH: 'Upstream and downstream', UPSTREAM: 'Upstream', DOWNSTREAM: 'Downstream' };

/** What an exported picture must say of itself. */
export function captionsOf(graph: Answer, view: View, status: string, dates: Dates): string[] {
  const wordsOf = ({ asOf, knownAt, commit, proposal }: Moment): string =>
    `true on ${dates.minute(asOf)}, as known at commit ${commit} (${dates.minute(knownAt)})` +
    (proposal ? `, as if proposal ${proposal} were merged` : '');
  const lookback = view.lookback > 0 ? `, looking back ${count(view.lookback, 'day')}` : '';
  return [
    `What was ${wordsOf(graph.at)}. Times are in ${dates.zone}.`,
    ...(graph.diff ? [`Compared with what was ${wordsOf(graph.diff.from)}.`] : []),
    `${DIRECTIONS[view.direction]}${lookback} · ${status}`,
    ...(graph.truncated ? [TRUNCATED] : []),
  ];
}
