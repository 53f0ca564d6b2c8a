import {
  type AspectValues,
  type Claim,
  type Flow,
  linksOutOf,
  type NodeId,
  type Origin,
  outlineOf,
  sourcesIn,
} from '#model';
import type { Instant, Period } from '#time';
import type { Session } from './contents.js';

/** The side of an edge that a node stands on. */
export type Side = 'FROM' | 'TO';
export type LinkRole = Side | 'ALIAS' | 'PARENT';

/** The rows of the edge index that a claim has: one a node and side, not one an edge. */
export function linksOf(claim: Claim): { node: NodeId; role: LinkRole }[] {
  const rows = (nodes: Iterable<NodeId>, role: LinkRole): { node: NodeId; role: LinkRole }[] =>
    [...nodes].map((node) => ({ node, role }));
  if (claim.aspect === 'alias') return rows([claim.subject, claim.value.node], 'ALIAS');
  if (claim.aspect === 'parent') return rows([claim.value.job], 'PARENT');
  if (claim.aspect !== 'flow') return [];
  return [...rows(linksOutOf(claim.value).keys(), 'FROM'), ...rows(sourcesIn(claim.value).keys(), 'TO')];
}

/** What a walk over datasets loads of a claim's value. */
export function outlineValueOf(claim: Claim): object {
  return claim.aspect === 'flow' && claim.value.fields ? outlineOf(claim.value) : claim.value;
}

/** A claim as the edge index gives it. */
export interface Linked<Value> extends Period {
  readonly id: number;
  readonly origin: Origin;
  readonly subject: NodeId;
  readonly value: Value;
}

export interface Neighbourhood {
  readonly flows: Linked<Flow>[];
  readonly aliases: Linked<AspectValues['alias']>[];
}

interface LinkRow extends Omit<Linked<number>, 'value'> {
  readonly node: NodeId;
  readonly role: LinkRole;
  readonly content: number;
}

const HOLDS = 'recorded_from <= $2 AND recorded_to > $2 AND valid_from <= $3 AND valid_to > $3';

/** Reads the edge index as it was at one commit. */
export class LinkReader {
  constructor(
    private readonly session: Session,
    private readonly commit: number,
  ) {}

  /** For each of these jobs, those that run under it. */
  childrenOf(jobs: readonly NodeId[], asOf: Instant): Promise<{ parent: NodeId; child: NodeId }[]> {
    return this.session.sql.rows(
      `SELECT node AS parent, subject AS child FROM links WHERE node = ANY($1::uuid[]) AND role = 'PARENT' AND ${HOLDS}`,
      [jobs, this.commit, asOf],
    );
  }

  /** Every job or dataset that has a flow at an instant. */
  async flowOwners(asOf: Instant): Promise<NodeId[]> {
    const query = `SELECT DISTINCT subject FROM links WHERE role = $1 AND ${HOLDS} ORDER BY subject`;
    const rows = await this.session.sql.rows<{ subject: NodeId }>(query, ['TO', this.commit, asOf]);
    return rows.map(({ subject }) => subject);
  }

  /** Each node's flows on one side, and its aliases, over all valid time. */
  async around(
    nodes: readonly NodeId[],
    side: Side | null,
    withFields: boolean,
  ): Promise<Map<NodeId, Neighbourhood>> {
    const rows = await this.session.sql.rows<LinkRow>(
      `SELECT node, role, claim AS id, origin, subject, valid_from AS "from", valid_to AS "to",
              ${withFields ? 'content' : 'outline AS content'}
       FROM links WHERE node = ANY($1::uuid[]) AND recorded_from <= $2 AND recorded_to > $2
         AND role IN ('ALIAS'${side === null ? '' : `, '${side}'`})`,
      [nodes, this.commit],
    );
    const valueOf = await this.session.contents.load(rows.map((row) => row.content));
    const around = new Map(nodes.map((node): [NodeId, Neighbourhood] => [node, { flows: [], aliases: [] }]));
    for (const { node, role, id, origin, subject, from, to, content } of rows) {
      const list: Linked<object>[] | undefined = around.get(node)?.[role === 'ALIAS' ? 'aliases' : 'flows'];
      list?.push({ id, origin, subject, from, to, value: valueOf(content) });
    }
    return around;
  }
}
