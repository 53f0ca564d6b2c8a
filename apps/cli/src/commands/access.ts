import type { Command } from 'commander';
import { describeGrant, type Grant, type Role } from '#model';
import { Calendar, parseInstant } from '#time';
import {
  type Caller,
  CALLER_FIELDS,
  callerRows,
  changeCommand,
  type ChangeOptions,
  role,
  ROLE_NAMES,
  roles,
  withNamespaces,
} from '../access-options.js';
import { withApi } from '../connect.js';
import { atOf, type AtOptions, storeCommand, type StoreOptions, withAt } from '../options.js';
import { type Dates, describeMoment, printResult, styled, table } from '../output.js';
import { list, listingEnd, PAGE_FIELDS, withLimit } from '../pages.js';

interface Commit {
  readonly number: string;
  readonly at: string;
  readonly actor: string;
  readonly reason: string;
}

interface Given {
  readonly byGroups: boolean;
  readonly grantedBy: Commit | null;
}

interface Principal {
  readonly name: string;
  readonly pipeline: boolean;
  readonly hasKey: boolean;
  readonly grants: readonly (Grant & Given)[];
  readonly memberships: readonly (Given & { readonly party: string })[];
  readonly signIns: readonly { readonly subject: string }[];
}

type ListOptions = StoreOptions & AtOptions & { readonly limit: number };

const GIVEN = 'byGroups grantedBy { number at actor reason }';
const PRINCIPAL = `name pipeline hasKey grants { role namespaces ${GIVEN} } memberships { party ${GIVEN} }
  signIns { issuer subject }`;
const LIST = `query ($at: At, $role: Role, $party: ID, $first: Int!, $after: String) {
  page: principals(at: $at, role: $role, party: $party, first: $first, after: $after) {
    ${PAGE_FIELDS} items { ${PRINCIPAL} }
  }
}`;
const HISTORY = `query ($principal: String!, $at: At, $first: Int!, $after: String) {
  page: accessHistory(principal: $principal, at: $at, first: $first, after: $after) {
    ${PAGE_FIELDS} items { aspect summary validFrom validTo value }
  }
}`;
const TYPES = {
  principal: 'String!',
  reason: 'String',
  roles: '[Role!]!',
  namespaces: '[String!]',
  parties: '[ID!]!',
  subject: 'String!',
};

export function addAccess(program: Command): void {
  storeCommand(program, 'whoami', 'show who the key in use stands for, and what it may do').action(whoami);

  const access = program
    .command('access')
    .description('list, grant or revoke roles and memberships of parties');
  withLimit(
    withAt(storeCommand(access, 'list', 'list who has which rights, and who gave them', { isDefault: true })),
  )
    .option('--role <role>', 'only those who have this role', role)
    .option('--party <party>', 'only the members of this party')
    .action(listPrincipals);
  withLimit(
    withAt(storeCommand(access, 'history <principal>', "list a principal's rights and keys over time")),
  ).action(history);
  withNamespaces(changeCommand(access, 'grant <principal>', 'give roles, from now'))
    .argument('<roles...>', ROLE_NAMES, roles)
    .action((principal: string, given: Role[], options: ChangeOptions) =>
      change('grantRoles', { principal, roles: given, namespaces: options.namespace }, options),
    );
  changeCommand(access, 'revoke <principal>', 'take roles away, from now')
    .argument('<roles...>', ROLE_NAMES, roles)
    .action((principal: string, taken: Role[], options: ChangeOptions) =>
      change('revokeRoles', { principal, roles: taken }, options),
    );
  changeCommand(access, 'join <principal> <parties...>', 'make a principal a member of parties').action(
    (principal: string, parties: string[], options: ChangeOptions) =>
      change('joinParties', { principal, parties }, options),
  );
  changeCommand(access, 'leave <principal> <parties...>', 'take a principal out of parties').action(
    (principal: string, parties: string[], options: ChangeOptions) =>
      change('leaveParties', { principal, parties }, options),
  );
  changeCommand(
    access,
    'link <principal> <subject>',
    'make a user of the OIDC provider this principal',
  ).action((principal: string, subject: string, options: ChangeOptions) =>
    change('linkSignIn', { principal, subject }, options),
  );
  changeCommand(access, 'unlink <principal>', 'undo the links of a principal').action(
    (principal: string, options: ChangeOptions) => change('unlinkSignIns', { principal }, options),
  );
}

