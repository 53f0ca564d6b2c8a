// A job may write a table in several steps, such as two INSERTs and an UPDATE, whose claims replace each other.
import { fingerprint, type Formula, groupBy, memoize, type Origin, uniqueBy } from '#model';
import { covers, HOUR, type Instant, type Period } from '#time';

/** What one source says of how a job computes a dataset, over a period. */
export interface CalculationVersion extends Period {
  readonly origin: Origin;
  /** Their fields are spelled as the dataset spells them. */
  readonly formulas: readonly Formula[];
  /** The versions that one run made, or the runs under one parent, have the same number. */
  readonly execution: number;
}

const LONGEST_RUN = 6 * HOUR;

export const isFromEvents = ({ origin }: CalculationVersion): boolean =>
  origin === 'OBSERVED' || origin === 'DECLARED';

export const logicOf = memoize(({ formulas }: CalculationVersion): string => fingerprint(formulas));

/** Puts the versions in order, and numbers their executions. A parent that runs for long has several. */
export function inExecutions(
  stated: readonly (Omit<CalculationVersion, 'execution'> & { readonly run: string | undefined })[],
): CalculationVersion[] {
  const open = new Map<string, { execution: number; from: Instant }>();
  return stated
    .toSorted((a, b) => a.from - b.from)
    .map(({ run, ...version }, index) => {
      const first = run === undefined ? undefined : open.get(run);
      if (first && version.from - first.from <= LONGEST_RUN)
        return { ...version, execution: first.execution };
      if (run !== undefined) open.set(run, { execution: index, from: version.from });
      return { ...version, execution: index };
    });
}

/**
 * Gives the versions that hold at an instant. Where a job has written the dataset under several names, its events'
 * claims on the earlier names never end, so only the latest counts, with the steps that belong to it.
 */
export function versionsAt(versions: readonly CalculationVersion[], at: Instant): CalculationVersion[] {
  const holding = versions.filter((version) => covers(version, at));
  const latest = holding.findLast(isFromEvents);
  const steps = latest ? stepsAt(versions.filter(isFromEvents), latest, at) : [];
  return [...uniqueBy(steps, logicOf), ...holding.filter((version) => !isFromEvents(version))];
}

/** A run that has so far repeated only some of the last one's steps may still be under way. */
function stepsAt(
  versions: readonly CalculationVersion[],
  latest: CalculationVersion,
  at: Instant,
): CalculationVersion[] {
  const steps = stepsWith(versions, latest);
  const previous = versions[versions.findIndex((version) => steps.includes(version)) - 1];
  if (!previous || at >= latest.from + LONGEST_RUN) return steps;
  const usual = stepsWith(versions, previous);
  const known = new Set(usual.map(logicOf));
  return steps.every((step) => known.has(logicOf(step))) && new Set(steps.map(logicOf)).size < known.size
    ? usual
    : steps;
}

/** Gives a version's whole execution, and those from just before it that did other sorts of work. */
function stepsWith(
  versions: readonly CalculationVersion[],
  latest: CalculationVersion,
): CalculationVersion[] {
  const steps = versions.filter(({ execution }) => execution === latest.execution);
  const recent = versions.filter(({ from }) => from <= latest.from && from > latest.from - LONGEST_RUN);
  for (const others of [...groupBy(recent, ({ execution }) => execution).values()].reverse()) {
    const taken = new Set(steps.map(sortOf));
    if (!others.some((other) => taken.has(sortOf(other)))) steps.unshift(...others);
  }
  return steps;
}

/** A version replaces those of its own sort that other executions made. */
export function sortOf(version: CalculationVersion): string {
  if (!isFromEvents(version)) return 'MODEL';
  const filter = version.formulas.find(({ kind }) => kind === 'FILTER');
  return /^(UPDATE|DELETE) /.exec(filter?.expression ?? '')?.[1] ?? 'FILL';
}
