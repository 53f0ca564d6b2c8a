import fc from 'fast-check';
import { freshEstate, titleOf } from '../../support/estate.js';
import {
  differencesOf,
  FIELDS,
  fieldsOf,
  isTraced,
  reachOf,
  type Step,
  traceOf,
  worldsOf,
} from '../../support/field-reference.js';
import { sharedServer } from '../../support/server.js';

// For a longer search: PROPERTY_SEED=7 PROPERTY_SCALE=20 npm test -- governance/reference
const SEED = Number(process.env.PROPERTY_SEED ?? 1);
const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);
const TIMEOUT = 120_000 * SCALE;
const RUNS = { seed: SEED, numRuns: 20 * SCALE };

const varve = sharedServer();
const TABLES = ['a', 'b', 'c', 'd', 'e'];

const field = fc.constantFrom(...FIELDS);
const mapping = fc.record({
  from: field,
  to: field,
  how: fc.constantFrom('plain', 'plain', 'masked', 'indirect'),
});
const detail = fc.record({
  provisional: fc.constantFrom(false, false, true),
  mappings: fc.uniqueArray(mapping, { maxLength: 4, selector: ({ from, to }) => from + to }),
});
const step = fc.tuple(fc.shuffledSubarray(TABLES, { minLength: 2, maxLength: 2 }), detail);
/** Circles and second writers come about by chance. */
const estates = fc
  .array(step, { minLength: 3, maxLength: 8, size: 'max' })
  .map((all): Step[] => all.map(([[from, to], rest], index) => ({ job: `j${index}`, from, to, ...rest })));

/** `marks` gives what else the model says of a table, or of a `table.field`. */
function modelOf(
  { dataset, job }: ReturnType<typeof freshEstate>,
  steps: Step[],
  marks: (place: string) => object = () => ({}),
) {
  const flowsOf = ({ from, to, mappings }: Step) =>
    mappings.length === 0
      ? [`${from} > ${to}`]
      : mappings.map((one) => `${from}.${one.from} > ${to}.${one.to} ${one.how}`);
  return {
    datasets: TABLES.map((table) =>
      dataset(table, {
        ...marks(table),
        fields: FIELDS.map((name) => ({ name, ...marks(`${table}.${name}`) })),
      }),
    ),
    jobs: steps.map((one) => job(one.job, flowsOf(one), { provisional: one.provisional })),
  };
}

test(
  'a trace has the edges of the reference, and a field counts as traced only if no guess can undo that',
  () =>
    fc.assert(
      fc.asyncProperty(
        estates,
        fc.subarray(TABLES, { minLength: 1, maxLength: 3 }),
        async (steps, origins) => {
          const estate = freshEstate(varve);
          await estate.apply(
            'm',
            modelOf(estate, steps, (place) => (origins.includes(place) ? { origin: true } : {})),
          );
          for (const table of TABLES.filter((one) => !origins.includes(one)).slice(0, 2)) {
            const query =
              'query ($of: NodeRef!) { coverage(of: $of) { fields { node { name field } tracing } } }';
            const { coverage } = await varve.graphql(query, { of: estate.ref(table) });
            for (const { node, tracing } of coverage.fields) {
              const place = titleOf(node);
              const hops = traceOf(steps, place);
              const { edges } = await varve.upstream(estate.place(place));
              expect(
                edges
                  .map((edge) => [edge.from, edge.to, edge.via, edge.coarse, edge.provisional].join())
                  .sort(),
              ).toEqual(
                hops
                  .map(({ from, to, how, step: by }) =>
                    [from, to, by.job, how === 'coarse', by.provisional].join(),
                  )
                  .sort(),
              );
              const traced = hops.some(({ how }) => how === 'coarse') ? 'COARSE' : 'EXACT';
              const always = worldsOf(steps).every((world) => isTraced(world, origins, place));
              const expected = always ? traced : isTraced(steps, origins, place) ? 'CANNOT_TELL' : 'UNTRACED';
              expect([place, tracing]).toEqual([place, expected]);
            }
          }
        },
      ),
      RUNS,
    ),
  TIMEOUT,
);

test(
  'a policy reaches the fields that it reaches in the reference, and as surely',
  () =>
    fc.assert(
      fc.asyncProperty(
        estates,
        fc.subarray([...TABLES, ...TABLES.flatMap(fieldsOf)], { minLength: 1, maxLength: 2 }),
        async (steps, bearers) => {
          const estate = freshEstate(varve);
          await estate.apply('m', {
            policies: [estate.policy('Secret', { propagates: 'downstream' })],
            ...modelOf(estate, steps, (place) =>
              bearers.includes(place) ? { policies: [estate.id('Secret')] } : {},
            ),
          });
          const { sure, possible } = reachOf(
            steps,
            bearers.flatMap((place) => (place.includes('.') ? place : fieldsOf(place))),
          );
          const places = TABLES.flatMap(fieldsOf);
          const found = await Promise.all(
            places.map((place) => estate.node(place, 'policies { uncertain }')),
          );
          expect(places.map((place, index) => [place, found[index].policies])).toEqual(
            places.map((place) => [
              place,
              possible.includes(place) ? [{ uncertain: !sure.includes(place) }] : [],
            ]),
          );
        },
      ),
      RUNS,
    ),
  TIMEOUT,
);

test(
  "a diff lists the reference's edges and rules, for one upstream and for the whole model",
  () =>
    fc.assert(
      fc.asyncProperty(estates, estates, fc.infiniteStream(fc.nat(3)), async (before, other, choices) => {
        const after = before.flatMap((one, index) => {
          const rival = other[index % other.length];
          const fates = [
            [one],
            [],
            [{ ...rival, job: one.job }],
            [{ ...rival, job: one.job, from: one.from, to: one.to }],
          ];
          return fates[choices.next().value];
        });
        const estate = freshEstate(varve);
        const { commit } = await estate.apply('m', modelOf(estate, before));
        await estate.apply('m', modelOf(estate, after), { correct: true });
        const query = `query ($of: NodeRef, $commit: ID) {
          diff(of: $of, from: { commit: $commit }, categories: [EDGE, RULE], first: 1000) { items { change category node { name field } } }
        }`;
        for (const table of [before[0].to, null]) {
          const { diff } = await varve.graphql(query, { of: table && estate.ref(table), commit });
          expect(
            diff.items.map(({ change, category, node }) => `${change} ${category} ${titleOf(node)}`).sort(),
          ).toEqual(differencesOf(before, after, table));
        }
      }),
      RUNS,
    ),
  TIMEOUT,
);
