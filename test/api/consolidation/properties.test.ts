import fc from 'fast-check';
import { eventsIn, freshEvents, schema } from '../../support/events.js';
import { type Mention, reference, type Report } from '../../support/reference.js';
import { verify } from '../../support/integrity.js';
import { startTestServer, type TestServer } from '../../support/server.js';

// For a longer search: PROPERTY_SEED=7 PROPERTY_SCALE=20 npm test -- properties
const SEED = Number(process.env.PROPERTY_SEED ?? 1);
const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);
const TIMEOUT = 120_000 * SCALE;

const DATASETS = ['a', 'b', 'c', 'd'];
const JOBS = ['load', 'merge'];
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const EPOCH = Date.UTC(2025, 0, 1);

const instant = (ms: number) => new Date(ms).toISOString().replace('Z', '000Z');
const uuid = (n: number) => `00000000-0000-4000-8000-${String(n).padStart(12, '0')}`;
const mostly = <T, U>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<U>, weight = 4) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });
const seldom = <T>(rare: fc.Arbitrary<T>, weight?: number) => mostly(fc.constant(undefined), rare, weight);
const listOf = <T>(item: fc.Arbitrary<T>, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength, size: 'max' });

const dataset = fc.constantFrom(...DATASETS);
const job = mostly(fc.constant(JOBS[0]), fc.constant(JOBS[1]));
const input = fc.record({ name: dataset, schema: seldom(fc.constantFrom([], ['x'], ['y'], ['x', 'y']), 2) });
const oddity = fc.oneof(
  fc.record({ change: fc.constantFrom('DROP' as const, 'CREATE' as const) }),
  fc.record({ change: fc.constant('RENAME' as const), renamedFrom: dataset }),
  fc.record({ columnsFrom: listOf(dataset, 1, 2) }),
);
const output = fc.tuple(input, seldom(oddity, 3)).map(([one, odd]): Mention => ({ ...one, ...odd }));
const side = (mention: fc.Arbitrary<Mention>) =>
  mostly(fc.uniqueArray(mention, { minLength: 1, maxLength: 2, selector: (m) => m.name }), fc.constant([]));

/** A run's events, in which `-` names no dataset and `+` names others than the rest. */
const course = fc.oneof(
  fc.constantFrom('COMPLETE', 'START -COMPLETE', '-START COMPLETE', 'START +COMPLETE'),
  fc.constant('COMPLETE'),
  fc.constantFrom(
    ...['START', 'START FAIL', 'START -ABORT', 'COMPLETE -FAIL', 'COMPLETE +START', 'FAIL START COMPLETE'],
    ...['OTHER -START +RUNNING COMPLETE', 'COMPLETE +COMPLETE +OTHER', 'COMPLETE START -RUNNING FAIL'],
    ...['START RUNNING RUNNING +RUNNING RUNNING -RUNNING', 'JOB', '+JOB', '-JOB'],
  ),
);

// The spans sit on both sides of the rules' minute and six hours.
const span = fc.constantFrom(0, MINUTE, MINUTE + 1, HOUR, 3 * HOUR, 6 * HOUR, 6 * HOUR + 1, DAY);

/** One run, or the same run over and over. */
const episode = fc.record({
  job,
  course,
  shape: fc.nat(4),
  wait: span,
  pace: span,
  times: mostly(fc.constantFrom(1, 1, 1, 2, 3), fc.integer({ min: 8, max: 30 }), 7),
  reusedId: seldom(fc.nat(1)),
  parent: fc.constantFrom('none', 'own', 'own', 'lasting', 'lasting', 'mixed'),
  streaming: seldom(fc.constant(true), 7),
  extractionFailed: seldom(fc.constant(true), 7),
});

/** The rules leave open which of two schemas or declarations wins at one instant, so only one is kept. */
function withoutTies(reports: Report[]) {
  const seen = new Set<string>();
  return reports.flatMap((report) => {
    const key = `${report.job} ${report.at} ${report.type}`;
    if (!seen.has(key)) return seen.add(key) && report;
    const bare = (mentions: Mention[]) => mentions.map(({ schema, ...rest }) => rest);
    return report.type === 'JOB'
      ? []
      : { ...report, inputs: bare(report.inputs), outputs: bare(report.outputs) };
  });
}

