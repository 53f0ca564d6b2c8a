/**
 * Field traces, policies and differences in the plainest way: sets that grow until nothing more can be added.
 * It shares no code with the server. A place is `table` or `table.field`.
 */

/** One job, which reads one table and writes another. With no mappings, its edge is coarse. */
export interface Step {
  job: string;
  from: string;
  to: string;
  provisional: boolean;
  mappings: { from: string; to: string; how: 'plain' | 'masked' | 'indirect' }[];
}

interface Hop {
  from: string;
  to: string;
  step: Step;
  how: Step['mappings'][number]['how'] | 'coarse';
}

export const FIELDS = ['x', 'y'];
export const fieldsOf = (table: string) => FIELDS.map((field) => `${table}.${field}`);

function closure(starts: string[], next: (place: string) => string[]) {
  const reached = new Set(starts);
  for (const place of reached) for (const other of next(place)) reached.add(other);
  return [...reached];
}

function hopsInto(steps: Step[], place: string): Hop[] {
  const [table, field] = place.split('.');
  return steps
    .filter(({ to }) => to === table)
    .flatMap((step): Hop[] =>
      field === undefined || step.mappings.length === 0
        ? [{ from: step.from, to: place, step, how: 'coarse' }]
        : step.mappings
            .filter(({ to }) => to === field)
            .map(({ from, how }) => ({ from: `${step.from}.${from}`, to: place, step, how })),
    );
}

const upstreamOf = (steps: Step[], start: string) =>
  closure([start], (place) => hopsInto(steps, place).map(({ from }) => from));

export const traceOf = (steps: Step[], start: string) =>
  upstreamOf(steps, start).flatMap((place) => hopsInto(steps, place));

/** Whether every branch ends at an origin, if all these steps exist. */
export function isTraced(steps: Step[], origins: string[], start: string) {
  const isOrigin = (place: string) => origins.includes(place.split('.')[0]);
  return upstreamOf(steps, start).every(
    (place) =>
      isOrigin(place) ||
      (hopsInto(steps, place).some(({ how }) => how !== 'indirect') &&
        upstreamOf(steps, place).some(isOrigin)),
  );
}

/** Each way in which the provisional steps may turn out. */
export function worldsOf(steps: Step[]): Step[][] {
  return steps.reduce<Step[][]>(
    (worlds, step) => [...worlds.map((world) => [...world, step]), ...(step.provisional ? worlds : [])],
    [[]],
  );
}

/** The fields that a policy surely reaches from these, and those that it may reach. */
export function reachOf(steps: Step[], starts: string[]) {
  const onward = (place: string, guessing: boolean) => {
    const [table, field] = place.split('.');
    return steps
      .filter(({ from, provisional }) => from === table && (guessing || !provisional))
      .flatMap(({ to, mappings }) =>
        mappings.length === 0 && guessing
          ? fieldsOf(to)
          : mappings
              .filter(({ from, how }) => from === field && how === 'plain')
              .map((one) => `${to}.${one.to}`),
      );
  };
  return {
    sure: closure(starts, (place) => onward(place, false)),
    possible: closure(starts, (place) => onward(place, true)),
  };
}

/** The edges and rules that differ, upstream of a table or with null everywhere, as `CHANGE CATEGORY place`. */
export function differencesOf(before: Step[], after: Step[], table: string | null) {
  const [was, is] = [before, after].map((steps) => {
    const within = steps.filter(({ to }) => table === null || upstreamOf(steps, table).includes(to));
    return new Map(
      within.flatMap(({ job, from, to, provisional, mappings }) => [
        [`EDGE ${to}|${job} ${from}`, String(provisional)] as const,
        ...mappings.map((one) => [`RULE ${to}.${one.to}|${job} ${from}.${one.from}`, one.how] as const),
      ]),
    );
  });
  return [...new Set([...was.keys(), ...is.keys()])]
    .filter((key) => was.get(key) !== is.get(key))
    .map((key) => `${!was.has(key) ? 'ADDED' : is.has(key) ? 'CHANGED' : 'REMOVED'} ${key.split('|')[0]}`)
    .sort();
}
