import { execFile } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { sha256 } from '#model';

export const run = promisify(execFile);
export const RECIPE = resolve('examples/producers/kafka');

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'varve', 'interop');
const HERE = resolve('test/interop/kafka');

/** A folder that is filled once for each content of the files that pin it. */
async function cached(name: string, pins: string[], fill: (folder: string) => Promise<unknown>) {
  const folder = join(CACHE, `${name}-${sha256(pins.map((pin) => readFileSync(pin)).join()).slice(0, 12)}`);
  const stamp = join(folder, '.complete');
  if (!existsSync(stamp)) {
    rmSync(folder, { recursive: true, force: true });
    await fill(folder);
    writeFileSync(stamp, '');
  }
  return folder;
}

export async function brokerClassPath() {
  const pom = join(HERE, 'pom.xml');
  const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies';
  const jars = await cached('kafka-jars', [pom], (folder) =>
    run('mvn', ['-q', '-B', '-f', pom, goal, `-DoutputDirectory=${folder}`]),
  );
  return join(jars, '*');
}

export async function recipePython() {
  const [requirements, constraints] = [join(RECIPE, 'requirements.txt'), join(HERE, 'constraints.txt')];
  const environment = await cached('kafka-python', [requirements, constraints], async (folder) => {
    await run('python3', ['-m', 'venv', folder]);
    await run(join(folder, 'bin/pip'), ['install', '-q', '-r', requirements, '-c', constraints]);
  });
  return join(environment, 'bin/python');
}
