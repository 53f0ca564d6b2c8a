import { sharedServer } from '../support/server.js';
import { parentsOf, producer, received } from './producer.js';

describe('Airflow with its OpenLineage provider', () => {
  const varve = sharedServer();
  let data: string;
  beforeAll(async () => {
    const airflow = await producer('airflow');
    data = `${airflow.folder}/data`;
    // A busy machine may need more than the 10 s after which the provider gives up on an event.
    await airflow.run(varve, [], { AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT: '120' });
  });

  test('the events of the DAG, its tasks and its query are taken with no warning', async () => {
    const { types, warnings, text } = await received(varve);
    expect(types).toEqual({
      // A DAG's START comes from the scheduler, and none runs here.
      payments: ['COMPLETE'],
      'payments.stage': ['START', 'COMPLETE'],
      'payments.load': ['START', 'COMPLETE'],
      'payments.total': ['START', 'COMPLETE'],
      'payments.total.query.1': ['START', 'COMPLETE'],
    });
    expect(warnings).toEqual([]);
    expect(text).not.toContain(varve.key);
  });

  test('the tasks form a chain from the delivered file to the last table', async () => {
    const { edges, gaps } = await varve.upstream({ namespace: 'sqlite://bank', name: 'totals' });
    expect(edges.map(({ from, via, to, provisional }) => [from, via, to, provisional]).sort()).toEqual([
      [`${data}/delivered.csv`, 'payments.stage', `${data}/staged.csv`, false],
      [`${data}/staged.csv`, 'payments.load', 'payments', false],
      ['payments', 'payments.total', 'totals', false],
    ]);
    expect(gaps).toEqual([`${data}/delivered.csv: NO_WRITER`]);
  });

  test.each(['stage', 'load', 'total'])('the task %s runs under its DAG, and has its owner', async (task) => {
    expect(await parentsOf(varve, `payments.${task}`)).toEqual(['runs under payments']);
    expect(await varve.node(`payments.${task}`, 'namespace observedOwners { name }')).toEqual({
      namespace: 'airflow',
      observedOwners: [{ name: 'treasury' }],
    });
  });

  test('a query runs under its task', async () => {
    expect(await parentsOf(varve, 'payments.total.query.1')).toEqual(['runs under payments.total']);
  });
});
