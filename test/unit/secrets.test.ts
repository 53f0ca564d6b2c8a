import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { maskBody, maskText } from '#openlineage';
import { type Form, FORMS, planted, secretFor, TELLTALE } from '../support/secrets.js';
import { describeWithPublicFiles, PUBLIC } from '../support/shared.js';

const holding = (form: Form, secret: string) => JSON.stringify(planted(form, secret));
const inPlace = (place: Form['place'], text: string) => holding({ place, text, syntax: 'bare' }, '');

test.each(FORMS)('masks the secret and nothing else in $text', (form) => {
  const masked = holding(form, '***');
  expect(maskBody(masked)).toBe(masked);
  fc.assert(
    fc.property(secretFor(form), (secret) => {
      const body = holding(form, secret);
      expect(maskBody(body)).toBe(masked);
      expect(maskBody(body.slice(0, -1))).not.toContain(TELLTALE);
    }),
    { seed: 16, numRuns: 40 },
  );
});

test.each([
  ['namespace', 'Server=h;Pwd={a;b}}c};Database=risk', 'Server=h;Pwd=***;Database=risk'],
  ['namespace', 'Server=h;Pwd=open sesame', 'Server=h;Pwd=***'],
  ['namespace', 'postgres://db/risk?password=***&rest&ssl=1', 'postgres://db/risk?password=***&ssl=1'],
  ['namespace', 'Server=h;Pwd=abc(def);Database=risk', 'Server=h;Pwd=***;Database=risk'],
  ['namespace', 'oracle://etl/tiger@db:1521', 'oracle://etl/***@db:1521'],
  ['namespace', 'etl:tiger@db:5432/risk', 'etl:***@db:5432/risk'],
  ['namespace', 'ftp://h?user=etl&pass=tiger', 'ftp://h?user=etl&pass=***'],
  ['namespace', 's3://lake/api_key=a1/orders', 's3://lake/api_key=***/orders'],
  ['message', 'password: >-\n  open\n  sesame\nport: 1', 'password: ***\n  ***\nport: 1'],
  ['message', "MOVE 'TIGER' TO WS-PASSWORD", "MOVE '***' TO WS-PASSWORD"],
  ['message', "01 WS-PWD PIC X(8) VALUE 'TIGER'.", "01 WS-PWD PIC X(8) VALUE '***'."],
  ['message', 'DB={iisenc}aB3daB3daB3d==', 'DB={iisenc}***'],
  ['message', 'password: open sesame', 'password: ***'],
  ['message', 'export STRIPE_KEY=a; load', 'export STRIPE_KEY=***; load'],
  ['message', "PlainLoginModule required user_etl='a';", "PlainLoginModule required user_etl='***';"],
  ['query', 'PGPASSWORD=x psql', "PGPASSWORD='***' psql"],
  ['json', '{"env":["DB_PW=a b","X=1"]}', '{"env":["DB_PW=***","X=1"]}'],
  ['message', 'password = x', 'password = ***'],
  ['message', "password='it''s' host=db", "password='***' host=db"],
  ['message', 'Cookie: session=a; b=c\nHost: h', 'Cookie: ***\nHost: h'],
  ['query', 'CREATE USER etl IDENTIFIED BY x;', 'CREATE USER etl IDENTIFIED BY "***";'],
  ['query', 'SET fs.s3a.secret.key=a/b+c; SELECT 1', "SET fs.s3a.secret.key='***'; SELECT 1"],
  ['json', '{"passwords":["a","b"],"tokens":["BTC"]}', '{"passwords":["***","***"],"tokens":["BTC"]}'],
  ['json', '{"auth":["etl","tiger"]}', '{"auth":["etl","***"]}'],
  ['json', '{"password":123456}', '{"password":"***"}'],
] as const)('masks the %s %j', (place, text, masked) => {
  expect(maskBody(inPlace(place, text))).toBe(inPlace(place, masked));
});

// Each is put together here, so that no scanner takes this file for a leak.
const filler = (length: number) => 'aB3d'.repeat(length).slice(0, length);
test.each([
  ['GitHub', `ghp_${filler(36)}`],
  ['GitLab', `glpat-${filler(20)}`],
  ['Databricks', `dapi${filler(32)}`],
  ['Vault', `hvs.${filler(95)}`],
  ['Slack', `xoxb-1234567-${filler(24)}`],
  ['Grafana', `glc_${filler(40)}`],
  ['npm', `npm_${filler(36)}`],
  ['Google', `AIza${filler(35)}`],
  ['JSON Web Token', `eyJ${filler(12)}.eyJ${filler(20)}.${filler(20)}`],
  ['PEM', ['-----BEGIN', `PRIVATE KEY-----\nMII${filler(120)}\n-----END`, 'PRIVATE KEY-----'].join(' ')],
])('knows a secret of %s by its format', (_, token) => {
  expect(maskText(`sent (${token}) twice`)).toBe('sent (***) twice');
});

