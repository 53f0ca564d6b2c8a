import { Rejects } from '#ingest';
import { eventsIn } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const grant = (given: string) =>
  varve.graphql(`mutation { grantRoles(principal: "kafka:Risk.events", ${given}) { commit } }`);
const replay = async () =>
  (await varve.graphql('mutation { replayRejects { accepted refused { reason } } }')).replayRejects;

test("a topic's reject is replayed only within what the topic is granted, even one from before it had a limit", async () => {
  const { ledger } = varve.server;
  await new Rejects(ledger).record([
    {
      place: { transport: 'KAFKA', topic: 'Risk.events', partition: 0, offset: 0n },
      sender: await ledger.principal('kafka:Risk.events'),
      reason: 'The store failed on it',
      body: JSON.stringify(eventsIn('hr').run({ job: 'payroll', at: '2026-01-01' })),
    },
  ]);
  expect((await replay()).refused).toEqual([{ reason: 'kafka:Risk.events is not a producer' }]);
  await grant('roles: [PRODUCER], namespaces: ["risk"]');
  expect((await replay()).refused).toEqual([{ reason: expect.stringContaining('namespace hr') }]);
  await grant('roles: [PRODUCER], namespaces: ["risk", "hr"]');
  expect((await replay()).accepted).toHaveLength(1);
  expect((await varve.graphql('{ verify { faultCount } }')).verify.faultCount).toBe(0);
});

test('a topic can be given no other role, and no key', async () => {
  await expect(grant('roles: [PRODUCER, VIEWER]')).rejects.toThrow('only Varve gives');
  await expect(
    varve.graphql('mutation { issueKey(principal: "kafka:Risk.events", label: "x") { secret } }'),
  ).rejects.toThrow('only Varve gives');
});
