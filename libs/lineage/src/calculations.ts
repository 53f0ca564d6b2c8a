import { type Formula, getOrCreate, groupBy, isJob, type NodeId, type RecordedClaim, unique } from '#model';
import type { Instant } from '#time';
import { type CalculationVersion, inExecutions } from './calculation-versions.js';
import { fieldsOf } from './details.js';
import type { Edge } from './edge.js';
import { type GraphNode, wholeOf } from './nodes.js';
import type { View } from './view.js';

/** Every version of how a job computes a dataset that the view's commit knows. */
export interface CalculationHistory {
  /** It is the job itself for SQL that came with no output. */
  readonly target: GraphNode;
  readonly job: GraphNode;
  /** The instant whose version counts: the view's, or the last of edges that show only because of a lookback. */
  readonly at: Instant;
  readonly versions: readonly CalculationVersion[];
}

/** Gives a history, which may be empty, for each job on these edges and for each dataset that it writes. */
export async function calculationsOn(
  view: View,
  edges: readonly Edge[],
  nodeOf: (id: NodeId) => GraphNode,
): Promise<CalculationHistory[]> {
  const uses = new Map<string, { target: GraphNode; job: GraphNode; at: Instant; names: Set<NodeId> }>();
  for (const { from, to, via, ended, period, supports } of edges) {
    const writer = via ?? (isJob(from) && !isJob(to) ? from : null);
    if (writer === null) continue;
    const job = nodeOf(writer);
    const at = ended ? period.to - 1 : view.asOf;
    for (const target of [wholeOf(nodeOf(to)), job]) {
      const use = getOrCreate(uses, target.id + job.id, () => ({
        target,
        job,
        at,
        names: new Set(target.ids),
      }));
      use.at = Math.max(use.at, at);
      // A job may fill a table under another name, and then rename it.
      if (target !== job) for (const support of supports) use.names.add(support.target);
    }
  }
  const subjects = unique([...uses.values()].flatMap(({ names }) => [...names]));
  const claims = subjects.length > 0 ? await view.snapshot.claims.about(subjects, ['calculation']) : [];
  const bySubjectAndJob = groupBy(claims, (claim) => claim.subject + jobOf(claim));
  return Promise.all(
    [...uses.values()].map(async ({ names, ...use }) => {
      const own = [...names].flatMap((name) =>
        use.job.ids.flatMap((job) => bySubjectAndJob.get(name + job) ?? []),
      );
      const fields = own.length > 0 ? (await fieldsOf(view, use.target.ids)).map(({ name }) => name) : [];
      const spell = spellerOf(fields);
      const stated = own.flatMap(({ from, to, origin, value: { formulas, step } }) =>
        [...(step?.alongside ?? []), formulas].map((one) => ({
          from,
          to,
          origin,
          formulas: one.map(spell),
          run: step?.execution,
        })),
      );
      return { ...use, versions: inExecutions(stated) };
    }),
  );
}

/** An event's claims have their job as their source, and a model's have it as their key. */
const jobOf = ({ key, source }: RecordedClaim<'calculation'>): NodeId => key || source;

function spellerOf(fields: readonly string[]): (formula: Formula) => Formula {
  const exact = new Set(fields);
  const byLowerCase = new Map(fields.map((name) => [name.toLowerCase(), name]));
  const columns = fields.filter((name) => !exact.has(name.slice(0, Math.max(0, name.indexOf('.')))));
  return (formula) => {
    const { kind, field, position, expression } = formula;
    if (field !== undefined && exact.has(field)) return formula;
    const name = position === undefined ? byLowerCase.get(field?.toLowerCase() ?? '') : columns[position - 1];
    return name === undefined ? formula : { kind, field: name, expression };
  };
}

/** Gives the text of a formula that belongs to no named field, with what it is for. */
export function describeUnplaced({ kind, field, position, expression }: Formula): string {
  if (kind !== 'FIELD') return expression;
  return field === '*' ? `other fields: ${expression}` : `field ${position ?? field ?? ''}: ${expression}`;
}
