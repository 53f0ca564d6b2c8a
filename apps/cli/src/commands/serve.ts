import { type Command, Option } from 'commander';
import { DataFolder } from '#folder';
import { messageOf } from '#model';
import type { RunningServer } from '#server';
import { dataOption, wholeNumber } from '../options.js';
import { note, print, printResult, styled } from '../output.js';
import { Progress } from '../progress.js';

interface Options {
  readonly port?: number;
  readonly host: string;
  readonly data: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly auth: boolean;
  readonly monitor?: boolean;
  readonly newAdminKey?: boolean;
  readonly json?: boolean;
}

const DEFAULT_PORT = 5000;
/** The demo leaves the default port free, so that a real server can start beside it. */
const FIRST_DEMO_PORT = 5100;
const port = wholeNumber(0, 65_535);

function serverCommand(program: Command, name: string, description: string, usualPort: string): Command {
  return program
    .command(name)
    .description(description)
    .option('--port <port>', `the port, or 0 for any that is free (default: ${usualPort})`, port)
    .option('--host <host>', 'the address to listen on', '127.0.0.1')
    .addOption(
      new Option('--tls-cert <file>', 'serve HTTPS with this PEM certificate and its chain').env(
        'VARVE_TLS_CERT_FILE',
      ),
    )
    .addOption(
      new Option('--tls-key <file>', "that certificate's PEM key, not encrypted").env('VARVE_TLS_KEY_FILE'),
    )
    .option('--no-auth', 'ask for no key: for one person on one machine, on loopback only')
    .option('--json', 'print the address and key as JSON');
}

export function addServe(program: Command): void {
  serverCommand(
    program,
    'serve',
    'run the server; DATABASE_URL selects PostgreSQL in place of the embedded store',
    `${DEFAULT_PORT}`,
  )
    .addOption(dataOption().env('VARVE_DATA'))
    .option('--no-monitor', 'evaluate no health, and send no alerts or events: for a copy of a store')
    .option('--new-admin-key', 'make a new key for admin, revoking all its others')
    .action(serve);
  serverCommand(
    program,
    'demo',
    'serve an example bank from a store of its own',
    `the first free from ${FIRST_DEMO_PORT}`,
  )
    .addOption(dataOption('.varve-demo'))
    .action(demo);
}

async function serve(options: Options): Promise<void> {
  const { readCertificate, readSettings, startServer } = await import('#server');
  const settings = readSettings(process.env, { withKafka: true });
  const server = await startServer({
    dataDir: options.data,
    host: options.host,
    ports: [options.port ?? DEFAULT_PORT],
    certificate: readCertificate(options.tlsCert, options.tlsKey),
    access: options.auth ? { mode: 'keys', replaceAdminKey: options.newAdminKey } : { mode: 'open' },
    settings,
    monitors: options.monitor,
  });
  const { url, newAdminKey } = server;
  const stopped = untilStopped(server);
  const keyFile = new DataFolder(options.data).adminKeyPath;
  printResult(options, { url, adminKey: newAdminKey }, () => [
    ...(newAdminKey
      ? [
          `The administrator's key, shown this once and kept in ${keyFile}:`,
          styled('bold', `  ${newAdminKey}`),
          '',
        ]
      : []),
    `Varve is listening on ${url}${options.auth ? '' : ', and asks for no key'}`,
    `  web app   ${settings.publicUrl ?? url}/app/`,
    `  events    POST ${url}/api/v1/lineage`,
    `  GraphiQL  ${url}/graphiql/`,
  ]);
  await stopped;
}

async function demo(options: Options): Promise<void> {
  const [{ readCertificate, readSettings, startServer }, { keepBankRunning, loadBank, PERSONAS, questions }] =
    await Promise.all([import('#server'), import('#demo')]);
  const progress = new Progress();
  // The demo never touches a real database, and its story is told in UTC.
  const settings = readSettings({
    VARVE_LOG_LEVEL: 'warn',
    ...process.env,
    DATABASE_URL: '',
    VARVE_TIME_ZONE: '',
  });
  const server = await startServer({
    dataDir: options.data,
    host: options.host,
    ports:
      options.port === undefined
        ? Array.from({ length: 100 }, (_, index) => FIRST_DEMO_PORT + index)
        : [options.port],
    certificate: readCertificate(options.tlsCert, options.tlsKey),
    access: options.auth ? { mode: 'keys', personas: PERSONAS } : { mode: 'open' },
    settings,
    monitors: true,
    async prepare(ledger, intake) {
      const started = Date.now();
      const runs = await loadBank(ledger, intake, (share, day) => progress.update(share, day)).finally(() =>
        progress.clear(),
      );
      keepBankRunning(ledger, intake, (error) => note(`The bank's runs were not sent: ${messageOf(error)}`));
      if (runs > 0)
        note(
          `Loaded ${runs.toLocaleString('en-US')} runs in ${((Date.now() - started) / 1000).toFixed(1)} s.`,
        );
    },
  });
  const stopped = untilStopped(server);
  const adminKey = options.auth ? new DataFolder(options.data).adminKey() : null;
  const varve = ['demo', 'npx'].includes(process.env.npm_lifecycle_event ?? '') ? 'npx varve' : 'varve';
  const data = /^[\w./-]+$/.test(options.data) ? options.data : JSON.stringify(options.data);
  if (options.json) printResult(options, { url: server.url, adminKey }, () => []);
  else {
    print([
      styled('bold', 'Meridian Bank, a fictional bank, since July 2025.'),
      'Try these in another terminal, from this folder:',
      ...questions.flatMap(({ question, command }) => [
        '',
        `  ${question}`,
        styled('green', `    ${varve} ${command} --data ${data}`),
      ]),
      '',
      `Varve is listening on ${server.url}`,
      `  web app   ${settings.publicUrl ?? server.url}/app/`,
      `  GraphiQL  ${server.url}/graphiql/`,
      ...(adminKey ? [`  key       ${adminKey}`] : []),
    ]);
  }
  await stopped;
}

/** Stops the server on the first signal. Later ones are ignored, since npm passes on what the terminal sent too. */
async function untilStopped(server: RunningServer): Promise<void> {
  await new Promise((stop) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, stop);
  });
  await server.close();
}
