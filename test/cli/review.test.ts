import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { signIn } from '../support/access.js';
import { fileWith, varve } from '../support/cli.js';
import type { Client } from '../support/client.js';
import { sharedServer } from '../support/server.js';
import { newStore, scratchFolder } from '../support/store.js';

const admin = sharedServer();
let alice: Client, bob: Client;
beforeAll(async () => {
  alice = await signIn(admin, 'alice', { roles: ['MODELER', 'APPROVER'] });
  bob = await signIn(admin, 'bob', { roles: ['APPROVER'] });
});

const as = (client: Client, ...args: string[]) =>
  varve(admin.location, args, { env: { VARVE_URL: admin.url, VARVE_API_KEY: client.key } });
const says = async (client: Client, ...args: string[]) => {
  const { status, stdout, stderr } = await as(client, ...args);
  expect([status, stderr]).toEqual([0, '']);
  return stdout;
};
const feed = (model: string, type: string) => ({
  ...{ model, validFrom: '2026-01-01', reason: 'A new\nfeed\x1b[2J' },
  datasets: [{ namespace: 'n', name: model, type }],
});

test('one person applies a file, and another reads, tries and approves it', async () => {
  const pipeline = await signIn(admin, 'ci', { roles: ['MODELER'], actsFor: 'alice' });
  expect(await says(pipeline, 'apply', fileWith(JSON.stringify(feed('rates', 'table'))))).toMatch(
    /\nProposal 1: 1 change to rates. Nothing changes until it is approved.\nNext, .* varve approve 1\n$/,
  );
  expect(await says(bob, 'proposals', '--for-me')).toMatch(
    /^1 +open .* alice +rates +1 change +A new feed\\u001b\[2J\n$/,
  );
  const shown = await says(bob, 'proposal', '1');
  expect(shown).toMatch(/^author +alice, through ci$[^]*^ {2}\+ type table {2}since 2026-01-01$/m);
  expect(await says(bob, 'upstream', 'rates', '--proposal', '1')).toMatch(
    /^Upstream .*, as if proposal 1 were merged\n/,
  );
  expect(await as(bob, 'search', 'rates', '--proposal', '1')).toEqual({
    status: 0,
    stdout: 'rates  n  table\n',
    stderr: 'As if proposal 1 were merged.\n',
  });

  const approve = /varve (approve 1 --digest \w+)/.exec(shown)![1].split(' ');
  expect(await as(bob, 'approve', '1')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('give --digest'),
  });
  expect(await as(alice, ...approve)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('is your own'),
  });
  expect(await says(bob, ...approve)).toMatch(/^Proposal 1 is merged by bob as commit \d+.\n$/);
  expect(await says(bob, 'log', '--limit', '1')).toMatch(
    /ci for alice +rates +\[proposal 1, approved by bob\] A new feed/,
  );
});

test('a conflict is shown and refreshed, and a proposal rejected or withdrawn', async () => {
  const { id } = (await alice.submit(feed('fx', 'table'))).proposal;
  const { commit } = await admin.apply(feed('fx', 'view'));
  expect(await says(bob, 'proposal', id)).toContain(
    `Conflicts\n  Since commit ${commit} it would now also wipe: type view (fx)\n`,
  );
  expect(await says(alice, 'refresh', id, '--correct')).toContain(
    `Proposal ${id}, revision 2: 2 changes to fx.`,
  );
  expect(await says(bob, 'reject', id, '--reason', 'It is a view')).toBe(
    `Proposal ${id} is rejected by bob.\n`,
  );
  const { proposal } = await alice.submit(feed('loans', 'table'));
  expect(JSON.parse(await says(alice, 'withdraw', proposal.id, '--json'))).toMatchObject({
    state: 'WITHDRAWN',
  });
});

test('an import that becomes a proposal says who is to approve it', async () => {
  const sheet = join(scratchFolder(), 'fees.csv');
  writeFileSync(sheet, 'Source table,Target table\nraw_fees,fees\n');
  const options = ['--model', 'fees', '--valid-from', '2026-01-01', '--namespace', 'n'];
  expect(await says(alice, 'import', sheet, ...options)).toMatch(
    /\nNext, it needs an approver, other than you/,
  );
});

test('an administrator turns review off, with a reason', async () => {
  expect(await as(admin, 'review', 'off')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--reason'),
  });
  expect(await says(admin, 'review', 'off', '--reason', 'First load')).toMatch(
    /^Commit \d+: review is off.\n$/,
  );
  expect(await says(bob, 'review')).toBe('Review is off.\n');
  await alice.submit(feed('deposits', 'table'));
  expect(await says(bob, 'log', '--limit', '2')).toMatch(
    /\[unreviewed\] A new feed.*\n.* admin +setting +Turn review off: First load\n/,
  );
});

test('with no server running, a key that is given says who acts', async () => {
  const store = await newStore();
  try {
    const file = fileWith(JSON.stringify(feed('rates', 'table')));
    const applyWith = (key: string, place = store) =>
      varve(place, ['apply', file], { env: { VARVE_API_KEY: key } });
    const key = (await varve(store, ['keys', 'create', 'erin', '--role', 'modeler'])).stdout.trim();
    expect((await applyWith(key)).stdout).toContain('Proposal 1: 1 change to rates.');
    expect(await applyWith('varve_wrong')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('The key is not known'),
    });

    const dataDir = join(scratchFolder(), 'none');
    const { stderr } = await applyWith(key, { ...store, dataDir, databaseUrl: undefined });
    expect(stderr).toContain('unset VARVE_API_KEY');
    expect(existsSync(dataDir)).toBe(false);
  } finally {
    await store.remove();
  }
});
