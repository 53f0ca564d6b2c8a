import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { type AlertTarget, type HealthKind, sortedUnique, type TargetKind, VarveError } from '#model';
import type { Secrets } from './secrets-key.js';

type List = readonly string[] | null;

/** What is left out stays as it was. */
export interface TargetChange {
  readonly name: string;
  readonly kind?: TargetKind | null;
  readonly address?: string | null;
  /** Empty for none; for a webhook, for a new one. */
  readonly secret?: string | null;
  readonly proxy?: string | null;
  readonly kinds?: readonly HealthKind[] | null;
  readonly namespaces?: List;
  readonly parties?: List;
  readonly reportsOnly?: boolean | null;
  readonly from?: string | null;
  readonly to?: List;
  readonly toOwners?: boolean | null;
  /** For an OpenLineage endpoint: forwards the events that are stored already too. */
  readonly fromStart?: boolean | null;
}

const PAGERDUTY = 'https://events.pagerduty.com/v2/enqueue';
const FILTERS = ['kinds', 'namespaces', 'parties', 'reportsOnly'] as const;
const OPTIONS: Record<TargetKind, readonly (keyof TargetChange)[]> = {
  WEBHOOK: ['secret', 'proxy', ...FILTERS],
  SLACK: ['proxy', ...FILTERS],
  PAGERDUTY: ['secret', 'proxy', ...FILTERS],
  EMAIL: ['from', 'to', 'toOwners', ...FILTERS],
  HEARTBEAT: ['proxy', ...FILTERS],
  OPENLINEAGE: ['secret', 'proxy', 'namespaces', 'fromStart'],
};

const email = z.email({ pattern: z.regexes.html5Email }).max(254);

export const isEmail = (text: string | null): text is string => email.safeParse(text).success;

/** No message repeats what was given, since that may be a secret. */
function refuse(option: string, problem: string): never {
  throw new VarveError('BAD_USER_INPUT', `${option}: ${problem}`);
}

export function kindOfTarget(change: TargetChange, before: AlertTarget | undefined): TargetKind {
  const kind = change.kind ?? before?.kind ?? refuse('kind', 'is needed for a new target.');
  if (before && before.kind !== kind) refuse('kind', `cannot change. Remove ${change.name} first.`);
  for (const [option, value] of Object.entries(change) as [keyof TargetChange, unknown][]) {
    if (value != null && !['name', 'kind', 'address', ...OPTIONS[kind]].includes(option))
      refuse(option, `does not go with a target of the kind ${kind.toLowerCase()}.`);
  }
  return kind;
}

/** A locked target's secrets cannot be kept in part, so a change has to give them whole. */
export function givesWholeSecrets(change: TargetChange, { kind, origin }: AlertTarget): boolean {
  const hasUsualAddress = kind === 'PAGERDUTY' && origin === originOf(PAGERDUTY);
  return change.address != null || (hasUsualAddress && change.secret != null);
}

export function secretsOf(kind: TargetKind, change: TargetChange, before: Secrets | undefined): Secrets {
  const url =
    change.address?.trim() ??
    before?.url ??
    (kind === 'PAGERDUTY' ? PAGERDUTY : refuse('address', 'is needed for a new target.'));
  checkAddress('address', url, kind === 'EMAIL' ? 'smtp' : 'http');
  const proxy = change.proxy?.trim() ?? before?.proxy;
  if (proxy) checkAddress('proxy', proxy, 'http');
  // Or whoever may change a target could have its credential sent to a host of their own.
  const hasMoved = before !== undefined && originOf(before.url) !== originOf(url);
  if (hasMoved && before.secret && kind !== 'WEBHOOK' && change.secret == null)
    refuse('secret', 'must be given again for another host.');
  let secret = change.secret?.trim() ?? before?.secret ?? '';
  if (kind === 'WEBHOOK') {
    secret ||= `whsec_${randomBytes(32).toString('base64')}`;
    if (!/^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/.test(secret))
      refuse('secret', 'must be whsec_ and 24 to 64 bytes in base64.');
  }
  if (kind === 'PAGERDUTY' && !/^\w{32}$/.test(secret))
    refuse('secret', "must be the integration's routing key, of 32 characters.");
  if (!/^[\x20-\x7e]*$/.test(secret)) refuse('secret', 'must be printable ASCII, on one line.');
  return { url, ...(secret && { secret }), ...(proxy && { proxy }) };
}

function checkAddress(option: string, text: string, scheme: 'http' | 'smtp'): void {
  const form = `must be an address that starts with ${scheme}:// or ${scheme}s://.`;
  if (!new RegExp(`^${scheme}s?://[^/\\s]\\S*$`).test(text) || !URL.canParse(text)) refuse(option, form);
  const { username, password, pathname, search, hash } = new URL(text);
  try {
    decodeURIComponent(`${username}:${password}`);
  } catch {
    refuse(option, 'has a % in its login, which must be written %25.');
  }
  if (scheme === 'smtp' && (pathname.length > 1 || search || hash))
    refuse(
      option,
      'must have only a login, a host and a port. Write / ? and # in a password as %2F %3F and %23.',
    );
}

export function originOf(url: string): string {
  const { protocol, host } = new URL(url);
  return `${protocol}//${host}`;
}

export function filtersOf(
  change: TargetChange,
  before: AlertTarget | undefined,
): Pick<AlertTarget, 'kinds' | 'namespaces' | 'reportsOnly'> {
  return {
    kinds: sortedUnique<string>(change.kinds ?? before?.kinds ?? []),
    namespaces: sortedUnique(change.namespaces ?? before?.namespaces ?? []),
    reportsOnly: change.reportsOnly ?? before?.reportsOnly ?? false,
  };
}

export function mailSettingsOf(change: TargetChange, before: AlertTarget['mail']): AlertTarget['mail'] {
  const from = change.from ?? before?.from.email ?? refuse('from', 'is needed for e-mail.');
  const to = change.to ?? before?.to.map((one) => one.email) ?? [];
  const toOwners = change.toOwners ?? before?.toOwners ?? false;
  if (!isEmail(from)) refuse('from', 'must be an e-mail address, with no name.');
  const wrong = change.to?.findIndex((one) => !isEmail(one)) ?? -1;
  if (wrong >= 0) refuse(`to[${wrong}]`, 'must be an e-mail address, with no name.');
  if (to.length === 0 && !toOwners) refuse('to', 'is needed, unless the mail goes to the owners.');
  return { from: { email: from }, to: sortedUnique(to).map((one) => ({ email: one })), toOwners };
}
