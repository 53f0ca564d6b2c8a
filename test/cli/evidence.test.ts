import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileWith, varve as command } from '../support/cli.js';
import { filedReport } from '../support/filed-report.js';
import { asOwner } from '../support/integrity.js';
import { sharedServer } from '../support/server.js';
import { scratchFolder } from '../support/store.js';

const varve = sharedServer();
const atTheBank = (...args: string[]) => command(varve.location, args);
const elsewhere = (...args: string[]) => command({ dataDir: scratchFolder(), databaseUrl: '' }, args);
const result = (status: number, stream: string, text: RegExp) => ({
  status,
  [stream]: expect.stringMatching(text),
});

const folder = scratchFolder();
const pack = join(folder, 'pack.zip');
let report: Awaited<ReturnType<typeof filedReport>>;
let made: { publicKey: string; question: object };

beforeAll(async () => {
  report = await filedReport(varve);
  await report.correct();
  made = JSON.parse(
    (await atTheBank('evidence', '--filing', String(report.filing), '--out', pack, '--json')).stdout,
  );
});

test('an examiner with no store verifies a pack by the key, and by nothing less', async () => {
  const bytes = readFileSync(pack);
  bytes[1000] ^= 1;
  expect(
    await Promise.all([
      elsewhere('verify', pack, '--key', fileWith(`${made.publicKey}\n`)),
      elsewhere('verify', pack),
      elsewhere('verify', fileWith(bytes), '--key', made.publicKey),
    ]),
  ).toMatchObject([
    result(0, 'stdout', /^VERIFIED.*not compared with today's ledger.*1 correction.*Bypassed review/s),
    result(1, 'stdout', /^NOT VERIFIED.*--key/s),
    result(1, 'stdout', /^FAILED.*evidence.pdf is not the file that was signed/s),
  ]);
});

test('a refusal leaves files as they were', async () => {
  const taken = join(folder, 'taken.zip');
  writeFileSync(taken, 'mine');
  expect(
    await Promise.all([
      atTheBank('evidence', 'report', '--out', taken),
      atTheBank('evidence', 'reprot', '--out', taken, '--force'),
      atTheBank('evidence', 'report', '--filing', '1'),
    ]),
  ).toMatchObject([
    result(1, 'stderr', /exists already.*--force/),
    result(1, 'stderr', /Did you mean report/),
    result(2, 'stderr', /either a report or --filing/),
  ]);
  expect([readdirSync(folder).sort(), readFileSync(taken, 'utf8')]).toEqual([
    ['pack.zip', 'taken.zip'],
    'mine',
  ]);
});

test('with the store it asks again, and tells an erasure from an edit', async () => {
  await varve.graphql(
    'mutation ($party: ID, $principal: String) { erase(party: $party, principal: $principal, texts: ["all along", "Of Balance", "second person"], reason: "On request", dryRun: false) { commits } }',
    {
      party: report.id('Ledger'),
      principal: report.id('bob'),
    },
  );
  expect(await atTheBank('verify', pack)).toMatchObject(
    result(
      0,
      'stdout',
      /^VERIFIED.*your store's key.*same answer, but for \d+ texts erased since.*\.author: erased/s,
    ),
  );

  await varve.graphql('mutation { erase(texts: ["staged"], names: true, reason: "On request") { commits } }');
  expect(await atTheBank('verify', pack)).toMatchObject(result(0, 'stdout', /^VERIFIED.*erased since/s));

  await asOwner(varve, `UPDATE commits SET reason = 'Nothing to see' WHERE number = ${report.filing}`);
  expect(await atTheBank('verify', pack, '--key', made.publicKey)).toMatchObject(
    result(
      1,
      'stdout',
      /^FAILED.*in 1 place that no recorded erasure explains.*reason: the pack has "File report", the store "Nothing to see"/s,
    ),
  );
});
