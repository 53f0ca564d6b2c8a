import { type Command, Option } from 'commander';
import { count } from '#model';
import { type Calendar, parseInstant } from '#time';
import { withApi } from '../connect.js';
import { describeFallout, FALLOUT, type Fallout } from '../fallout-answer.js';
import {
  atOf,
  type NodeOptions,
  refOf,
  storeCommand,
  time,
  wholeNumber,
  withAt,
  withNameFilters,
} from '../options.js';
import { describeMoment, type Line, type Moment, MOMENT_FIELDS, printResult, styled } from '../output.js';
import { ASSERTION, type Assertion, describeAssertion } from '../run-answer.js';

const FALLOUT_QUERY = `query ($of: NodeRef!, $runId: String, $beganAt: Instant, $dataVersion: String, $heldAt: Instant, $failedBy: Instant, $cautious: Boolean, $at: At) {
  fallout(of: $of, runId: $runId, beganAt: $beganAt, dataVersion: $dataVersion, heldAt: $heldAt, failedBy: $failedBy, cautious: $cautious, at: $at) { ${FALLOUT} }
}`;

const DIAGNOSIS = `query ($of: NodeRef!, $lookback: Int! = 0, $at: At) {
  diagnosis(of: $of, lookback: $lookback, at: $at) {
    ${MOMENT_FIELDS} truncated doubts jobsWithRuns jobsWithoutRuns { namespace name }
    troubles { kind node { kind namespace name } since message distance run { job { namespace name } runId beganAt } assertions { ${ASSERTION} } }
  }
}`;

interface Diagnosis {
  readonly at: Moment;
  readonly truncated: boolean;
  readonly doubts: readonly string[];
  readonly jobsWithRuns: number;
  readonly jobsWithoutRuns: readonly { name: string }[];
  readonly troubles: readonly {
    kind: string;
    node: { name: string };
    since: string;
    message: string;
    run: { runId: string } | null;
    assertions: readonly Assertion[];
  }[];
}

interface FalloutOptions extends NodeOptions {
  readonly runId?: string;
  readonly beganAt?: string;
  readonly dataVersion?: string;
  readonly heldAt?: string;
  readonly failedBy?: string;
  readonly cautious?: boolean;
}

export function addIncidentCommands(program: Command): void {
  const source = (flags: string, description: string): Option =>
    new Option(flags, description).helpGroup('What is bad:');
  const description = 'show the runs that read bad data, the filings at risk, and what to rebuild';
  withAt(withNameFilters(storeCommand(program, 'fallout <name>', description)))
    .option('--cautious', 'take bad data to stay until a run shows that it replaced it (the default)')
    .option('--no-cautious', 'also take it to go when its job runs again or its checks pass')
    .addOption(source('--run-id <id>', 'this run of the job').conflicts(['dataVersion', 'heldAt']))
    .addOption(source('--began-at <time>', 'one of several runs with that id').argParser(time))
    .addOption(source('--data-version <version>', 'this version of the dataset').conflicts('heldAt'))
    .addOption(source('--held-at <time>', 'what the dataset held then').argParser(time))
    .addOption(
      source('--failed-by <time>', 'the latest failures up to then')
        .argParser(time)
        .conflicts(['runId', 'dataVersion', 'heldAt']),
    )
    .addHelpText(
      'after',
      "\nWith a name alone, it starts from the job's latest bad runs in a row, or the dataset's latest failed checks.\nIt exits 1 if it cannot tell whether a filing is at risk.",
    )
    .action(showFallout);
  withAt(
    storeCommand(
      program,
      'why <report>',
      'show what is failing, failing its checks or late upstream of a report',
    ),
  )
    .option('--namespace <namespace>', 'needed where the name is not unique')
    .option('--lookback <days>', 'count the edges that held within this many days', wholeNumber(0, 36_500))
    .action(showDiagnosis);
}

function showFallout(name: string, options: FalloutOptions): Promise<void> {
  const { runId, beganAt, dataVersion, heldAt, failedBy, cautious } = options;
  const variables = {
    of: refOf(name, options),
    at: atOf(options),
    runId,
    beganAt,
    dataVersion,
    heldAt,
    failedBy,
    cautious,
  };
  return withApi(options, 'reads', async (api) => {
    const { fallout } = await api.graphql<{ fallout: Fallout }>(FALLOUT_QUERY, variables);
    const calendar = await api.calendar();
    printResult(options, fallout, () => describeFallout(fallout, calendar));
    if (fallout.verdict === 'CANNOT_TELL') process.exitCode = 1;
  });
}

function showDiagnosis(name: string, options: NodeOptions & { lookback?: number }): Promise<void> {
  const variables = { of: refOf(name, options), at: atOf(options), lookback: options.lookback };
  return withApi(options, 'reads', async (api) => {
    const { diagnosis } = await api.graphql<{ diagnosis: Diagnosis }>(DIAGNOSIS, variables);
    const calendar = await api.calendar();
    printResult(options, diagnosis, () => [
      styled('bold', `Upstream of ${name}`),
      ...describeDiagnosis(diagnosis, calendar),
    ]);
  });
}

function describeDiagnosis(diagnosis: Diagnosis, calendar: Calendar): Line[] {
  const { at, troubles, jobsWithRuns, jobsWithoutRuns: silent, truncated, doubts } = diagnosis;
  const lines = troubles.flatMap(({ kind, node, since, message, run, assertions }): Line[] => [
    [
      styled('red', kind.replaceAll('_', ' ')),
      `  ${node.name}, since ${calendar.minute(parseInstant(since))}`,
    ],
    ...message.split('\n').map((line) => `  ${line}`),
    ...assertions.map((one) => `  ${describeAssertion(one)}`),
    ...(run ? [styled('dim', `  run ${run.runId}`)] : []),
    '',
  ]);
  const nothing =
    doubts.length > 0 ? 'Cannot tell. No failure or delay was found' : 'Nothing is failing or late';
  return [
    styled('dim', describeMoment(at, calendar)),
    '',
    ...(lines.length > 0 ? lines : [`${nothing} among ${count(jobsWithRuns, 'job')} with runs.`]),
    ...doubts.map((one) => styled('yellow', one)),
    ...(silent.length > 0
      ? [`No runs tell of ${count(silent.length, 'job')}: ${silent.map(({ name }) => name).join(', ')}.`]
      : []),
    ...(truncated
      ? [styled('yellow', 'Incomplete: only the nearest 2,000 datasets and jobs were looked at.')]
      : []),
  ];
}
