import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { jest } from '@jest/globals';
import request from 'supertest';

export const AUDIENCE = 'https://varve.example';

/** A real OIDC provider on loopback, which signs whatever claims a test asks for. */
export async function startProvider() {
  const http = createServer();
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const kid = randomUUID();
  /** The claims of those who can sign in with a browser, by subject. */
  const users = new Map<string, object>();
  // It warns of its in-memory storage, and of any Node before 22.
  const warnings = jest.spyOn(console, 'warn').mockImplementation(() => undefined);
  const { Provider } = await import('oidc-provider');
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...privateKey.export({ format: 'jwk' }), kid }] },
    clients: [
      {
        client_id: 'tests',
        client_secret: 'secret',
        grant_types: ['client_credentials'],
        redirect_uris: [],
        response_types: [],
      },
      {
        client_id: 'web',
        client_secret: 'web secret',
        // As such it may come back to any port of loopback.
        application_type: 'native',
        redirect_uris: ['http://127.0.0.1/auth/callback'],
      },
    ],
    pkce: { required: () => true },
    cookies: { keys: [randomUUID()] },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: {
      ClientCredentials: 600,
      AccessToken: 600,
      IdToken: 600,
      Interaction: 600,
      Session: 600,
      Grant: 600,
    },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, audience) => ({
          audience,
          scope: 'varve',
          accessTokenFormat: 'jwt',
        }),
      },
    },
    formats: {
      customizers: {
        jwt: (context, _token, { payload }) =>
          Object.assign(payload, users.get(payload.sub) ?? JSON.parse(context.get('x-claims'))),
      },
    },
  });
  warnings.mockRestore();
  const serve = provider.callback();
  const state = { down: false };

  /** In place of the provider's own page, which loads fonts from outside. */
  async function interact(incoming: IncomingMessage, response: ServerResponse) {
    const accountId = new URL(incoming.url!, issuer).searchParams.get('user');
    if (accountId === null) {
      response.setHeader('content-type', 'text/html');
      return response.end('<form><input name="user" aria-label="User"><button>Log in</button></form>');
    }
    const grant = new provider.Grant({ accountId, clientId: 'web' });
    grant.addOIDCScope('openid');
    grant.addResourceScope(AUDIENCE, 'varve');
    const result = users.has(accountId)
      ? { login: { accountId }, consent: { grantId: await grant.save() } }
      : { error: 'access_denied', error_description: `${accountId} does not work here` };
    return provider.interactionFinished(incoming, response, result);
  }
  http.on('request', (incoming, response) =>
    state.down
      ? incoming.socket.destroy()
      : (incoming.url!.startsWith('/interaction/') ? interact : serve)(incoming, response),
  );
  return {
    issuer,
    kid,
    publicKey,
    state,
    users,
    /** The settings of a server whose web app signs in here. */
    env: {
      VARVE_OIDC_ISSUER: issuer,
      VARVE_OIDC_AUDIENCE: AUDIENCE,
      VARVE_OIDC_CLIENT_ID: 'web',
      VARVE_OIDC_CLIENT_SECRET: 'web secret',
      VARVE_OIDC_SCOPE: 'openid varve',
      VARVE_OIDC_PARAMETERS: `resource=${AUDIENCE}&prompt=login`,
    },
    async token(claims: object, resource = AUDIENCE): Promise<string> {
      const ascii = JSON.stringify(claims).replace(
        /[^ -~]/g,
        (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
      );
      const { body } = await request(issuer)
        .post('/token')
        .auth('tests', 'secret')
        .set('x-claims', ascii)
        .type('form')
        .send({ grant_type: 'client_credentials', resource })
        .expect(200);
      return body.access_token;
    },
    stop() {
      http.closeAllConnections();
      return new Promise((done) => http.close(done));
    },
  };
}
