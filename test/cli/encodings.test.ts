import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import iconv from 'iconv-lite';
import { fileWith, ndjson, varve as runCommand } from '../support/cli.js';
import { freshEvents } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer({ open: true });
const run = (...args: string[]) => runCommand(varve.location, [...args, '--url', varve.url]);
const polish = (text: string) => iconv.encode(text, 'windows-1250');
const IN_POLISH = ['--encoding', 'cp1250'];

describe('over the network', () => {
  const post = (path: string, body: Buffer, type = 'application/json') =>
    fetch(varve.url + path, { method: 'POST', headers: { 'content-type': type }, body });
  const { run: event, ref } = freshEvents();
  const writing = (name: string) => JSON.stringify(event({ job: name, at: '2026-01-01', outputs: [name] }));

  test('one stray byte refuses a batch, and garbles no other event of it', async () => {
    const before = await varve.store();
    const sound = Buffer.from(`[${writing('Zürich')},`);
    const response = await post(
      '/api/v1/lineage/batch',
      Buffer.concat([sound, polish(`${writing('Kraków')}]`)]),
    );
    expect([response.status, await response.text()]).toEqual([
      400,
      expect.stringMatching(/not valid UTF-8, at byte \d+/),
    ]);
    expect(await varve.store()).toEqual(before);
    expect((await post('/api/v1/lineage', Buffer.from(`\uFEFF${writing('Zürich')}`))).status).toBe(201);
    expect(await varve.node({ ...ref('Zürich'), kind: 'DATASET' }, 'name')).toEqual({ name: 'Zürich' });
  });

  test.each([
    ['an event in UTF-16', '/api/v1/lineage', Buffer.from(`\uFEFF${writing('a')}`, 'utf16le'), undefined],
    ['a query', '/graphql', polish('{"query":"{ store { commit } } # Łódź"}'), undefined],
    ['spans in JSON', '/v1/traces', polish('{"resourceSpans":[],"note":"Łódź"}'), undefined],
    // A request with one resource, whose one attribute has the key FC.
    ['spans in protobuf', '/v1/traces', Buffer.from('0a070a050a030a01fc', 'hex'), 'application/x-protobuf'],
  ])('%s gets a 400', async (_what, path, body, type) => {
    const response = await post(path, body, type);
    expect([response.status, await response.text()]).toEqual([
      400,
      expect.stringContaining('not valid UTF-8'),
    ]);
  });
});

describe('a file that is not UTF-8 is refused with its line, and read once its encoding is named', () => {
  const refusedAt = (line: number) => ({
    status: 1,
    stderr: expect.stringMatching(new RegExp(`line ${line} is not valid UTF-8.*--encoding`)),
  });

  test('events', async () => {
    const { run: event, ref } = freshEvents();
    const file = fileWith(
      polish(
        ndjson(
          ['b', 'Łódź'].map((name) =>
            event({ job: `to ${name}`, at: '2026-01-01', inputs: ['a'], outputs: [name] }),
          ),
        ),
      ),
    );
    expect(await run('ingest', file)).toMatchObject({
      ...refusedAt(2),
      stdout: '1 event stored, 1 refused.\n',
    });
    expect(await run('ingest', file, ...IN_POLISH)).toMatchObject({ status: 0 });
    expect((await varve.downstream(ref('a'))).pairs).toEqual(['a > b', 'a > Łódź']);
  });

  test('a model', async () => {
    const file = fileWith(
      polish(
        'model: pl\nvalidFrom: 2026-01-01\ndatasets: [{ namespace: m, name: Poznań, description: Miasto }]\n',
      ),
    );
    expect(await run('apply', file)).toMatchObject(refusedAt(3));
    expect(await run('impact', '--model', file, ...IN_POLISH)).toMatchObject({ status: 0 });
    expect(await run('apply', file, ...IN_POLISH)).toMatchObject({ status: 0 });
    expect(await varve.node('Poznań', 'namespace')).toEqual({ namespace: 'm' });
  });

  test('a sheet, whose saved profile keeps the encoding and is itself UTF-8', async () => {
    const file = fileWith(polish('Source table;Target table;Reguła\nksięga;Gdańsk;suma\n'), 'mapa.csv');
    const command = ['import', file, '--model', 'mapa', '--valid-from', '2026-01-01', '--namespace', 's'];
    const profile = fileWith('columns: { rule: Reguła }');
    expect(await run(...command)).toMatchObject(refusedAt(1));
    const saving = ['--profile', profile, '--save-profile', profile, '--force'];
    expect(await run(...command, ...IN_POLISH, ...saving)).toMatchObject({ status: 0 });
    expect((await varve.upstream('Gdańsk')).pairs).toEqual(['księga > Gdańsk']);
    expect(readFileSync(profile, 'utf8')).toContain('encoding: windows-1250');
    expect(await run(...command, '--profile', profile)).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/is unchanged/),
    });
  });

  test('mainframe source', async () => {
    const job =
      '//PAY JOB\n//* Łódź\n//S EXEC PGM=IEBGENER\n//SYSUT1 DD DSN=A,DISP=SHR\n//SYSUT2 DD DSN=B,DISP=OLD\n';
    const command = ['scan', dirname(fileWith(polish(job), 'PAY.jcl')), '--namespace', 'zos', '--dry-run'];
    expect(await run(...command)).toMatchObject(refusedAt(2));
    expect(await run(...command, ...IN_POLISH)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('PAY'),
    });
  });
});
