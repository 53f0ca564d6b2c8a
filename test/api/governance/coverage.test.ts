import { readFileSync } from 'node:fs';
import { signIn } from '../../support/access.js';
import type { Client } from '../../support/client.js';
import { freshEstate, titleOf } from '../../support/estate.js';
import { schema } from '../../support/events.js';
import { sharedServer } from '../../support/server.js';

const varve = sharedServer();

const FINDING = 'kind node { name field namespace } message uncertain';
const describeFinding = ({ kind, node, uncertain }) => `${kind} ${titleOf(node)}${uncertain ? ' ?' : ''}`;

function estate() {
  const e = freshEstate(varve);
  const coverage = async (fields: string, at?: object) =>
    (
      await varve.graphql(`query ($of: NodeRef!, $at: At) { coverage(of: $of, at: $at) { ${fields} } }`, {
        of: e.ref('report'),
        at,
      })
    ).coverage;
  return {
    ...e,
    coverage,
    owned: { parties: e.parties('Risk'), namespaces: [{ namespace: e.namespace, owners: [e.id('Risk')] }] },
    findings: async (at?: object) =>
      (await coverage(`findings { ${FINDING} }`, at)).findings.map(describeFinding),
    attest: (client: Client, variables: object = {}) =>
      client.graphql(
        'mutation ($of: NodeRef!, $at: At, $reviewBy: Instant) { attest(of: $of, at: $at, reviewBy: $reviewBy, statement: "Walked through") { current } }',
        { of: e.ref('report'), ...variables },
      ),
  };
}

test('coverage counts each share with its denominator, and lists gaps and unowned nodes', async () => {
  const { apply, parties, id, term, dataset, job, run, coverage, findings } = estate();
  const owners = [id('Risk')];
  await varve.send(run({ job: 'etl', at: '2026-01-05', inputs: ['source'], outputs: ['vague'] }));
  await apply('m', {
    parties: parties('Risk'),
    terms: [term('good'), term('draft', { status: 'draft' })],
    datasets: [
      dataset('source', { origin: true, owners }),
      dataset('vague', { owners }),
      dataset('report', {
        type: 'report',
        fields: [
          { name: 'exact', owners, terms: [id('good')] },
          { name: 'coarse', terms: [id('draft')] },
          'half',
          'typed',
        ],
      }),
    ],
    jobs: [
      job(
        'file',
        [
          'source.x > report.exact',
          'vague.x > report.coarse',
          'source.x > report.half',
          'mystery.x > report.half',
          'source.x > report.unlisted',
        ],
        { owners },
      ),
    ],
  });
  const shares = ['traced', 'tracedExactly', 'owned', 'defined', 'attested', 'upstreamOwned'];
  const found = await coverage(
    `${shares.map((share) => `${share} { count total }`).join(' ')} origins { origin count total } fields { node { field } tracing }`,
  );
  expect(shares.map((share) => `${found[share].count}/${found[share].total}`)).toEqual([
    '3/5',
    '2/5',
    '1/5',
    '1/5',
    '0/5',
    '3/5',
  ]);
  expect(found.origins.map(({ origin, count, total }) => `${origin} ${count}/${total}`)).toEqual([
    'OBSERVED 1/4',
    'DECLARED 0/4',
    'SCANNED 0/4',
    'MODELED 3/4',
  ]);
  expect(found.fields.map(({ node, tracing }) => `${node.field} ${tracing}`)).toEqual([
    'exact EXACT',
    'coarse COARSE',
    'half UNTRACED',
    'typed UNTRACED',
    'unlisted EXACT',
  ]);
  expect(await findings()).toEqual([
    'GAP mystery',
    'GAP report.typed',
    'UNOWNED etl',
    'UNOWNED mystery',
    'UNOWNED report',
  ]);
});

test('a circle that nothing feeds is not traced', async () => {
  const { apply, owned, job, coverage, findings } = estate();
  await apply('m', {
    ...owned,
    jobs: [job('there', ['a.x > b.x']), job('back', ['b.x > a.x']), job('file', ['a.x > report.x'])],
  });
  expect((await coverage('traced { count total }')).traced).toEqual({ count: 0, total: 1 });
  expect(await findings()).toEqual(['GAP report.x']);
});

