import { createHash, generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { SignJWT } from 'jose';

export const API = '6e74172b-be56-4843-9ff4-e66a39bb12e3';
const TENANT = '72f988bf-86f1-41af-91ab-2d7cd011db47';
const CLIENT = '04b07795-8ddb-461a-bbee-02f9e1bf7b46';

const idOf = (kind: string, who: string) =>
  createHash('sha256')
    .update(kind + who)
    .digest('hex')
    .slice(0, 17);
const addressOf = (who: string) => `${who}@bank.example`;

// Each has the claims that its provider documents for that kind of token, but for iss, aud and the times.
export const entra = {
  ids: (who: string) => ({
    ver: '2.0',
    tid: TENANT,
    oid: idOf('oid', who),
    sub: idOf('sub', who),
    uti: randomUUID(),
  }),
  user: (who: string) => ({
    ...entra.ids(who),
    azp: CLIENT,
    azpacr: '0',
    name: who,
    preferred_username: addressOf(who),
    scp: 'access_as_user',
  }),
  userV1: (who: string) => ({
    ...entra.ids(who),
    ver: '1.0',
    appid: CLIENT,
    upn: addressOf(who),
    unique_name: addressOf(who),
    scp: 'access_as_user',
  }),
  app: (who: string) => ({ ...entra.ids(who), sub: idOf('oid', who), azp: CLIENT, azpacr: '1' }),
  id: (who: string) => ({ ...entra.ids(who), name: who, preferred_username: addressOf(who) }),
};

export const okta = {
  user: (who: string) => ({
    ver: 1,
    jti: `AT.${randomUUID()}`,
    cid: '0oaweb',
    uid: `00u${idOf('uid', who)}`,
    scp: ['openid'],
    sub: addressOf(who),
  }),
  app: (who: string) => ({
    ver: 1,
    jti: `AT.${randomUUID()}`,
    cid: `0oa${who}`,
    scp: ['varve'],
    sub: `0oa${who}`,
  }),
  id: (who: string) => ({
    ver: 1,
    jti: `ID.${randomUUID()}`,
    sub: `00u${idOf('uid', who)}`,
    amr: ['pwd'],
    idp: '00oorg',
  }),
};

export const keycloak = {
  user: (who: string) => ({
    sub: idOf('sub', who),
    typ: 'Bearer',
    azp: 'web',
    sid: randomUUID(),
    scope: 'openid email profile',
    email: addressOf(who),
    email_verified: true,
    preferred_username: who,
  }),
  app: (who: string) => ({
    sub: idOf('sub', who),
    typ: 'Bearer',
    azp: who,
    scope: 'email profile',
    email_verified: false,
    clientHost: '10.0.0.7',
    client_id: who,
    preferred_username: `service-account-${who}`,
  }),
  id: (who: string) => ({ ...keycloak.user(who), typ: 'ID', scope: undefined }),
};

/** A provider on loopback that adds no claim of its own, so a token has exactly the shape that a test gives it. */
export async function startPlainProvider(tls?: { cert: string; key: string }) {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const codes = new Map<string, { claims: object; nonce: string }>();
  const http = tls ? createTlsServer(tls) : createServer();
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const { port } = http.address() as AddressInfo;
  const issuer = `${tls ? 'https' : 'http'}://127.0.0.1:${port}`;
  const token = (claims: object, audience = API) =>
    new SignJWT({ ...claims })
      .setProtectedHeader({ alg: 'RS256', typ: 'JWT', kid: 'k' })
      .setIssuer(issuer)
      .setAudience(audience)
      .setIssuedAt()
      .setExpirationTime('10m')
      .sign(privateKey);

  async function answer(request: IncomingMessage) {
    if (request.url === '/keys')
      return { keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'k', use: 'sig' }] };
    if (request.url !== '/token')
      return {
        issuer,
        jwks_uri: `${issuer}/keys`,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
      };
    const { claims, nonce } = codes.get(new URLSearchParams(await text(request)).get('code')!)!;
    return {
      token_type: 'Bearer',
      access_token: await token(claims),
      id_token: await token({ sub: 'x', nonce }, 'web'),
    };
  }
  http.on('request', async (request: IncomingMessage, response: ServerResponse) =>
    response.setHeader('content-type', 'application/json').end(JSON.stringify(await answer(request))),
  );
  return {
    port,
    token,
    env: { VARVE_OIDC_ISSUER: issuer, VARVE_OIDC_AUDIENCE: API, VARVE_OIDC_CLIENT_ID: 'web' },
    /** Signs someone in at the address that Varve sent them to, and gives the path that they come back to. */
    authorize(address: string, claims: object) {
      const { searchParams } = new URL(address);
      const code = randomUUID();
      codes.set(code, { claims, nonce: searchParams.get('nonce')! });
      return `/auth/callback?code=${code}&state=${searchParams.get('state')}`;
    },
    stop() {
      http.closeAllConnections();
      return new Promise((done) => http.close(done));
    },
  };
}

/** Goes through single sign-on, and gives a function that asks for the session's status. */
export async function singleSignOn(
  url: string,
  provider: Awaited<ReturnType<typeof startPlainProvider>>,
  claims: object,
) {
  const headers = { origin: url, 'x-varve-app': '1', 'content-type': 'application/json' };
  const cookieOf = (response: Response) =>
    response.headers
      .getSetCookie()
      .map((one) => one.split(';')[0])
      .join('; ');
  const begun = await fetch(`${url}/auth/provider`, {
    method: 'POST',
    headers,
    body: '{"returnTo":"/app/"}',
  });
  const path = provider.authorize(((await begun.json()) as { url: string }).url, claims);
  const back = await fetch(url + path, { headers: { cookie: cookieOf(begun) }, redirect: 'manual' });
  return async () => (await fetch(`${url}/auth/session`, { headers: { cookie: cookieOf(back) } })).json();
}
