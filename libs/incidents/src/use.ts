import type { GraphNode } from '#lineage';
import { inputsOf, type NodeId, outputsOf } from '#model';
import {
  type Assertion,
  type RunDataset,
  type RunRecord,
  type Span,
  type Subset,
  subsetOf,
  type WriteMode,
} from '#runs';

/** One run's reading or writing of one dataset. */
export interface Use extends Span {
  readonly run: RunRecord;
  readonly versions: readonly string[];
  readonly subset: Subset | null;
  readonly assertions: readonly Assertion[];
}

export interface Write extends Use {
  readonly mode: WriteMode;
}

const isOf = (dataset: GraphNode) => (one: RunDataset) => dataset.ids.includes(one.id);
const isIn = (dataset: GraphNode, ids: ReadonlySet<NodeId> | null): boolean =>
  dataset.ids.some((id) => ids?.has(id));

/** A run can name a dataset only in its column lineage, or as the old name of a RENAME. */
export function readOf(run: RunRecord, span: Span, dataset: GraphNode): Use | null {
  const named = run.inputs.filter(isOf(dataset));
  if (named.length === 0 && !isIn(dataset, run.flow && inputsOf(run.flow))) return null;
  const versions = named.flatMap(({ dataVersions }) => dataVersions);
  // A run that rewrites a table has read it first.
  const rewrites = !run.continuous && run.outputs.some(isOf(dataset));
  return { ...useOf(run, span, named), versions, ...(rewrites && { to: span.from }) };
}

export function writeOf(run: RunRecord, span: Span, dataset: GraphNode): Write | null {
  const named = run.outputs.filter(isOf(dataset));
  if (named.length === 0 && !isIn(dataset, run.flow && outputsOf(run.flow))) return null;
  // Short of success, the version that a run names may be the one that it found.
  const versions = run.state === 'COMPLETE' ? named.flatMap(({ dataVersion }) => dataVersion ?? []) : [];
  return { ...useOf(run, span, named), versions, mode: named[0]?.writeMode ?? 'UNSTATED' };
}

function useOf(run: RunRecord, span: Span, named: readonly RunDataset[]): Omit<Use, 'versions'> {
  const [only, ...others] = named;
  return {
    ...span,
    run,
    subset: only && others.length === 0 ? subsetOf(only) : null,
    assertions: named.flatMap(({ assertions }) => assertions),
  };
}

/** Records of one run are read more than once, so they are not told apart by identity. */
export const keyOfRun = ({ job, runId, beganAt }: RunRecord): string => `${job.id} ${beganAt} ${runId}`;

export const isSameRun = (a: RunRecord | undefined, b: RunRecord | undefined): boolean =>
  a !== undefined && b !== undefined && keyOfRun(a) === keyOfRun(b);

export function passes({ assertions }: Pick<Use, 'assertions'>, failed: readonly Assertion[]): boolean {
  const outcomesOf = ({ name, column }: Assertion): string[] =>
    assertions.filter((one) => one.name === name && one.column === column).map(({ outcome }) => outcome);
  return (
    failed.length > 0 &&
    failed.map(outcomesOf).every((some) => some.length > 0 && some.every((one) => one === 'PASSED'))
  );
}
