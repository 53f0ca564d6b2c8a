// Receivers that fail on some messages, for some recipients, or slowly.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { sharedBank } from '../../support/monitoring.js';
import { mailServer, Receiver } from '../../support/receivers.js';

const bank = sharedBank('2026-03-02T09:10:00Z');
let receiver: Receiver;
let smtp: Awaited<ReturnType<typeof mailServer>>;

const range = (length: number) => Array.from({ length }, (_, index) => index);
const setTarget = (given: object) =>
  bank.mutate('setAlertTarget', { name: 'target', ...given }, '{ commit }');
const statuses = async () =>
  (await bank.varve.graphql('{ alertTargets { name waiting failed lastError } }')).alertTargets;
const status = async () => (await statuses())[0];
const removeTargets = async () => {
  for (const { name } of await statuses()) await bank.mutate('removeAlertTarget', { name });
};
const mailTo = (...to: string[]) => ({
  kind: 'EMAIL',
  address: `smtp://varve:pw@127.0.0.1:${smtp.port}`,
  from: 'varve@bank.example',
  to,
});

async function watched(target: object) {
  const { load, namespace } = await bank.estate();
  await setTarget({ address: receiver.url, namespaces: [namespace], ...target });
  const end =
    (type: string) =>
    (...jobs: string[]) =>
      bank.varve.sendBatch(jobs.map((job) => load(job, bank.ago(0), { type })));
  return { load, namespace, fail: end('FAIL'), succeed: end('COMPLETE') };
}

beforeEach(async () => {
  receiver = await new Receiver().start();
  smtp = await mailServer('pw');
});
afterEach(async () => {
  await removeTargets();
  await Promise.all([receiver.stop(), smtp.stop()]);
});

describe('forwarding', () => {
  /** Each run is named after its job and its number, as `a-1`. The endpoint answers `code` for those that `fails`. */
  async function forwarding(fails: (run: string) => boolean, code = 500) {
    const { load } = await watched({ kind: 'OPENLINEAGE' });
    const taken: string[] = [];
    receiver.answer = ({ body }) => {
      const { runId } = JSON.parse(body).run;
      if (fails(runId)) return [code];
      taken.push(runId);
      return [201];
    };
    const send = (runs: string[]) =>
      bank.varve.sendBatch(runs.map((runId) => load(runId[0], bank.ago(1), { runId })));
    return { taken, send };
  }
  const runsOf = (jobs: string, count: number) => range(count).map((n) => `${jobs[n % jobs.length]}-${n}`);
  const byJob = (runs: string[]) => runs.toSorted((a, b) => a[0].localeCompare(b[0]));
  const deliver = (minutes: number) => {
    bank.now += minutes * 60e6;
    return bank.varve.server.courier.deliver();
  };

  test('an event that always gets a 500 holds up no other, and is listed as failed in the end', async () => {
    const { taken, send } = await forwarding((run) => run === 'b-1');
    const runs = runsOf('abc', 30);
    await send(runs);
    await deliver(0);
    expect(byJob(taken)).toEqual(byJob(runs.filter((run) => run !== 'b-1')));
    expect(await status()).toMatchObject({ waiting: 1, failed: 0, lastError: 'HTTP 500' });

    await send(['b-later']);
    await deliver(0);
    expect(taken.slice(29)).toEqual(['b-later']);
    for (const minutes of [2, 11, 61, 361, 1441, 1441]) await deliver(minutes);
    expect(await status()).toMatchObject({ waiting: 0, failed: 1, lastError: 'Given up after: HTTP 500' });
    expect([taken.length, receiver.requests.length]).toEqual([30, 37]);
  });

  test.each([403, 404, 406, 408, 501])('an event that always gets a %i holds up no other', async (code) => {
    const { taken, send } = await forwarding((run) => run === 'b-1', code);
    const runs = runsOf('abc', 9);
    await send(runs);
    await deliver(0);
    expect(byJob(taken)).toEqual(byJob(runs.filter((run) => run !== 'b-1')));
    expect(await status()).toMatchObject({ waiting: 1, failed: 0, lastError: `HTTP ${code}` });
  });

  test('an event that is set aside goes through once the endpoint can take it', async () => {
    let isFixed = false;
    const { taken, send } = await forwarding((run) => run === 'a-0' && !isFixed);
    await send(runsOf('a', 3));
    await deliver(0);
    expect(taken).toEqual([]);
    await deliver(0.1);
    expect(taken).toEqual(['a-1', 'a-2']);
    isFixed = true;
    await bank.restart(2);
    await deliver(0);
    expect(taken).toEqual(['a-1', 'a-2', 'a-0']);
    expect(await status()).toMatchObject({ waiting: 0, failed: 0, lastError: null });
  });

  test('a job whose every event fails does not keep another waiting behind it', async () => {
    const { taken, send } = await forwarding((run) => run[0] === 'a');
    await send([...runsOf('a', 250), ...runsOf('b', 3)]);
    await deliver(0);
    expect([taken, receiver.requests.length]).toEqual([runsOf('b', 3), 254]);
  });

  test.each([500, 403])(
    'days of %i for everything lose nothing, double nothing and keep the order',
    async (code) => {
      let isDown = true;
      const { taken, send } = await forwarding(() => isDown, code);
      const runs = runsOf('abc', 60);
      await send(runs);
      for (const minutes of range(8).fill(24 * 60)) await deliver(minutes);
      expect(await status()).toMatchObject({ waiting: 60, failed: 0, lastError: `HTTP ${code}` });
      isDown = false;
      await deliver(2);
      expect(byJob(taken)).toEqual(byJob(runs));
      expect(await status()).toMatchObject({ waiting: 0, failed: 0, lastError: null });
    },
  );

  test('whichever events fail, and whenever the endpoint is down, each of the others is taken once', async () => {
    const events = fc.array(fc.tuple(fc.constantFrom(...'abcd'), fc.nat(4)), { minLength: 8, maxLength: 30 });
    await fc.assert(
      fc.asyncProperty(events, fc.nat(20), fc.nat(12), async (drawn, downFrom, downFor) => {
        await removeTargets();
        const runs = drawn.map(([job, luck], index) => `${job}-${index}${luck === 0 ? '-bad' : ''}`);
        let requests = 0;
        const { taken, send } = await forwarding(
          (run) => (++requests > downFrom && requests <= downFrom + downFor) || run.endsWith('bad'),
        );
        await send(runs);
        for (const minutes of [0, 2, 2, 2, 2, 11, 61]) await deliver(minutes);
        expect(taken.sort()).toEqual(runs.filter((run) => !run.endsWith('bad')).sort());
      }),
      { seed: 4, numRuns: 8 },
    );
  });
});

