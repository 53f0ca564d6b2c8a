import { availableParallelism, cpus, totalmem } from 'node:os';
import type { Results } from './benchmark.js';
import { BATCH, SINGLE_CONNECTIONS } from './load-driver.js';
import type { Walks } from './measure-lineage.js';
import type { Plan } from './plan.js';

type Figure = number | null | undefined;
/** A row that no estate has a figure for is left out. */
type Row = readonly [measure: string, figureOf: (results: Results) => Figure, digits?: number];

const ratio = (a: Figure, b: Figure): Figure => (a == null || b == null ? null : a / b);
const print = (value: Figure, digits = 0): string =>
  value?.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? '';

const single = ({ repeatedRuns }: Results): number => repeatedRuns.singlePerSecond;
const walks = (title: string, of: (results: Results) => Walks | undefined, against?: typeof of): Row[] => [
  [`${title}, nodes`, (results) => of(results)?.nodes],
  ['  p50, ms', (results) => of(results)?.p50Ms, 1],
  ['  p95, ms', (results) => of(results)?.p95Ms, 1],
  [
    '  p95 ÷ that of the first such walk',
    (results) => ratio(of(results)?.p95Ms, against?.(results)?.p95Ms),
    2,
  ],
];
const today = ({ lineage }: Results): Walks => lineage.today;
const alone = ({ peer }: Results): Walks | undefined => peer?.walks?.alone.varve;
const around = ({ peer }: Results): Walks | undefined => peer?.walks?.around.varve;
const late = (title: string, kind: keyof Results['lateness']): Row[] => [
  [`${title}, on time, p50 ms`, ({ lateness }) => lateness[kind].onTime.p50Ms, 1],
  ['  a year late', ({ lateness }) => lateness[kind].late.p50Ms, 1],
  ['  late ÷ on time', ({ lateness }) => lateness[kind].late.p50Ms / lateness[kind].onTime.p50Ms, 2],
];

const rowsFor = ({ longRuns }: Plan): Row[] => [
  ['First load, events', ({ firstLoad }) => firstLoad.events],
  ['  bytes each', ({ firstLoad }) => firstLoad.meanEventBytes],
  ['  events/s', ({ firstLoad }) => firstLoad.eventsPerSecond],
  ['  wait for quiet, s', ({ settlingSeconds }) => settlingSeconds],
  [`Repeated runs singly on ${SINGLE_CONNECTIONS} connections, events/s`, single],
  ['  the bare handler, events/s', ({ repeatedRuns }) => repeatedRuns.barePerSecond],
  ['  Varve ÷ the bare handler', (results) => ratio(single(results), results.repeatedRuns.barePerSecond), 2],
  ['  the peer, events/s', ({ peer }) => peer?.singlePerSecond],
  ['  Varve ÷ the peer', (results) => ratio(single(results), results.peer?.singlePerSecond), 2],
  [
    `Repeated runs in batches of ${BATCH.events}, events/s`,
    ({ repeatedRuns }) => repeatedRuns.batchPerSecond,
  ],
  ['  ÷ singly', (results) => results.repeatedRuns.batchPerSecond / single(results), 2],
  ['Disk for a repeated event, bytes', ({ repeatedRuns }) => repeatedRuns.diskBytesPerEvent],
  ["  the peer's", ({ peer }) => peer?.diskBytesPerEvent],
  ...walks('Upstream today', today),
  ...walks('At a past asOf and knownAt', ({ lineage }) => lineage.past, today),
  ...walks('With owners, terms and policies', ({ lineage }) => lineage.governed, today),
  ...walks('During intake', ({ busy }) => busy, today),
  ['  events/s meanwhile', ({ busy }) => busy.eventsPerSecond],
  ...walks("Marquez's lineage call, both ways", around),
  ...walks('The same on the peer', ({ peer }) => peer?.walks?.around.peer, around),
  ...walks('An upstream that stands alone', alone),
  ...walks("The same by Marquez's call", ({ peer }) => peer?.walks?.alone.varveByMarquezCall, alone),
  ...walks('The same on the peer', ({ peer }) => peer?.walks?.alone.peer, alone),
  ...late(`A repeated run after ${print(longRuns)} others`, 'repeat'),
  ...late('One that changes the flow', 'change'),
  ...late('One that adds an unrelated flow', 'unrelated'),
  ["The server's peak memory, MiB", ({ peakRssBytes }) => ratio(peakRssBytes, 2 ** 20)],
  ['Requests sent again after a 503', ({ retries }) => retries],
];

export function report(plan: Plan, all: readonly Results[]): string {
  const compares = all.length > 1;
  const table = [
    ['Jobs', ...all.map(({ jobs }) => print(jobs)), ...(compares ? ['last ÷ first'] : [])],
    ...rowsFor(plan).flatMap(([measure, figureOf, digits]) => {
      const figures = all.map(figureOf);
      if (figures.every((figure) => figure == null)) return [];
      const growth = measure.includes('÷') || !figures[0] ? null : ratio(figures.at(-1), figures[0]);
      return [
        [measure, ...figures.map((figure) => print(figure, digits)), ...(compares ? [print(growth, 2)] : [])],
      ];
    }),
  ];
  const widthOf = (column: number): number => Math.max(...table.map((row) => row[column]?.length ?? 0));
  return [
    `Machine  ${describeMachine()}`,
    `Store    ${all[0]?.store ?? ''}`,
    `Seed ${plan.seed}, medians of ${plan.repeats}`,
    '',
    ...table.map((row) =>
      row
        .map((cell, column) => (column === 0 ? cell.padEnd(widthOf(0)) : cell.padStart(widthOf(column))))
        .join('  ')
        .trimEnd(),
    ),
  ].join('\n');
}

export function describeMachine(): string {
  return [
    `${availableParallelism()} × ${cpus()[0]?.model ?? 'unknown processor'}`,
    `${(totalmem() / 2 ** 30).toFixed(1)} GiB`,
    `${process.platform} ${process.arch}`,
    `Node ${process.version}`,
  ].join(', ');
}
