import { freshEvents } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();

async function timeline(of: object, direction = 'UPSTREAM', at = {}) {
  const { timeline } = await varve.graphql(
    `query ($of: NodeRef!, $direction: Direction!, $at: At) {
      timeline(of: $of, direction: $direction, at: $at) { items { at added removed changed } }
    }`,
    { of, direction, at },
  );
  return timeline.items.map(
    ({ at, added, removed, changed }) => `${at.slice(0, 10)} +${added} -${removed} ~${changed}`,
  );
}

async function evidence(variables: object) {
  const { edgeEvidence } = await varve.graphql(
    `query ($from: NodeRef!, $to: NodeRef!, $via: NodeRef, $at: At, $lookback: Int) {
      edgeEvidence(from: $from, to: $to, via: $via, at: $at, lookback: $lookback) {
        edge { ended } mappings { from to } claims { origin sourceName writtenBy { kind } } runs { lastEventAt }
      }
    }`,
    variables,
  );
  return (
    edgeEvidence && {
      ...edgeEvidence,
      runs: edgeEvidence.runs.map(({ lastEventAt }) => lastEventAt.slice(0, 10)),
    }
  );
}

const mapped = (namespace: string, name: string, source: string, field: string) => ({
  name,
  facets: { columnLineage: { fields: { total: { inputFields: [{ namespace, name: source, field }] } } } },
});

test('a timeline has what changes upstream only while a path leads there', async () => {
  const { run, ref } = freshEvents();
  await varve.send(
    run({ job: 'fill', at: '2025-01-01', inputs: ['x'], outputs: ['old'] }),
    run({ job: 'report', at: '2025-02-01', inputs: ['old'], outputs: ['out'] }),
    run({ job: 'fill', at: '2025-03-01', inputs: ['y'], outputs: ['old'] }),
  );
  const { commit } = await varve.store();
  await varve.send(
    run({ job: 'report', at: '2025-04-01', inputs: ['new'], outputs: ['out'] }),
    run({ job: 'fill', at: '2025-05-01', inputs: ['z'], outputs: ['old'] }),
    run({ job: 'report', at: '2025-06-01', inputs: ['failed'], outputs: ['out'], type: 'FAIL' }),
  );
  const all = ['2025-04-01 +1 -2 ~0', '2025-03-01 +1 -1 ~0', '2025-02-01 +2 -0 ~0'];
  expect(await timeline(ref('out'))).toEqual(all);
  expect(await timeline(ref('out'), 'UPSTREAM', { asOf: '2020-01-01' })).toEqual(all);
  expect(await timeline(ref('out'), 'UPSTREAM', { commit })).toEqual(all.slice(1));
  expect(await timeline(ref('report'))).toEqual(all);
  expect(await timeline(ref('y'), 'DOWNSTREAM')).toEqual([
    '2025-05-01 +0 -1 ~0',
    '2025-04-01 +0 -1 ~0',
    '2025-03-01 +2 -0 ~0',
  ]);
});

test('new mappings change their own edge, and not the others of the job', async () => {
  const { run, ref, namespace } = freshEvents();
  await varve.send(
    run({
      job: 'sum',
      at: '2025-01-01',
      inputs: ['a', 'b'],
      outputs: [mapped(namespace, 'out', 'a', 'net')],
    }),
    run({
      job: 'sum',
      at: '2025-02-01',
      inputs: ['a', 'b'],
      outputs: [mapped(namespace, 'out', 'a', 'gross')],
    }),
  );
  expect(await timeline(ref('out'))).toEqual(['2025-02-01 +0 -0 ~1', '2025-01-01 +2 -0 ~0']);
});

test('an edge’s evidence is its own claims, mappings and runs, at the moment asked for', async () => {
  const { run, ref, namespace } = freshEvents();
  const outputs = [mapped(namespace, 'out', 'a', 'net')];
  await varve.send(
    run({ job: 'sum', at: '2025-01-01', inputs: ['a'], outputs }),
    run({ job: 'sum', at: '2025-01-02', inputs: ['other'], outputs: ['elsewhere'] }),
    run({ job: 'sum', at: '2025-01-03', inputs: ['a'], outputs }),
    run({ job: 'sum', at: '2025-02-01', inputs: ['b'], outputs: ['out'] }),
  );
  const ends = { from: ref('a'), to: ref('out'), via: ref('sum') };
  expect(await evidence({ ...ends, at: { asOf: '2025-01-02' } })).toEqual({
    edge: { ended: false },
    mappings: [{ from: 'net', to: 'total' }],
    claims: [{ origin: 'OBSERVED', sourceName: 'sum', writtenBy: { kind: 'INTAKE' } }],
    runs: ['2025-01-01'],
  });
  expect(await evidence(ends)).toBeNull();
  expect(await evidence({ ...ends, at: { asOf: '2025-02-10' }, lookback: 30 })).toMatchObject({
    edge: { ended: true },
    runs: ['2025-01-03', '2025-01-01'],
  });
  await expect(evidence({ ...ends, to: ref('out', 'total') })).rejects.toThrow("Name the fields' datasets");
});