describe('alerts', () => {
  test.each([
    ['PAGERDUTY', { secret: 'a'.repeat(32) }, { secret: 'b'.repeat(32) }, 'the routing key'],
    ['SLACK', {}, {}, 'the address'],
  ])(
    "%s's 400 for a wrong credential is shown, and the alert waits for the right one",
    async (kind, wrong, right, hint) => {
      const { fail } = await watched({ kind, ...wrong });
      receiver.answer = ({ path }) => [path === '/right' ? 202 : 400];
      await fail('a');
      await bank.tick();
      await bank.tick(60);
      expect(await status()).toMatchObject({ waiting: 1, failed: 0, lastError: `HTTP 400: check ${hint}` });
      await setTarget({ address: `${receiver.url}/right`, ...right });
      await bank.tick();
      expect(receiver.requests.map(({ path }) => path)).toEqual(['/', '/', '/right']);
      expect(await status()).toMatchObject({ waiting: 0, lastError: null });
    },
  );

  test("a webhook's refusal is shown until it takes another alert", async () => {
    const { fail } = await watched({ kind: 'WEBHOOK' });
    receiver.answer = () => [400];
    await fail('a');
    await bank.tick();
    expect(await status()).toMatchObject({ failed: 1, lastError: 'HTTP 400' });
    receiver.answer = () => [200];
    await fail('b');
    await bank.tick();
    expect(await status()).toMatchObject({ failed: 1, lastError: null });
  });

  test.each([500, 403])('an alert that gets a %i holds up only its own clearing', async (code) => {
    const { fail, succeed } = await watched({ kind: 'WEBHOOK' });
    const taken: string[] = [];
    let isFixed = false;
    receiver.answer = ({ body }) => {
      const { type, data } = JSON.parse(body);
      if (type === 'finding.opened' && data.subject === 'a' && !isFixed) return [code];
      taken.push(`${type} ${data.subject}`);
      return [200];
    };
    await fail('a');
    await bank.tick();
    await fail('b');
    await bank.tick(1);
    await succeed('a', 'b');
    await bank.tick(1);
    const requests = receiver.requests.length;
    await bank.tick();
    expect([taken, receiver.requests.length]).toEqual([['finding.opened b', 'finding.cleared b'], requests]);
    isFixed = true;
    await bank.tick(1);
    expect(taken.slice(2)).toEqual(['finding.opened a', 'finding.cleared a']);
  });

  test('a receiver that fails on everything is not sent the whole backlog at once', async () => {
    const { fail } = await watched({ kind: 'WEBHOOK' });
    receiver.answer = () => [500];
    await fail(...range(12).map((n) => `job-${n}`));
    await bank.tick();
    expect(receiver.requests).toHaveLength(5);
  });

  test('Retry-After may be a date', async () => {
    const { fail } = await watched({ kind: 'WEBHOOK' });
    receiver.answer = () => [503, { 'retry-after': new Date(Date.now() + 30 * 60_000).toUTCString() }];
    await fail('a');
    for (const minutes of [0, 25]) await bank.tick(minutes);
    expect(receiver.requests).toHaveLength(1);
    await bank.tick(6);
    expect(receiver.requests).toHaveLength(2);
  });
});

