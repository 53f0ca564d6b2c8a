import { type Command, Option } from 'commander';
import type { Role } from '#model';
import { type Calendar, parseInstant } from '#time';
import {
  type Caller,
  CALLER_FIELDS,
  callerRows,
  changeCommand,
  type ChangeOptions,
  repeated,
  ROLE_NAMES,
  roles,
  withNamespaces,
} from '../access-options.js';
import { withApi } from '../connect.js';
import { atOf, type AtOptions, storeCommand, type StoreOptions, time, withAt } from '../options.js';
import { note, printResult, styled, table } from '../output.js';
import { list, listingEnd, PAGE_FIELDS, withLimit } from '../pages.js';

interface Key {
  readonly id: string;
  readonly principal: string;
  readonly label: string;
  readonly actsFor: string | null;
  readonly state: 'ACTIVE' | 'SUSPENDED' | 'EXPIRED' | 'REVOKED';
  readonly expiresAt: string | null;
  readonly revokedBy: { readonly at: string; readonly actor: string } | null;
}

interface CreateOptions extends ChangeOptions {
  readonly label: string;
  readonly role?: Role[];
  readonly party?: string[];
  readonly actsFor?: string;
  readonly expires?: string;
}

const KEY = `id principal label actsFor state issuedAt expiresAt
  issuedBy { number actor reason } revokedBy { number at actor reason }`;
const CREATE = `mutation ($principal: String!, $label: String!, $roles: [Role!]! = [], $namespaces: [String!],
  $parties: [ID!]! = [], $actsFor: String, $expires: Instant, $neverExpires: Boolean!, $reason: String) {
  issueKey(principal: $principal, label: $label, roles: $roles, namespaces: $namespaces, parties: $parties,
    actsFor: $actsFor, expires: $expires, neverExpires: $neverExpires, reason: $reason) {
    secret key { ${KEY} } caller { ${CALLER_FIELDS} }
  }
}`;
const LIST = `query ($at: At, $principal: String, $all: Boolean! = false, $first: Int!, $after: String) {
  page: keys(at: $at, principal: $principal, includeEnded: $all, first: $first, after: $after) {
    ${PAGE_FIELDS} items { ${KEY} }
  }
}`;

export function addKeys(program: Command): void {
  const keys = program.command('keys').description('create, list, revoke or resume keys');
  withLimit(withAt(storeCommand(keys, 'list', 'list keys, the newest first', { isDefault: true })))
    .option('--principal <name>', 'only those that it holds, or that act for it')
    .option('--all', 'also those that have expired or been revoked')
    .action(listKeys);
  withNamespaces(
    changeCommand(keys, 'create <principal>', 'make a key, and its principal if the name is new').option(
      '--role <role>',
      `also grant this role: ${ROLE_NAMES}; can be repeated`,
      roles,
    ),
  )
    .option('--party <party>', 'also join this party; can be repeated', repeated)
    .option('--acts-for <person>', "make it a pipeline's key, for which this person answers")
    .option('--label <text>', 'what the key is for', 'unlabelled')
    .addOption(
      new Option(
        '--expires <time>',
        'its last day, an RFC 3339 time, or never (default: in 90 days)',
      ).argParser((text) => (text === 'never' ? text : time(text))),
    )
    .action(create);
  changeCommand(keys, 'revoke <id>', 'end a key now').action((id: string, options: ChangeOptions) =>
    changeKey('revokeKey', id, options),
  );
  changeCommand(keys, 'resume <id>', 'make a key that a restore suspended work again').action(
    (id: string, options: ChangeOptions) => changeKey('resumeKey', id, options),
  );
}

function create(principal: string, options: CreateOptions): Promise<void> {
  const { label, role, namespace, party, actsFor, expires, reason } = options;
  const neverExpires = expires === 'never';
  const rights = { roles: role, namespaces: namespace, parties: party, actsFor };
  const variables = {
    principal,
    label,
    ...rights,
    expires: neverExpires ? null : expires,
    neverExpires,
    reason,
  };
  return withApi(options, 'writes', async (api) => {
    // Asked first: nothing may fail between the making of the key and its one showing.
    const calendar = await api.calendar();
    type Data = { issueKey: { secret: string; key: Key; caller: Caller } };
    const { issueKey: issued } = await api.graphql<Data>(CREATE, variables);
    const { secret, key, caller } = issued;
    if (!options.json)
      note(...table([...callerRows(caller), ['key', `${key.id}, ${endOf(key, calendar)}`]]), '');
    const missing = role?.filter((wanted) => !caller.roles.some((held) => held.role === wanted)) ?? [];
    if (actsFor !== undefined && missing.length > 0)
      note(
        styled(
          'yellow',
          `The key is no ${missing.join(' or ').toLowerCase()} until ${actsFor} is granted as much.`,
        ),
      );
    else if (caller.roles.length === 0)
      note(styled('yellow', 'The key can do nothing yet: see varve access grant.'));
    if (!options.json && process.stdout.isTTY) note('The key, shown this once:');
    printResult(options, issued, () => [secret]);
  });
}

function listKeys(
  options: StoreOptions & AtOptions & { limit: number; principal?: string; all?: boolean },
): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const variables = { at: atOf(options), principal: options.principal, all: options.all };
    const found = await list<Key>(api, LIST, variables, options.limit);
    const calendar = await api.calendar();
    printResult(options, found, () => [
      ...table(found.items.map((key) => rowOf(key, calendar))),
      ...listingEnd(found, 'No keys.'),
    ]);
  });
}

function changeKey(mutation: 'revokeKey' | 'resumeKey', id: string, options: ChangeOptions): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    // Asked first, since the key may be the one in use.
    const calendar = await api.calendar();
    const query = `mutation ($id: ID!, $reason: String) { key: ${mutation}(id: $id, reason: $reason) { ${KEY} } }`;
    const { key } = await api.graphql<{ key: Key }>(query, { id, reason: options.reason });
    printResult(options, key, () => table([rowOf(key, calendar)]));
  });
}

function rowOf(key: Key, calendar: Calendar): string[] {
  const { id, principal, actsFor, label } = key;
  return [id, actsFor === null ? principal : `${principal} for ${actsFor}`, label, endOf(key, calendar)];
}

function endOf({ state, expiresAt, revokedBy }: Key, calendar: Calendar): string {
  const minute = (instant: string): string => `${calendar.minute(parseInstant(instant))} ${calendar.zone}`;
  if (revokedBy) return `revoked ${minute(revokedBy.at)} by ${revokedBy.actor}`;
  if (state === 'SUSPENDED') return 'suspended by a restore';
  return expiresAt === null
    ? 'never expires'
    : `${state === 'EXPIRED' ? 'expired' : 'expires'} ${minute(expiresAt)}`;
}
