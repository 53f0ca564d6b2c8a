import { readSettings } from '#server';

test('every wrong setting is named at once', () => {
  const wrong = { DATABASE_URL: 'mysql://db', VARVE_TIME_ZONE: 'Berlin', VARVE_MAX_BODY_MB: 'lots' };
  expect(() => readSettings(wrong)).toThrow(
    /^DATABASE_URL: .*\nVARVE_TIME_ZONE: "Berlin" .*\nVARVE_MAX_BODY_MB: .*$/,
  );
});

test('an empty variable counts as unset', () => {
  expect(readSettings({ DATABASE_URL: '', VARVE_MAX_BODY_MB: '', VARVE_TIME_ZONE: '' })).toMatchObject({
    databaseUrl: undefined,
    maxBodyBytes: 32 * 1024 * 1024,
    timeZone: undefined,
  });
});
