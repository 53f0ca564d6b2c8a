// The ways in which producers send a secret. In each form, § stands where the secret does.
import fc from 'fast-check';

/** The punctuation that a secret can hold in that syntax without an escape. */
const PUNCTUATION = { word: '_#!', uri: '!$&*+/@#^~', bare: '!#$%&*+/@^~', quoted: '!#$%&*+/@^~;, (){}=:' };
type Syntax = keyof typeof PUNCTUATION;

export interface Form {
  readonly text: string;
  readonly syntax: Syntax;
  readonly place: 'namespace' | 'message' | 'query' | 'python' | 'json';
}

const forms = (place: Form['place'], syntax: Syntax, ...texts: string[]): Form[] =>
  texts.map((text) => ({ text, syntax, place }));

export const FORMS: readonly Form[] = [
  ...forms('namespace', 'uri', 'postgres://etl:§@db:5432', 'redis://:§@cache:6379/0', 'mysql://etl@srv:§@db'),
  ...forms(
    'namespace',
    'bare',
    'jdbc:teradata://h/USER=etl,PASSWORD=§',
    'jdbc:teradata://h/PASSWORD=§,DATABASE=risk',
    'sqlserver://sql1:1433;user=etl@bank; password=§;databaseName=RISK',
    'jdbc:postgresql://db/risk?password=§&currentSchema=a',
    'jdbc:db2://h:50000/RISK:password=§;user=etl;',
    'Driver={ODBC Driver 18};Server=h;Uid=etl;Pwd=§;Database=risk',
    'DefaultEndpointsProtocol=https;AccountName=a;AccountKey=§;EndpointSuffix=core.windows.net',
    'host=db password=§ dbname=risk',
    'https://a.blob.core.windows.net/c?sv=2024&sig=§&sp=r',
    'jdbc:databricks://h:443;AuthMech=3;UID=token;PWD=§',
    'jdbc:mysql://address=(host=db)(password=§)/risk',
  ),
  ...forms('namespace', 'quoted', "host=db password='§' dbname=risk", 'Server=h;Password="§";Database=risk'),
  ...forms('namespace', 'word', 'jdbc:oracle:thin:etl/§@//db:1521/risk', 'etl:§@tcp(db:3306)/risk'),
  ...forms(
    'message',
    'bare',
    'could not connect with password = § to db',
    'failed (user=etl, password=§) twice',
    "invalid dsn 'host=db password=§'",
    'PGPASSWORD=§ psql -h db',
    'export DB_PASS=§ && load',
    'spark-submit --conf spark.hadoop.javax.jdo.option.ConnectionPassword=§ --class Load',
    'java -Djavax.net.ssl.keyStorePassword=§ -jar a.jar',
    'load --db-password § --day 1',
    'keytool -storepass § -list',
    'mysql -h mysql -u etl -p§ risk',
    'sqlcmd -S h -U etl -P § -Q x',
    'beeline -n etl -p § -e x',
    'curl -s -u etl:§ https://h/x',
    "Command '['sqoop', '--password', '§', '--table', 'a']' returned 1",
    "Command '['sqlcmd', '-U', 'etl', '-P', '§']' returned 1",
    '401 for Authorization: Bearer § at h',
    'user: etl\npassword: §\nhost: db',
    'basic.auth.user.info=§\nacks=all',
    '<password>§</password>',
    '<property><name>fs.s3a.secret.key</name><value>§</value></property>',
  ),
  ...forms(
    'message',
    'word',
    'sqlplus -s etl/§@db @load.sql failed',
    'sqlldr control=a.ctl userid=etl/§ log=a.log',
    '.LOGON tdp/etl,§;',
    'CONNECT TO risk USER etl USING §',
    'ORA-00988: alter user etl identified by § account unlock',
    'pmcmd startworkflow -sv IS -d Dom -u etl -p § -f F wf_load',
    'pmrep connect -r REP -d Dom -n etl -x §',
    'infacmd.sh isp createConnection -un etl -pd § -cun dw -cpd §',
    'istool export -dom h -u etl -p § -ar a.isx',
    'nzsql -u etl -pw § -d risk',
    'isql -v DSN etl §',
    'lftp -u etl,§ sftp://h',
    'smbclient //h/s -U etl%§',
    'az login --service-principal -u a -p § --tenant t',
    'aws configure set aws_secret_access_key §',
    'openssl enc -d -pass pass:§ -in a',
    'echo § | kinit etl@BANK',
    'machine h login etl password §',
    'psql -W ${DB_PASSWORD:-§}',
    'AIRFLOW__CORE__FERNET_KEY=§',
    'jdbc:teradata://h/LOGMECH=LDAP,LOGDATA=etl@@§,DATABASE=risk',
    'libname dw oracle user=etl pw=§ path=db;',
    '%let dbpass=§;',
    'dw:\n  user: etl\n  pass: §\n  port: 5432',
    '- name: DB_PASSWORD\n  value: §\n- name: REGION\n  value: eu',
    'spark.master yarn\nspark.hadoop.fs.s3a.secret.key  §\nspark.app.name a',
    '(spark.ssl.keyPassword,§)',
    'Map(user -> etl, password -> §, dbtable -> t)',
    '<Property Name="Password">§</Property>',
    "<Password type='protectedstring'><![CDATA[§]]></Password>",
    '{&quot;password&quot;:&quot;§&quot;}',
    'cx_Oracle.connect("etl/§@db/risk")',
    'CREATE USER etl PASSWORD § NO FORCE_FIRST_PASSWORD_CHANGE',
    'GET /login?next=a%3Fpassword%3D§%26b%3D1',
  ),
  ...forms(
    'message',
    'quoted',
    "{'user': 'etl', 'password': '§', 'host': 'db'}",
    '{"client_secret":"§","scope":"a"}',
    "{'Authorization': 'Basic §'}",
    'Map("user" -> "etl", "password" -> "§")',
    'val password: String = "§"',
    'source.setPassword("§");',
    'DriverManager.getConnection(url, "etl", "§");',
    'ConvertTo-SecureString "§" -AsPlainText',
    "Connection(login='etl', password='§')",
    "[{'name': 'DB_PASS', 'value': '§'}]",
    'sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="a" password="§";',
  ),
  ...forms(
    'query',
    'quoted',
    "COPY INTO t FROM 's3://b/p' CREDENTIALS=(AWS_KEY_ID='§' AWS_SECRET_KEY='§') ENCRYPTION=(MASTER_KEY='§')",
    "CREATE TABLE t USING jdbc OPTIONS (url 'jdbc:h2:x', password '§', dbtable 'a')",
    'CREATE TABLE t USING jdbc OPTIONS ("password" "§")',
    "CREATE TABLE t (token int) WITH ('connector' = 'jdbc', 'password' = '§')",
    "-- it's new\nALTER ROLE etl WITH ENCRYPTED PASSWORD '§'",
    "SET PASSWORD FOR etl = '§'",
    "SELECT a FROM OPENROWSET('SQLNCLI', 'h';'etl';'§', 'select 1')",
    "SELECT a FROM postgresql('h:5432', 'risk', 't', 'etl', '§')",
    "CREATE LOGIN etl WITH PASSWORD = N'§'",
    "CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'a', SECRET = '§'",
    "CREATE USER etl IDENTIFIED WITH caching_sha2_password BY '§'",
    'ALTER USER etl IDENTIFIED BY "§" REPLACE "§"',
    "COPY t FROM 's3://b/p' ACCESS_KEY_ID 'a' SECRET_ACCESS_KEY '§'",
    "INSERT INTO t SELECT pgp_sym_encrypt(iban, '§') FROM s",
    "SELECT a FROM users WHERE password = '§'",
  ),
  ...forms(
    'query',
    'bare',
    "INSERT INTO t SELECT a FROM dblink('host=db password=§', 'select a from s') AS s(a int)",
    "SELECT a FROM OPENROWSET('MSOLEDBSQL', 'Server=h;Pwd=§;', 'select 1')",
    "SELECT a FROM dblink('host=db password=''§''', 'select 1') AS s(a int)",
  ),
  ...forms(
    'python',
    'quoted',
    'conn = connect(user=user, password="§")',
    'requests.get(url, auth=("etl", "§"))',
    "HTTPBasicAuth('etl', '§')",
    'cx_Oracle.connect("etl", "§", dsn)',
    "API_KEY: str = '§'",
    'os.environ["DB_PASSWORD"] = "§"',
    'spark.read.option("password", "§").load()',
  ),
  ...forms('python', 'bare', 'run(f"psql host={h} password=§")'),
  ...forms(
    'json',
    'quoted',
    '{"database.password":"§"}',
    '{"user":"etl","pass":"§"}',
    '{"private_key_content":"§"}',
    '{"ParameterKey":"DbPassword","ParameterValue":"§"}',
    '{"basic.auth.user.info":"§"}',
    '{"env":{"SFTP_PASS":"§","REGION":"eu"}}',
    `{"task":{"env":"{'STRIPE_KEY': '§', 'REGION': 'eu'}"}}`,
    '{"settings":[{"key":"ssl.key.password","value":"§"}]}',
    '{"conf":[["spark.ssl.keyPassword","§"]]}',
    '{"args":["load","--password","§","--day"]}',
    '{"args":["sqlcmd","-P","§","-Q","x"]}',
    '{"extra":"{\\"private_key\\": \\"§\\"}"}',
  ),
  ...forms(
    'json',
    'bare',
    '{"entries":["database.user=cdc","database.password=§"]}',
    '{"args":["--conf","spark.db.password=§"]}',
  ),
  ...forms('json', 'uri', '{"rows":{"postgres://etl:§@db/a":3}}'),
];

