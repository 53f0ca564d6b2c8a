import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scanEvents } from '#exchange';
import { documentOf } from '#mainframe';
import { signIn } from '../support/access.js';
import { varve } from '../support/cli.js';
import { copyStep, input, output, program, scanOf } from '../support/mainframe.js';
import { sharedServer } from '../support/server.js';
import { describeWithPublicFiles } from '../support/shared.js';
import { specValidator } from '../support/spec.js';
import { scratchFolder } from '../support/store.js';

const server = sharedServer();

const estate = (amount = 'MOVE AMT TO TOTAL') => ({
  'PAY.jcl': `//PAYJOB JOB
//RUN EXEC PGM=PAY
//SRC DD DSN=IN.PATH,DISP=SHR
//DST DD DSN=OUT(+1),DISP=SHR
//LIST EXEC PGM=IDCAMS
//SYSIN DD *
 DEFINE PATH (NAME(IN.PATH) PATHENTRY(IN.ZKSDS))
 PRINT IDS(PRINTED)
//SEED EXEC PGM=IEBGENER
//SYSUT2 DD DSN=SEEDED,DISP=OLD
//SYSUT1 DD *
A SECRET RECORD
//GUESS EXEC PGM=GONE
//I DD DSN=OUT(+1),DISP=SHR
//O DD DSN=GUESSED,DISP=(,CATLG)${copyStep('OUT(+1)', 'BACKUP')}`,
  'PAY.cbl': program(
    'PAY',
    {
      SRC: input(['ACCT X(8)', 'AMT 9(5)', 'FEE 9(5)', 'DUE X(8)']),
      DST: output(['KEY-1 X(8)', 'TOTAL 9(5)', 'DAY-1 X(8)']),
    },
    ['MOVE ACCT TO KEY-1', amount, "CALL 'ASMDATE' USING DUE DAY-1"],
  ),
});

function folderOf(members: Record<string, string>) {
  const folder = join(scratchFolder(), 'source');
  mkdirSync(join(folder, '.git'), { recursive: true });
  for (const [name, text] of Object.entries(members)) writeFileSync(join(folder, name), text);
  writeFileSync(join(folder, '.git/HEAD'), '//HIDDEN JOB');
  symlinkSync(folder, join(folder, 'loop'));
  return folder;
}

const scan = (members: Record<string, string>, ...more: string[]) =>
  varve({ dataDir: scratchFolder() }, ['scan', folderOf(members), '--namespace', 'zos', ...more], {
    env: { VARVE_URL: server.url, VARVE_API_KEY: server.key },
  });
const trace = async (heading: 'upstream' | 'downstream', of: object | string, asOf = '2026-01-15') =>
  (await server[heading](of, { at: { asOf } })).edges
    .map(
      ({ from, to, coarse, provisional }) => `${from} > ${to}${coarse ? ' ~' : ''}${provisional ? ' ?' : ''}`,
    )
    .sort();

test('a scan is proposed, and once approved its edges are exact, cited, and marked where they are guesses', async () => {
  const { status, stdout } = await scan(estate(), '--valid-from', '2026-01-01', '--json');
  const result = JSON.parse(stdout);
  expect([status, result.model, result.totals]).toMatchObject([
    0,
    'scan/zos',
    { jobs: 1, partly: 2, provisional: 1 },
  ]);
  expect(result.unresolved.map(({ name }) => name)).toEqual(['ASMDATE', 'GONE']);
  await (await signIn(server, 'vi', { roles: ['APPROVER'] })).approve(result.proposal);

  expect(await trace('downstream', 'IN.PATH')).toEqual(['IN.ZKSDS > OUT', 'OUT > BACKUP', 'OUT > GUESSED ?']);
  expect(await trace('upstream', 'SEEDED')).toEqual(['PAYJOB > SEEDED']);
  const { edgeEvidence } =
    await server.graphql(`{ edgeEvidence(from: { name: "IN.ZKSDS" }, to: { name: "OUT" }, via: { name: "PAYJOB" }) {
    edge { origins } mappings { from to citations { file line } } } }`);
  const source = estate()['PAY.cbl'];
  const line = source.split('\n').findIndex((text) => text.includes('MOVE AMT')) + 1;
  expect(edgeEvidence.edge.origins).toEqual(['SCANNED']);
  expect(edgeEvidence.mappings).toContainEqual({
    from: 'AMT',
    to: 'TOTAL',
    citations: [{ file: 'PAY.cbl', line }],
  });
  expect((await server.node('BACKUP', 'fields { name offset length }')).fields).toContainEqual({
    name: 'TOTAL',
    offset: 8,
    length: 5,
  });
});