test('models that disagree, and a run after a retirement, are findings', async () => {
  const { apply, owned, dataset, run, namespace, findings } = estate();
  await apply('m', {
    ...owned,
    datasets: [dataset('a', { origin: true, type: 'table' })],
    jobs: [{ namespace, name: 'j', retired: '2026-02-01' }],
  });
  await apply('other', { datasets: [dataset('a', { type: 'file-feed' })] });
  await varve.send(run({ job: 'j', at: '2026-03-01', inputs: ['a'], outputs: ['report'] }));
  expect(await findings()).toEqual(['RAN_AFTER_RETIREMENT j', 'DISAGREEMENT a']);
});

test("two models that differ on a field's type get a warning, and a finding", async () => {
  const { apply, owned, dataset, job, findings, id } = estate();
  await apply('m', {
    ...owned,
    datasets: [dataset('a', { origin: true, fields: [{ name: 'x', type: 'int' }] })],
    jobs: [job('j', ['a > report'])],
  });
  const { warnings } = await apply('other', {
    datasets: [dataset('a', { fields: [{ name: 'x', type: 'text' }] })],
  });
  expect(warnings.map(({ message }) => message)).toEqual([
    expect.stringContaining(`${id('m')} gives x the type int`),
  ]);
  expect(await findings()).toEqual(['DISAGREEMENT a']);
});

test('a report with no known lines does not pass in silence, and a job is no report', async () => {
  const { apply, owned, policy, id, dataset, job, findings, ref } = estate();
  await apply('m', {
    ...owned,
    policies: [policy('Rule', { checks: [{ require: 'term', of: 'fields' }] })],
    datasets: [dataset('a', { origin: true }), dataset('report', { type: 'report', policies: [id('Rule')] })],
    jobs: [job('file', ['a > report'])],
  });
  expect(await findings()).toEqual(['GAP report', 'CHECK_VIOLATED report']);
  await expect(
    varve.graphql('query ($of: NodeRef!) { coverage(of: $of) { truncated } }', { of: ref('file') }),
  ).rejects.toThrow('"file" is a job');
});