const history = fc
  .tuple(listOf(fc.record({ inputs: side(input), outputs: side(output) }), 2, 5), listOf(episode, 1, 12))
  .map(([shapes, episodes]) => {
    const reports: Report[] = [];
    let now = EPOCH;
    episodes.forEach(({ course, shape, wait, pace, times, reusedId, parent, ...rest }, number) => {
      for (let time = 0; time < times; time++) {
        now += wait;
        course.split(' ').forEach((word, step) => {
          const named = shapes[(shape + Number(word[0] === '+')) % shapes.length];
          const parents = { own: uuid(10 + number), lasting: uuid(1), mixed: uuid(2 - (step % 3)) };
          reports.push({
            ...rest,
            ...(word[0] === '-' ? { inputs: [], outputs: [] } : named),
            type: word.replace(/^[+-]/, '') as Report['type'],
            at: now + step * pace,
            // Scrambled, so that the order of ids is not that of time.
            runId: uuid(reusedId ?? 2 + (((number * 31 + time) * 389) % 997)),
            parent: parents[parent],
          });
        });
      }
    });
    return withoutTies(reports);
  });

/** The events in batches: shuffled, or in order but for a few that come late, and some of them twice. */
const delivery = history.chain((reports) =>
  fc
    .record({
      late: fc.oneof(
        fc.shuffledSubarray(reports, { maxLength: Math.min(6, reports.length) }),
        fc.shuffledSubarray(reports, { minLength: reports.length }),
      ),
      again: fc.shuffledSubarray(reports, { maxLength: Math.min(3, reports.length) }),
      sizes: listOf(fc.constantFrom(1, 1, 2, 5, 20), 1, 4),
    })
    .map(({ late, again, sizes }) => {
      const punctual = reports.filter((report) => !late.includes(report));
      const rest = [...late.slice(0, 2), ...again, ...late.slice(2)];
      const batches = punctual.length > 0 ? [punctual] : [];
      // What is left after twenty batches goes in one, to keep a long history quick.
      while (rest.length > 0) {
        batches.push(rest.splice(0, batches.length < 20 ? sizes[batches.length % sizes.length] : Infinity));
      }
      return batches;
    }),
);

const modeling = fc.record({
  before: fc.nat(20),
  what: fc.constantFrom('retire job', 'retire dataset', 'replace', 'alias', 'job', 'nothing'),
  job,
  dataset,
  at: fc.nat(72).map((hours) => instant(EPOCH + hours * HOUR)),
});
type Modeling = typeof modeling extends fc.Arbitrary<infer T> ? T : never;

let varve: TestServer;
beforeAll(async () => {
  varve = await startTestServer();
});
afterAll(() => varve.stop());

function eventOf(namespace: string, report: Report) {
  const datasetOf = ({ name, schema: fields, change, renamedFrom, columnsFrom }: Mention) => {
    const previousIdentifier = renamedFrom && { namespace, name: renamedFrom };
    const inputFields = columnsFrom?.map((name) => ({ namespace, name, field: 'x' }));
    const facets = {
      ...(fields && schema(...fields)),
      ...(change && { lifecycleStateChange: { lifecycleStateChange: change, previousIdentifier } }),
      ...(inputFields && { columnLineage: { fields: { x: { inputFields } } } }),
    };
    return { name, facets };
  };
  return eventsIn(namespace)[report.type === 'JOB' ? 'jobEvent' : 'run']({
    ...report,
    at: instant(report.at),
    inputs: report.inputs.map(datasetOf),
    outputs: report.outputs.map(datasetOf),
    jobFacets: report.streaming ? { jobType: { processingType: 'STREAMING', integration: 'FLINK' } } : {},
    runFacets: report.extractionFailed
      ? { extractionError: { totalTasks: 2, failedTasks: 1, errors: [] } }
      : {},
  });
}