/** Each piece of a secret has this in it, so that a piece that is left behind is found too. */
export const TELLTALE = 'Zq7x';

export function secretFor({ syntax }: Form): fc.Arbitrary<string> {
  const piece = fc.stringMatching(/^[a-zA-Z0-9]{2,6}$/).map((rest) => TELLTALE + rest);
  // A URI with an `@` and then a `/` in its password reads as a host and a path.
  return fc
    .tuple(piece, fc.array(fc.tuple(fc.constantFrom(...PUNCTUATION[syntax]), piece), { maxLength: 2 }))
    .map((pieces) => pieces.flat(2).join(''))
    .filter((secret) => syntax !== 'uri' || !/@.*\//.test(secret));
}

/** The parts of a run event that hold the form, with that secret in it. */
export function planted({ text, place }: Form, secret: string) {
  const filled = text.replaceAll('§', () => secret);
  return {
    namespace: { inputs: [{ namespace: filled, name: 'orders' }] },
    message: { runFacets: { errorMessage: { message: filled, programmingLanguage: 'python' } } },
    query: { jobFacets: { sql: { query: filled } } },
    python: { jobFacets: { sourceCode: { language: 'python', sourceCode: filled } } },
    json: { runFacets: { custom: place === 'json' ? JSON.parse(filled) : null } },
  }[place];
}
