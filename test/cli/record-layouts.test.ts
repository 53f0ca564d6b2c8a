import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { varve } from '../support/cli.js';
import { freshEstate } from '../support/estate.js';
import { sharedServer } from '../support/server.js';
import { scratchFolder } from '../support/store.js';

const server = sharedServer();
const CASES = 'test/fixtures/cases/assurance';

const cli = (...args: string[]) =>
  varve({ dataDir: scratchFolder() }, args, { env: { VARVE_URL: server.url, VARVE_API_KEY: server.key } });
const scan = (folder: string, namespace: string, validFrom: string, ...more: string[]) =>
  cli('scan', folder, '--namespace', namespace, '--valid-from', validFrom, '--bypass-review', ...more);

describe('a field whose length changes', () => {
  const AFFECTED = 'node { name } severity uncertain reason';
  const whatIf = async (change: object) => {
    const query = `query ($change: WhatIfChange!) { whatIf(change: $change) { notes reports { ${AFFECTED} } jobs { ${AFFECTED} } } }`;
    return (await server.graphql(query, { change })).whatIf;
  };
  const field = (name: string) => ({ namespace: 'zos://p', name: 'PROD.LN.EXTRACT', field: name });

  beforeAll(async () => {
    await scan(`${CASES}/widen-misses-offsets/src`, 'zos://p', '2026-01-01');
    await server.apply(readFileSync(`${CASES}/widen-misses-offsets/model.yaml`, 'utf8'));
  });

  test('breaks the report of a sort that reads the bytes after it', async () => {
    const of = ['PROD.LN.EXTRACT', '--namespace', 'zos://p', '--field', 'EX-BSN'];
    const { status, stdout } = await cli(
      'impact',
      ...of,
      '--retype',
      'X(12)',
      '--fail-on',
      'report',
      '--json',
    );
    const { reports, jobs } = JSON.parse(stdout);
    expect(status).toBe(1);
    expect(reports).toMatchObject([
      { node: { name: 'PROD.LN.ARREARS' }, severity: 'BREAKS', uncertain: false },
    ]);
    expect(jobs.find(({ node }) => node.name === 'LNDPD')).toMatchObject({
      severity: 'BREAKS',
      reason: expect.stringContaining('EX-DPD, which moves by 3 bytes'),
    });
  });

  test.each([
    ['dropped', { drop: field('EX-SECTOR') }, 'moves by 4 bytes'],
    ['packed', { retype: { of: field('EX-GROSS'), to: 'pic s9(11)v99 comp-3' } }, 'moves by 6 bytes'],
  ])('does so too when it is %s', async (_, change, words) => {
    expect((await whatIf(change)).reports).toMatchObject([
      { severity: 'BREAKS', uncertain: false, reason: expect.stringContaining(words) },
    ]);
  });

  test('may do so when its new length is not known, and does not when that is the same', async () => {
    expect(await whatIf({ retype: { of: field('EX-BSN'), to: 'VARCHAR(9)' } })).toMatchObject({
      notes: [expect.stringContaining('cannot tell')],
      reports: [{ severity: 'BREAKS', uncertain: true }],
    });
    expect((await whatIf({ retype: { of: field('EX-BSN'), to: '9(9)' } })).reports).toEqual([]);
  });

  test('reaches the readers of the fields that a model file moves', async () => {
    const { id, dataset, job, apply } = freshEstate(server);
    const layout = (offset: number) => ({ datasets: [dataset('file', { fields: [{ name: 'b', offset }] })] });
    await apply('layout', layout(4));
    await apply('use', { datasets: [dataset('r', { type: 'report' })], jobs: [job('j', ['file.b > r.b'])] });
    const model = JSON.stringify({ model: id('layout'), validFrom: '2026-02-01', ...layout(6) });
    expect((await whatIf({ model })).reports).toMatchObject([{ node: { name: 'r' }, severity: 'CHANGES' }]);
  });
});

describe('a rescan of a part of the library', () => {
  const whole = `${CASES}/half-rescan-no-guard/src`;
  function partOf(...members: string[]) {
    const folder = join(scratchFolder(), 'src');
    mkdirSync(folder, { recursive: true });
    for (const member of members) copyFileSync(join(whole, member), join(folder, member));
    return folder;
  }

  test.each([
    ['small', ['CUBKUP.jcl']],
    ['large', ['LNEXTR.jcl', 'LNEXT01.cbl', 'LNEXT.cpy', 'LNMAST.cpy', 'CUMAST.cpy']],
  ])('asks for confirmation when one %s job is left', async (namespace, members) => {
    await scan(whole, namespace, '2026-01-01');
    const before = await server.store();
    const rescan = (...more: string[]) => scan(partOf(...members), namespace, '2026-05-01', ...more);
    const [refused, dry] = await Promise.all([rescan(), rescan('--dry-run')]);
    const asked = expect.stringMatching(/3 of the 4 jobs[^]*--confirm-removal/);
    expect([refused.status, refused.stderr, dry.status, dry.stderr]).toEqual([1, asked, 0, asked]);
    expect(await server.store()).toEqual(before);
    expect((await rescan('--confirm-removal')).status).toBe(0);
    expect((await server.store()).commit).not.toBe(before.commit);
  });
});