function applyModel(namespace: string, { what, job, dataset, at }: Omit<Modeling, 'before'>) {
  const [one, other] = [dataset, 'outside'].map((name) => ({ id: name, namespace, name }));
  const entries = {
    'retire job': { jobs: [{ namespace, name: job, retired: at }] },
    'retire dataset': { datasets: [{ ...one, retired: at }] },
    replace: { jobs: [{ namespace, name: job, runs: 'replace' }] },
    alias: { datasets: [{ ...one, sameAs: [other.id] }, other] },
    job: { datasets: [one, other], jobs: [{ namespace, name: job, inputs: [other.id], outputs: [one.id] }] },
    nothing: { datasets: [other] },
  }[what];
  return varve.apply(
    { model: `model-${namespace.slice(-8)}`, validFrom: '2024-01-01', ...entries },
    { correct: true },
  );
}

/** Sends the batches into a new namespace, with the model changes between them. */
async function deliver(
  batches: Report[][],
  modelings: Modeling[],
  afterEachBatch?: (namespace: string, index: number) => Promise<void>,
) {
  const { namespace, datasetEvent } = freshEvents();
  await varve.sendBatch(DATASETS.map((name) => datasetEvent('2024-01-01', name)));
  for (const [index, batch] of batches.entries()) {
    for (const one of modelings) if (one.before % batches.length === index) await applyModel(namespace, one);
    await varve.sendBatch(batch.map((report) => eventOf(namespace, report)));
    await afterEachBatch?.(namespace, index);
  }
  return namespace;
}

/** For each date, each dataset's own edges and its fields. */
async function ask(namespace: string, dates: number[], commit?: string) {
  const answers: Awaited<ReturnType<TestServer['graphql']>>[] = [];
  for (let start = 0; start < dates.length; start += 8) {
    const some = dates.slice(start, start + 8);
    const questions = some.flatMap((date, index) =>
      DATASETS.map((name) => {
        const of = `of: { namespace: $namespace, name: "${name}" }`;
        const at = `at: { asOf: "${instant(date)}", commit: $commit }`;
        return `${name}${index}: lineage(${of}, ${at}, direction: BOTH, depth: 1) { ...graph }
          node${name}${index}: node(${of}, ${at}) { fields { name } }`;
      }),
    );
    const data = await varve.graphql(
      `query ($namespace: String, $commit: ID) { ${questions.join('\n')} }
      fragment graph on Lineage {
        nodes { id name } edges { from to via provisional validFrom validTo origins } gaps { node reason }
      }`,
      { namespace, commit },
    );
    answers.push(
      ...some.map((_, index) =>
        DATASETS.map((name) => ({ ...data[name + index], ...data[`node${name}${index}`] })),
      ),
    );
  }
  return answers;
}

const line = ({ from, to, via, provisional, validFrom, validTo, origins }) =>
  `${from} > ${to} via ${via} ${validFrom} to ${validTo} ${origins.toSorted()}${provisional ? ' provisional' : ''}`;

/** The instants at which a claim about a namespace begins or ends: the server's answers change at no other. */
async function claimBoundaries(namespace: string) {
  const rows = await varve.server.ledger.prisma.$queryRaw<{ at: string }[]>`
    SELECT DISTINCT (at / 1000)::text AS at FROM claims, unnest(ARRAY[valid_from, valid_to]) at
    WHERE subject IN (SELECT id FROM nodes WHERE namespace = ${namespace})
      AND recorded_to = 9e15 AND origin <> 'MODELED' AND at < 9e15`;
  return rows.map(({ at }) => Number(at));
}

/**
 * The reference knows nothing of what one job's drop or rename does to another's edges, which
 * identity-properties.test.ts checks. So here a drop is of a dataset that nothing writes, and so is a rename.
 */
function withoutReuse(batches: Report[][]) {
  const apart = (one: Mention): Mention => ({
    ...one,
    ...(one.change === 'DROP' && { name: `dropped ${one.name}` }),
    ...(one.renamedFrom && { renamedFrom: `former ${one.name}` }),
  });
  const changed = new Map(batches.flat().map((one) => [one, { ...one, outputs: one.outputs.map(apart) }]));
  return batches.map((batch) => batch.map((report) => changed.get(report)!));
}

