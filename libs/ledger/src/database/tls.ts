import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkServerIdentity, type ConnectionOptions, createSecureContext } from 'node:tls';
import { messageOf } from '#model';
import { type ConnectionParameters, type Endpoint, urlError } from './connection-url.js';

/** The ways in which libpq would try a host, in order. False is a connection without TLS. */
export function tlsAttempts(
  { host, address }: Endpoint,
  parameters: ConnectionParameters,
): (ConnectionOptions | false)[] {
  const { sslmode } = parameters;
  if (parameters.sslrootcert === 'system' && sslmode !== 'verify-full' && sslmode !== 'prefer')
    throw urlError('sslrootcert=system goes with sslmode=verify-full');
  if (sslmode === 'disable' || address.startsWith('/')) return [false];
  if (parameters.sslrootcert === 'system')
    return [tlsOptions(host, { ...parameters, sslmode: 'verify-full' })];
  const tls = tlsOptions(host, parameters);
  if (sslmode === 'allow') return [false, tls];
  return sslmode === 'prefer' ? [tls, false] : [tls];
}

function tlsOptions(host: string, parameters: ConnectionParameters): ConnectionOptions {
  const { sslmode, sslrootcert } = parameters;
  const ca = sslrootcert === 'system' ? undefined : fileOf(parameters, 'sslrootcert', 'root.crt');
  if (sslmode === 'verify-ca' && !ca)
    throw urlError("sslmode=verify-ca needs the authority's certificate. Name its file in sslrootcert");
  const cert = fileOf(parameters, 'sslcert', 'postgresql.crt');
  const key = cert && fileOf(parameters, 'sslkey', 'postgresql.key');
  if (cert && !key) throw urlError('sslcert needs its key. Name that file in sslkey');
  const options = {
    ca,
    crl: ca && fileOf(parameters, 'sslcrl', 'root.crl'),
    cert,
    key,
    passphrase: parameters.sslpassword,
    minVersion: parameters.ssl_min_protocol_version,
    maxVersion: parameters.ssl_max_protocol_version,
  };
  try {
    return {
      secureContext: createSecureContext(options),
      // As in libpq, an authority's certificate that is at hand is checked in every mode.
      rejectUnauthorized: sslmode === 'verify-full' || ca !== undefined,
      checkServerIdentity: (_, certificate) =>
        sslmode === 'verify-full' ? checkServerIdentity(host, certificate) : undefined,
    };
  } catch (error) {
    throw urlError(`sslcert, sslkey, sslpassword or sslcrl cannot be used: ${messageOf(error)}`);
  }
}

/** Reads the file that the parameter names, or else libpq's usual one if that is there. */
function fileOf(
  parameters: ConnectionParameters,
  name: 'sslrootcert' | 'sslcrl' | 'sslcert' | 'sslkey',
  usualName: string,
): Buffer | undefined {
  const usual = join(process.env.HOME ?? '/', '.postgresql', usualName);
  const path = parameters[name] ?? (existsSync(usual) ? usual : undefined);
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw urlError(`${name} cannot be read: ${messageOf(error)}`);
  }
}
