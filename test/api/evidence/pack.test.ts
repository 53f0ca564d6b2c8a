import { openPack } from '#evidence';
import { pdfOf } from '../../../libs/evidence/src/pdf/pdf.js';
import { noticesOf } from '../../../libs/evidence/src/gather/notices.js';
import { provOf } from '../../../libs/evidence/src/render/prov.js';
import { tablesOf } from '../../../libs/evidence/src/render/tables.js';
import { freshEstate } from '../../support/estate.js';
import { packOf, pagesOf, runsOf, sheetsOf } from '../../support/evidence.js';
import { filedReport } from '../../support/filed-report.js';
import { sharedServer } from '../../support/server.js';
import { FORMULAS, LONG_NAME, SCRIPTS, wideReport } from '../../support/wide-report.js';

const varve = sharedServer();

const namesIn = ({ nodes }) => nodes.map(({ name }) => name);
const named = ({ nodes }, name: string) => nodes.find((node) => node.name === name);

async function expectTidy(pdf: Buffer) {
  for (const [index, runs] of (await runsOf(pdf)).entries()) {
    const outside = runs.filter(({ x, y, width }) => x < 39 || x + width > 803 || y < 14 || y > 580);
    const overlapping = runs.filter((a, at) =>
      runs
        .slice(0, at)
        .some(
          (b) =>
            Math.abs(a.y - b.y) < 0.8 * Math.min(a.height, b.height) &&
            Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x) > 1.5,
        ),
    );
    expect({ page: index + 1, outside, overlapping }).toEqual({
      page: index + 1,
      outside: [],
      overlapping: [],
    });
  }
}

