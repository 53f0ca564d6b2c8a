import { DAY, formatInstant, HOUR, type Instant, MINUTE, parseInstant } from '#time';
import type { Actor } from './cast.js';
import { priceCheck } from './checks.js';
import type { Stage } from './stage.js';
import { runEvents } from './events.js';
import { nightlyJobs } from './pipeline.js';

const FIRST_NIGHT = parseInstant('2025-07-01');
const LAST_NIGHT = parseInstant('2026-09-30');
const SCHEMA_CHANGE = parseInstant('2026-05-04');
/** It falls between the filings of 10 April and 10 July. */
const HAIRCUT_CHANGE = parseInstant('2026-06-15');
const NIGHTS_BETWEEN_FAILURES = 37;

/** Something that happens at the bank, and when. */
interface Scene {
  readonly at: Instant;
  readonly play: (stage: Stage) => Promise<void>;
}

const scene = (at: string, play: Scene['play']): Scene => ({ at: parseInstant(at), play });

const change = (at: string, author: Actor, file: string, approver: Actor | null = 'mei.tanaka'): Scene =>
  scene(at, (stage) => stage.propose(author, `${file}.yaml`, approver));

const scan = (at: string, folders: string[], validFrom: string, reason: string): Scene =>
  scene(at, (stage) => stage.scan('ines.duarte', folders, validFrom, reason));

const CHANGES: readonly Scene[] = [
  change('2025-06-30T09:00Z', 'ines.duarte', 'bank/models/01-parties'),
  change('2025-07-01T09:10Z', 'ines.duarte', 'checks/bcbs-239'),
  change('2025-07-01T09:20Z', 'ines.duarte', 'checks/dora'),
  change('2025-07-01T09:30Z', 'ines.duarte', 'bank/models/02-policies'),
  change('2025-07-01T09:45Z', 'amara.okafor', 'bank/models/03-glossary'),
  scan(
    '2025-07-01T10:15Z',
    ['bank/mainframe-before-euros', 'bank/mainframe'],
    '2025-07-01',
    'First scan of the ledger batch',
  ),
  change('2025-07-01T10:30Z', 'ines.duarte', 'bank/models/04-general-ledger'),
  change('2025-07-01T11:15Z', 'tomas.havel', 'bank/models/05-market-data'),
  change('2025-07-01T14:00Z', 'amara.okafor', 'bank/models/06-liquidity-report'),
  change('2025-07-01T15:30Z', 'ines.duarte', 'bank/models/07-large-depositors'),
  scan('2026-04-28T15:05Z', ['bank/mainframe'], '2026-05-04', 'Ledger release 26.2'),
  change('2026-04-28T15:20Z', 'ines.duarte', 'bank/models/08-general-ledger-in-euros'),
  change('2026-05-18T10:10Z', 'amara.okafor', 'bank/models/09-term-redefined'),
  change('2026-05-29T16:45Z', 'amara.okafor', 'bank/models/10-handover'),
  change('2026-06-25T13:00Z', 'tomas.havel', 'bank/models/11-licence-withdrawn'),
  // The first quarter's report was filed on 10 April, three months before anyone learned this.
  change('2026-07-14T11:05Z', 'tomas.havel', 'bank/models/12-market-data-corrected'),
  change('2026-08-11T09:40Z', 'jonas.lindqvist', 'bank/models/13-term-corrected'),
  change('2026-09-30T16:00Z', 'jonas.lindqvist', 'bank/models/14-statements-proposed', null),
];

export const PROPOSALS = CHANGES.length;

const DUTIES: readonly Scene[] = [
  scene('2025-06-30T08:00Z', (stage) => stage.grantRoles()),
  scene('2025-07-01T09:00Z', (stage) => stage.joinParties()),
  scene('2025-09-15T10:00Z', (stage) => stage.attest('ines.duarte', 'large-depositors', '2026-09-15')),
  scene('2026-03-30T14:00Z', (stage) => stage.attest('amara.okafor', 'liquidity-coverage', '2026-09-30')),
  scene('2026-07-06T14:00Z', (stage) => stage.attest('jonas.lindqvist', 'liquidity-coverage', '2027-06-30')),
];

/** The day of filing, the owner who filed the liquidity report, and the quarter. */
const QUARTERS = [
  ['2025-10-10', 'amara.okafor', '2025-07-01', '2025-09-30'],
  ['2026-01-09', 'amara.okafor', '2025-10-01', '2025-12-31'],
  ['2026-04-10', 'amara.okafor', '2026-01-01', '2026-03-31'],
  ['2026-07-10', 'jonas.lindqvist', '2026-04-01', '2026-06-30'],
] as const;

const FILINGS: readonly Scene[] = [
  ...QUARTERS.flatMap(([day, owner, first, last]) => [
    scene(`${day}T10:00Z`, (stage) => stage.file(owner, 'liquidity-coverage', first, last)),
    scene(`${day}T11:00Z`, (stage) => stage.file('ines.duarte', 'large-depositors', first, last)),
  ]),
  scene('2026-07-21T09:30Z', (stage) =>
    stage.resolve(
      'jonas.lindqvist',
      'liquidity-coverage',
      '2026-06-30',
      "Both vendors' prices give the same ratio to one decimal",
    ),
  ),
];

function night(midnight: Instant, index: number): Scene {
  const day = formatInstant(midnight).slice(0, 10);
  const haircut = midnight < HAIRCUT_CHANGE ? 0.07 : undefined;
  const events = nightlyJobs(midnight >= SCHEMA_CHANGE, haircut).flatMap((job, position) => {
    const start = midnight + HOUR + position * 20 * MINUTE;
    const failsFirst = position === 1 && index % NIGHTS_BETWEEN_FAILURES === NIGHTS_BETWEEN_FAILURES - 1;
    return failsFirst
      ? [...runEvents(job, day, start, 'FAIL'), ...runEvents(job, day, start + 10 * MINUTE, 'COMPLETE')]
      : runEvents(job, day, start, 'COMPLETE');
  });
  return { at: midnight + 4 * HOUR, play: (stage) => stage.send([...priceCheck(midnight), ...events]) };
}

/** Fifteen months at the bank, in the order that Varve heard of them. */
export function story(): Scene[] {
  const nights = Array.from({ length: (LAST_NIGHT - FIRST_NIGHT) / DAY + 1 }, (_, index) =>
    night(FIRST_NIGHT + index * DAY, index),
  );
  return [...CHANGES, ...DUTIES, ...FILINGS, ...nights].sort((a, b) => a.at - b.at);
}
