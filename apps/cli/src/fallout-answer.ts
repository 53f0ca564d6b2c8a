import { count, groupBy, uniqueBy } from '#model';
import { type Calendar, parseInstant } from '#time';
import {
  describeMoment,
  describePeriod,
  type Line,
  type Moment,
  MOMENT_FIELDS,
  styled,
  table,
} from './output.js';
import { ASSERTION, type Assertion, describeAssertion, section } from './run-answer.js';

const NAME = '{ namespace name }';
const RUN = `{ job ${NAME} runId beganAt state }`;

export const FALLOUT = `${MOMENT_FIELDS} truncated limits assumptions verdict doubts cautious failures ${RUN}
  run { job ${NAME} runId beganAt state error { message } assertions { ${ASSERTION} } }
  spells { dataset ${NAME} dataVersion from fromAssumed to certainty isSource ending writtenBy ${RUN} endedBy ${RUN} }
  steps { job ${NAME} run ${RUN} certainty outputs ${NAME} readings { input ${NAME} basis certainty reason writtenBy ${RUN} } }
  filings { filing { id report ${NAME} periodFrom periodTo producedFrom producedAt } basis certainty reason afterwards }
  rebuild { stage job ${NAME} runs ${RUN} outputs ${NAME} certainty inCycleWith ${NAME} }`;

interface Named {
  readonly name: string;
}
interface Run {
  readonly job: Named;
  readonly runId: string;
  readonly beganAt: string;
  readonly state: string;
}
interface Sure {
  readonly certainty: string;
}
interface Spell extends Sure {
  readonly dataset: Named;
  readonly dataVersion: string | null;
  readonly from: string;
  readonly to: string | null;
  readonly isSource: boolean;
}
interface Step extends Sure {
  readonly job: Named | null;
  readonly run: Run | null;
  readonly outputs: readonly Named[];
  readonly readings: readonly { input: Named; reason: string }[];
}
interface Risk extends Sure {
  readonly filing: {
    id: string;
    report: Named;
    periodFrom: string;
    periodTo: string;
    producedFrom: string;
    producedAt: string;
  };
  readonly reason: string;
}
interface Rebuild {
  readonly stage: number;
  readonly job: Named;
  readonly runs: readonly Run[];
  readonly outputs: readonly Named[];
  readonly inCycleWith: readonly Named[];
}

export interface Fallout {
  readonly at: Moment;
  readonly limits: readonly string[];
  readonly verdict: string;
  readonly doubts: readonly string[];
  readonly failures: readonly Run[];
  readonly assumptions: readonly string[];
  readonly run: (Run & { error: { message: string } | null; assertions: readonly Assertion[] }) | null;
  readonly spells: readonly Spell[];
  readonly steps: readonly Step[];
  readonly filings: readonly Risk[];
  readonly rebuild: readonly Rebuild[];
}

const names = (items: readonly Named[]): string => items.map(({ name }) => name).join(', ');
const sureness = ({ certainty }: Sure): string => `  ${certainty.toLowerCase().padEnd(8)}  `;
const UNDER = ' '.repeat(12);

/** Data that nothing replaces may have been read by every run since, and those would bury the surer ones. */
const POSSIBLE_RUNS_SHOWN = 3;

