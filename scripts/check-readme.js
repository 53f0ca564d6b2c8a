// Follows the README in a fresh clone of the last commit, with whichever Node.js and npm are on the PATH.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

const TIME_LIMIT_MS = 900_000;

const clone = mkdtempSync(join(tmpdir(), 'varve-readme-'));
// A newcomer has no store settings, and none of what the npm that runs this script hands down.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(VARVE_|DATABASE_URL$|npm_|INIT_CWD$)/.test(name)),
);
const inClone = { cwd: clone, env, timeout: TIME_LIMIT_MS };
const run = async (program, ...args) => (await promisify(execFile)(program, args, inClone)).stdout;
const servers = [];

/** Runs an npm script until it listens, and gives its address. */
async function serve(script) {
  // In a process group of its own, so that stopping npm stops the server too.
  const server = spawn('npm', ['run', script], { ...inClone, detached: true, stdio: ['ignore', 'pipe', 2] });
  servers.push({ server, ended: once(server, 'close') });
  for await (const line of createInterface(server.stdout)) {
    const [, url] = /listening on (\S+)/.exec(line) ?? [];
    if (!url) continue;
    server.stdout.resume();
    return url;
  }
  assert.fail(`npm run ${script} ended before it listened`);
}

async function checkQuestions() {
  const questions =
    readFileSync(join(clone, 'README.md'), 'utf8').match(/^npx varve .*\.varve-demo$/gm) ?? [];
  assert.equal(questions.length, 2, 'The README should put two questions to the demo');
  const answers = [];
  for (const question of questions) answers.push(await run(...question.split(' ')));
  // The price vendor had changed in February, which the bank learned only in July.
  const vendorsIn = (answer) => ['northgate', 'harbour'].filter((vendor) => answer.includes(vendor));
  assert.deepEqual(answers.map(vendorsIn), [['northgate'], ['harbour']]);
}

try {
  await run('git', 'clone', '--quiet', join(import.meta.dirname, '..'), '.');
  const versions = `Node.js ${(await run('node', '--version')).trim()} and npm ${(await run('npm', '--version')).trim()}`;
  const demo = await serve('demo');
  await checkQuestions();
  const empty = await serve('start');
  for (const url of [demo, empty]) assert((await fetch(`${url}/app/`)).ok, `${url} serves no web app`);
  console.error(`✓ With ${versions}, the demo answers the README's questions, and npm start runs beside it`);
} finally {
  for (const { server, ended } of servers) {
    if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid, 'SIGTERM');
    await ended;
  }
  rmSync(clone, { recursive: true, force: true });
}
