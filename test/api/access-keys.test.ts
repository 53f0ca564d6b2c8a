import { signIn } from '../support/access.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();

test('smoke', async () => {
  await varve.apply({ model: 'm', validFrom: '2026-01-01', parties: [{ id: 'p', name: 'P' }] });
  const bob = await signIn(varve, 'bob', { roles: ['MODELER'], parties: ['p'] });
  const ci = await signIn(varve, 'ci', { roles: ['MODELER'], actsFor: 'bob' });
  expect((await ci.graphql('{ me { actsFor } }')).me).toEqual({ actsFor: 'bob' });
  expect((await bob.graphql('{ me { parties } store { commit } }')).me).toEqual({ parties: ['p'] });
  await expect(bob.graphql('{ rejects { total } }')).rejects.toMatchObject({ code: 'FORBIDDEN' });
});
