import { batched } from '#ledger';
import { groupBy, type Origin, ORIGINS } from '#model';
import { type FieldDetail, fieldsOf } from './details.js';
import { mappingsOn } from './field-graph.js';
import { type GraphNode, placeOfNode } from './nodes.js';
import { Stepper } from './stepper.js';
import { perView } from './view.js';

const mappedIn = perView((view) =>
  batched<GraphNode, { name: string; origin: Origin }[]>(async (datasets) => {
    const places = datasets.map(placeOfNode);
    const sides = [
      ['UPSTREAM', 'to'],
      ['DOWNSTREAM', 'from'],
    ] as const;
    const steppers = sides.map(([heading, end]) => ({
      end,
      stepper: Stepper.in(view, { heading, lookback: 0, withFields: true }),
    }));
    for (const { stepper } of steppers) await stepper.prepare(places);
    return places.map((place) =>
      steppers.flatMap(({ stepper, end }) =>
        stepper
          .from({ place, by: null })
          .flatMap(({ edge }) =>
            edge.supports.flatMap((support) =>
              mappingsOn({ ...edge, supports: [support] }).flatMap(({ [end]: name, foreign }) =>
                name === null || (foreign && end === 'from') ? [] : [{ name, origin: support.claim.origin }],
              ),
            ),
          ),
      ),
    );
  }),
);

/** A dataset's fields by its schema and models, then those that only a field edge names. */
export async function knownFieldsOf(dataset: GraphNode): Promise<FieldDetail[]> {
  const [listed, mapped] = await Promise.all([
    fieldsOf(dataset.view, dataset.ids),
    mappedIn(dataset.view)(dataset),
  ]);
  const names = new Set(listed.map(({ name }) => name));
  const others = groupBy(
    mapped.filter(({ name }) => !names.has(name)),
    ({ name }) => name,
  );
  return [
    ...listed,
    ...[...others].map(([name, uses]) => ({
      name,
      origins: ORIGINS.filter((origin) => uses.some((use) => use.origin === origin)),
    })),
  ];
}
