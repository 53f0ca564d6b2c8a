import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { type Grant, messageOf, ROLES } from '#model';
import { grantsOf, problemWithLimit } from '../grants.js';
import { isLoopback } from '../loopback.js';
import { type ProxySettings, readProxySettings } from './provider-fetch.js';

const PREFIX = 'VARVE_OIDC_';
const NAMES = ['ISSUER', 'AUDIENCE', 'GROUPS', 'GROUPS_CLAIM', 'NAME_CLAIM'] as const;
const CLIENT_NAMES = ['CLIENT_ID', 'CLIENT_SECRET', 'SCOPE', 'PARAMETERS'] as const;
/** The code flow sets these itself. */
const OWN_PARAMETERS =
  /^(client_id|redirect_uri|response_(type|mode)|scope|state|nonce|code_challenge(_method)?)$/;
/** Standard claims that a provider may let its users set. */
const CHOSEN_CLAIMS = ['name', 'given_name', 'family_name', 'middle_name', 'nickname', 'preferred_username'];

export interface GroupRights {
  readonly grants: readonly Grant[];
  /** Handles. */
  readonly parties: readonly string[];
}

/** How the web app is known to the provider. */
export interface ClientSettings {
  readonly id: string;
  readonly secret: string | undefined;
  readonly scope: string;
  readonly parameters: Readonly<Record<string, string>>;
}

export interface OidcSettings {
  readonly issuer: string;
  readonly audience: string;
  readonly groups: ReadonlyMap<string, GroupRights>;
  readonly groupsClaim: string;
  readonly nameClaim: string;
  readonly client: ClientSettings | null;
  readonly proxy: ProxySettings | null;
}

type Fault = (name: (typeof NAMES | typeof CLIENT_NAMES)[number], problem: string) => void;

const texts = z.array(z.string().min(1), { error: 'must be a list' });
const role = z
  .string()
  .toUpperCase()
  .pipe(z.enum(ROLES, { error: `must be one of ${ROLES.join(', ').toLowerCase()}` }));
const group = z.strictObject({
  roles: z.array(role, { error: 'must be a list' }).default([]),
  namespaces: texts.optional(),
  parties: texts.default([]),
});
const groups = z.record(z.string(), group, {
  error: 'must map groups to rights, as in {risk: {roles: [viewer]}}',
});

/** Null where no OIDC variable is set. Adds a line to `problems` for each that is wrong. */
export function readOidcSettings(variables: NodeJS.ProcessEnv, problems: string[]): OidcSettings | null {
  const given = NAMES.map((name) => variables[PREFIX + name] || undefined);
  const ofClient = CLIENT_NAMES.map((name) => variables[PREFIX + name] || undefined);
  if ([...given, ...ofClient].every((value) => value === undefined)) return null;
  const [issuer = '', audience = '', mapping = '{}', groupsClaim = 'groups', nameClaim = 'email'] = given;
  const fault: Fault = (name, problem) => problems.push(`${PREFIX}${name}: ${problem}`);
  if (!isSafeUrl(issuer) || /[?#@]/.test(issuer))
    fault('ISSUER', "must be the provider's https address, exactly as its tokens give it in iss");
  if (audience === '') fault('AUDIENCE', 'must be what tokens for Varve have in aud');
  if (CHOSEN_CLAIMS.includes(nameClaim))
    fault(
      'NAME_CLAIM',
      `users may be able to choose their ${nameClaim}; name a claim that only the provider sets`,
    );
  return {
    issuer,
    audience,
    groups: readGroups(mapping, fault),
    groupsClaim,
    nameClaim,
    client: readClient(ofClient, fault),
    proxy: readProxySettings(variables, problems),
  };
}

function readClient(given: readonly (string | undefined)[], fault: Fault): ClientSettings | null {
  if (given.every((value) => value === undefined)) return null;
  const [id = '', secret, scope = 'openid email', query = ''] = given;
  if (id === '') fault('CLIENT_ID', "must be the web app's client id at the provider");
  if (!scope.split(' ').includes('openid'))
    fault('SCOPE', 'must hold openid, with spaces between the scopes');
  const parameters = Object.fromEntries(new URLSearchParams(query));
  for (const [name, value] of Object.entries(parameters)) {
    if (OWN_PARAMETERS.test(name)) fault('PARAMETERS', `${name} is set by Varve`);
    else if (value === '')
      fault('PARAMETERS', `${name} has no value; write them as in resource=urn:varve&prompt=login`);
  }
  return { id, secret, scope, parameters };
}

/** Whoever could answer in the provider's place could sign in as anyone. */
export function isSafeUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname } = new URL(text);
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
}

function readGroups(text: string, fault: Fault): Map<string, GroupRights> {
  let value: unknown;
  try {
    value = parseYaml(text, { stringKeys: true, logLevel: 'error' });
  } catch (error) {
    fault('GROUPS', `is neither JSON nor YAML: ${messageOf(error).split('\n')[0] ?? ''}`);
    return new Map();
  }
  const { data = {}, error } = groups.safeParse(value);
  for (const { path, message } of error?.issues ?? [])
    fault('GROUPS', path.length > 0 ? `${path.join('.')}: ${message}` : message);
  return new Map(
    Object.entries(data).flatMap(([name, { roles, namespaces = null, parties }]) => {
      const problem =
        roles.length + parties.length === 0
          ? 'gives no role and no party'
          : problemWithLimit(roles, namespaces);
      if (problem) fault('GROUPS', `${name}: ${problem}`);
      return problem ? [] : [[name, { grants: grantsOf(roles, namespaces), parties }]];
    }),
  );
}