const CLEAN: readonly (readonly [Form['place'], string])[] = [
  ['namespace', 'sqlserver://sql1:1433;databaseName=RISK;user=etl@bank'],
  ['namespace', 'sqlserver://sql1:port;databaseName=RISK;user=etl@bank'],
  ['namespace', 'abfss://gold@lake.dfs.core.windows.net'],
  ['namespace', 'kafka://secret:9092,token:9092/a@b'],
  ['namespace', 'postgres://[::1]:5432/a@link'],
  ['namespace', 's3://prices/token=BTC/day=1'],
  ['namespace', 'arn:aws:secretsmanager:eu-west-1:1:secret:etl-a1b2c3'],
  ['namespace', 'jdbc:hive2://h:10000/a;principal=hive/_HOST@BANK'],
  ['message', 'password authentication failed for user "etl"'],
  ['namespace', 'jdbc:oracle:thin:@db:1521/risk'],
  ['namespace', 'load[token=BTC]'],
  ['message', 'Done. PASS=12 WARN=0 ERROR=1 SKIP=0 TOTAL=13'],
  ['message', 'def connect(password: str, port: int):'],
  ['message', 'connect(password=conn.password, port=1)'],
  ['message', 'Mapped (password -> password_hash, token -> pan)'],
  ['message', 'spark.ssl.keyPassword is not set'],
  ['message', 'pmcmd startworkflow -uv USER -pv PASSWORD_VARIABLE wf_load'],
  ['message', '<column name="password">The hash</column>'],
  ['query', 'ALTER USER etl PASSWORD EXPIRE'],
  ['json', '{"dtypes":{"token":"string","password":"varchar(20)"},"pass":"second"}'],
  ['message', 'No row has CUSTOMER_KEY=12'],
  ['message', 'connect(password=os.environ["A"], token=fetch())'],
  ['query', "SELECT a FROM t WHERE url LIKE '%token=%' -- IDENTIFIED BY ID"],
  ['json', '{"partition":{"CUSTOMER_KEY":"a1"},"description":"Token: 3DS2-result"}'],
  ['message', 'Invalid password: must have 8 characters'],
  ['message', 'Access denied for etl@h (using password: YES)'],
  ['message', "Unexpected token '<' at 3"],
  ['message', 'Unexpected token: FROM'],
  ['message', '--password is required'],
  ['message', 'mysql -h db -P 3306 -p risk'],
  ['message', 'load --password-file /run/a --token-ttl 5'],
  ['message', 'PWD=/home/etl PGPASSWORD=$PASS psql password={{ conn.db.password }}'],
  ['message', 'Bearer bonds are identified by ISIN'],
  ['message', 'failed in: select a from t where token = b and t.password = s.password'],
  ['query', "SELECT password, token AS secret FROM t WHERE token = 'BTC' AND a.password=b.password"],
  ['query', 'UPDATE t SET password = new_password, "secret" = "s"."secret" WHERE pwd = :pwd'],
  ['query', "SELECT 'password', 'token' FROM t WHERE kind IN ('password', 'secret')"],
  ['query', "CREATE TABLE t (password text DEFAULT 'none', token text CHECK (token = other))"],
  ['query', 'CREATE EXTERNAL DATA SOURCE s WITH (CREDENTIAL = lake)'],
  ['query', "SELECT 'C:\\' AS a FROM t JOIN s ON t.password = s.password"],
  ['python', 'connect(password=password, token=os.environ["TOKEN"])'],
  ['python', 'df.select("password", "name")'],
  ['python', 'dsn = "password=" + password + " host=db"'],
  ['json', '{"fields":[{"name":"password","type":"text","description":"The password: hashed"}]}'],
  ['json', '{"tags":[{"key":"secret","value":"restricted"}],"columns":["password","name"]}'],
  ['json', '{"env":{"PARTITION_KEY":"day","TOKEN_URL":"https://h/t","PWD":"/home"},"nulls":{"password":0}}'],
];

test.each(CLEAN)('leaves the %s %j alone', (place, text) => {
  expect(maskBody(inPlace(place, text))).toBe(inPlace(place, text));
});