test('where some fields of a pair were not followed, their traces and impact go on, marked', async () => {
  expect(await trace('upstream', { name: 'OUT', field: 'TOTAL' })).toEqual(['IN.ZKSDS.AMT > OUT.TOTAL']);
  expect(await trace('upstream', { name: 'OUT', field: 'DAY-1' })).toContain('IN.ZKSDS > OUT.DAY-1 ~');
  expect(await trace('downstream', { name: 'IN.ZKSDS', field: 'DUE' })).toEqual(
    expect.arrayContaining(['IN.ZKSDS.DUE > OUT ~', 'OUT > BACKUP ~']),
  );
  const { impact } = await server.graphql(
    '{ impact(of: { name: "IN.ZKSDS", field: "DUE" }) { datasets { node { name } uncertain } } }',
  );
  expect(impact.datasets).toContainEqual({ node: { name: 'BACKUP' }, uncertain: true });
});

test("a scan's export is a model file that says the same", async () => {
  const { modelFile } = await server.graphql('{ modelFile(model: "scan/zos") }');
  await server.apply(
    modelFile
      .replace('scan/zos', 'copy')
      .replaceAll('namespace: zos', 'namespace: copy')
      .replace(/PAYJOB|OUT|SEEDED|IN\.\w+/g, 'C$&'),
  );
  const again = (await server.graphql('{ modelFile(model: "copy") }')).modelFile;
  for (const key of [/provisional: true/g, /coarse:/g, /offset: 8/g, /subtype: IDENTITY/g])
    expect([key, again.match(key)]).toEqual([key, [...modelFile.match(key)]]);
});

test('a new scan shows just what changed, and moved lines are no change', async () => {
  const moved = { ...estate(), 'PAY.jcl': `//* a new comment\n${estate()['PAY.jcl']}` };
  const document = documentOf(scanOf(moved), { model: 'scan/zos', validFrom: '2026-02-01' });
  const query = 'mutation ($scan: String!) { applyScan(scan: $scan, dryRun: true) { changes { summary } } }';
  expect((await server.graphql(query, { scan: JSON.stringify(document) })).applyScan.changes).toEqual([]);
  await expect(
    server.graphql(query, {
      scan: JSON.stringify({ ...document, citing: { ...document.citing, files: [] } }),
    }),
  ).rejects.toThrow(/cites a file that is not listed/);

  const { stdout } = await scan(estate('MOVE FEE TO TOTAL'), '--valid-from', '2026-02-01', '--bypass-review');
  expect(stdout.match(/^ +\S+ of .*→ \S+/gm)!.map((line) => line.trim().replace(/ of .*→/, ' →'))).toEqual([
    'AMT → TOTAL',
    'FEE → TOTAL',
  ]);
  const total = { namespace: 'zos', name: 'OUT', field: 'TOTAL' };
  expect([await trace('upstream', total), await trace('upstream', total, '2026-02-01')]).toEqual([
    ['IN.ZKSDS.AMT > OUT.TOTAL'],
    ['IN.ZKSDS.FEE > OUT.TOTAL'],
  ]);
});

