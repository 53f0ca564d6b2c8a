import type { Command } from 'commander';
import { count } from '#model';
import type { Calendar } from '#time';
import type { Api } from '../api.js';
import { withApi } from '../connect.js';
import { kinds, minuteOf, wordOf } from '../health-options.js';
import { type NodeOptions, refOf, storeCommand, time, withNameFilters } from '../options.js';
import { type Line, printResult, styled, table } from '../output.js';
import { pagesOf, withLimit } from '../pages.js';

interface Options extends NodeOptions {
  readonly only?: string[];
  readonly cleared?: boolean;
  readonly limit: number;
}

interface Summary {
  readonly evaluatedAt: string | null;
  readonly current: boolean;
  readonly open: readonly { kind: string; count: number }[];
  readonly lastEventReceived: string | null;
  readonly rejects: number;
  readonly futureEvents: number;
  readonly intakeLagSeconds: number | null;
  readonly outbox: number;
  readonly kafka: { reachable: boolean; lag: number } | null;
}

interface Finding {
  readonly id: string;
  readonly kind: string;
  readonly severity: string;
  readonly message: string;
  readonly clearedAt: string | null;
  readonly muted: boolean;
  readonly reports: readonly { name: string }[];
  readonly reportsCut: boolean;
  readonly owners: readonly { name: string }[];
}

interface Standing extends Record<'lastRunAt' | 'lastWriteAt' | 'dueAt' | 'expectation', string | null> {
  readonly status: string;
  readonly problems: readonly { message: string }[];
  readonly doubts: readonly string[];
}

const SUMMARY = `{ health {
  evaluatedAt current open { kind count } lastEventReceived rejects futureEvents intakeLagSeconds outbox
  kafka { reachable lag partitions { topic partition lag } }
} }`;
const FINDINGS = `query ($state: HealthFindingState, $kinds: [HealthKind!], $of: NodeRef, $first: Int!, $after: String) {
  page: healthFindings(state: $state, kinds: $kinds, of: $of, first: $first, after: $after) { nextCursor items {
    id kind severity subject message since openedAt clearedAt muted reports { namespace name } reportsCut owners { id name }
  } }
}`;
const STANDING = `query ($id: ID!, $asOf: Instant) { nodeHealth(ids: [$id], at: { asOf: $asOf }) {
  status problems { kind since message } doubts lastRunAt lastWriteAt failures dueAt expectation
} }`;

export function addHealth(program: Command): void {
  const description =
    'show what is overdue, failing, stale or silent; exits 1 if anything is, or nothing is watching';
  withLimit(withNameFilters(storeCommand(program, 'health [name]', description)))
    .option('--only <kinds>', 'such as job-overdue,below-floor', kinds)
    .option('--cleared', 'list past findings in place of open ones')
    .option('--as-of <time>', 'with a name: how it stood then', time)
    .action((name: string | undefined, options: Options, command: Command) => {
      if (name === undefined && (options.asOf ?? options.namespace ?? options.kind))
        command.error('--as-of, --namespace and --kind go with a name. For kinds of finding, give --only.');
      return withApi(options, 'reads', (api) => show(api, name, options));
    });
}

async function show(api: Api, name: string | undefined, options: Options): Promise<void> {
  const of = name === undefined ? null : refOf(name, options);
  const { health } = await api.graphql<{ health: Summary }>(SUMMARY);
  const { findings, more } = await findingsOf(api, of, options);
  const standing = of && (await standingOf(api, of, options.asOf));
  const calendar = await api.calendar();
  const listed = options.asOf === undefined ? findings : [];
  const none = options.cleared ? 'No past findings.' : 'No open findings.';
  printResult(options, { health, ...(standing && { node: standing }), findings: listed, more }, () => [
    ...(standing
      ? describeStanding(name ?? '', standing, listed, calendar)
      : describeSummary(health, calendar)),
    ...(health.current
      ? []
      : [
          '',
          styled(
            'yellow',
            'No server is evaluating this store, so findings may be out of date. Run `varve serve`.',
          ),
        ]),
    ...listed.flatMap((finding) => describeFinding(finding, calendar)),
    ...(listed.length === 0 && !standing ? ['', none] : []),
    ...(more ? ['', styled('yellow', 'There are more; raise --limit.')] : []),
  ]);
  const isWrong =
    listed.some(({ muted }) => !muted) ||
    more ||
    (standing ? standing.problems.length + standing.doubts.length > 0 : !health.current);
  if (isWrong && !options.cleared) process.exitCode = 1;
}

