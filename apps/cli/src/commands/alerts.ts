import { readFile } from 'node:fs/promises';
import { text as textOf } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import { TARGET_KINDS } from '#model';
import type { Calendar } from '#time';
import { withApi } from '../connect.js';
import { unreadable } from '../files.js';
import { describeCommit, each, kinds, minuteOf, withReason, wordOf } from '../health-options.js';
import { storeCommand, type StoreOptions } from '../options.js';
import { type Line, printResult, styled, table } from '../output.js';
import { list, withLimit } from '../pages.js';

interface Target extends Record<'kinds' | 'namespaces' | 'parties' | 'to', readonly string[]> {
  readonly name: string;
  readonly kind: string;
  readonly origin: string;
  readonly reportsOnly: boolean;
  readonly toOwners: boolean;
  readonly waiting: number;
  readonly failed: number;
  readonly lastError: string | null;
  readonly retryAt: string | null;
  readonly deliveredAt: string | null;
}

interface Delivery extends Record<'finding' | 'event' | 'doneAt' | 'error', string | null> {
  readonly target: string;
  readonly change: string;
  readonly queuedAt: string;
}

interface SetOptions
  extends
    StoreOptions,
    Partial<Record<'kind' | 'address' | 'secret' | 'proxy' | 'from', string>>,
    Partial<Record<'only' | 'namespace' | 'party' | 'to', string[]>>,
    Partial<Record<'reportsOnly' | 'toOwners' | 'fromStart', boolean>> {
  readonly reason: string;
}

const TARGETS = `{ targets: alertTargets {
  name kind origin kinds namespaces parties reportsOnly from to toOwners waiting failed lastError retryAt deliveredAt
} }`;
const SET = `mutation (
  $name: String!, $reason: String!, $kind: AlertTargetKind, $address: String, $secret: String, $proxy: String,
  $kinds: [HealthKind!], $namespaces: [String!], $parties: [ID!], $reportsOnly: Boolean,
  $from: String, $to: [String!], $toOwners: Boolean, $fromStart: Boolean
) { set: setAlertTarget(
  name: $name, reason: $reason, kind: $kind, address: $address, secret: $secret, proxy: $proxy,
  kinds: $kinds, namespaces: $namespaces, parties: $parties, reportsOnly: $reportsOnly,
  from: $from, to: $to, toOwners: $toOwners, fromStart: $fromStart
) { commit signingSecret } }`;
const REMOVE =
  'mutation ($name: String!, $reason: String!) { commit: removeAlertTarget(name: $name, reason: $reason) }';
const TEST = 'mutation ($name: String!) { test: testAlertTarget(name: $name) { delivered error } }';
const DELIVERIES = `query ($target: String, $first: Int!, $after: String) {
  page: deliveries(target: $target, first: $first, after: $after) {
    nextCursor items { id target change finding event queuedAt doneAt attempts error }
  }
}`;

export function addAlerts(program: Command): void {
  const alerts = program
    .command('alerts')
    .description('set where alerts, heartbeats and forwarded events go');
  storeCommand(alerts, 'list', 'list the targets, and how delivery to each stands', {
    isDefault: true,
  }).action(listTargets);
  withReason(storeCommand(alerts, 'set <name>', 'add or change a target; what is left out stays as it was'))
    .addOption(new Option('--kind <kind>', 'for a new target').choices(TARGET_KINDS.map(wordOf)))
    .optionsGroup('Secrets (@FILE reads one from a file, and - from standard input):')
    .option('--address <address>', 'http, https, smtp or smtps')
    .option('--secret <secret>', "a signing secret ('' for a new one), a routing key, or an endpoint's key")
    .option('--proxy <address>', "an HTTP proxy to go through ('' for none)")
    .optionsGroup("What it gets (each can be repeated, and '' takes it off):")
    .option('--only <kinds>', 'such as job-overdue,below-floor', kinds)
    .option('--namespace <pattern>', 'findings in it, or that reach a report in it', each)
    .option('--party <id>', 'findings that it is an owner of', each)
    .option('--reports-only', 'findings that reach a report')
    .option('--no-reports-only', 'the others too')
    .option('--from-start', 'for an OpenLineage endpoint: the stored events too')
    .optionsGroup('E-mail:')
    .option('--from <address>', 'the sender')
    .option('--to <address>', 'a recipient; can be repeated', each)
    .option('--to-owners', "each finding's owners too")
    .option('--no-to-owners', 'no longer the owners')
    .action(set);
  storeCommand(alerts, 'test <name>', 'send a test message now').action(
    (name: string, options: StoreOptions) =>
      withApi(options, 'reads', async (api) => {
        const { test } = await api.graphql<{ test: { error: string | null } }>(TEST, { name });
        printResult(options, test, () => [
          test.error === null ? 'Delivered.' : styled('red', `Not delivered. ${test.error}.`),
        ]);
        if (test.error !== null) process.exitCode = 1;
      }),
  );
  withReason(storeCommand(alerts, 'remove <name>', 'remove a target, with all that waits for it')).action(
    (name: string, options: StoreOptions & { reason: string }) =>
      withApi(options, 'reads', async (api) => {
        const result = await api.graphql<{ commit: string }>(REMOVE, { name, reason: options.reason });
        printResult(options, result, () => [describeCommit(`Removed ${name}`, result.commit)]);
      }),
  );
  withLimit(storeCommand(alerts, 'log [name]', 'list deliveries, the latest first')).action(log);
}

