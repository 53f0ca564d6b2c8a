import { type GraphNode, lineageOf, wholeOf } from '#lineage';
import { VarveError } from '#model';
import { formatInstant } from '#time';
import type { ModelDocument } from './model-schema.js';

const DEFAULT_MODEL = 'accepted-blind-spots';
/** A blind spot that has ended is still a finding within a lookback, so it can be accepted too. */
const LOOKBACK = 400;

export interface AcceptanceRequest {
  readonly id: string;
  readonly by: string;
  readonly reason: string;
  readonly validFrom?: string | null;
  readonly model?: string | null;
}

/** Gives the edit that accepts one of the node's blind spots. */
export async function editToAccept(of: GraphNode, request: AcceptanceRequest): Promise<ModelDocument> {
  const { id, by, reason, validFrom, model } = request;
  const node = wholeOf(of);
  if (reason.trim() === '')
    throw new VarveError('BAD_USER_INPUT', 'Give the reason why the blind spot can be accepted.');
  const ids = await idsOn(node, 0);
  if (!ids.includes(id) && !(await idsOn(node, LOOKBACK)).includes(id)) {
    const others = ids.length > 0 ? ` It has ${ids.join(', ')}.` : '';
    throw new VarveError('NOT_FOUND', `${node.name} has no blind spot ${id}.${others}`);
  }
  const entries = [{ namespace: node.namespace, name: node.name, accepts: [{ blindSpot: id, by, reason }] }];
  return {
    model: model ?? DEFAULT_MODEL,
    validFrom: validFrom ?? formatInstant(node.view.asOf),
    reason: `Accept blind spot ${id} of ${node.name}`,
    ...(node.kind === 'JOB' ? { jobs: entries } : { datasets: entries }),
  };
}

async function idsOn(node: GraphNode, lookback: number): Promise<string[]> {
  const { blindSpots } = await lineageOf(node, { direction: 'UPSTREAM', depth: 1, lookback });
  return blindSpots.filter((spot) => spot.node.id === node.id).map(({ id }) => id);
}
