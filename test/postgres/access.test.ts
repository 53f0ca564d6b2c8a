import { eventually, refusal, signIn, whoIs } from '../support/access.js';
import { Client } from '../support/client.js';
import { Visitor } from '../support/visitor.js';
import { startTestServer, withServer } from '../support/server.js';

test('another server takes a new key at once, and soon drops a lost role and a revoked key', () =>
  withServer(async (one) => {
    const other = await startTestServer({ store: one.location });
    try {
      await other.store();
      const { key, keyId } = await signIn(one, 'ann', { roles: ['VIEWER'] });
      const bob = new Client(other.url, (await signIn(one, 'bob', { roles: ['VIEWER'] })).key);
      const ann = new Client(other.url, key);
      expect([(await whoIs(ann)).roles, (await whoIs(bob)).roles]).toEqual([['VIEWER'], ['VIEWER']]);
      await one.graphql(`mutation {
        revokeKey(id: "${keyId}") { id } revokeRoles(principal: "bob", roles: [VIEWER]) { commit } }`);
      await eventually(() => expect(bob.store()).rejects.toMatchObject({ code: 'FORBIDDEN' }));
      await expect(ann.store()).rejects.toMatchObject(refusal('UNAUTHENTICATED', 'was revoked'));
    } finally {
      await other.server.close();
    }
  }));

test('a session works on every server at once, and a sign-out ends it on all', () =>
  withServer(async (one) => {
    const other = await startTestServer({ store: one.location });
    try {
      await other.store();
      const headers = { host: 'varve.example', origin: 'http://varve.example' };
      const { key } = await signIn(one, 'ann', { roles: ['VIEWER'] });
      const here = await new Visitor(one.url, headers).signIn({ key });
      const there = new Visitor(other.url, headers, new Map(here.jar));
      expect((await there.status()).user).toBe('ann');
      await here.call('/auth/sign-out', {});
      await expect(there.graphql('{ me { name } }')).rejects.toMatchObject(
        refusal('UNAUTHENTICATED', 'has ended'),
      );
    } finally {
      await other.server.close();
    }
  }));