describe('checks', () => {
  test('a required steward, term and control each name the node that lacks it', async () => {
    const { apply, owned, policy, id, term, dataset, job, findings } = estate();
    const checks = [
      { require: 'owner', role: 'steward' },
      { require: 'term', of: 'fields', critical: true },
      { require: 'control', of: 'upstream', types: ['manual-process'] },
    ];
    const model = (mended: boolean) => ({
      ...owned,
      terms: [term('t')],
      policies: [policy('Rule', { checks })],
      datasets: [
        dataset('a', { origin: true }),
        dataset('report', {
          policies: [id('Rule')],
          owners: mended ? [{ party: id('Risk'), role: 'steward' }] : [],
          fields: [{ name: 'x', critical: true, terms: mended ? [id('t')] : [] }, 'y'],
        }),
      ],
      jobs: [
        job('type-in', ['a > report'], {
          type: 'manual-process',
          control: mended ? { performer: id('Risk'), frequency: 'daily', description: 'Checked' } : null,
        }),
      ],
    });
    await apply('m', model(false));
    await apply('m', { ...model(true), validFrom: '2026-06-01' });
    expect(await findings({ asOf: '2026-05-31' })).toEqual([
      'CHECK_VIOLATED report',
      'CHECK_VIOLATED report.x',
      'CHECK_VIOLATED type-in',
    ]);
    expect(await findings()).toEqual([]);
  });

  test('a class that reaches a forbidden namespace is found with its path, though no report is there', async () => {
    const { apply, policy, id, dataset, namespace } = estate();
    const open = `open://${id('bucket')}`;
    const field = (space: string, name: string, column: string) => ({
      dataset: { namespace: space, name },
      field: column,
    });
    await apply('m', {
      policies: [policy('PII', { propagates: 'downstream', checks: [{ forbid: 'open://*' }] })],
      datasets: [dataset('a', { fields: [{ name: 'pii', policies: [id('PII')] }] })],
      jobs: [
        {
          ...{ namespace, name: 'export' },
          mappings: [
            { from: field(namespace, 'a', 'pii'), to: field(open, 'leak', 'name') },
            { from: field(namespace, 'a', 'pii'), to: field(open, 'leak', 'hash'), masking: true },
          ],
        },
        {
          namespace,
          name: 'dump',
          inputs: [{ dataset: { namespace, name: 'a' } }],
          outputs: [{ dataset: { namespace: open, name: 'dump' } }],
        },
      ],
    });
    const all = (await varve.graphql(`{ findings(first: 1000) { items { ${FINDING} } } }`)).findings.items;
    expect(all.filter(({ node }) => node.namespace === open).map(({ message }) => message)).toEqual([
      `PII: it must not reach ${open}, and may do by a › pii → dump.`,
      `PII: it must not reach ${open}, and does by a › pii → leak › name.`,
    ]);
  });

  test('a required facet is missed once its producer stops sending it', async () => {
    const { apply, owned, policy, id, dataset, job, run, findings } = estate();
    const checks = [
      { require: 'facet', facet: 'schema', of: 'upstream', kind: 'dataset' },
      { require: 'facet', facet: 'nominalTime', of: 'upstream', kind: 'job' },
    ];
    await apply('m', {
      ...owned,
      policies: [policy('Rule', { checks })],
      datasets: [dataset('a', { origin: true }), dataset('report', { policies: [id('Rule')] })],
      jobs: [job('file', ['b > report'])],
    });
    const a = { name: 'a', facets: schema('x') };
    const runFacets = { nominalTime: { nominalStartTime: '2026-02-01T00:00:00Z' } };
    await varve.send(
      run({
        job: 'j',
        at: '2026-02-01',
        inputs: [a],
        outputs: [{ name: 'b', facets: schema('x') }],
        runFacets,
      }),
      run({ job: 'j', at: '2026-03-01', inputs: [a], outputs: ['b'] }),
    );
    expect(await findings({ asOf: '2026-02-15' })).toEqual([]);
    expect(await findings()).toEqual(['CHECK_VIOLATED b', 'CHECK_VIOLATED j']);
  });

  test('one that could never fail is refused', async () => {
    const { apply, policy } = estate();
    const checks = [
      {},
      { require: 'facet' },
      { require: 'control', of: 'fields' },
      { forbid: 'x', of: 'upstream' },
      { require: 'term', days: 3 },
      { require: 'attestation', days: '1y' },
    ];
    const { problems } = await apply('m', { policies: [policy('P', { checks })] }).catch((error) => error);
    expect(
      problems.map(({ path, message }) => `${path.replace('policies[0].checks', '')}: ${message}`),
    ).toEqual([
      '[0]: needs either "require" or "forbid"',
      '[1].facet: is required',
      '[2].require: must be owner or term with "of: fields"',
      '[3].of: goes with "require" only',
      '[4].days: goes with "require: attestation" only',
      '[5].days: must be a whole number of days, from 1 to 99999',
    ]);
  });

  test('the starter checks for BCBS 239 and DORA apply, and find what a bare report lacks', async () => {
    const { apply, dataset, job, coverage } = estate();
    for (const name of ['bcbs-239', 'dora'])
      await varve.apply(readFileSync(`examples/checks/${name}.yaml`, 'utf8'));
    await apply('m', {
      datasets: [dataset('report', { policies: ['bcbs-239', 'dora'], fields: ['x'] })],
      jobs: [job('adjust', ['a > report'], { type: 'manual-process' })],
    });
    const { findings } = await coverage('findings { policy { id } node { name field } }');
    expect(
      new Set(
        findings.filter(({ policy }) => policy).map(({ policy, node }) => `${policy.id} ${titleOf(node)}`),
      ),
    ).toEqual(
      new Set([
        'bcbs-239 a',
        'bcbs-239 adjust',
        'bcbs-239 report',
        'bcbs-239 report.x',
        'dora a',
        'dora adjust',
        'dora report',
      ]),
    );
  });
});

