import { DAY, formatInstant, HOUR, type Instant, MINUTE, parseInstant } from '#time';
import { runEvents } from './events.js';
import { nightlyJobs } from './pipeline.js';

const FIRST_NIGHT = parseInstant('2025-07-01');
const LAST_NIGHT = parseInstant('2026-09-30');
const SCHEMA_CHANGE = parseInstant('2026-05-04');
const NIGHTS_BETWEEN_FAILURES = 37;

/** Something that reaches Varve, and when. */
export type Scene =
  | { readonly at: Instant; readonly events: readonly string[] }
  | { readonly at: Instant; readonly modelFile: string; readonly actor: string };

const modeling = (at: string, actor: string, modelFile: string): Scene => ({
  at: parseInstant(at),
  actor,
  modelFile,
});

const MODELING: readonly Scene[] = [
  modeling('2025-07-01T09:00Z', 'ines.duarte', '1-governance.yaml'),
  modeling('2025-07-01T10:30Z', 'ines.duarte', '2-general-ledger.yaml'),
  modeling('2025-07-01T11:15Z', 'tomas.havel', '3-market-data.yaml'),
  modeling('2025-07-01T14:00Z', 'amara.okafor', '4-liquidity-report.yaml'),
  modeling('2026-04-28T15:20Z', 'ines.duarte', '5-general-ledger-in-euros.yaml'),
  modeling('2026-05-29T16:45Z', 'amara.okafor', '6-liquidity-report-handover.yaml'),
  // The first quarter's report was filed on 10 April, three months before anyone learned this.
  modeling('2026-07-14T11:05Z', 'tomas.havel', '7-market-data-corrected.yaml'),
];

function night(midnight: Instant, index: number): Scene {
  const day = formatInstant(midnight).slice(0, 10);
  const events = nightlyJobs(midnight >= SCHEMA_CHANGE).flatMap((job, position) => {
    const start = midnight + HOUR + position * 20 * MINUTE;
    const failsFirst = position === 1 && index % NIGHTS_BETWEEN_FAILURES === NIGHTS_BETWEEN_FAILURES - 1;
    return failsFirst
      ? [...runEvents(job, day, start, 'FAIL'), ...runEvents(job, day, start + 10 * MINUTE, 'COMPLETE')]
      : runEvents(job, day, start, 'COMPLETE');
  });
  return { at: midnight + 4 * HOUR, events };
}

/** Fifteen months at the bank, in the order that Varve heard of them. */
export function story(): Scene[] {
  const nights = Array.from({ length: (LAST_NIGHT - FIRST_NIGHT) / DAY + 1 }, (_, index) =>
    night(FIRST_NIGHT + index * DAY, index),
  );
  return [...MODELING, ...nights].sort((a, b) => a.at - b.at);
}

export const questions: readonly { readonly question: string; readonly command: string }[] = [
  {
    question:
      "What fed the first quarter's report, and who owned each part, as known when it was filed on 10 April?",
    command: 'upstream liquidity-coverage --as-of 2026-03-31 --known-at 2026-04-10',
  },
  {
    question: 'The same, as corrected in July: the price vendor had changed in February.',
    command: 'upstream liquidity-coverage --as-of 2026-03-31',
  },
  {
    question: 'Which mainframe field is behind one line of the report, before the schema change of 4 May?',
    command: 'upstream liquidity-coverage --field net-outflows --direct --as-of 2026-03-31',
  },
  {
    question: 'And after it?',
    command: 'upstream liquidity-coverage --field net-outflows --direct --as-of 2026-06-30',
  },
  {
    question: 'Where does the mainframe ledger go, through Spark and dbt?',
    command: 'downstream PROD.GL.MASTER',
  },
  { question: 'Which systems feed the report?', command: 'upstream liquidity-coverage --systems' },
  { question: 'Who has owned the reconciliation?', command: 'history quarter-end-reconciliation' },
  { question: 'Who changed the model, when and why?', command: 'log' },
];
