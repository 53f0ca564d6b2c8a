import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Ledger, MIGRATIONS, migrateStore } from '#ledger';
import { varve as run } from '../support/cli.js';
import { freshEvents } from '../support/events.js';
import { verify } from '../support/integrity.js';
import { RELEASES } from '../support/releases.js';
import { startTestServer } from '../support/server.js';
import { newStore, onPostgres, scratchFolder, type TestStore } from '../support/store.js';

const suffix = randomBytes(4).toString('hex');
const owner = `owner_${suffix}`;
const app = `App ${suffix}`;
let store: TestStore;

beforeAll(() => onPostgres(`CREATE USER ${owner} PASSWORD 'x'; CREATE USER "${app}" PASSWORD 'x'`));
afterAll(() => onPostgres(`DROP USER ${owner}, "${app}"`));
beforeEach(async () => void (store = await newStore()));
afterEach(() => store.remove());

const asSuperuser = (statement: string) => onPostgres(statement, store.databaseUrl);
const open = async (place: TestStore) => (await Ledger.open(place, console.error)).close();

function as(role: string, search = ''): TestStore {
  const url = Object.assign(new URL(store.databaseUrl), { username: role, password: 'x', search });
  return { ...store, databaseUrl: url.href, remove: async () => undefined };
}

test('an owner restores and migrates in a schema of its own, and a role with data rights does all the rest', async () => {
  // The owner finds the schema through "$user", which means another schema to the other role.
  await asSuperuser(`CREATE SCHEMA AUTHORIZATION ${owner}; CREATE TABLE public.commits (decoy text)`);
  const release = RELEASES[0];
  const serving = as(app, `schema=${owner}`);
  expect(await run(as(owner), ['restore', release.path('store.backup'), '--last-state'])).toMatchObject({
    status: 0,
  });
  await expect(open(serving)).rejects.toThrow(`have its owner run varve migrate --grant ${app}`);
  expect(await run(as(owner), ['migrate', '--grant', app])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`in the schema ${owner} has the format ${MIGRATIONS.length} already`),
  });

  const varve = await release.serve(serving);
  try {
    await release.expectAnswersOf(varve);
    const events = freshEvents();
    for (const at of ['2026-01-01', '2026-02-01'])
      await varve.send(events.run({ job: 'job', at, inputs: [at] }));
    await varve.post('/api/v1/lineage').send({ job: 'no event' }).expect(400);
    await varve.graphql('mutation { erase(party: "jonas-lindqvist", reason: "Request 115") { commits } }');
    await varve.graphql('mutation { rebuild { commits } expireEvents { expired } }');
    expect((await verify(varve)).faults).toEqual([]);
  } finally {
    await varve.stop();
  }

  const file = join(scratchFolder(), 'backup');
  expect(await run(serving, ['backup', file])).toMatchObject({ status: 0 });
  expect(await run(as(app), ['restore', file])).toMatchObject({ status: 1 });
  await asSuperuser(`CREATE SCHEMA "Second copy" AUTHORIZATION ${owner}`);
  const copy = as(owner, 'schema=Second%20copy');
  expect(await run(copy, ['restore', file])).toMatchObject({ status: 0 });
  expect(await run(copy, ['verify'])).toMatchObject({ status: 0 });
  for (const statement of [
    'ALTER TABLE OWNER.claims DISABLE TRIGGER USER',
    'DELETE FROM OWNER._prisma_migrations',
  ])
    await expect(onPostgres(statement.replace('OWNER', owner), as(app).databaseUrl)).rejects.toMatchObject({
      code: '42501',
    });
});

test('a role with data rights is told who has to migrate, and what it lacks', async () => {
  await asSuperuser(`CREATE SCHEMA risk AUTHORIZATION ${owner}; GRANT USAGE ON SCHEMA risk TO "${app}"`);
  const migrating = as(owner, 'schema=risk');
  const serving = as(app, 'options=-csearch_path%3Drisk');
  await expect(open(serving)).rejects.toThrow(/permission denied for schema risk.*Run varve migrate --grant/);
  await expect(migrateStore(migrating, ['nobody'])).rejects.toThrow('has no role "nobody"');
  await expect(migrateStore(migrating, [owner])).rejects.toThrow('owns the store');
  expect((await migrateStore(migrating, [app])).applied).toEqual(MIGRATIONS);
  await (await startTestServer({ store: serving })).stop();

  await onPostgres('CREATE TABLE risk.later (id serial)', as(owner).databaseUrl);
  await onPostgres('INSERT INTO risk.later DEFAULT VALUES', as(app).databaseUrl);

  await asSuperuser(
    `REVOKE ALL ON risk.rejects_id_seq FROM "${app}"; REVOKE DELETE ON risk.runs FROM "${app}"`,
  );
  await expect(open(serving)).rejects.toThrow(
    `The role ${app} lacks rights to rejects_id_seq, runs. Run varve migrate`,
  );
});

test('a migration that failed stops the start, and one that was rolled back is applied again', async () => {
  await migrateStore(store, []);
  await asSuperuser(`DROP TABLE sessions;
    UPDATE _prisma_migrations SET finished_at = NULL WHERE migration_name = '0009_sessions';
    INSERT INTO _prisma_migrations (id, checksum, migration_name, rolled_back_at) VALUES ('x', 'x', '9999_undone', now())`);
  const message = await open(store).catch((error) => error.message);
  expect(message).toMatch(/^The migration 0009_sessions was begun by another tool and has not finished/);

  await asSuperuser(/UPDATE .*/.exec(message)![0]);
  expect((await migrateStore(store, [])).applied).toEqual(['0009_sessions']);
  expect(await run(store, ['backup', join(scratchFolder(), 'backup')])).toMatchObject({ status: 0 });
});