test('generated settings, URIs and SQL with no secret are unchanged', () => {
  const word = fc.stringMatching(/^[a-z][a-z0-9_]{2,9}$/);
  const column = fc.oneof(word, fc.constantFrom('password', 'token', 'secret', 'api_key', 'pwd'));
  const name = fc.constantFrom('user', 'databaseName', 'tokenizer', 'password_file', 'passive', 'sort_key');
  const setting = fc.tuple(
    name,
    fc.oneof(
      word,
      fc.emailAddress().filter((one) => /^[\w@.-]+$/.test(one)),
    ),
  );
  const settings = fc
    .tuple(fc.array(setting, { minLength: 1, maxLength: 5 }), fc.constantFrom(';', '&', ',', ' ', '\n'))
    .map(([pairs, separator]) => pairs.map((pair) => pair.join('=')).join(separator));
  const uri = fc
    .tuple(word, fc.nat(65535), fc.constantFrom(';', '?', '/a?'), settings)
    .map(([host, port, sign, rest]) => `jdbc:sqlserver://${host}:${port}${sign}${rest}`);
  const sql = fc
    .tuple(column, column, fc.constantFrom('=', ' = '), word)
    .chain(([a, b, is, table]) =>
      fc.constantFrom(
        `insert into ${table} select ${a} as ${b}, ${b} "${a}" from s where ${a}${is}${b}`,
        `MERGE INTO ${table} t USING s ON t.${a}${is}s.${b} WHEN MATCHED THEN UPDATE SET ${a}${is}${b}`,
        `create table ${table} as select case when ${a}${is}${b} then '${a}' else '${b}' end from s`,
      ),
    );
  const body = fc.oneof(
    settings.map((text) => inPlace('message', text)),
    uri.map((text) => inPlace('namespace', text)),
    sql.map((text) => inPlace('query', text)),
  );
  fc.assert(
    fc.property(body, (text) => void expect(maskBody(text)).toBe(text)),
    { seed: 16, numRuns: 1000 },
  );
});

describeWithPublicFiles('the public OpenLineage samples', () => {
  test('are unchanged', () => {
    const lines = readdirSync(PUBLIC, { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.ndjson'))
      .flatMap((file) => readFileSync(join(PUBLIC, file), 'utf8').trim().split('\n'));
    expect(lines.length).toBeGreaterThan(50);
    for (const line of lines) expect(maskBody(line)).toBe(line);
  });
});

test('masking twice is masking once, whatever the text', () => {
  const pieces = FORMS.flatMap(({ text }) => text.replaceAll('§', 'hunter2').split(/(?=[ '";=])/));
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((some) => some.join(''));
  fc.assert(
    fc.property(fc.constantFrom('namespace', 'message', 'query', 'python'), text, (place, given) => {
      const once = maskBody(inPlace(place, given));
      expect(maskBody(once)).toBe(once);
    }),
    { seed: 16, numRuns: 3000 },
  );
});

test.each([
  ['{"password": "SECRET", "name": "kept"'],
  ['{"password": "SECRET'],
  ['{"password" "SECRET"}'],
  ["{'api_key': 'SECRET', 'name': 'kept'}"],
  ['{\\"token\\":\\"SECRET\\",\\"name\\":\\"kept\\"'],
  ['"{\\"token\\":\\"SECRET\\",\\"name\\":\\"kept\\"}"'],
  ['user=etl\nDB_PASSWORD=SECRET\nname=kept'],
  ['Authorization: SECRET\r\nHost: kept'],
  ['[{"name":"A","value":"kept"},{"name":"DB_PASS","value":"SECRET"},{"name":"B","value":"kept"}'],
  ['[{"value":"kept","name":"A"},{"value":"SECRET","key":"API_TOKEN"}'],
  ['{"a":"postgres://etl:SECRET@db","b":"postgres://db:5432","c":"x@example.com"'],
  ['{"uri":"postgres://etl:SECRET'],
  ['{"uri":"https://host/file?sig=SECRET&v=1"'],
])('masks %s', (text) => {
  expect(maskBody(text.replace('SECRET', 'hunter2'))).toBe(text.replace('SECRET', '***'));
});

test.each([
  ['{"secret":"a \\" b\\\\","name":"kept"', '{"secret":"***","name":"kept"'],
  ['{"uri":"postgres:\\/\\/etl:hunter2\\u0040db"', '{"uri":"postgres://etl:***@db"'],
])('sees through the escapes in %s', (text, masked) => {
  expect(maskBody(text)).toBe(masked);
});

test.each([
  '',
  'not an event',
  '{"uri":"postgres:\\/\\/db:5432',
  '{"credentials": {"kind": "none"}',
  '{ "tokenizer": "words", "id": 9007199254740993 }',
])('leaves %j alone', (text) => {
  expect(maskBody(text)).toBe(text);
});

test.each([
  'a',
  ' ',
  '\\',
  'value="',
  'token=',
  '://a:',
  'a ',
  'pwd=a;',
  "pwd '",
  'mysql ',
  'identified by ',
  'eyJ',
  '(pwd -> ',
  '<pwd ',
  'echo kinit ',
])('a megabyte of %j takes no great time', (piece) => {
  // Processor time, since other tests share the machine. Quadratic work on a megabyte would take minutes.
  const started = process.cpuUsage();
  const text = `pwd@${piece.repeat(2 ** 20 / piece.length)}`;
  for (const body of [text, inPlace('query', text)]) maskBody(body);
  expect(process.cpuUsage(started).user / 1000).toBeLessThan(10_000);
});

test('masks a setting that an error quotes, and leaves a comparison in SQL', () => {
  const event = (password: string) =>
    JSON.stringify({ message: `host=db password=${password} failed`, query: 'select 1 where token=b' });
  expect(maskBody(event('hunter2'))).toBe(event('***'));
});
