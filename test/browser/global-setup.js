import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import setUpStores from '../support/global-setup.js';

/** Loads the demo once, for each file of tests to copy. TEST_DEMO names a folder in which to keep it between runs. */
export default async function setUp() {
  setUpStores({ quiet: true });
  const data = (process.env.TEST_DEMO ??= join(process.env.TEST_SCRATCH, 'demo'));
  const demo = spawn(process.execPath, [
    'dist/apps/cli/src/main.js',
    'demo',
    '--data',
    data,
    '--port',
    '0',
    '--json',
  ]);
  const ended = once(demo, 'close');
  let errors = '';
  demo.stderr.on('data', (text) => (errors += text));
  demo.stdout.once('data', () => demo.kill());
  const [status] = await ended;
  if (status !== 0) throw new Error(`The demo did not load: ${errors}`);
}
