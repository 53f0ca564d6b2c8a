import { spell } from '#model';

const spelled = (rule: object, name: string, namespace = 's3://lake') =>
  spell([rule], 'dataset', { namespace, name });

test.each([
  ['load_20260101', 'load'],
  ['load_2026_01_01_full', 'load_full'],
  ['/out/2026/01/31', '/out'],
  ['report-2026-01-31T23:59:00Z.csv', 'report.csv'],
  ['extract_20260131235900', 'extract'],
  ['plan.outputs_1729097570970', 'plan.outputs'],
  ['2026-01-31_prices', 'prices'],
  ['20260131', '20260131'],
  ['account_20261341', 'account_20261341'],
  ['form_2052a', 'form_2052a'],
  ['id_920260131', 'id_920260131'],
])('stripping dates from %s gives %s', (name, expected) => {
  expect(spelled({ strip: ['dates'] }, name).name).toBe(expected);
});

test('stripping partitions cuts at the first key=value folder', () => {
  expect(spelled({ strip: ['partitions'] }, 'gl/balances/day=2026-01-01/unit=7/part-0.parquet').name).toBe(
    'gl/balances',
  );
});

test('a star takes what the pattern matched, and a rule leaves other names and kinds alone', () => {
  const rule = { namespace: 's3a://*', toNamespace: 's3://*', name: 'tmp_*_of_*', toName: '*.*' };
  expect(spelled(rule, 'tmp_a_of_b', 's3a://lake')).toEqual({ namespace: 's3://lake', name: 'a.b' });
  expect(spelled(rule, 'tmp_of_', 's3a://lake')).toEqual({ namespace: 's3a://lake', name: 'tmp_of_' });
  expect(spelled({ kind: 'job', case: 'upper' }, 'table').name).toBe('table');
});
