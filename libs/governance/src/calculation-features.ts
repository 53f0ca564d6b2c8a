import {
  type CalculationHistory,
  calculationsOn,
  type CalculationVersion,
  describeUnplaced,
  type Edge,
  type GraphNode,
  graphNode,
  isFromEvents,
  logicOf,
  versionsAt,
  type View,
} from '#lineage';
import { byText, groupBy, memoize, sortedUnique, unique, uniqueBy } from '#model';
import { BEGINNING, DAY, type Instant, merge } from '#time';
import { essenceOf } from './comparable-rules.js';
import type { Feature } from './feature.js';

type CalculationFeature = Feature & {
  readonly job: string;
  /** It is equal where only a modeler's layout differs. */
  readonly meaning: string;
};

/** What a picture knows of how one job computes one dataset, from events or else from models and scans. */
interface Knowledge {
  readonly features: readonly CalculationFeature[];
  /** Gives the features at another instant, or the first that are known after it. */
  readonly firstKnownAt: (instant: Instant) => CalculationFeature[];
}

export interface Calculations {
  readonly asOf: Instant;
  readonly commit: number;
  readonly known: ReadonlyMap<string, Knowledge>;
}

export async function calculationsIn(
  view: View,
  edges: readonly Edge[],
  nodeOf: (id: string) => GraphNode,
  lookback: number,
): Promise<Calculations> {
  const known = new Map<string, Knowledge>();
  for (const history of await calculationsOn(view, edges, nodeOf)) {
    for (const fromEvents of [true, false]) {
      const key = JSON.stringify([history.target.id, 'CALCULATION', history.job.id, fromEvents]);
      const versions = history.versions.filter((version) => isFromEvents(version) === fromEvents);
      const featuresAt = (at: Instant): CalculationFeature[] =>
        featuresOf(key, { ...history, versions, at }, lookback);
      known.set(key, {
        features: featuresAt(history.at),
        firstKnownAt: (instant) => {
          const at = Math.min(instant, history.at === view.asOf ? instant : history.at);
          return featuresAt(Math.max(at, versions.find(({ to }) => to > at)?.from ?? at));
        },
      });
    }
  }
  return { asOf: view.asOf, commit: view.snapshot.commit, known };
}

/** Gives a version's text for each field, and under null all that belongs to no named field. */
const textsOf = memoize(({ formulas }: CalculationVersion): ReadonlyMap<string | null, string> => {
  const byField = groupBy(formulas, ({ field }) => (field === undefined || field === '*' ? null : field));
  return new Map(
    [...byField].map(([field, own]) => [
      field,
      own.map((one) => (field === null ? describeUnplaced(one) : one.expression)).join('; '),
    ]),
  );
});

/** SQL and scanned source come in one layout already, but a model's text is kept as it was typed. */
const meaningsOf = memoize((version: CalculationVersion): ReadonlyMap<string | null, string> => {
  if (version.origin !== 'MODELED') return textsOf(version);
  const formulas = version.formulas
    .map((formula) => ({ ...formula, expression: essenceOf(formula.expression) }))
    .sort((a, b) => byText(a.expression, b.expression));
  return textsOf({ ...version, formulas });
});

/** Steps are listed in the order of the rows that they pick, so that it shows when two of them swap a formula. */
function textsIn(holding: readonly CalculationVersion[], field: string | null, read = textsOf): string[] {
  const rowsOf = (version: CalculationVersion): string => textsOf(version).get(null) ?? '';
  const texts = holding
    .toSorted((a, b) => byText(rowsOf(a), rowsOf(b)) || byText(logicOf(a), logicOf(b)))
    .flatMap((version) => read(version).get(field) ?? []);
  return holding.every(isFromEvents) && unique(texts).length > 1 ? texts : sortedUnique(texts);
}

