// The driver's own parser takes one host and gives sslmode other meanings, so libpq's grammar is read here.
import { z } from 'zod';
import { didYouMean, VarveError } from '#model';

const URI = /^postgres(?:ql)?:\/\/(?:([^/]*)@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s;
const HOST_AND_PORT = /^(?:\[([^\]]+)\]|([^:[\]]*))(?::(.*))?$/s;
const DEFAULT_PORT = '5432';

function oneOf<const Values extends readonly [string, ...string[]]>(
  values: Values,
  why = '',
): z.ZodEnum<{ [Value in Values[number]]: Value }> {
  return z.enum(values, { error: `must be one of ${values.join(', ')}${why}` });
}

const text = z.string().optional();
const whole = z.string().regex(/^\d+$/, { error: 'must be a whole number' }).transform(Number).optional();
const tlsVersion = oneOf(['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3']).optional();

const parameters = z.object({
  host: text,
  hostaddr: text,
  port: text,
  dbname: text,
  user: text,
  password: text,
  options: text,
  application_name: text,
  fallback_application_name: text,
  connect_timeout: whole,
  target_session_attrs: oneOf(['any', 'read-write', 'primary'], ', since Varve writes').optional(),
  sslmode: oneOf(['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full']).default('prefer'),
  sslnegotiation: oneOf(['postgres', 'direct']).optional(),
  sslrootcert: text,
  sslcrl: text,
  sslcert: text,
  sslkey: text,
  sslpassword: text,
  ssl_min_protocol_version: tlsVersion,
  ssl_max_protocol_version: tlsVersion,
  channel_binding: oneOf(['disable', 'prefer'], ', since the driver cannot insist on it').default('prefer'),
  gssencmode: oneOf(['disable', 'prefer'], ', since the driver has no GSSAPI').optional(),
  keepalives: whole,
  keepalives_idle: whole,
  // These are taken and not used. The watchdog does the work of the first three, only one host takes writes, and
  // the driver always speaks UTF-8 and names the host in TLS.
  keepalives_interval: whole,
  keepalives_count: whole,
  tcp_user_timeout: whole,
  load_balance_hosts: text,
  client_encoding: text,
  sslsni: text,
  sslcompression: text,
  // This one is Prisma's, and psql does not know it.
  schema: text,
});

export type ConnectionParameters = z.output<typeof parameters>;

const VARIABLES: Partial<Record<keyof ConnectionParameters, string>> = {
  host: 'PGHOST',
  hostaddr: 'PGHOSTADDR',
  port: 'PGPORT',
  dbname: 'PGDATABASE',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  options: 'PGOPTIONS',
  application_name: 'PGAPPNAME',
  connect_timeout: 'PGCONNECT_TIMEOUT',
  target_session_attrs: 'PGTARGETSESSIONATTRS',
  sslmode: 'PGSSLMODE',
  sslnegotiation: 'PGSSLNEGOTIATION',
  sslrootcert: 'PGSSLROOTCERT',
  sslcrl: 'PGSSLCRL',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  ssl_min_protocol_version: 'PGSSLMINPROTOCOLVERSION',
  ssl_max_protocol_version: 'PGSSLMAXPROTOCOLVERSION',
  channel_binding: 'PGCHANNELBINDING',
  gssencmode: 'PGGSSENCMODE',
};

export interface Endpoint {
  /** This is the name that a certificate must hold, or the folder of a Unix socket. */
  readonly host: string;
  readonly address: string;
  readonly port: number;
}

export interface ConnectionUrl {
  readonly endpoints: readonly Endpoint[];
  readonly parameters: ConnectionParameters;
}

export function urlError(problem: string): VarveError {
  return new VarveError('BAD_USER_INPUT', `DATABASE_URL: ${problem}`);
}

/** What the URL leaves out comes from libpq's variables. No message quotes a value, which may be part of a password. */
export function parseConnectionUrl(url: string, variables: NodeJS.ProcessEnv = process.env): ConnectionUrl {
  const defaults = Object.entries(VARIABLES).map(([name, variable]) => [name, variables[variable]] as const);
  const given = [...defaults, ...settingsIn(url)].filter(([, value]) => value);
  const { data, error } = parameters.safeParse(Object.fromEntries(given));
  if (error) throw urlError(error.issues.map(({ path, message }) => `${path.join()} ${message}`).join('; '));
  return { endpoints: endpointsOf(data), parameters: data };
}

function settingsIn(url: string): [name: string, value: string][] {
  const match = URI.exec(url);
  if (!match) throw urlError('must start with postgres:// or postgresql://');
  const [, credentials = '', authority = '', dbname = '', query = ''] = match;
  const [user, password] = splitAt(credentials, ':');
  const hosts = authority.split(',').map((entry) => {
    const parts = HOST_AND_PORT.exec(entry);
    if (!parts) throw urlError('a host must read name, name:port or [IPv6 address]:port');
    return { host: parts[1] ?? parts[2] ?? '', port: parts[3] ?? '' };
  });
  const host = hosts.map((one) => one.host).join();
  const port = hosts.map((one) => one.port).join();
  return [
    ...Object.entries({ user, password, host, port, dbname }),
    ...query.split('&').filter(Boolean).map(parameterIn),
  ].map(([name, value]) => [name, decoded(name, value)]);
}

function parameterIn(pair: string): [name: string, value: string] {
  if (pair === 'ssl=true') return ['sslmode', 'require'];
  const [name, value] = splitAt(pair, '=');
  if (!/^\w+=/.test(pair)) throw urlError('a parameter must read name=value. In a password, write / as %2F');
  const known = Object.keys(parameters.shape);
  if (!known.includes(name)) throw urlError(`Varve takes no parameter "${name}".${didYouMean(name, known)}`);
  return [name, value];
}

function splitAt(text: string, separator: string): [string, string] {
  const [first = '', ...rest] = text.split(separator);
  return [first, rest.join(separator)];
}

function decoded(name: string, value: string): string {
  try {
    return decodeURIComponent(value);
  } catch {
    throw urlError(`${name} has a % that begins no escape. Write it as %25`);
  }
}

function endpointsOf({ host, hostaddr, port = '' }: ConnectionParameters): Endpoint[] {
  const hosts = (host ?? hostaddr ?? '').split(',');
  const addresses = hostaddr?.split(',') ?? hosts;
  const ports = port.split(',');
  if (addresses.length !== hosts.length) throw urlError('hostaddr must have one address for each host');
  if (ports.length > 1 && ports.length !== hosts.length)
    throw urlError('port must have one number, or one for each host');
  return hosts.map((name, index) => {
    const digits = (ports[index] ?? port) || DEFAULT_PORT;
    if (!/^\d+$/.test(digits) || Number(digits) < 1 || Number(digits) > 65_535)
      throw urlError('a port must be a number from 1 to 65535. In a password, write / as %2F');
    const named = name || 'localhost';
    return { host: named, address: (addresses[index] ?? '') || named, port: Number(digits) };
  });
}