function whoami(options: StoreOptions): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const { me } = await api.graphql<{ me: Caller }>(`{ me { ${CALLER_FIELDS} } }`);
    // A producer may not read the store's time zone.
    const expiry = me.expiresAt
      ? `expires ${new Calendar().minute(parseInstant(me.expiresAt))} UTC`
      : 'never expires';
    const credential = me.credential ? [me.credential.toLowerCase(), expiry] : ['key', 'none is asked for'];
    printResult(options, me, () => table([...callerRows(me), credential]));
  });
}

function listPrincipals(options: ListOptions & { role?: Role; party?: string }): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const variables = { at: atOf(options), role: options.role, party: options.party };
    const found = await list<Principal>(api, LIST, variables, options.limit);
    const calendar = await api.calendar();
    printResult(options, found, () => [
      styled('dim', describeMoment(found.at, calendar)),
      ...table(found.items.flatMap((principal) => rowsOf(principal, calendar))),
      ...listingEnd(found, 'Nobody.'),
    ]);
  });
}

function history(principal: string, options: ListOptions): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const found = await list<Dates & { summary: string }>(
      api,
      HISTORY,
      { principal, at: atOf(options) },
      options.limit,
    );
    const calendar = await api.calendar();
    const minute = (instant: string | null): string =>
      instant ? calendar.minute(parseInstant(instant)) : '';
    printResult(options, found, () => [
      styled('dim', describeMoment(found.at, calendar)),
      ...table(
        found.items.map(({ validFrom, validTo, summary }) => [
          validTo ? `${minute(validFrom)} to ${minute(validTo)}` : `since ${minute(validFrom)}`,
          summary,
        ]),
      ),
      ...listingEnd(found, 'Nothing is on record.'),
    ]);
  });
}

function change(
  mutation: string,
  given: Partial<Record<keyof typeof TYPES, unknown>>,
  options: ChangeOptions,
): Promise<void> {
  const variables = { ...given, reason: options.reason };
  const names = Object.keys(variables) as (keyof typeof TYPES)[];
  const query = `mutation (${names.map((name) => `$${name}: ${TYPES[name]}`).join()}) {
    change: ${mutation}(${names.map((name) => `${name}: $${name}`).join()}) { commit principal { ${PRINCIPAL} } }
  }`;
  return withApi(options, 'writes', async (api) => {
    type Data = { change: { commit: string | null; principal: Principal } };
    const { change: result } = await api.graphql<Data>(query, variables);
    const calendar = await api.calendar();
    printResult(options, result, () => [
      ...table(rowsOf(result.principal, calendar)),
      result.commit === null ? 'Nothing changed.' : `Recorded as commit ${result.commit}.`,
    ]);
  });
}

function rowsOf(
  { name, pipeline, hasKey, grants, memberships, signIns }: Principal,
  calendar: Calendar,
): string[][] {
  const origin = ({ byGroups, grantedBy }: Given): string[] =>
    grantedBy
      ? [
          `since ${calendar.minute(parseInstant(grantedBy.at))}`,
          `by ${byGroups ? 'groups' : grantedBy.actor}, commit ${grantedBy.number}`,
        ]
      : ['built in', ''];
  const rights = [
    ...grants.map((grant) => [describeGrant(grant), ...origin(grant)]),
    ...(grants.length === 0 ? [['no role', '', '']] : []),
    ...memberships.map((membership) => [`member of ${membership.party}`, ...origin(membership)]),
    ...signIns.map(({ subject }) => [`signs in as ${subject}`, '', '']),
  ];
  const notes = [...(pipeline ? ['pipeline'] : []), ...(hasKey || signIns.length > 0 ? [] : ['no key'])];
  const title = notes.length > 0 ? `${name} (${notes.join(', ')})` : name;
  return rights.map((row, index) => [index === 0 ? title : '', ...row]);
}
