import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileWith, varve as run } from '../support/cli.js';
import { freshEvents } from '../support/events.js';
import { asOwner, backUp } from '../support/integrity.js';
import { sharedServer } from '../support/server.js';
import { scratchFolder } from '../support/store.js';

const server = sharedServer();
const varve = (...args: string[]) => run(server.location, args);
const events = freshEvents();
const send = (...inputs: string[]) =>
  server.send(
    ...inputs.map((input) =>
      events.run({ job: 'load', at: '2020-01-01', inputs: [input], outputs: ['out'] }),
    ),
  );

test('verify names a fault, and kept checkpoints expose a cut tail and a rewritten chain', async () => {
  await send('a');
  const early = fileWith((await server.graphql('{ checkpoint { note } }')).checkpoint.note, 'early');
  const toCommit1 = await backUp(server);
  await send('b', 'c');
  const printed = await varve('checkpoint');
  const [kept, key] = [
    fileWith(printed.stdout.replaceAll('\n', '\r\n'), 'kept'),
    (await varve('signing-key')).stdout.trim(),
  ];
  expect(printed.stderr).toContain(key);
  await send('d');
  const check = () => varve('verify', '--checkpoint', kept, '--checkpoint', early, '--key', key);
  expect(await check()).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /^Checked 4 commits, 4 events.*\n.*early, of commit 1.\n.*kept, of commit 3.\nThe store is sound up to commit 4.\n$/,
    ),
  });

  await asOwner(server, 'UPDATE events SET at = at + 1 WHERE id = 2');
  const edited = await varve('verify', '--json');
  expect([edited.status, JSON.parse(edited.stdout)]).toMatchObject([
    1,
    { sound: false, faults: expect.arrayContaining([expect.objectContaining({ place: 'event 2' })]) },
  ]);

  // An administrator can remove the server's own memory of what it signed.
  rmSync(join(server.location.dataDir, 'signing.key.checkpoint'));
  await toCommit1();
  expect(await check()).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^commits 2 to 3: The ledger ends at commit 1/),
  });
  // Under other names, since the server still has the old statements in memory.
  await send('x', 'y', 'z');
  expect(await check()).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(
      /^commits 2 to 3: The history is not the one that \S+kept covers.\n\nChecked/,
    ),
  });
  expect((await varve('verify')).status).toBe(0);

  const forged = fileWith(printed.stdout.replace('\n3\n', '\n2\n'));
  expect(await varve('verify', '--checkpoint', forged)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('does not match the text'),
  });
  const file = join(scratchFolder(), 'key');
  const another = await varve('signing-key', '--create', file, '--name', 'bank.example/varve');
  copyFileSync(file, `${file}.copy`);
  expect(await varve('verify', '--checkpoint', kept, '--key', fileWith(another.stdout))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('and not by bank.example/varve+'),
  });
  expect((await varve('signing-key', '--create', file)).stderr).toContain('never overwritten');
  expect(readFileSync(file)).toEqual(readFileSync(`${file}.copy`));
});

test('erase lists, and erases only with --yes and a reason; old bodies expire', async () => {
  await server.apply({
    model: 'm',
    validFrom: '2026-01-01',
    parties: [{ id: 'una', kind: 'person', name: 'Una\x1b[2J Finch' }],
  });
  const { commit, events: count } = await server.store();
  const listed = await varve('erase', '--party', 'una');
  expect(listed.stdout).toMatch(
    /^2 texts\n +value \d+ of claim \d+ +Una\\u001b\[2J Finch\n.* una\n\nNothing was erased/,
  );
  expect((await varve('erase', '--party', 'una', '--yes')).status).toBe(2);
  expect((await server.store()).commit).toBe(commit);
  expect((await varve('erase', '--party', 'una', '--yes', '--reason', 'Case 1')).stdout).toContain(
    `Erased, in commit ${Number(commit) + 1}.`,
  );

  expect((await varve('retention', '30', '--reason', 'Policy')).stdout).toContain(
    'kept for 30 days, as of commit',
  );
  expect((await varve('expire')).stdout).toBe(
    `Erased the bodies of ${count} events older than 30 days, in 1 commit.\n`,
  );
  expect(await varve('verify')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`Erased on the record: 2 texts, ${count} expired bodies.`),
  });
});