describe('an attestation', () => {
  async function attested() {
    const e = estate();
    const nightly = (at: string, input = 'a') =>
      e.run({ job: 'j', at, inputs: [input], outputs: [{ name: 'report', facets: schema('x') }] });
    await e.apply('m', { ...e.owned, datasets: ['a', 'b'].map((name) => e.dataset(name, { origin: true })) });
    await varve.send(nightly('2026-02-01'));
    const owner = await signIn(varve, e.id('ann'), { roles: ['VIEWER'], parties: [e.id('Risk')] });
    const before = (await varve.store()).commit;
    await e.attest(owner, { at: { asOf: '2026-03-31' }, reviewBy: '2026-09-30' });
    const standing = async (asOf: string) => {
      const { attestation, attested: share } = await e.coverage(
        'attested { count } attestation { changes { change category before after } }',
        { asOf },
      );
      return [
        share.count,
        ...(attestation?.changes ?? [])
          .filter(({ category }) => category !== 'OWNER')
          .map(({ change, category }) => `${change} ${category}`),
      ];
    };
    return { ...e, nightly, owner, before, standing };
  }

  test('stays current while jobs merely run again, until its review date passes', async () => {
    const { nightly, standing, findings, node, id, before } = await attested();
    await varve.send(nightly('2026-04-02'), nightly('2026-05-02'), nightly('2026-01-15'));
    expect([
      await standing('2026-03-30'),
      await standing('2026-03-31'),
      await standing('2026-09-30'),
      await standing('2026-10-01'),
    ]).toEqual([[0], [1], [1], [0]]);
    expect([await findings({ asOf: '2026-09-30' }), await findings({ asOf: '2026-10-01' })]).toEqual([
      [],
      ['REVIEW_OVERDUE report'],
    ]);
    expect(
      await node(
        'report',
        'attestation { at { asOf commit } party { name } recordedBy { actor reason kind } }',
      ),
    ).toEqual({
      attestation: {
        at: { asOf: '2026-03-31T23:59:59.999999Z', commit: before },
        party: { name: 'Risk' },
        recordedBy: { actor: id('ann'), reason: 'Walked through', kind: 'ATTESTATION' },
      },
    });
    expect(await node('report', 'attestation { current }', { asOf: '2026-04-01', commit: before })).toEqual({
      attestation: null,
    });
  });

  test('goes stale when a run changes the upstream, until it is made again', async () => {
    const { nightly, standing, findings, attest, owner } = await attested();
    await varve.send(nightly('2026-05-01', 'b'));
    expect(await standing('2026-04-30')).toEqual([1]);
    expect(await standing('2026-05-01')).toEqual([
      0,
      'REMOVED NODE',
      'ADDED NODE',
      'REMOVED EDGE',
      'ADDED EDGE',
    ]);
    expect(await findings({ asOf: '2026-05-01' })).toEqual(['ATTESTATION_STALE report']);
    await attest(owner, { at: { asOf: '2026-05-10' } });
    expect([(await standing('2026-05-09'))[0], await standing('2026-05-10')]).toEqual([0, [1]]);
  });

  test('goes stale when its own moment is corrected, and not by a change elsewhere', async () => {
    const { apply, dataset, job, term, id, standing } = await attested();
    await apply('elsewhere', { jobs: [job('onward', ['report > archive'])] });
    expect(await standing('2026-03-31')).toEqual([1]);
    await apply('meaning', { terms: [term('t')], datasets: [dataset('a', { terms: [id('t')] })] });
    expect(await standing('2026-03-31')).toEqual([0, 'ADDED TERM']);
  });

  test("does not pass to another party by an event's alias", async () => {
    const { attest, id, owner, apply, parties, dataset, datasetEvent, ref } = await attested();
    await apply('more', { parties: parties('Kim'), datasets: [dataset('mine', { owners: [id('Kim')] })] });
    await varve.send(
      datasetEvent('2026-02-01', {
        name: 'mine',
        facets: { symlinks: { identifiers: [{ ...ref('report'), type: 'TABLE' }] } },
      }),
    );
    const kim = await signIn(varve, id('kim'), { roles: ['VIEWER'], parties: [id('Kim')] });
    await expect(attest(kim)).rejects.toThrow('no model gives it one under all its names');
    await apply('typed', { datasets: [dataset('report', { type: 'report' })] });
    await expect(attest(kim)).rejects.toThrow(`does not belong to ${id('Risk')}`);
    expect(await attest(owner)).toEqual({ attest: { current: true } });
  });

  test('is for members of an owner alone, in person, and of a moment that has come', async () => {
    const { attest, id, owner, apply, parties, dataset, run } = await attested();
    await apply('more', {
      parties: [...parties('Stewards'), { id: id('etl'), name: 'ETL', knownAs: [id('etl')] }],
      datasets: [dataset('report', { owners: [{ party: id('Stewards'), role: 'steward' }] })],
    });
    await varve.send(
      run({
        job: 'k',
        at: '2026-02-01',
        outputs: [{ name: 'report', facets: { ownership: { owners: [{ name: id('etl') }] } } }],
      }),
    );
    const outsider = await signIn(varve, id('bob'), {
      roles: ['MODELER', 'APPROVER'],
      parties: [id('Stewards'), id('etl')],
    });
    for (const client of [outsider, varve])
      await expect(attest(client)).rejects.toThrow(`does not belong to ${id('Risk')}`);
    await expect(
      attest(await signIn(varve, id('ci'), { roles: ['VIEWER'], actsFor: id('ann') })),
    ).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await expect(attest(owner, { at: { asOf: '2200-01-01' } })).rejects.toThrow('has not come');
    await expect(attest(owner, { at: { asOf: '2020-01-01' } })).rejects.toThrow('nothing to attest');
    await expect(attest(owner, { reviewBy: '2026-01-01' })).rejects.toThrow('reviewBy must be after');
  });
});