describe('the pack of a corrected filing', () => {
  let report: Awaited<ReturnType<typeof filedReport>>;
  let pack: Awaited<ReturnType<typeof packOf>>;
  let correction: number;

  beforeAll(async () => {
    report = await filedReport(varve);
    correction = await report.correct();
    await report.owner.graphql(
      'mutation ($filing: ID!) { resolveRestatement(filing: $filing, outcome: IMMATERIAL, reason: "Same prices") { state } }',
      { filing: report.filing },
    );
    pack = await packOf(report.owner, { filing: String(report.filing) });
  });

  test('has both views, and the correction with who made, approved and resolved it', () => {
    const { asKnownThen, asKnownNow, corrections, commits, filing, question } = pack.dossier;
    const common = ['adjust', 'draft', 'fetch', 'old-rates', 'rates', 'sign-off', 'staged', 'trial'];
    expect([namesIn(asKnownThen), namesIn(asKnownNow)]).toEqual([
      ['report', 'A', ...common],
      ['report', 'B', ...common],
    ]);
    expect(question).toMatchObject({
      filing: report.filing,
      asOf: '2026-04-08T23:59:59.999999Z',
      commit: report.filing - 1,
      lookback: 98,
    });
    expect(filing).toMatchObject({ state: 'IMMATERIAL', party: { name: 'Risk' }, reconstructed: false });
    expect(corrections).toMatchObject([
      { commit: correction, resolution: { outcome: 'IMMATERIAL', commit: question.nowCommit } },
    ]);
    expect(corrections[0].differences).toContainEqual(
      expect.objectContaining({
        change: 'ADDED',
        category: 'EDGE',
        after: expect.stringContaining('from B'),
      }),
    );
    expect(commits.find(({ number }) => number === correction)).toMatchObject({
      author: report.id('bob'),
      approver: report.id('cyd'),
      review: 'APPROVED',
      reason: 'B was the vendor all along',
    });
  });

  test('describes each source, flow, line and manual step', () => {
    const then = pack.dossier.asKnownThen;
    expect(named(then, 'A')).toMatchObject({
      ...{ system: 'Vendor', origins: ['MODELED'], declaredOrigin: true, gap: null },
      owners: [{ party: { name: 'Ledger' }, role: 'owner' }],
      terms: [{ id: report.id('Balance'), field: 'bal' }],
    });
    expect(named(then, 'report').policies).toMatchObject([
      { id: report.id('Confidential'), through: 'UPSTREAM', from: { name: 'A' } },
    ]);
    expect(named(then, 'rates')).toMatchObject({ origins: ['OBSERVED'], gap: 'NO_WRITER', owners: [] });
    expect(named(then, 'sign-off')).toMatchObject({
      manual: true,
      controls: [{ performer: { name: 'Risk' }, frequency: 'quarterly' }],
    });
    const from = (name: string, account = then) =>
      account.edges.find((edge) => edge.from === named(account, name).id);
    expect(from('old-rates')).toMatchObject({ ended: true, validTo: '2026-02-10T00:00:00.000000Z' });
    expect([from('draft').provisional, from('rates').provisional]).toEqual([true, false]);
    expect(from('B', pack.dossier.asKnownNow).commits).toEqual([correction]);
    const traces = then.lines.map(({ name, trace }) => [
      name,
      trace.map((at) => then.steps[at]).map((step) => `${step.from.name}.${step.from.field} ${step.start}`),
    ]);
    expect(traces).toEqual([
      [
        'total',
        [
          'staged.amount null',
          'A.bal ORIGIN',
          'draft.null NO_WRITER',
          'old-rates.null NO_WRITER',
          'rates.null NO_WRITER',
        ],
      ],
      ['note', []],
    ]);
    expect(then.coverage).toMatchObject({ owned: { count: 2, total: 2 }, traced: { count: 0, total: 2 } });
  });

  test('its PDF opens with what matters, numbers its pages and tells both views', async () => {
    const pages = await pagesOf(pack.files['evidence.pdf']);
    for (const text of [
      '1 correction since it was filed',
      'as immaterial',
      '2026-04-08 23:59 UTC',
      `commit ${report.filing - 1},`,
      'Bypassed review.',
      '=R-17',
    ])
      expect(pages[0]).toContain(text);
    pages.forEach((page, index) =>
      expect(page).toContain(`BYPASSED REVIEW Page ${index + 1} of ${pages.length}`),
    );
    for (const text of [
      report.id('bob'),
      `Approved by ${report.id('cyd')}`,
      'B was the vendor all along',
      'Same prices',
    ])
      expect(pages[1]).toContain(text);
    const startOf = (part: string) => Number(new RegExp(`\\d\\. ${part} page (\\d+)`).exec(pages[0])![1]) - 1;
    const [filed, now] = [
      pages.slice(startOf('As filed'), startOf('As now known')).join(),
      pages.slice(startOf('As now known'), startOf('Approvals and proof')).join(),
    ];
    for (const text of [
      'A › bal',
      'Field bal is Balance: Of Balance.',
      'Owner: Ledger',
      'A second person agrees the totals.',
      'REMOVED',
      'Provisional',
    ])
      expect(filed).toContain(text);
    expect([filed.includes('B › bal'), now.includes('B › bal'), now.includes('A › bal')]).toEqual([
      false,
      true,
      false,
    ]);
    await expectTidy(pack.files['evidence.pdf']);
  });

  test('its workbook has both views in full', async () => {
    const sheets = await sheetsOf(pack.files['evidence.xlsx']);
    const sources = (view: string) =>
      sheets.Sources.filter((row) => row[0] === view)
        .map((row) => row[3])
        .sort();
    expect([sources('As filed'), sources('As now known')]).toEqual([
      namesIn(pack.dossier.asKnownThen).sort(),
      namesIn(pack.dossier.asKnownNow).sort(),
    ]);
    expect(sheets.Corrections[1].slice(2, 6)).toEqual([
      report.id('bob'),
      `Approved by ${report.id('cyd')}`,
      'B was the vendor all along',
      expect.stringMatching(/^Immaterial.*Same prices$/),
    ]);
  });

  test('its PROV has a bundle a view, whose relations name declared records of the right kinds', () => {
    const ENDS = {
      wasDerivedFrom: { generatedEntity: 'entity', usedEntity: 'entity', activity: 'activity' },
      used: { activity: 'activity', entity: 'entity' },
      wasGeneratedBy: { entity: 'entity', activity: 'activity' },
      wasAttributedTo: { entity: 'entity', agent: 'agent' },
      wasAssociatedWith: { activity: 'activity', agent: 'agent' },
    };
    const { bundle, ...top } = pack.prov;
    const bundles = Object.keys(bundle).map((id) => bundle[id]);
    for (const { prefix, entity, activity, agent, ...relations } of [top, ...bundles]) {
      const declared = { entity, activity, agent };
      for (const id of Object.keys({ ...entity, ...activity, ...agent })) expect(id).toMatch(/^id:[\w-]+$/);
      expect(Object.keys(prefix)).toEqual(['varve', 'id']);
      for (const [kind, records] of Object.entries<object>(relations))
        for (const record of Object.values(records))
          for (const [end, of] of Object.entries<string>(ENDS[kind]))
            expect(declared[of]).toHaveProperty([record[`prov:${end}`]]);
    }
    expect(JSON.stringify(pack.prov)).not.toMatch(/":(null|\[\])/);
    expect(Object.keys(bundle).map((id) => top.entity[id]['prov:label'])).toEqual([
      'As filed',
      'As now known',
    ]);
    const feeding = ({ entity, wasDerivedFrom }) =>
      Object.keys(wasDerivedFrom).map((id) => entity[wasDerivedFrom[id]['prov:usedEntity']]['prov:label']);
    expect(bundles.map((one) => feeding(one).filter((name) => /^[AB]$/.test(name)))).toEqual([['A'], ['B']]);
    expect(Object.values(top.wasDerivedFrom)).toMatchObject([{ 'prov:activity': `id:commit-${correction}` }]);
  });

  test('every notice is on every rendering, and all of them fit the first page', async () => {
    const { dossier } = pack;
    const flawed = {
      ...dossier,
      filing: { ...dossier.filing, reconstructed: true, reference: LONG_NAME },
      asKnownNow: { ...dossier.asKnownNow, truncated: true },
    };
    const commits = Array.from({ length: 40 }, (_, index) => ({
      ...dossier.commits[0],
      number: 100_000 + index,
      review: index % 2 ? 'BYPASSED' : 'UNREVIEWED',
    }));
    const notices = noticesOf(flawed, commits, true);
    expect(notices.map(({ kind }) => kind)).toEqual([
      'SIMULATED',
      'RECONSTRUCTED',
      'TRUNCATED',
      'BYPASSED_REVIEW',
      'UNREVIEWED',
    ]);
    const worst = {
      ...flawed,
      notices,
      question: { ...dossier.question, report: { name: LONG_NAME, namespace: LONG_NAME } },
    };
    const pdf = await pdfOf(worst);
    for (const rendering of [
      (await pagesOf(pdf))[0],
      JSON.stringify(tablesOf(worst)[0]),
      JSON.stringify(provOf(worst)),
    ])
      for (const { message } of notices) expect(rendering).toContain(message);
    await expectTidy(pdf);
  });

  test('the same question at the same commits has the same answer, whatever came since', async () => {
    await report.apply('later', { datasets: [report.dataset('B', { system: 'Elsewhere' })] });
    const { body } = await varve
      .post('/api/v1/evidence/recheck')
      .send({ question: pack.dossier.question, size: 1 })
      .expect(200);
    expect(JSON.stringify(body.dossier)).toBe(JSON.stringify(pack.dossier));
  });
});

test('a report at a moment shows the corrections since, and nothing that is only proposed', async () => {
  const { ref, filing, correct } = await filedReport(varve);
  const correction = await correct();
  const { dossier } = await packOf(varve, {
    report: ref('report'),
    at: { asOf: '2026-03-31', commit: filing },
  });
  expect(dossier).toMatchObject({
    filing: null,
    corrections: [{ commit: correction, resolution: null }],
    question: { lookback: 38, commit: filing },
  });
  expect(namesIn(dossier.asKnownThen)).not.toContain('old-rates');

  const other = await filedReport(varve);
  const proposal = await other.propose();
  const late = await packOf(varve, { filing: await other.file('2026-04-10') });
  expect([namesIn(late.dossier.asKnownNow).includes('B'), late.dossier.corrections]).toEqual([false, []]);
  const pages = await pagesOf(late.files['evidence.pdf']);
  expect(pages[0]).toContain('Reconstructed. This filing is pinned');
  expect(pages.join()).not.toMatch(/\bas filed/i);
  await varve
    .post('/api/v1/evidence')
    .send({ report: other.ref('report'), at: { proposal: proposal.id } })
    .expect(400, /at: .*proposal/);
});

test.each([
  [{}, 400, /report: give/],
  [[], 400, /The body/],
  [{ filing: 'x' }, 400, /filing: /],
  [{ filing: 1, lookback: 3 }, 400, /lookback/],
  [{ filing: 999_999 }, 404, /No filing 999999/],
  [{ report: { name: 'nowhere' } }, 404, /named .{1,2}nowhere/],
  [{ report: { name: 'x' }, at: { asOf: 'March' } }, 400, /at\.asOf: /],
  [{ report: { name: 'x' }, at: { commit: 999_999 } }, 404, /no commit 999999/],
  [{ report: { name: 'x' }, lookback: -1 }, 400, /lookback: /],
])('%j is refused', (body, status, message) =>
  varve.post('/api/v1/evidence').send(body).expect(status, message),
);

test('300 sources with awkward names stay readable, and stay text', async () => {
  const { namespace, id, apply } = freshEstate(varve);
  const { report, model } = wideReport(namespace, id('treasury'));
  await apply('wide', model);
  const { zip, files, headers, dossier, prov } = await packOf(varve, { report, at: { asOf: '2026-03-31' } });
  expect(headers['content-disposition']).toBe(
    `attachment; filename="evidence-Q1-2026-2026-03-31-at-${dossier.question.nowCommit}.zip"`,
  );
  expect(openPack(zip, null).dossier.asKnownThen.nodes).toHaveLength(365);

  const pages = await pagesOf(files['evidence.pdf']);
  const text = pages.join(' ');
  for (const name of [
    ...Object.values(SCRIPTS),
    ...FORMULAS,
    'bell[U+0007] turn[U+202E]ed',
    '[U+13000]',
    'The end.',
    'WEND',
  ])
    expect(text).toContain(name);
  for (const { name } of model.datasets.slice(18, 330)) expect(text).toContain(name);
  expect(text).toMatch(/The systems that feed.*Diagram (\d\d) of \1/);
  const ofSources = pages.filter((page) => page.includes('Data is captured here Owner'));
  expect(ofSources.length).toBeGreaterThan(15);
  for (const page of ofSources) expect(page).toContain('Ref Name System Origin Owners Definition Policies');
  await expectTidy(files['evidence.pdf']);

  const sheets = await sheetsOf(files['evidence.xlsx']);
  const inWorkbook = sheets.Sources.map((row) => row[3]);
  const inProv = Object.values<{ entity: object }>(prov.bundle).flatMap(({ entity }) =>
    Object.values(entity).map((one) => one['prov:label']),
  );
  for (const names of [inWorkbook, inProv])
    expect(names).toEqual(
      expect.arrayContaining([...Object.values(SCRIPTS), ...FORMULAS, LONG_NAME, '__proto__']),
    );
});
