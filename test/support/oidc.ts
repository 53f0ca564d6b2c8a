import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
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
    ],
    ttl: { ClientCredentials: 600 },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, audience) => ({ audience, scope: '', accessTokenFormat: 'jwt' }),
      },
    },
    formats: {
      customizers: {
        jwt: (context, _token, { payload }) => Object.assign(payload, JSON.parse(context.get('x-claims'))),
      },
    },
  });
  warnings.mockRestore();
  const serve = provider.callback();
  const state = { down: false };
  http.on('request', (incoming, response) =>
    state.down ? incoming.socket.destroy() : serve(incoming, response),
  );
  return {
    issuer,
    kid,
    publicKey,
    state,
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
