import { count } from '#model';
import { type Calendar, parseInstant } from '#time';
import { type Line, styled, table } from './output.js';

export const ASSERTION =
  'dataset { namespace name } column name kind outcome severity description expected actual';
export interface Assertion {
  readonly dataset: { readonly name: string } | null;
  readonly column: string | null;
  readonly name: string;
  readonly outcome: 'PASSED' | 'FAILED' | 'SKIPPED' | 'ERROR';
  readonly severity: string | null;
  readonly expected: string | null;
  readonly actual: string | null;
}

const USED = `namespace name schemaVersion dataVersion rowCount bytes fileCount writeMode facets
  metrics { rowCount bytes fileCount lastUpdated columns { column nullCount distinctCount count sum min max quantiles { fraction value } } }`;
type Measure = 'nullCount' | 'distinctCount' | 'min' | 'max' | 'sum';
interface Used {
  readonly name: string;
  readonly schemaVersion: string | null;
  readonly dataVersion: string | null;
  readonly rowCount: number | null;
  readonly writeMode: string | null;
  readonly metrics: {
    readonly rowCount: number | null;
    readonly columns: readonly ({ readonly column: string } & Record<Measure, number | null>)[];
  } | null;
}

export const RUN = `job { namespace name } runId parentRunId parent { job { namespace name } runId } state beganAt lastEventAt
  startedAt endedAt seconds nominal { from to } error { message language stackTrace } codeVersion erased facets
  inputs { ${USED} } outputs { ${USED} } assertions { ${ASSERTION} }`;
export interface Run {
  readonly job: { readonly name: string };
  readonly runId: string;
  readonly parent: { readonly job: { readonly name: string }; readonly runId: string } | null;
  readonly state: string;
  readonly beganAt: string;
  readonly seconds: number | null;
  readonly error: { readonly message: string } | null;
  readonly codeVersion: string | null;
  readonly erased: boolean;
  readonly inputs: readonly Used[];
  readonly outputs: readonly Used[];
  readonly assertions: readonly Assertion[];
}

export interface RunEvent {
  readonly id: string;
  readonly type: string;
  readonly time: string;
  readonly sender: string;
}

const joined = (parts: readonly (string | false | null | undefined)[], glue = ', '): string =>
  parts.filter(Boolean).join(glue);

function duration(seconds: number): string {
  if (seconds < 60) return `${Number(seconds.toFixed(1))} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function detailsOf({ schemaVersion, dataVersion, rowCount }: Used): string {
  return joined([
    rowCount !== null && count(rowCount, 'row'),
    dataVersion !== null && `version ${dataVersion}`,
    schemaVersion !== null && `schema ${schemaVersion}`,
  ]);
}

/** A column that no run fills is left out. */
export function runTable(runs: readonly Run[], calendar: Calendar): string[] {
  const rows = runs.map(({ beganAt, state, seconds, runId, codeVersion, outputs, assertions, error }) => {
    const failed = assertions.filter(({ outcome }) => outcome === 'FAILED').length;
    const broken = assertions.filter(({ outcome }) => outcome === 'ERROR').length;
    const skipped = assertions.filter(({ outcome }) => outcome === 'SKIPPED').length;
    return [
      calendar.minute(parseInstant(beganAt)),
      state.toLowerCase(),
      seconds === null ? '' : duration(seconds),
      runId,
      codeVersion === null ? '' : `code ${codeVersion}`,
      joined(outputs.map((one) => joined([one.name, detailsOf(one) && `(${detailsOf(one)})`], ' '))),
      joined(
        [
          failed > 0 && `${count(failed, 'check')} FAILED`,
          broken > 0 && `${count(broken, 'check')} could not run (error)`,
          skipped > 0 && `${count(skipped, 'check')} skipped`,
          error?.message.split('\n', 1)[0],
        ],
        '; ',
      ),
    ];
  });
  const filled = (rows[0] ?? []).map((_, column) => rows.some((row) => row[column] !== ''));
  return table(rows.map((row) => row.filter((_, column) => filled[column])));
}

export function describeAssertion({ dataset, column, name, severity, expected, actual }: Assertion): string {
  const place = joined([dataset?.name, column], ' › ');
  const found = joined([
    expected && `expected ${expected}`,
    actual && `found ${actual}`,
    severity && `severity ${severity}`,
  ]);
  return joined([name, place && `on ${place}`, found && `(${found})`], ' ');
}

const MEASURES = { nullCount: 'null', distinctCount: 'distinct', min: 'min', max: 'max', sum: 'sum' };

function describeUsed(used: Used): string[] {
  const { name, writeMode, metrics } = used;
  const mode = writeMode !== 'UNSTATED' && writeMode?.toLowerCase();
  const measured = metrics?.rowCount != null && `${count(metrics.rowCount, 'row')} measured`;
  const columns = (metrics?.columns ?? []).map((one) => [
    `    ${one.column}`,
    joined(
      Object.entries(MEASURES).map(
        ([key, label]) => one[key as Measure] !== null && `${label} ${one[key as Measure] ?? ''}`,
      ),
    ),
  ]);
  return [`  ${name}  ${joined([mode, measured, detailsOf(used)])}`, ...table(columns)];
}

export const section = (title: string, lines: readonly Line[]): Line[] =>
  lines.length > 0 ? ['', styled('bold', title), ...lines] : [];

export function describeRun(run: Run, events: readonly RunEvent[], calendar: Calendar): Line[] {
  const { job, runId, state, beganAt, seconds, parent, codeVersion, error } = run;
  const began = `began ${calendar.minute(parseInstant(beganAt))} ${calendar.zone}`;
  return [
    styled('bold', `Run ${runId} of ${job.name}`),
    joined([
      state.toLowerCase(),
      began,
      seconds !== null && `took ${duration(seconds)}`,
      codeVersion && `code ${codeVersion}`,
    ]),
    ...(parent ? [`under run ${parent.runId} of ${parent.job.name}`] : []),
    ...(run.erased
      ? [styled('yellow', 'Events of it are erased, and with them what their facets said.')]
      : []),
    ...section('Error', error?.message.split('\n').map((line) => `  ${line}`) ?? []),
    ...section('Inputs', run.inputs.flatMap(describeUsed)),
    ...section('Outputs', run.outputs.flatMap(describeUsed)),
    ...section(
      'Checks',
      run.assertions.map((one) => [
        '  ',
        one.outcome === 'FAILED' ? styled('red', 'FAILED ') : one.outcome.toLowerCase().padEnd(7),
        ` ${describeAssertion(one)}`,
      ]),
    ),
    ...section(
      'Events',
      table(
        events.map(({ id, type, time, sender }) => [`  ${time}`, type, `event ${id}`, `sent by ${sender}`]),
      ),
    ),
  ];
}
