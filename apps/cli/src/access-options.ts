import { type Command, InvalidArgumentError } from 'commander';
import { describeGrant, type Grant, type Role, ROLES } from '#model';
import { storeCommand, type StoreOptions } from './options.js';

export interface ChangeOptions extends StoreOptions {
  readonly reason?: string;
  readonly namespace?: string[];
}

export interface Caller {
  readonly name: string;
  readonly actsFor: string | null;
  readonly roles: readonly Grant[];
  readonly parties: readonly string[];
  readonly credential: 'KEY' | 'TOKEN' | null;
  readonly expiresAt: string | null;
}

export const CALLER_FIELDS = 'name actsFor roles { role namespaces } parties credential expiresAt';
export const ROLE_NAMES = ROLES.join(', ').toLowerCase();

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function role(text: string): Role {
  const found = ROLES.find((one) => one === text.toUpperCase());
  if (found) return found;
  throw new InvalidArgumentError(`The roles are ${ROLE_NAMES}.`);
}

export const roles = (text: string, earlier: Role[] = []): Role[] => [
  ...earlier,
  ...text.split(',').map(role),
];

export function changeCommand(parent: Command, usage: string, description: string): Command {
  return storeCommand(parent, usage, description).option('--reason <text>', 'why, for the record');
}

export function withNamespaces(command: Command): Command {
  return command.option(
    '--namespace <pattern>',
    'limit a modeler or producer to these; * is any text; can be repeated',
    repeated,
  );
}

export function callerRows({ name, actsFor, roles: grants, parties }: Caller): string[][] {
  return [
    ['name', name],
    ...(actsFor === null ? [] : [['acts for', actsFor]]),
    ['roles', grants.map(describeGrant).join('; ') || 'none'],
    ...(parties.length === 0 ? [] : [['parties', parties.join(', ')]]),
  ];
}
