import type { Results } from './benchmark.js';
import { BATCH, SINGLE_CONNECTIONS } from './load-driver.js';
import type { Latency } from './timing.js';

type Row = readonly [measure: string, figure: string, unit: string, detail?: string];

const figure = (value: number | null, digits = 0): string =>
  value?.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? 'n/a';

const p95 = ({ p95Ms }: Latency): string => `p95 ${figure(p95Ms, 1)} ms`;

export function report(results: Results): string {
  const { machine, store, plan, firstLoad } = results;
  const estate = [
    `seed ${plan.seed}`,
    `${figure(plan.jobs)} jobs`,
    `${figure(firstLoad.events)} events of ${figure(firstLoad.meanEventBytes)} bytes over five years`,
  ];
  const heading = [`Machine  ${machine}`, `Store    ${store}`, `Estate   ${estate.join(', ')}`];
  return [...heading, '', ...aligned(rowsOf(results))].join('\n');
}

function rowsOf({ plan, firstLoad, repeated, lineage, lateness, peakRssBytes, retries }: Results): Row[] {
  const { single, batch, diskBytesPerEvent } = repeated;
  const walk = (measure: string, latency: Latency & { medianNodes: number }): Row => [
    measure,
    figure(latency.p50Ms, 1),
    'ms p50',
    `${p95(latency)}, median ${figure(latency.medianNodes)} nodes`,
  ];
  const event = (measure: string, latency: Latency): Row => [
    measure,
    figure(latency.p50Ms, 1),
    'ms p50',
    `${p95(latency)}, ${figure(latency.p50Ms / lateness.onTime.p50Ms, 1)} × on time`,
  ];
  return [
    ['First load, by batch', figure(firstLoad.eventsPerSecond), 'events/s'],
    [
      `Repeated runs, singly on ${SINGLE_CONNECTIONS} connections`,
      figure(single.eventsPerSecond),
      'events/s',
      p95(single),
    ],
    [`Repeated runs, in batches of ${BATCH.events}`, figure(batch.eventsPerSecond), 'events/s'],
    ['Disk for a repeated event, with indexes', figure(diskBytesPerEvent), 'bytes'],
    walk('Upstream, today', lineage.today),
    walk('Upstream, past asOf and knownAt', lineage.past),
    walk('Upstream, with owners, terms and policies', lineage.governed),
    [
      `Event on time, after ${figure(plan.longRuns)} runs`,
      figure(lateness.onTime.p50Ms, 1),
      'ms p50',
      p95(lateness.onTime),
    ],
    event('Event a year late, changing the flow', lateness.lateChange),
    event('Event a year late, adding an unrelated flow', lateness.lateUnrelated),
    ['Peak resident memory of the server', figure(peakRssBytes && peakRssBytes / 2 ** 20), 'MiB'],
    ['Sent again after a 503', figure(retries), 'requests'],
  ];
}

function aligned(rows: readonly Row[]): string[] {
  const width = (column: 0 | 1 | 2): number => Math.max(...rows.map((row) => row[column].length));
  return rows.map(([measure, value, unit, detail = '']) =>
    `${measure.padEnd(width(0))}  ${value.padStart(width(1))} ${unit.padEnd(width(2))}  ${detail}`.trimEnd(),
  );
}