describe('mail', () => {
  const sent = () => smtp.mails.map(({ to, mail }) => `${to}: ${mail.subject}`);

  test.each(['451 4.7.1 Greylisted', '452 4.2.2 Mailbox full', '554 5.7.1 Relay access denied'])(
    'a recipient who gets "%s" has the mail later, and the other has it once',
    async (line) => {
      const { fail, succeed } = await watched(mailTo('ann@bank.example', 'Bob@Bank.example'));
      smtp.script.replies = { 'Bob@bank.example': line };
      await fail('a');
      await bank.tick();
      await bank.tick(1);
      expect(await status()).toMatchObject({ waiting: 1, lastError: `SMTP ${line.slice(0, 3)}` });
      await succeed('a');
      await bank.tick();
      smtp.script.replies = {};
      await bank.tick(1);
      expect(sent()).toEqual([
        'ann@bank.example: [Varve] Job failing: a',
        'ann@bank.example: [Varve] Cleared: Job failing: a',
        'Bob@bank.example: [Varve] 1 finding opened, 1 cleared',
      ]);
      expect(await status()).toMatchObject({ waiting: 0, failed: 0, lastError: null });
    },
  );

  test('a 451 for the whole mail is tried again, and an unknown mailbox is not', async () => {
    const { fail } = await watched(mailTo('ann@bank.example', 'nobody@bank.example'));
    smtp.script.replies = { DATA: '451 Try later' };
    await fail('a');
    await bank.tick();
    smtp.script.replies = {};
    for (const minutes of [1, 1]) await bank.tick(minutes);
    expect(sent()).toEqual(['ann@bank.example: [Varve] Job failing: a']);
    expect(await status()).toMatchObject({
      waiting: 0,
      failed: 1,
      lastError: 'SMTP 550 for 1 of 2 recipients',
    });
  });

  test('an unknown mailbox is still shown once a deferred recipient has the mail', async () => {
    const { fail } = await watched(mailTo('ann@bank.example', 'nobody@bank.example'));
    smtp.script.replies = { 'ann@bank.example': '451 4.7.1 Greylisted' };
    await fail('a');
    await bank.tick();
    smtp.script.replies = {};
    await bank.tick(1);
    expect(sent()).toEqual(['ann@bank.example: [Varve] Job failing: a']);
    expect(await status()).toMatchObject({ waiting: 0, failed: 1, lastError: 'Refused for 1 recipient' });
  });

  test('a relay and a webhook that need 12 s get the alert once', async () => {
    const { fail, namespace } = await watched(mailTo('ann@bank.example'));
    await setTarget({ name: 'hook', kind: 'WEBHOOK', address: receiver.url, namespaces: [namespace] });
    smtp.script.busy = () => sleep(12_000);
    receiver.answer = () => sleep(12_000, [200]);
    await fail('a');
    await bank.tick();
    expect([smtp.mails.length, receiver.requests.length]).toEqual([1, 1]);
    expect(await statuses()).toMatchObject(range(2).map(() => ({ waiting: 0, lastError: null })));
  });

  test('a relay that never answers does not keep the server from stopping', async () => {
    const { fail } = await watched(mailTo('ann@bank.example'));
    const reached = new Promise<void>((done) => (smtp.script.busy = () => new Promise(() => done())));
    await fail('a');
    const sending = bank.tick();
    await reached;
    await Promise.all([bank.restart(), sending]);
    expect(await status()).toMatchObject({ waiting: 1, lastError: 'No answer in time' });
  });
});
