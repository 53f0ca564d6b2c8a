import { abridged, getOrCreate, groupBy, sortedUnique, unique } from '#model';
import { type Effect, isLasting, type Store } from '../steps/effect.js';
import { detailOf, fieldsOn, type Records } from './field-edges.js';

/** How a job computes a field of a store or, with no field, what its steps do to the records. */
export interface JobFormula {
  readonly store: Store;
  readonly field: string | null;
  readonly expression: string;
}

const LONGEST = 4000;

/** What a step computes into a temporary dataset counts towards the fields that it reaches from there. */
export function formulasOf(effects: readonly Effect[], records: Records): JobFormula[] {
  const { layouts } = records;
  const held = new Map<Store, Map<string | null, string[]>>();
  const add = (store: Store, field: string | null, texts: readonly string[]): void => {
    if (texts.length === 0) return;
    const known = getOrCreate(held, store, () => new Map<string | null, string[]>());
    known.set(field, unique([...(known.get(field) ?? []), ...texts]));
  };
  for (const { transfers, formulas } of effects) {
    for (const { from, to, pieces } of transfers) {
      const earlier = isLasting(from.store) ? undefined : held.get(from.store);
      if (!earlier) continue;
      const { fields, coarse } = detailOf(records, from.store, to.store, pieces);
      const textsOf = (field: string | null, asIs: boolean): string[] =>
        (earlier.get(field) ?? []).map((text) => (asIs || field === null ? text : `${field} is ${text}`));
      for (const [field, edges] of groupBy(fields, (edge) => edge.to)) {
        const isCopy = edges.length === 1 && edges[0]?.kind === 'IDENTITY';
        add(to.store, field, sortedUnique(edges.flatMap((edge) => textsOf(edge.from, isCopy))));
      }
      const unplaced = coarse.length > 0 ? [...earlier.keys()] : [null];
      add(to.store, null, sortedUnique(unplaced.flatMap((field) => textsOf(field, false))));
    }
    for (const { store, to, expression } of formulas) {
      const fields = to === null ? [] : fieldsOn(layouts, store, to, layouts.readingsOf(store));
      for (const { name } of fields) add(store, name, [expression]);
      if (fields.length === 0)
        add(store, null, [to?.field === undefined ? expression : `${to.field} is ${expression}`]);
    }
  }
  return [...held].flatMap(([store, fields]) =>
    isLasting(store)
      ? [...fields].map(([field, texts]) => ({
          store,
          field,
          expression: abridged(texts.join('; then '), LONGEST),
        }))
      : [],
  );
}
