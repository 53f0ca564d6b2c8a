import fc from 'fast-check';
import { freshEvents } from '../../support/events.js';
import { verify } from '../../support/integrity.js';
import { sharedServer } from '../../support/server.js';

// Long streams, large families and dated partitions are each recorded by a short cut that reads little of the job's
// history. A rebuild takes no short cut, so it finds a difference wherever one of them is wrong.

const SEED = Number(process.env.PROPERTY_SEED ?? 1);
const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);

const varve = sharedServer();
const uuid = (n: number) => `00000000-0000-4000-8000-${String(n).padStart(12, '0')}`;
const minute = (n: number) => new Date(Date.UTC(2026, 0, 1, 0, n)).toISOString();
const STREAMING = { jobType: { processingType: 'STREAMING', integration: 'FLINK' } };

/** In these shapes `#` stands for the step's number, and `<` for the number before it. */
const shape = fc.constantFrom(
  ...['in# > out#', 'in# > sink', 'topic > out#', 'in# > out# log', 'topic > sink', 'other > sink'],
  ...['in# >', '> out#', 'topic >', '> sink', 'sink > sink', 'topic > out# out<', '>'],
);
const stretch = fc.record({
  kind: fc.constantFrom('stream', 'stream', 'micro-batches', 'family', 'family', 'runs'),
  start: fc.oneof(fc.nat(30), fc.nat(1500)),
  length: fc.integer({ min: 1, max: 16 }),
  shapes: fc.array(shape, { minLength: 1, maxLength: 2 }),
  firstNumber: fc.constantFrom(0, 0, 5),
});
type Stretch = typeof stretch extends fc.Arbitrary<infer T> ? T : never;

function specsOf({ kind, start, length, shapes, firstNumber }: Stretch, index: number) {
  return Array.from({ length }, (_, step) => {
    const number = firstNumber + step;
    const [inputs, outputs] = shapes[step % shapes.length]
      .replaceAll('#', `${number}`)
      .replaceAll('<', `${number - 1}`)
      .split('>')
      .map((names) => names.match(/\S+/g) ?? []);
    return {
      job: 'load',
      at: minute(start + step),
      inputs,
      outputs,
      type: kind === 'stream' ? 'RUNNING' : 'COMPLETE',
      runId: uuid(100 * index + (kind === 'stream' ? 0 : step)),
      ...(kind === 'family' && { parent: uuid(9000 + index) }),
      ...((kind === 'stream' || kind === 'micro-batches') && { jobFacets: STREAMING }),
    };
  });
}

test(
  'events sent one at a time, some of them late, leave what a rebuild derives',
  async () => {
    const history = fc.tuple(
      fc.array(stretch, { minLength: 1, maxLength: 4 }),
      fc.array(fc.nat(), { maxLength: 5 }),
    );
    const property = fc.asyncProperty(history, async ([stretches, late]) => {
      const events = freshEvents();
      const specs = stretches.flatMap(specsOf).sort((a, b) => a.at.localeCompare(b.at));
      for (const place of late) specs.push(...specs.splice(place % specs.length, 1));
      await varve.send(...specs.map((spec) => events.run(spec)));
      const { rebuild } = await varve.graphql('mutation { rebuild { claimsWritten claimsClosed } }');
      expect(rebuild).toEqual({ claimsWritten: 0, claimsClosed: 0 });
    });
    await fc.assert(property, { seed: SEED, numRuns: 15 * SCALE, endOnFailure: true });
  },
  120_000 * SCALE,
);

describe('what is stored grows in step with the events', () => {
  const rows = async () => {
    const [found] = await varve.server.ledger.prisma.$queryRaw<{ links: number; bytes: number }[]>`
      SELECT (SELECT count(*) FROM links)::int AS links, (SELECT sum(length(body)) FROM contents)::int AS bytes`;
    return found;
  };

  test.each([
    ['runs under one parent', 'family', 'in# > out#'],
    ['runs under one parent into one table', 'family', 'in# > sink'],
    ['a stream of new files', 'stream', 'in# > sink'],
    ['a stream from new files to new files', 'stream', 'in# > out#'],
  ] as const)('%s', async (_, kind, flow) => {
    const events = freshEvents();
    const specs = specsOf({ kind, start: 0, length: 90, shapes: [flow], firstNumber: 100 }, 0);
    const sizes = [];
    for (const part of [specs.slice(0, 30), specs.slice(30, 60), specs.slice(60)]) {
      await varve.send(...part.map((spec) => events.run(spec)));
      sizes.push(await rows());
    }
    for (const measure of ['links', 'bytes'])
      expect(sizes[2][measure] - sizes[1][measure]).toBeLessThanOrEqual(
        1.05 * (sizes[1][measure] - sizes[0][measure]),
      );
  });

  test('and the run table holds what the events make', async () => {
    expect(await verify(varve)).toMatchObject({ faults: [], jobsPassedOver: 0 });
  });
});
