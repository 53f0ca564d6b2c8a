import {
  type Formula,
  getOrCreate,
  groupBy,
  isJob,
  type NodeId,
  type Origin,
  type RecordedClaim,
  unique,
} from '#model';
import { covers, HOUR, type Instant, type Period } from '#time';
import { fieldsOf } from './details.js';
import type { Edge } from './edge.js';
import { type GraphNode, wholeOf } from './nodes.js';
import type { View } from './view.js';

/** What one source says of how a job computes a dataset, over a period. */
export interface CalculationVersion extends Period {
  readonly origin: Origin;
  /** Their fields are spelled as the dataset spells them. */
  readonly formulas: readonly Formula[];
}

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
      const versions = own.map(({ from, to, origin, value }) => ({
        from,
        to,
        origin,
        formulas: value.formulas.map(spell),
      }));
      return { ...use, versions: versions.sort((a, b) => a.from - b.from) };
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

/**
 * Gives the versions that hold at an instant. Where a job has written the dataset under several names, its events'
 * claims on the earlier names never end, so only the latest counts. A run may fill a table, update it and delete from it
 * in separate events, so the latest step of each sort from just before counts with it.
 */
export function versionsAt(versions: readonly CalculationVersion[], at: Instant): CalculationVersion[] {
  const holding = versions.filter((version) => covers(version, at));
  const latest = holding.findLast(isFromEvents);
  const steps = versions.filter(
    (one) => latest && isFromEvents(one) && one.from <= latest.from && one.from > latest.from - LONGEST_RUN,
  );
  const lastOfEach = new Map([...steps, ...(latest ? [latest] : [])].map((one) => [stepOf(one), one]));
  return [...lastOfEach.values(), ...holding.filter((version) => !isFromEvents(version))];
}

const LONGEST_RUN = 6 * HOUR;

/** Versions of one step replace each other. */
export function stepOf(version: CalculationVersion): string {
  if (!isFromEvents(version)) return 'MODEL';
  const filter = version.formulas.find(({ kind }) => kind === 'FILTER');
  return /^(UPDATE|DELETE) /.exec(filter?.expression ?? '')?.[1] ?? 'FILL';
}

export const isFromEvents = ({ origin }: CalculationVersion): boolean =>
  origin === 'OBSERVED' || origin === 'DECLARED';

/** Gives the text of a formula that belongs to no named field, with what it is for. */
export function describeUnplaced({ kind, field, position, expression }: Formula): string {
  if (kind !== 'FIELD') return expression;
  return field === '*' ? `other fields: ${expression}` : `field ${position ?? field ?? ''}: ${expression}`;
}