function featuresOf(
  group: string,
  { target, job, at, versions }: CalculationHistory,
  lookback: number,
): CalculationFeature[] {
  const holding = versionsAt(versions, at);
  const recent = versions.filter(({ from, to }) => from <= at && to > at - lookback * DAY);
  const steps = new Set(holding.map(logicOf));
  const via = target.id === job.id ? '' : ` via ${job.name}`;
  return unique(holding.flatMap((version) => [...textsOf(version).keys()])).map((field) => {
    const meanings = textsIn(holding, field, meaningsOf);
    const isSame = (version: CalculationVersion): boolean =>
      steps.has(logicOf(version)) || meanings.includes(meaningsOf(version).get(field) ?? '');
    const same = recent.filter(isSame);
    // When a calculation was first learned says nothing of when it began.
    const periods = merge(
      same.map((one) => ({ from: one === versions[0] ? BEGINNING : one.from, to: one.to })),
    );
    const earlier = recent.flatMap((version) => (isSame(version) ? [] : (textsOf(version).get(field) ?? [])));
    return {
      key: group + JSON.stringify(field),
      category: 'CALCULATION',
      node: graphNode(target.view, target.names, field),
      summary: textsIn(holding, field).join('; ') + via,
      meaning: meanings.join('; ') + via,
      job: job.id,
      periods,
      earlier: unique(earlier),
    };
  });
}

/**
 * Gives the features of both sides to compare. Learning a calculation is no change, so a side that did not know one
 * yet takes the first that was learned: a change after that still shows. An edge that comes or goes says it all.
 */
export function comparableCalculations(
  before: Calculations,
  after: Calculations,
): [CalculationFeature[], CalculationFeature[]] {
  const runsBackwards =
    after.asOf <= before.asOf &&
    after.commit <= before.commit &&
    (after.asOf < before.asOf || after.commit < before.commit);
  const sides: [CalculationFeature[], CalculationFeature[]] = [[], []];
  for (const [key, was] of before.known) {
    const is = after.known.get(key);
    if (!is) continue;
    const learned = was.features.length === 0 && is.features.length > 0 && !runsBackwards;
    const unlearned = is.features.length === 0 && was.features.length > 0 && runsBackwards;
    sides[0].push(...(learned ? is.firstKnownAt(before.asOf) : was.features));
    sides[1].push(...(unlearned ? was.firstKnownAt(after.asOf) : is.features));
  }
  const later = new Map(sides[1].map((feature) => [feature.key, feature]));
  const reworded = sides[0].map((was) => {
    const is = later.get(was.key);
    return is?.meaning === was.meaning ? { ...was, summary: is.summary } : was;
  });
  return [reworded, sides[1]];
}

interface Inflow {
  readonly node: GraphNode;
  readonly edges: readonly Edge[];
  readonly nodeOf: (id: string) => GraphNode;
}

interface CalculationChange {
  readonly field: string | null;
  readonly job: string;
  readonly before: string | null;
  readonly after: string | null;
}

/** Compares how one dataset is computed in two views. */
export async function calculationChangesOn(before: Inflow, after: Inflow): Promise<CalculationChange[]> {
  const read = ({ node, edges, nodeOf }: Inflow): Promise<Calculations> =>
    calculationsIn(node.view, edges, nodeOf, 0);
  const sides = comparableCalculations(await read(before), await read(after));
  const [was, is] = sides.map((features) => new Map(features.map((feature) => [feature.key, feature])));
  return uniqueBy(sides.flat(), ({ key }) => key).flatMap(({ key, node, job }) => {
    const [old = null, now = null] = [was, is].map((side) => side?.get(key)?.summary);
    return old === now ? [] : { field: node?.field ?? null, job, ...excerptsOf(old, now) };
  });
}

const EXCERPT = 600;
const CONTEXT = 120;

/** Cuts two long texts down to the part in which they differ. */
export function excerptsOf(
  before: string | null,
  after: string | null,
): { before: string | null; after: string | null } {
  if (before === null || after === null || Math.max(before.length, after.length) <= EXCERPT)
    return { before, after };
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  let end = 0;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  const from = Math.max(0, before.lastIndexOf(' ', start - CONTEXT));
  const cut = (text: string): string => {
    const to = text.indexOf(' ', text.length - end + CONTEXT);
    return `${from > 0 ? '…' : ''}${to < 0 ? text.slice(from) : `${text.slice(from, to)} …`}`;
  };
  return { before: cut(before), after: cut(after) };
}