test(
  'any order, batching or duplication gives the graph and schemas of the reference at every date',
  async () => {
    const replacing = seldom(modeling.map((one) => ({ ...one, what: 'replace' as const })));
    const property = fc.asyncProperty(delivery.map(withoutReuse), replacing, async (batches, model) => {
      const namespace = await deliver(batches, model ? [model] : []);
      const reports = [...new Set(batches.flat())];
      const { edgesAt, fieldsAt } = reference(reports, model ? [model.job] : []);
      const expectedAt = (at: number) => [edgesAt(at), DATASETS.map((name) => fieldsAt(name, at))];
      const changes = [...new Set(reports.map(({ at }) => at))].filter(
        (at) => JSON.stringify(expectedAt(at)) !== JSON.stringify(expectedAt(at - 1)),
      );
      const dates = [...new Set([EPOCH, ...changes, ...(await claimBoundaries(namespace))])].sort();

      for (const [index, answers] of (await ask(namespace, dates)).entries()) {
        const at = dates[index];
        const found = answers.flatMap(({ nodes, edges }) => {
          const nameOf = (id: string | null) => id && nodes.find((node) => node.id === id).name;
          return edges.map((e) => line({ ...e, from: nameOf(e.from), to: nameOf(e.to), via: nameOf(e.via) }));
        });
        const expected = edgesAt(at).map((e) =>
          line({ ...e, validFrom: instant(e.validFrom), validTo: e.validTo && instant(e.validTo) }),
        );
        expect({ [instant(at)]: [...new Set(found)].sort() }).toEqual({ [instant(at)]: expected.sort() });
        DATASETS.forEach((name, position) => {
          expect(fieldsAt(name, at)).toContainEqual(answers[position].fields.map((field) => field.name));
        });
      }
    });
    await fc.assert(property, { seed: SEED, numRuns: 25 * SCALE, endOnFailure: true });
  },
  TIMEOUT,
);

test(
  'an answer pinned to a commit is the same after later events and models',
  async () => {
    const property = fc.asyncProperty(delivery, listOf(modeling, 1, 3), async (batches, modelings) => {
      const times = batches.flat().map(({ at }) => at);
      const dates = [times[0], times.at(-1)!, Math.max(...times) + DAY];
      const pinned = new Map<string, unknown>();
      const namespace = await deliver(batches, modelings, async (namespace, index) => {
        if (index % 7 === 0) pinned.set((await varve.store()).commit, await ask(namespace, dates));
      });
      await applyModel(namespace, { ...modelings[0], what: 'retire job' });
      for (const [commit, answers] of pinned) expect(await ask(namespace, dates, commit)).toEqual(answers);
    });
    await fc.assert(property, { seed: SEED, numRuns: 6 * SCALE, endOnFailure: true });
  },
  TIMEOUT,
);

describe('in a store of many random histories and models', () => {
  beforeAll(async () => {
    const cases = fc.sample(fc.tuple(delivery, listOf(modeling, 0, 2)), {
      seed: SEED + 1,
      numRuns: 12 * SCALE,
    });
    for (const [batches, modelings] of cases) await deliver(batches, modelings);
  }, TIMEOUT);

  test('claims of one source, subject, aspect and key overlap at no commit', async () => {
    const pairs = await varve.server.ledger.prisma.$queryRaw<{ overlap: boolean }[]>`
      SELECT DISTINCT a.valid_from < b.valid_to AND b.valid_from < a.valid_to AS overlap
      FROM claims a JOIN claims b USING (origin, source, subject, aspect, key)
      WHERE a.id < b.id AND a.recorded_from < b.recorded_to AND b.recorded_from < a.recorded_to`;
    expect(pairs).toEqual([{ overlap: false }]);
  });

  test('verification finds no fault, in the run table either', async () => {
    expect(await verify(varve)).toMatchObject({ faults: [], jobsPassedOver: 0 });
  });

  test('a rebuild finds no difference', async () => {
    const { rebuild } = await varve.graphql(
      'mutation { rebuild { sources claimsWritten claimsClosed commits } }',
    );
    expect(rebuild).toMatchObject({ claimsWritten: 0, claimsClosed: 0, commits: [] });
    expect(rebuild.sources).toBeGreaterThan(12 * DATASETS.length);
  });
});