test('a folder with no job is refused, since it would end all that the last scan found', async () => {
  expect(await scan({ 'notes.txt': 'nothing' })).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('holds no JCL job'),
  });
});

test('as OpenLineage it needs no store, and its events give the same edges', async () => {
  const arguments_ = [
    'scan',
    folderOf(estate()),
    '--namespace',
    'events',
    '--format',
    'openlineage',
    '--valid-from',
    '2026-01-01',
  ];
  const { status, stdout } = await varve({ dataDir: '/nonexistent/store' }, arguments_);
  const event = JSON.parse(stdout);
  expect([status, event.job.name, /SECRET/.test(stdout)]).toEqual([0, 'PAYJOB', false]);
  expect(event.job.facets.varve_scan.edges.filter(({ provisional }) => provisional)).toMatchObject([
    { to: { name: 'GUESSED' } },
  ]);
  await server.send(event);
  const named = (name: string, field?: string) => ({ namespace: 'events', name, field });
  expect(await trace('upstream', named('BACKUP', 'TOTAL'))).toEqual([
    'IN.ZKSDS.AMT > OUT.TOTAL',
    'OUT.TOTAL > BACKUP.TOTAL',
  ]);
  const entries = event.job.facets.lineage.entries.map(
    ({ name, inputs }) => `${inputs.map((one) => one.name)} > ${name}`,
  );
  expect(entries.sort()).toEqual(['IN.ZKSDS > OUT', 'OUT > BACKUP', 'PAYJOB > SEEDED']);
  expect(event.outputs.map(({ name }) => name)).not.toContain('GUESSED');
  expect(await trace('upstream', named('GUESSED'))).toEqual(['IN.ZKSDS > OUT', 'OUT > GUESSED ?']);
  expect(await trace('upstream', named('OUT', 'DAY-1'))).toContain('IN.ZKSDS > OUT.DAY-1 ~');

  const gapsOn = async (asOf: string) => (await server.upstream(named('GUESSED'), { at: { asOf } })).gaps;
  expect(await gapsOn('2026-01-15')).toContain('GUESSED: BLIND_SPOT');

  // A later event without the guess ends it, and nothing else.
  const { guesses, ...sure } = event.job.facets.varve_scan;
  const job = { ...event.job, facets: { ...event.job.facets, varve_scan: sure } };
  await server.send({ ...event, job, eventTime: '2026-02-01T00:00:00Z' });
  const { edges } = await server.downstream(named('OUT'), { at: { asOf: '2026-02-02' } });
  expect(edges.map(({ to }) => to)).toEqual(['BACKUP']);
  expect(await trace('downstream', named('OUT'))).toEqual(['OUT > BACKUP', 'OUT > GUESSED ?']);

  const facets = { ...event.job.facets, varve_scan: { ...event.job.facets.varve_scan, blindSpots: [] } };
  await server.send({ ...event, job: { ...event.job, facets }, eventTime: '2026-03-01T00:00:00Z' });
  expect(await gapsOn('2026-03-02')).not.toContain('GUESSED: BLIND_SPOT');
});

describeWithPublicFiles('against the spec', () => {
  test("a scan's events pass its schemas", () => {
    const events = JSON.parse(
      JSON.stringify([...scanEvents(scanOf({ ...estate(), IDLE: '//IDLE JOB' }), '2026-01-01T00:00:00Z')]),
    );
    expect(events.map(specValidator())).toEqual([[], []]);
  });
});

test('an estate that is large enough for threads gives the same events', async () => {
  const members = estate();
  members['PAY.cbl'] += `\n${'      * A remark that only adds to the size of the source.\n'.repeat(120_000)}`;
  const format = ['--format', 'openlineage', '--valid-from', '2026-01-01'];
  const { status, stdout } = await scan(members, ...format);
  const event = JSON.parse(stdout);
  expect([status, event]).toEqual([
    0,
    JSON.parse(JSON.stringify([...scanEvents(scanOf(members), event.eventTime)][0])),
  ]);
});
