import { timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Principal } from '#ledger';
import { sha256, VarveError } from '#model';
import { administrator, type Caller } from './caller.js';
import type { Keys } from './keys.js';

/** Says who is calling, or refuses. */
export type Gate = (headers: IncomingHttpHeaders) => Promise<Caller>;

export function keyGate(keys: Keys): Gate {
  return async (headers) => administrator((await keys.holderOf(bearerOf(headers))) ?? refuseKey(), true);
}

/** For a command that opened the store itself: only its own one-time key gets in. */
export function soleKeyGate(key: string, principal: Principal): Gate {
  const digestOf = (text: string): Buffer => Buffer.from(sha256(text));
  return (headers) =>
    Promise.resolve().then(() =>
      timingSafeEqual(digestOf(bearerOf(headers)), digestOf(key))
        ? administrator(principal, false)
        : refuseKey(),
    );
}

/** With no credential to ask for, the checks keep web pages that the user visits away from the server. */
export function loopbackGate(principal: Principal): Gate {
  return ({ host = '', origin }) => {
    const foreign = !isLoopback(host.replace(/:\d+$/, ''))
      ? 'Host'
      : origin !== undefined && origin !== `http://${host}` && 'Origin';
    return foreign
      ? Promise.reject(
          new VarveError('FORBIDDEN', `This server runs with --no-auth and refuses a foreign ${foreign}.`),
        )
      : Promise.resolve(administrator(principal, false));
  };
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

function bearerOf({ authorization = '' }: IncomingHttpHeaders): string {
  const key = /^Bearer +(\S+)$/i.exec(authorization.trim())?.[1];
  if (key === undefined)
    throw new VarveError('UNAUTHENTICATED', 'Send a key in the header "Authorization: Bearer KEY".');
  return key;
}

function refuseKey(): never {
  throw new VarveError('UNAUTHENTICATED', 'The key is not known to this server, or has been revoked.');
}
