import { byName, type Edge, type GraphNode, isOrigin, type Lineage } from '#lineage';
import {
  byText,
  count,
  getOrCreate,
  groupBy,
  mustGet,
  sortedUnique,
  type Transformation,
  VarveError,
} from '#model';
import type { StepRecord } from '../dossier.js';
import { placeRecord } from './records.js';

const MAX_TRACE_STEPS = 500_000;

export interface Traced {
  readonly steps: readonly StepRecord[];
  /** For each line, indexes into the steps. */
  readonly traces: readonly (readonly number[])[];
}

/** Each line's part of the one walk that served them all, as far as it has field detail. */
export async function tracesOfLines(
  lines: readonly GraphNode[],
  { nodes, edges, gaps }: Lineage,
): Promise<Traced> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const ordered = edges
    .filter(({ to }) => mustGet(byId, to).kind === 'FIELD')
    .sort((a, b) => byName(mustGet(byId, a.from), mustGet(byId, b.from)) || byText(a.via ?? '', b.via ?? ''));
  const entering = groupBy(ordered, ({ to }) => to);
  const indexes = new Map<Edge, number>();
  let total = 0;
  const traces = lines.map((line) => {
    const reached = new Set([line.id]);
    const trace: number[] = [];
    for (const id of reached) {
      for (const edge of entering.get(id) ?? []) {
        trace.push(getOrCreate(indexes, edge, () => indexes.size));
        reached.add(edge.from);
      }
    }
    total += trace.length;
    if (total > MAX_TRACE_STEPS)
      throw new VarveError(
        'TOO_LARGE',
        `The traces of this report's lines have over ${count(MAX_TRACE_STEPS, 'step')}, the most that a pack holds.`,
      );
    return trace;
  });

  const gapAt = new Map(gaps.map(({ node, reason }) => [node, reason]));
  const steps = [...indexes.keys()].map(async (edge): Promise<StepRecord> => {
    const { coarse, provisional, ended, field } = edge;
    const from = mustGet(byId, edge.from);
    return {
      from: placeRecord(from),
      to: placeRecord(mustGet(byId, edge.to)),
      via: edge.via === null ? null : placeRecord(mustGet(byId, edge.via)),
      rules: sortedUnique((field?.how ?? []).map(ruleOf)),
      ...{ coarse, inferred: field?.inferred ?? false, provisional, ended },
      start: gapAt.get(from.id) ?? ((await isOrigin(from)) ? 'ORIGIN' : null),
    };
  });
  return { steps: await Promise.all(steps), traces };
}

function ruleOf({ direct, subtype, masking, description }: Transformation): string {
  const kind = [direct ? 'direct' : 'indirect', subtype?.toLowerCase() ?? [], masking ? 'masked' : []]
    .flat()
    .join(', ');
  return description === undefined ? kind : `${description} (${kind})`;
}
