import { fileWith, ndjson, varve as command } from '../support/cli.js';
import { eventsIn } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const server = sharedServer();
const varve = (line: string, key?: string) =>
  command(server.location, line.split(' '), { env: key ? { VARVE_API_KEY: key } : {} });

test('one command makes a key with which a producer can ingest, and do nothing else', async () => {
  const made = await varve(
    'keys create spark --role producer --namespace pg://* --label nightly --expires never',
  );
  expect(made).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^varve_[\w-]{43}\n$/),
    stderr: expect.stringMatching(/roles +producer in pg:\/\/\*\nkey +[\da-f-]{36}, never expires/),
  });
  const key = made.stdout.trim();
  const events = ['pg://a', 's3://b'].map((namespace) =>
    eventsIn(namespace).run({ job: 'job', at: '2026-01-01' }),
  );
  const [whoami, ingest, log] = await Promise.all(
    ['whoami', `ingest ${fileWith(ndjson(events))}`, 'log'].map((line) => varve(line, key)),
  );
  expect(whoami.stdout).toBe('name   spark\nroles  producer in pg://*\nkey    never expires\n');
  expect(ingest).toMatchObject({
    status: 1,
    stdout: '1 event stored, 1 refused.\n',
    stderr: expect.stringMatching(/:2: refused: .*namespace s3:\/\/b/),
  });
  expect(log).toMatchObject({ status: 1, stderr: expect.stringContaining('spark is only producer') });

  const [id] = /[\da-f-]{36}/.exec(made.stderr)!;
  expect((await varve(`keys revoke ${id}`)).stdout).toMatch(/spark +nightly +revoked .* by admin\n$/);
  const { stdout } = await varve('keys --all');
  expect(stdout).toMatch(/spark +nightly +revoked.*\n.*admin +first start +never expires\n$/);
});

test('rights are given, taken, and listed as they were', async () => {
  await server.apply({ model: 'm', validFrom: '2020-01-01', parties: [{ id: 'risk', name: 'Risk' }] });
  expect((await varve('access grant ann approver viewer --reason Hired')).stdout).toMatch(
    /^ann \(no key\) +viewer +since/,
  );
  const { commit } = JSON.parse((await varve('access join ann risk --json')).stdout);
  await varve('access revoke ann approver');
  const [then, history, wrong] = await Promise.all(
    [`access --party risk --commit ${commit}`, 'access history ann', 'access grant ann boss'].map((line) =>
      varve(line),
    ),
  );
  expect(then.stdout).toMatch(/approver +since .* by admin, commit \d+\n +member of risk/);
  expect(history.stdout).toMatch(/ to .* ann is approver/);
  expect(wrong).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('The roles are viewer, modeler'),
  });
});
