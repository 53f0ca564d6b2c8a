import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { openDatabase } from '../../libs/ledger/src/database/open.js';
import { freePorts, ownPostgres, POSTGRES_PROGRAMS } from '../support/machine.js';
import { onPostgres, scratchFolder } from '../support/store.js';

const SESSION = `SELECT concat_ws(' ', CASE WHEN ssl THEN 'tls' ELSE 'plain' END, current_user, current_schema()) AS session
  FROM pg_stat_ssl WHERE pid = pg_backend_pid()`;

const RULES = `
  hostssl   all tls_only   127.0.0.1/32 trust
  hostnossl all plain_only 127.0.0.1/32 trust
  hostssl   all by_cert    127.0.0.1/32 cert
  host      all by_word    127.0.0.1/32 scram-sha-256
  host      all varve      127.0.0.1/32 trust`;

(POSTGRES_PROGRAMS ? describe : describe.skip)('a URL means what it means to psql', () => {
  const folder = scratchFolder();
  const openssl = (args: string) => execFileSync('openssl', args.split(' '), { cwd: folder, stdio: 'pipe' });
  let postgres: Awaited<ReturnType<typeof ownPostgres>>;
  let closedPort: number;

  beforeAll(async () => {
    const certify = (name: string, more: string) =>
      openssl(
        `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key -out ${name}.crt ${more}`,
      );
    certify('ca', '-subj /CN=ca');
    certify('stranger', '-subj /CN=stranger');
    certify('server', '-subj /CN=db -CA ca.crt -CAkey ca.key -addext subjectAltName=DNS:localhost');
    certify('client', '-subj /CN=by_cert -CA ca.crt -CAkey ca.key');
    chmodSync(join(folder, 'client.key'), 0o600);
    postgres = await ownPostgres();
    await onPostgres(
      `CREATE USER tls_only; CREATE USER plain_only; CREATE USER by_cert; CREATE USER by_word PASSWORD 'p@s/s?+%'; CREATE SCHEMA risk`,
      postgres.url,
    );
    await postgres.crash();
    for (const name of ['ca.crt', 'server.crt', 'server.key'])
      postgres.write(name, readFileSync(join(folder, name)));
    postgres.write('postgresql.auto.conf', "ssl = on\nssl_ca_file = 'ca.crt'\n");
    postgres.write('pg_hba.conf', RULES);
    await postgres.start();
    [closedPort] = await freePorts(1);
  });
  afterAll(() => postgres.remove());

  const byPsql = (url: string) =>
    promisify(execFile)(join(POSTGRES_PROGRAMS!, 'psql'), ['-XAtwc', SESSION, url]).then(({ stdout }) =>
      stdout.trim(),
    );

  async function byVarve(databaseUrl: string) {
    const database = await openDatabase({ dataDir: folder, databaseUrl });
    const [{ session }] = await database.rows<{ session: string }>(SESSION).finally(() => database.close());
    return session;
  }

  test.each<[string, string | RegExp]>([
    ['varve@HOST/postgres', 'tls varve public'],
    ['varve@HOST/postgres?sslmode=disable', 'plain varve public'],
    ['varve@HOST/postgres?sslmode=allow', 'plain varve public'],
    ['tls_only@HOST/postgres?sslmode=allow', 'tls tls_only public'],
    ['plain_only@HOST/postgres?sslmode=prefer', 'plain plain_only public'],
    ['varve@HOST/postgres?sslmode=require', 'tls varve public'],
    ['varve@HOST/postgres?ssl=true', 'tls varve public'],
    ['plain_only@HOST/postgres?sslmode=require', /no pg_hba.conf entry/],
    ['varve@HOST/postgres?sslmode=require&sslrootcert=DIR/stranger.crt', /certificate/],
    ['varve@HOST/postgres?sslmode=verify-ca', /needs the authority's certificate/],
    ['varve@HOST/postgres?sslmode=verify-ca&sslrootcert=DIR/ca.crt', 'tls varve public'],
    ['varve@HOST/postgres?sslmode=verify-ca&sslrootcert=DIR/stranger.crt', /certificate/],
    ['varve@HOST/postgres?sslmode=verify-full&sslrootcert=DIR/ca.crt', /does not match/],
    ['varve@localhost:PORT/postgres?sslmode=verify-full', /certificate/],
    ['varve@localhost:PORT/postgres?sslmode=verify-full&sslrootcert=DIR/none', /sslrootcert cannot be read/],
    [
      'varve@localhost:PORT/postgres?sslmode=verify-full&sslrootcert=DIR/ca.crt&hostaddr=127.0.0.1',
      'tls varve public',
    ],
    ['by_cert@HOST/postgres?sslcert=DIR/client.crt&sslkey=DIR/client.key', 'tls by_cert public'],
    ['by_word:p%40s%2Fs?+%25@HOST/postgres', 'tls by_word public'],
    ['HOST/postgres?user=by_word&password=p%40s/s?+%25', 'tls by_word public'],
    ['by_word:wrong@HOST/postgres', /password authentication failed/],
    ['varve@127.0.0.1:CLOSED,HOST/postgres?target_session_attrs=read-write', 'tls varve public'],
    ['/?host=127.0.0.1,127.0.0.1&port=CLOSED,PORT&user=varve&dbname=postgres', 'tls varve public'],
    ['varve@127.0.0.1:CLOSED/postgres', /127.0.0.1 port \d+: connect ECONNREFUSED/],
    ['varve@HOST/postgres?target_session_attrs=standby', /since Varve writes/],
    ['varve@HOST/postgres?options=-c%20search_path%3Drisk', 'tls varve risk'],
    ['varve@HOST/postgres?sslmod=require', /no parameter "sslmod". Did you mean "sslmode"/],
    ['varve@HOST/postgres?sslmode=required', /sslmode must be one of/],
  ])('%s', async (rest, expected) => {
    const url = `postgresql://${rest}`
      .replace('HOST', '127.0.0.1:PORT')
      .replace('PORT', String(postgres.port))
      .replace('CLOSED', String(closedPort))
      .replaceAll('DIR', folder);
    if (typeof expected === 'string')
      expect([await byVarve(url), await byPsql(url)]).toEqual([expected, expected]);
    else {
      await expect(byVarve(url)).rejects.toThrow(expected);
      await expect(byPsql(url)).rejects.toThrow('psql: error');
    }
  });
});
