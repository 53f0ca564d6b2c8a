import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Makes the scratch folder, and in it a migrated store for tests to copy: a first start takes seconds. */
export default function setUp({ quiet }) {
  const scratch = mkdtempSync(join(tmpdir(), 'varve-test-'));
  process.env.TEST_SCRATCH = scratch;
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
  const script = `
    import { Ledger } from '#ledger';
    await (await Ledger.open({ dataDir: process.argv[1] }, console.error)).close();`;
  execFileSync(process.execPath, ['--input-type=module', '--eval', script, join(scratch, 'template')]);
  if (!quiet && !process.env.TEST_DATABASE_URL) {
    console.log('\nTEST_DATABASE_URL is not set, so the tests run on the embedded store alone.');
  }
}