export function describeFallout(fallout: Fallout, calendar: Calendar): Line[] {
  const { at, run, spells, steps, filings, rebuild, assumptions, limits, verdict, failures } = fallout;
  const doubts = fallout.doubts
    .filter((one) => !assumptions.includes(one))
    .map((one) => styled('yellow', `  ${one}`));
  const none = verdict === 'CANNOT_TELL' ? 'Cannot tell. None was found, but there may be some:' : 'None.';
  const minute = (instant: string): string => calendar.minute(parseInstant(instant));
  const spell = (one: Spell): string =>
    `${sureness(one)}${one.dataset.name}${one.dataVersion === null ? '' : `, version ${one.dataVersion},`} from ${minute(one.from)}${one.to === null ? ' on' : ` to ${minute(one.to)}`}`;
  const step = (one: Step): Line[] => [
    `${sureness(one)}${one.job?.name ?? 'no job'}  ${one.run ? `${minute(one.run.beganAt)}  ${one.run.state.toLowerCase()}  run ${one.run.runId}` : 'no runs'}`,
    ...one.readings.map(({ input, reason }) => styled('dim', `${UNDER}from ${input.name}: ${reason}`)),
    ...(one.outputs.length > 0 ? [styled('dim', `${UNDER}into ${names(one.outputs)}`)] : []),
  ];
  const risk = ({ filing, ...one }: Risk): Line[] => [
    `${sureness(one)}filing ${filing.id} of ${filing.report.name} for ${describePeriod({ validFrom: filing.periodFrom, validTo: filing.periodTo }, calendar)}, produced ${filing.producedFrom === filing.producedAt ? '' : `between ${minute(filing.producedFrom)} and `}${minute(filing.producedAt)}`,
    styled('dim', UNDER + one.reason),
  ];
  const again = ({ stage, job, runs, outputs, inCycleWith }: Rebuild): string[] => [
    `  ${stage}.`,
    job.name,
    names(outputs) +
      (runs.length > 1 ? `, ${runs.length} runs` : '') +
      (inCycleWith.length > 0 ? `, in a cycle with ${names(inCycleWith)}` : ''),
  ];
  const possible = steps.filter((one) => one.run !== null && one.certainty === 'POSSIBLE');
  const unshown = [...groupBy(possible, ({ job }) => job?.name).values()].map((own) =>
    own.slice(POSSIBLE_RUNS_SHOWN),
  );
  const hidden = new Set(unshown.flat());
  const more = unshown.flatMap((own) => {
    const last = own.at(-1);
    return last?.run
      ? [
          `${sureness(last)}${last.run.job.name}  ${count(own.length, 'more run')}, up to ${minute(last.run.beganAt)}; --json lists them`,
        ]
      : [];
  });
  const remaining = uniqueBy(
    spells.filter(({ to }) => to === null),
    ({ dataset, certainty }) => JSON.stringify([dataset, certainty]),
  );
  const or = (lines: Line[], nothing: string): Line[] => (lines.length > 0 ? lines : [`  ${nothing}`]);
  return [
    styled(
      'bold',
      run
        ? `Run ${run.runId} of ${run.job.name}, ${minute(run.beganAt)}`
        : names(spells.slice(0, 1).map(({ dataset }) => dataset)),
    ),
    styled('dim', describeMoment(at, calendar)),
    ...(run?.error ? [`  ${run.error.message}`] : []),
    ...(run?.assertions ?? []).flatMap((one) =>
      one.outcome === 'FAILED' ? [styled('red', `  FAILED ${describeAssertion(one)}`)] : [],
    ),
    ...section(
      'Failed before that',
      failures.slice(1).map((one) => `  ${one.job.name}  ${minute(one.beganAt)}  run ${one.runId}`),
    ),
    ...section(
      'Bad data',
      or(spells.filter(({ isSource }) => isSource).map(spell), 'It is not known to have written any.'),
    ),
    ...section(
      'Read by',
      or([...steps.filter((one) => !hidden.has(one)).flatMap(step), ...more], 'Nothing, as far as is known.'),
    ),
    ...section('Still there', remaining.map(spell)),
    ...section('Filings at risk', [
      ...or(filings.flatMap(risk), none),
      ...(verdict === 'CANNOT_TELL' ? fallout.doubts.map((one) => styled('yellow', `  ${one}`)) : doubts),
    ]),
    ...section('Rebuild in this order', table(rebuild.map(again))),
    ...section('Assumed', verdict === 'CANNOT_TELL' ? [] : assumptions.map((one) => `  ${one}`)),
    ...(limits.length > 0
      ? [
          '',
          styled(
            'yellow',
            `Incomplete: past the limit on ${limits.join(' and ').toLowerCase().replaceAll('_', ' ')}. Try an earlier --as-of.`,
          ),
        ]
      : []),
  ];
}
