import { calculationOf, type Formula, groupBy, type NodeId, unique } from '#model';
import { covers } from '#time';
import { type Compilation, each, type Timed } from './compilation.js';
import type { Span } from './dates.js';
import type { JobEntry } from './model-schema.js';
import type { Path } from './problems.js';

export type StatedFormula = Timed<Formula> & { readonly job: NodeId; readonly dataset: NodeId };

export function readFormulas(
  c: Compilation,
  job: NodeId,
  entry: JobEntry,
  span: Span,
  path: Path,
): StatedFormula[] {
  const formulas: StatedFormula[] = [];
  c.speaksOf(job, 'calculation', entry.calculations);
  each(entry.calculations, [...path, 'calculations'], (stated, at) => {
    const target = c.handles.resolveFieldOrWhole(stated.to, [...at, 'to']);
    if (!target) return;
    const { dataset, field } = target;
    const { expression } = stated;
    const item: Formula =
      field === null ? { kind: 'FILTER', expression } : { kind: 'FIELD', field, expression };
    formulas.push({ job, dataset, item, path: at, ...c.dates.periodOf(c.dates.within(span, stated, at)) });
  });
  return formulas;
}

/** A job's formulas for one dataset make one claim for each stretch between their dates. */
export function compileCalculations(c: Compilation, formulas: readonly StatedFormula[]): void {
  for (const own of groupBy(formulas, ({ job, dataset }) => job + dataset).values()) {
    const instants = unique(own.flatMap(({ from, to }) => [from, to])).sort((a, b) => a - b);
    for (const [index, from] of instants.entries()) {
      const live = own.filter((formula) => covers(formula, from));
      const [first] = live;
      if (!first) continue;
      const value = calculationOf(live.map(({ item }) => item));
      c.sayDuring(
        { subject: first.dataset, aspect: 'calculation', key: first.job, value },
        { from, to: instants[index + 1] ?? from },
        first.path,
      );
    }
  }
}