async function findingsOf(
  api: Api,
  of: object | null,
  { only, cleared, limit }: Options,
): Promise<{ findings: Finding[]; more: boolean }> {
  const findings: Finding[] = [];
  const filter = { of, kinds: only, state: cleared ? 'CLEARED' : 'OPEN' };
  for await (const page of pagesOf<Finding>(api, FINDINGS, filter, () =>
    Math.min(200, limit - findings.length),
  )) {
    if (findings.push(...page.items) >= limit) return { findings, more: page.nextCursor !== null };
  }
  return { findings, more: false };
}

async function standingOf(api: Api, of: object, asOf: string | undefined): Promise<Standing | undefined> {
  const { node } = await api.graphql<{ node: { id: string } }>(
    'query ($of: NodeRef!) { node(of: $of) { id } }',
    { of },
  );
  return (await api.graphql<{ nodeHealth: Standing[] }>(STANDING, { id: node.id, asOf })).nodeHealth[0];
}

function describeSummary(health: Summary, calendar: Calendar): Line[] {
  const { evaluatedAt, lastEventReceived, intakeLagSeconds: lag, kafka } = health;
  const when = (instant: string | null): string =>
    instant ? `${minuteOf(instant, calendar)} ${calendar.zone}` : 'never';
  const open = health.open.filter((one) => one.count > 0).map((one) => `${one.count} ${wordOf(one.kind)}`);
  return table([
    ['evaluated', when(evaluatedAt)],
    [
      'last event',
      when(lastEventReceived) + (lag === null ? '' : `; mean lag ${count(Math.round(lag), 'second')}`),
    ],
    [
      'last day',
      `${count(health.rejects, 'reject')}, ${count(health.futureEvents, 'event')} from the future`,
    ],
    ...(kafka ? [['Kafka', kafka.reachable ? `${count(kafka.lag, 'message')} behind` : 'out of reach']] : []),
    ['outbox', `${health.outbox} waiting`],
    ['open', open.join(', ') || 'none'],
  ]);
}

function describeStanding(
  name: string,
  standing: Standing,
  findings: readonly Finding[],
  calendar: Calendar,
): Line[] {
  const times = {
    'last run': standing.lastRunAt,
    'last write': standing.lastWriteAt,
    'late from': standing.dueAt,
  };
  return [
    [
      styled('bold', name),
      ' ',
      standing.status === 'UNKNOWN'
        ? styled('yellow', standing.doubts.length > 0 ? 'cannot tell' : 'unknown')
        : styled(standing.problems.length > 0 ? 'red' : 'green', wordOf(standing.status)),
    ],
    ...table([
      ...Object.entries(times).flatMap(([label, at]) =>
        at ? [[label, `${minuteOf(at, calendar)} ${calendar.zone}`]] : [],
      ),
      ...(standing.expectation ? [['expected', standing.expectation]] : []),
    ]),
    ...standing.problems
      .map(({ message }) => message)
      .filter((message) => !findings.some((one) => one.message.startsWith(message))),
    ...standing.doubts,
  ];
}

function describeFinding(finding: Finding, calendar: Calendar): Line[] {
  const { kind, severity, message, clearedAt, muted, reports, reportsCut, owners } = finding;
  const state = clearedAt ? ` cleared ${minuteOf(clearedAt, calendar)}` : muted ? ' in maintenance' : '';
  const names = (label: string, items: readonly { name: string }[], more = ''): string[] =>
    items.length > 0 || more ? [`  ${label}  ${items.map(({ name }) => name).join(', ')}${more}`] : [];
  return [
    '',
    [styled(severity === 'WARNING' ? 'yellow' : 'red', wordOf(kind)), styled('dim', state)],
    `  ${message}`,
    ...names('reports', reports, reportsCut ? ' and perhaps others' : ''),
    ...names('owners ', owners),
  ];
}
