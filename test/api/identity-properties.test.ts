import fc from 'fast-check';
import { freshEvents } from '../support/events.js';
import { verify } from '../support/integrity.js';
import { sharedServer } from '../support/server.js';
import { type Style, STYLES, Warehouse } from '../support/warehouse.js';

// For a longer search: PROPERTY_SEED=7 PROPERTY_SCALE=20 npm test -- identity-properties
const SEED = Number(process.env.PROPERTY_SEED ?? 1);
const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);
const TIMEOUT = 120_000 * SCALE;

const varve = sharedServer();
const TABLES = ['a', 'b', 'c'];
const FEEDS = ['f', 'g', 'h'];

const step = fc.record({
  verb: fc.constantFrom('load', 'load', 'rename', 'rename', 'drop'),
  table: fc.constantFrom(...TABLES),
  other: fc.constantFrom(...TABLES),
  feed: fc.constantFrom(...FEEDS),
});
type Step = typeof step extends fc.Arbitrary<infer T> ? T : never;
const steps = fc.array(step, { minLength: 2, maxLength: 12, size: 'max' });
const style = fc.constantFrom(...STYLES);
const hour = (index: number) => new Date(Date.UTC(2026, 0, 1, index)).toISOString();

/** A step that cannot be carried out becomes a load. With `repeats`, steps that are alike are runs of one job. */
function play(script: Step[], named: Style, repeats: boolean) {
  const events = freshEvents();
  const warehouse = new Warehouse(events, named);
  const { tables } = warehouse;
  const dropped = new Map<string, string>();
  const sent = script.map(({ verb, table, other, feed }, index) => {
    const at = hour(index);
    const job = (name: string) => (repeats ? name : `${name} ${index}`);
    if (verb === 'drop' && tables.has(table)) {
      dropped.set(table, at);
      return warehouse.drop(job('drop'), at, table);
    }
    if (verb === 'rename' && tables.has(table) && !tables.has(other)) {
      dropped.delete(other);
      return warehouse.rename(job('rename'), at, table, other);
    }
    dropped.delete(table);
    return warehouse.load(job(`load ${feed} ${table}`), at, feed, table);
  });
  const names = [...TABLES, ...FEEDS].map((name) => events.datasetEvent('2025-01-01', name));
  return { ...events, names, sent, tables, dropped };
}

const feedsOf = async (of: { name: string }) =>
  (await varve.upstream(of)).nodes.filter((name) => FEEDS.includes(name));

test(
  'a table is fed by exactly the feeds whose data it holds, from either end, and is dropped when it is',
  async () => {
    const property = fc.asyncProperty(steps, style, async (script, named) => {
      const { names, sent, tables, dropped, ref } = play(script, named, false);
      await varve.sendBatch([...names, ...sent]);
      const reached = await Promise.all(FEEDS.map(async (feed) => (await varve.downstream(ref(feed))).nodes));
      for (const [table, { feeds }] of tables) {
        expect({ [table]: await feedsOf(ref(table)) }).toEqual({ [table]: [...feeds].sort() });
        expect({ [table]: FEEDS.filter((_, index) => reached[index].includes(table)) }).toEqual({
          [table]: [...feeds].sort(),
        });
      }
      for (const table of TABLES) {
        const { droppedAt } = await varve.node(ref(table), 'droppedAt');
        expect({ [table]: droppedAt }).toEqual({ [table]: dropped.get(table)?.replace('Z', '000Z') ?? null });
      }
    });
    await fc.assert(property, { seed: SEED, numRuns: 30 * SCALE });
  },
  TIMEOUT,
);

test(
  'where jobs repeat, no feed is lost, and order, batching and duplicates change no answer',
  async () => {
    const answersOf = async ({ ref }: ReturnType<typeof play>, times: string[]) => {
      const answers = times.flatMap((asOf) =>
        TABLES.map(async (table) => {
          const { edges, gaps } = await varve.lineage(ref(table), 'BOTH', { at: { asOf }, lookback: 1 });
          const node = await varve.node(ref(table), 'name droppedAt aliases { name }', { asOf });
          return { asOf, ...node, gaps, edges: edges.map((edge) => JSON.stringify(edge)).sort() };
        }),
      );
      return Promise.all(answers);
    };
    const order = fc.array(fc.nat(1000), { minLength: 24, maxLength: 24 });
    const property = fc.asyncProperty(
      steps,
      style,
      order,
      fc.integer({ min: 1, max: 5 }),
      async (once, named, ranks, size) => {
        const script = [...once, ...once];
        const punctual = play(script, named, true);
        await varve.sendBatch([...punctual.names, ...punctual.sent]);
        for (const [table, { feeds }] of punctual.tables)
          expect(await feedsOf(punctual.ref(table))).toEqual(expect.arrayContaining([...feeds]));

        const muddled = play(script, named, true);
        const rankOf = (event: object) => ranks[muddled.sent.findIndex((one) => one === event)];
        const queue = [
          ...muddled.sent.toSorted((a, b) => rankOf(a) - rankOf(b)),
          ...muddled.sent.slice(0, 2),
        ];
        await varve.sendBatch(muddled.names);
        while (queue.length > 0) await varve.sendBatch(queue.splice(0, size));
        const times = [once.length >> 1, once.length, script.length].map(hour);
        expect(await answersOf(muddled, times)).toEqual(await answersOf(punctual, times));
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: 10 * SCALE });
  },
  TIMEOUT,
);

test(
  'the store of those histories verifies, and a rebuild finds no difference',
  async () => {
    expect(await verify(varve)).toMatchObject({ faults: [] });
    expect((await varve.graphql('mutation { rebuild { commits } }')).rebuild.commits).toEqual([]);
  },
  TIMEOUT,
);
