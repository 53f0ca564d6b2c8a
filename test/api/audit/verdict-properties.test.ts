import fc from 'fast-check';
import { signIn } from '../../support/access.js';
import type { Client } from '../../support/client.js';
import { freshEstate } from '../../support/estate.js';
import { withServer } from '../../support/server.js';

// For a longer search: PROPERTY_SEED=7 PROPERTY_SCALE=20 npm test -- verdict-properties
const SEED = Number(process.env.PROPERTY_SEED ?? 1);
const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);

const CHANGES = ['new edge', 'lost edge', 'late edge', 'rule', 'owner', 'calculation', 'blind spot'] as const;
type Change = (typeof CHANGES)[number];

/** Table `n + 1` feeds some earlier tables, so each is upstream of table 0, the report. */
const estates = fc.record({
  feeds: fc.array(fc.array(fc.nat(), { minLength: 1, maxLength: 2 }), {
    minLength: 3,
    maxLength: 7,
    size: 'max',
  }),
  observed: fc.array(fc.boolean(), { minLength: 8, maxLength: 8 }),
  place: fc.nat(),
});
type Plan = typeof estates extends fc.Arbitrary<infer T> ? T : never;

const FILE = `mutation ($of: NodeRef!) {
  attest(of: $of) { current }
  recordFiling(of: $of, periodFrom: "2026-01-01", periodTo: "2026-03-31", producedAt: "2026-04-08") { id }
}`;
const VERDICTS = `query ($of: NodeRef!, $filing: ID!) {
  filing(id: $filing) { state }
  coverage(of: $of) { attested { count } attestation { current } findings { kind } }
  diff(of: $of, from: { commit: $filing }) { total cannotTell }
}`;
const CLEAN = { asFiled: true, current: true, attested: true, noFindings: true, noDifferences: true };

/** Builds the estate, attests and files its report, and gives the means to change one table's writer. */
async function filedEstate(varve: Client, { feeds, observed, place }: Plan, change: Change) {
  const { namespace, id, parties, dataset, job, run, ref, apply } = freshEstate(varve);
  const tables = Array.from({ length: feeds.length + 1 }, (_, index) => index);
  const inputsOf = (table: number) =>
    feeds.flatMap((targets, index) =>
      targets.some((one) => one % (index + 1) === table) ? `t${index + 1}` : [],
    );
  const written = tables.filter((table) => inputsOf(table).length > 0);
  const target = written[place % written.length];
  const needsEvents = ['calculation', 'late edge', 'blind spot'].includes(change);
  const isObserved = (table: number) =>
    table === target && change !== 'owner' ? needsEvents : observed[table];
  const end = (name: string) => ({ dataset: { namespace, name }, field: 'x' });

  const modeledJob = (table: number, made?: Change) => {
    const inputs = [
      ...inputsOf(table).slice(made === 'lost edge' ? 1 : 0),
      ...(made === 'new edge' ? ['spare'] : []),
    ];
    const rule = made === 'rule' ? 'The greatest' : 'The sum';
    const mappings = inputs.map((from) => ({ from: end(from), to: end(`t${table}`), rule }));
    return job(`j${table}`, [], { mappings });
  };
  const model = (made?: Change) => ({
    parties: parties('Risk', 'Other'),
    namespaces: [{ namespace, owners: [id('Risk')] }],
    datasets: [
      dataset('spare', { origin: true }),
      ...tables.map((table) =>
        dataset(`t${table}`, {
          fields: [{ name: 'x' }],
          origin: !written.includes(table),
          ...(table === 0 && { type: 'report' }),
          ...(table === target && made === 'owner' && { owners: [id('Other')] }),
        }),
      ),
    ],
    jobs: written
      .filter((table) => !isObserved(table))
      .map((table) => modeledJob(table, table === target ? made : undefined)),
  });
  const runOf = (table: number, at: string, made?: Change) => {
    const inputs = [...inputsOf(table), ...(made === 'late edge' ? ['spare'] : [])];
    const sum = inputs.map((name) => `${name}.x`).join(' + ');
    const query = `INSERT INTO t${table} SELECT (${sum}) * ${made === 'calculation' ? 0.85 : 0.75} AS x FROM ${inputs.join(', ')}`;
    const fields = { x: { inputFields: inputs.map((name) => ({ namespace, name, field: 'x' })) } };
    const outputs = [{ name: `t${table}`, facets: { columnLineage: { fields } } }];
    const extractionError = { totalTasks: 2, failedTasks: 1, errors: [{ errorMessage: 'Cannot parse' }] };
    const runFacets = made === 'blind spot' ? { extractionError } : undefined;
    return run({ job: `j${table}`, at, inputs, outputs, runFacets, jobFacets: { sql: { query } } });
  };
  const runAll = (at: string) => varve.send(...written.filter(isObserved).map((table) => runOf(table, at)));

  await apply('m', model());
  await runAll('2026-01-01');
  const owner = await signIn(varve, id('ann'), { roles: ['VIEWER'], parties: [id('Risk')] });
  const filing = (await owner.graphql(FILE, { of: ref('t0') })).recordFiling.id;
  return {
    runAll,
    make: () =>
      needsEvents
        ? varve.send(runOf(target, '2026-03-01', change), runOf(target, '2026-07-01', change))
        : apply('m', model(change), { correct: true }),
    async verdicts() {
      const { coverage, diff, ...rest } = await varve.graphql(VERDICTS, { of: ref('t0'), filing });
      return {
        asFiled: rest.filing.state === 'AS_FILED',
        current: coverage.attestation.current,
        attested: coverage.attested.count > 0,
        noFindings: coverage.findings.length === 0,
        noDifferences: diff.total === 0 && diff.cannotTell === null,
      };
    },
  };
}

test.each([
  ['the standard limit', undefined],
  ['a limit of three edges', 3],
])(
  'under %s, further runs disturb no verdict, and one change upstream leaves none clean',
  (_, maxEdges) =>
    withServer(
      async (varve) => {
        for (const [index, change] of CHANGES.entries()) {
          const property = fc.asyncProperty(estates, async (plan) => {
            const { runAll, make, verdicts } = await filedEstate(varve, plan, change);
            const before = await verdicts();
            if (maxEdges === undefined) expect(before).toEqual(CLEAN);
            await runAll('2026-02-01');
            await runAll('2026-06-01');
            expect(await verdicts()).toEqual(before);
            await make();
            const clean = Object.entries(await verdicts()).filter(([, isClean]) => isClean);
            expect({ change, clean }).toEqual({ change, clean: [] });
          });
          await fc.assert(property, { seed: SEED + index, numRuns: 2 * SCALE, endOnFailure: true });
        }
      },
      { maxEdges },
    ),
  120_000 * SCALE,
);
