import { type Name, uniqueBy } from '#model';
import type { SentEvent, SentFacets } from '#openlineage';
import { countOf, entriesOf, listOf, numberOf, textOf } from './sent.js';

export type Outcome = 'PASSED' | 'FAILED' | 'SKIPPED' | 'ERROR';

/** One quality check, and how it came out. */
export interface Assertion {
  /** Null for a test that its producer ties to no dataset. */
  readonly dataset: Name | null;
  readonly column: string | null;
  readonly name: string;
  /** Such as `not_null`, where the check has a name of its own. */
  readonly kind: string | null;
  readonly outcome: Outcome;
  /** What its producer does on a failure, such as `error` or `warn`. A check that only warns has still failed. */
  readonly severity: string | null;
  readonly description: string | null;
  readonly expected: string | null;
  readonly actual: string | null;
}

export interface ColumnMetrics {
  readonly column: string;
  readonly nullCount: number | null;
  readonly distinctCount: number | null;
  readonly count: number | null;
  readonly sum: number | null;
  readonly min: number | null;
  readonly max: number | null;
  readonly quantiles: readonly { readonly fraction: string; readonly value: number }[];
}

export interface Metrics {
  readonly rowCount: number | null;
  readonly bytes: number | null;
  readonly fileCount: number | null;
  readonly lastUpdated: string | null;
  readonly columns: readonly ColumnMetrics[];
}

/** Great Expectations sends a facet of its own in place of the standard one. */
export const ASSERTION_FACETS = ['dataQualityAssertions', 'greatExpectations_assertions'];
const METRIC_FACETS = ['dataQualityMetrics', 'dataQuality'];
const OUTCOMES = new Map<string, Outcome>([
  ['pass', 'PASSED'],
  ['fail', 'FAILED'],
  ['skip', 'SKIPPED'],
  ['error', 'ERROR'],
]);

export const hasFailed = ({ outcome }: Assertion): boolean => outcome === 'FAILED';

/** A check that was skipped, or could not run, says nothing of the data. */
export const isDecided = ({ outcome }: Assertion): boolean => outcome === 'PASSED' || outcome === 'FAILED';

const statusOf = ({ status }: SentFacets): Outcome | undefined =>
  OUTCOMES.get(textOf(status)?.toLowerCase() ?? '');

/** All the checks in one event, under the names that it came with. */
export function assertionsIn({ run, inputs, outputs }: SentEvent, wary: boolean): Assertion[] {
  const ofDatasets = [...inputs, ...outputs].flatMap(({ namespace, name, facets, runFacets }) =>
    assertionsOf({ namespace, name }, { ...facets, ...runFacets }, wary),
  );
  return distinct([...ofDatasets, ...testsOf(run, wary)]);
}

/** `facets` are a dataset's and its input or output facets together: dbt uses either, or both. */
export function assertionsOf(dataset: Name, facets: SentFacets, wary: boolean): Assertion[] {
  const sent = ASSERTION_FACETS.flatMap((key) => listOf(entriesOf(facets[key]).assertions));
  return distinct(
    sent.map(entriesOf).flatMap((one) => {
      const bySuccess = one.success === true ? 'PASSED' : one.success === false ? 'FAILED' : undefined;
      // `success` is false also for a check that did not run, and only `status` tells that from a failure.
      const outcome = (wary ? statusOf(one) : undefined) ?? bySuccess;
      if (!outcome) return [];
      const column = textOf(one.column) ?? textOf(one.columnId);
      return [{ dataset, column, outcome, ...describe(one, one.assertion ?? one.expectationType) } as const];
    }),
  );
}

/** The checks of a run's `test` facet. One whose status is not known is not known to have run. */
export function testsOf(run: SentFacets, wary: boolean): Assertion[] {
  return listOf(entriesOf(run.test).tests)
    .map(entriesOf)
    .flatMap((one) => {
      const outcome = statusOf(one) ?? 'ERROR';
      return wary || outcome !== 'ERROR'
        ? [{ dataset: null, column: null, outcome, ...describe(one, one.type) }]
        : [];
    });
}

function describe(sent: SentFacets, kind: unknown): Omit<Assertion, 'dataset' | 'column' | 'outcome'> {
  const name = textOf(sent.name) ?? textOf(kind) ?? 'unnamed check';
  return {
    name,
    kind: textOf(kind) === name ? null : textOf(kind),
    severity: textOf(sent.severity)?.toLowerCase() ?? null,
    description: textOf(sent.description),
    expected: textOf(sent.expected),
    actual: textOf(sent.actual),
  };
}

export function distinct(assertions: readonly Assertion[]): Assertion[] {
  return uniqueBy(assertions, (one) => JSON.stringify(one));
}

export function metricsOf(facets: SentFacets): Metrics | null {
  const sent = METRIC_FACETS.map((key) => entriesOf(facets[key])).find((one) => Object.keys(one).length > 0);
  if (!sent) return null;
  return {
    rowCount: countOf(sent.rowCount),
    bytes: countOf(sent.bytes),
    fileCount: countOf(sent.fileCount),
    lastUpdated: textOf(sent.lastUpdated),
    columns: Object.entries(entriesOf(sent.columnMetrics)).map(([column, one]) =>
      columnMetricsOf(column, entriesOf(one)),
    ),
  };
}

function columnMetricsOf(column: string, sent: SentFacets): ColumnMetrics {
  const quantiles = Object.entries(entriesOf(sent.quantiles))
    .flatMap(([fraction, value]) => (typeof value === 'number' ? [{ fraction, value }] : []))
    .sort((a, b) => a.value - b.value);
  return {
    column,
    nullCount: countOf(sent.nullCount),
    distinctCount: countOf(sent.distinctCount),
    count: countOf(sent.count),
    sum: numberOf(sent.sum),
    min: numberOf(sent.min),
    max: numberOf(sent.max),
    quantiles,
  };
}
