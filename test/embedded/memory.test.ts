import { spawnSync } from 'node:child_process';
import { serving } from '../support/cli.js';
import { newStore, scratchFolder } from '../support/store.js';

const READ_400_MB = `
  import { EmbeddedDatabase } from './dist/libs/ledger/src/database/embedded.js';
  const database = await EmbeddedDatabase.open(process.argv[1]);
  let characters = 0;
  for (let turn = 0; turn < 100; turn++)
    for (const { text } of await database.rows("SELECT repeat('x', 4000) AS text FROM generate_series(1, 1000)"))
      characters += text.length;
  await database.close();
  console.log(characters);`;

test('the database keeps none of the rows that it has given', () => {
  // The limit holds for its thread too.
  const flags = ['--max-old-space-size=150', '--input-type=module'];
  const result = spawnSync(process.execPath, [...flags, '-e', READ_400_MB, scratchFolder()], {
    encoding: 'utf8',
  });
  expect(result).toMatchObject({ status: 0, stdout: '400000000\n', stderr: '' });
});

test('the server keeps few of the queries that it has parsed', async () => {
  const env = { NODE_OPTIONS: '--max-old-space-size=200' };
  const server = await serving(await newStore(), undefined, { env });
  try {
    for (let turn = 0; turn < 80; turn++) {
      const query = `{ turn${turn}: __typename } # ${'x'.repeat(4_000_000)}`;
      expect(await server.client().graphql(query)).toEqual({ [`turn${turn}`]: 'Query' });
    }
  } finally {
    await server.stop();
  }
});