/** Other users of a machine can read a command's arguments. */
async function secretOf(given: string | undefined): Promise<string | undefined> {
  if (given === '-') return textOf(process.stdin);
  if (!given?.startsWith('@')) return given;
  return readFile(given.slice(1), 'utf8').catch((error: unknown) => {
    throw unreadable(given.slice(1), error);
  });
}

async function set(name: string, options: SetOptions, command: Command): Promise<void> {
  const { reason, reportsOnly, from, to, toOwners, fromStart } = options;
  const given = [options.address, options.secret, options.proxy];
  if (given.filter((one) => one === '-').length > 1)
    command.error('Only one value can come from standard input.');
  const [address, secret, proxy] = await Promise.all(given.map(secretOf));
  await withApi(options, 'writes', async (api) => {
    const { set: result } = await api.graphql<{
      set: { commit: string | null; signingSecret: string | null };
    }>(SET, {
      ...{ name, reason, address, secret, proxy, reportsOnly, from, to, toOwners, fromStart },
      ...{
        kind: options.kind?.toUpperCase(),
        kinds: options.only,
        namespaces: options.namespace,
        parties: options.party,
      },
    });
    printResult(options, result, () => [
      describeCommit(`Set ${name}`, result.commit),
      ...(result.signingSecret
        ? ['Its signing secret, shown this once:', styled('bold', `  ${result.signingSecret}`)]
        : []),
    ]);
  });
}

function listTargets(options: StoreOptions): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const result = await api.graphql<{ targets: Target[] }>(TARGETS);
    const calendar = await api.calendar();
    printResult(options, result, () =>
      result.targets.length === 0
        ? ['No targets. Add one with `varve alerts set`.']
        : result.targets.flatMap((target) => describeTarget(target, calendar)),
    );
  });
}

function describeTarget(target: Target, calendar: Calendar): Line[] {
  const { deliveredAt, waiting, failed, lastError, retryAt } = target;
  const only = [
    ...target.kinds.map(wordOf),
    ...target.namespaces,
    ...target.parties,
    ...(target.reportsOnly ? ['reports'] : []),
  ];
  const to = [...target.to, ...(target.toOwners ? ['the owners'] : [])];
  const delivered = deliveredAt
    ? `last delivered ${minuteOf(deliveredAt, calendar)}`
    : 'nothing delivered yet';
  return [
    [styled('bold', target.name), `  ${wordOf(target.kind)} at ${target.origin}`],
    ...(to.length > 0 ? [`  to ${to.join(', ')}`] : []),
    ...(only.length > 0 ? [`  only for ${only.join(', ')}`] : []),
    `  ${delivered}; ${waiting} waiting${failed > 0 ? `, ${failed} failed` : ''}`,
    ...(lastError
      ? [styled('red', `  ${lastError}.${retryAt ? ` Next try at ${minuteOf(retryAt, calendar)}.` : ''}`)]
      : []),
  ];
}

function log(target: string | undefined, options: StoreOptions & { limit: number }): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const { items, more } = await list<Delivery>(api, DELIVERIES, { target }, options.limit);
    const calendar = await api.calendar();
    const rows = items.map(({ queuedAt, change, finding, event, doneAt, error, ...one }) => [
      minuteOf(queuedAt, calendar),
      one.target,
      event === null ? `finding ${finding ?? ''} ${wordOf(change)}` : `event ${event}`,
      doneAt === null ? 'waiting' : error === null ? 'delivered' : 'failed',
      error ?? '',
    ]);
    printResult(options, { items, more }, () => [
      ...(rows.length > 0 ? table(rows) : ['No deliveries.']),
      ...(more ? [styled('yellow', 'There are more; raise --limit.')] : []),
    ]);
  });
}
