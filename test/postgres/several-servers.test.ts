import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { signIn } from '../support/access.js';
import { freshEvents } from '../support/events.js';
import { startTestServer, withServer } from '../support/server.js';
import { newStore, scratchFolder } from '../support/store.js';

test('servers that start and write together migrate once, share one key and number commits without gaps', async () => {
  const store = await newStore();
  const servers = await Promise.all([1, 2, 3].map(() => startTestServer({ store })));
  const keys = servers.flatMap(({ server }) => server.newAdminKey ?? []);
  expect(keys).toEqual([servers[0].key]);

  const { run, ref } = freshEvents();
  const days = Array.from({ length: 28 }, (_, n) => `2026-02-${String(n + 1).padStart(2, '0')}`);
  const events = days.map((at) =>
    run({ job: 'job', at, inputs: [at < '2026-02-15' ? 'old' : 'new'], outputs: ['out'] }),
  );
  await Promise.all(
    servers.map((server, index) => server.send(...(index === 1 ? events.toReversed() : events))),
  );

  for (const server of servers) {
    expect((await server.store()).events).toBe(28);
    expect(
      (await server.history(ref('job'), ['flow'])).map(({ summary, validFrom }) => `${summary} ${validFrom}`),
    ).toEqual(['old → out 2026-02-01T00:00:00.000000Z', 'new → out 2026-02-15T00:00:00.000000Z']);
  }
  const commits = await servers[0].server.ledger.prisma.commit.findMany({ orderBy: { at: 'asc' } });
  expect(commits.map(({ number }) => Number(number))).toEqual(commits.map((_, index) => index + 1));
  await Promise.all(servers.map(({ server }) => server.close()));
  await store.remove();
});

test('knownAt waits for a write in flight that falls before it', () =>
  withServer(async (varve) => {
    const { ledger } = varve.server;
    const claim = {
      origin: 'MODELED',
      source: 'm',
      subject: crypto.randomUUID(),
      aspect: 'origin',
      key: '',
      value: {},
      from: 0,
      to: 1,
    };
    const commitAt = async (at: object) =>
      (await varve.graphql('query ($at: At) { commits(at: $at) { at { commit } } }', { at })).commits.at
        .commit;
    let waiting: Promise<string> | undefined;
    await ledger.write(async (draft) => {
      await sleep(5);
      waiting = commitAt({ knownAt: new Date().toISOString() });
      expect(await commitAt({})).toBe('0');
      await sleep(300);
      await draft.record({ open: [claim], close: [] });
      await draft.seal({ kind: 'MODEL', actor: ledger.system, reason: 'Slow' });
    });
    expect(await waiting).toBe('1');
  }));

test('of two conflicting approvals on two servers at once, one wins and the other is told why', async () => {
  const store = await newStore();
  const servers = await Promise.all([1, 2].map(() => startTestServer({ store })));
  const people = await Promise.all(
    servers.map((server, index) => signIn(server, `person${index}`, { roles: ['MODELER', 'APPROVER'] })),
  );
  const types = ['table', 'view'];
  for (const name of ['a', 'b', 'c', 'd']) {
    const file = (type: string) => ({
      model: name,
      validFrom: '2026-01-01',
      datasets: [{ namespace: 'n', name, type }],
    });
    const submitted = await Promise.all(people.map((person, index) => person.submit(file(types[index]))));
    const results = await Promise.allSettled(
      submitted.map(({ proposal }, index) => people[1 - index].approve(proposal)),
    );
    const won = results.findIndex(({ status }) => status === 'fulfilled');
    expect(results[1 - won].reason).toMatchObject({
      code: 'CONFLICT',
      message: expect.stringContaining(
        `Since commit ${results[won].value.number} it would now also wipe: type ${types[won]} (${name})`,
      ),
    });
    for (const server of servers) expect(await server.node(name, 'type')).toEqual({ type: types[won] });
  }
  await Promise.all(servers.map(({ server }) => server.close()));
  await store.remove();
});

test("a second server takes the store's zone, follows a change at once, and makes no key of its own", () =>
  withServer(
    async (first) => {
      const store = { ...first.location, dataDir: scratchFolder(), remove: async () => undefined };
      const second = Object.assign(await startTestServer({ store }), { key: first.key });
      try {
        expect(await second.graphql('{ store { timeZone } }')).toEqual({ store: { timeZone: 'Asia/Tokyo' } });
        await first.graphql('mutation { setTimeZone(zone: "Europe/Berlin", reason: "Moved") { commit } }');
        const issue =
          'mutation { issueKey(principal: "p", label: "l", expires: "2100-01-01") { key { expiresAt } } }';
        expect((await second.graphql(issue)).issueKey.key.expiresAt).toBe('2100-01-01T23:00:00.000000Z');

        // Both are asked for the store's first signature at once.
        const notes = await Promise.allSettled(
          [first, second].map((server) => server.graphql('{ checkpoint { note } }')),
        );
        const holders = [first.location, store].map((place) =>
          existsSync(join(place.dataDir, 'signing.key')),
        );
        expect(notes.map(({ status }) => status === 'fulfilled')).toEqual(holders);
        expect(holders.toSorted()).toEqual([false, true]);
        expect(await second.graphql('{ signingKey }')).toEqual(await first.graphql('{ signingKey }'));
      } finally {
        await second.stop();
      }
    },
    { env: { VARVE_TIME_ZONE: 'Asia/Tokyo' } },
  ));
