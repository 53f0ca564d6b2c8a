import { parseConnectionUrl } from '../../libs/ledger/src/database/connection-url.js';

const placesIn = (url: string, variables = {}) =>
  parseConnectionUrl(url, variables).endpoints.map(({ address, port }) => `${address} ${port}`);

test.each([
  ['postgres://', ['localhost 5432']],
  ['postgres://u@a,b:6432,[::1]:7/db', ['a 5432', 'b 6432', '::1 7']],
  ['postgres://%2Frun%2Fpostgresql/db', ['/run/postgresql 5432']],
  ['postgres://u@/db?host=a,b&port=6432', ['a 6432', 'b 6432']],
])('%s names its hosts', (url, places) => expect(placesIn(url)).toEqual(places));

test("libpq's variables fill in what the URL leaves out", () => {
  const variables = { PGPORT: '6432', PGUSER: 'other', PGSSLMODE: 'require' };
  expect(placesIn('postgres://a', variables)).toEqual(['a 6432']);
  expect(parseConnectionUrl('postgres://u@a', variables).parameters).toMatchObject({
    user: 'u',
    sslmode: 'require',
  });
});

test.each([
  ['postgres://u:hunter/2@a/db', 'a port must be a number from 1 to 65535. In a password, write / as %2F'],
  ['postgres://u:hunter%@a/db', 'password has a % that begins no escape. Write it as %25'],
  ['postgres://a,b/db?port=1,2,3', 'port must have one number, or one for each host'],
  [
    'postgres://a/db?channel_binding=require',
    'channel_binding must be one of disable, prefer, since the driver cannot insist on it',
  ],
])('%s is refused, with no part of its password', (url, message) =>
  expect(() => placesIn(url)).toThrow(new Error(`DATABASE_URL: ${message}`)),
);
