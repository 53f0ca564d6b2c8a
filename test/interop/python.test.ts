import { sharedServer } from '../support/server.js';
import { producer, received, trace } from './producer.js';

describe.each(['http', 'gzip', 'async'])('openlineage-python with the %s transport', (transport) => {
  const varve = sharedServer();
  beforeAll(async () => void (await (await producer('python')).run(varve, [transport])));

  test('both events are taken with no warning', async () => {
    const { types, warnings } = await received(varve);
    expect(types).toEqual({ 'total-payments': ['START', 'COMPLETE'] });
    expect(warnings).toEqual([]);
  });

  test("the START's input feeds the COMPLETE's output", async () => {
    expect((await varve.upstream('bank.marts.totals')).edges).toMatchObject([
      { from: 'bank.raw.payments', to: 'bank.marts.totals', via: 'total-payments', provisional: false },
    ]);
  });

  test('each field is traced to its source, and to the filter on the whole dataset', async () => {
    expect(await trace(varve, { name: 'bank.marts.totals', field: 'customer' })).toEqual([
      'bank.raw.payments.email > bank.marts.totals.customer (masking)',
      'bank.raw.payments.status > bank.marts.totals.customer (indirect)',
    ]);
    expect(await trace(varve, { name: 'bank.marts.totals', field: 'total' })).toEqual([
      'bank.raw.payments.amount > bank.marts.totals.total',
      'bank.raw.payments.status > bank.marts.totals.total (indirect)',
    ]);
  });

  test('the schema and the owner are recorded', async () => {
    expect((await varve.node('bank.marts.totals', 'fields { name type }')).fields).toEqual([
      { name: 'customer', type: 'text' },
      { name: 'total', type: 'numeric' },
    ]);
    expect(await varve.node('total-payments', 'observedOwners { name }')).toEqual({
      observedOwners: [{ name: 'team:trésorerie' }],
    });
  });
});
