// The stages before have found each row that is due in these indexes. If there are no more rows than that, none is
// astray, and only otherwise is each row held against the value that it should come from.
import { linksOf } from '#ledger';
import { type Claim, groupBy } from '#model';
import { placeOfLink } from './claims.js';
import { isOwnStatement } from './contents.js';
import { FIRST_UUID } from '../pages.js';
import { type Inspection, type Stage } from './stage.js';
import type { State } from './state.js';
import { valuesOf } from './values.js';

interface Row {
  readonly key: State['after'];
  /** False for one that was added since the verification began. */
  readonly counts: boolean;
  readonly content: number | null;
}

interface Index<R extends Row> {
  readonly name: string;
  readonly balance: keyof State['balance'];
  page(inspection: Inspection, size: number): Promise<R[]>;
  isDue(row: R, value: object): boolean;
  placeOf(row: R): string;
}

const LEAST = '-9007199254740991';

const LINKS: Index<Row & Pick<Claim, 'aspect' | 'subject'> & { node: string; role: string; claim: number }> =
  {
    name: 'the edge index',
    balance: 'links',
    page: ({ sql, state: { after, pinned }, latest }, size) =>
      sql.rows(
        `SELECT node, role, claim, json_build_array(node, role, claim) AS key, c.content, c.aspect, c.subject,
         claim <= $4 OR l.recorded_from <= $5 OR claim > $6 AS counts
       FROM (SELECT * FROM links WHERE (node, role, claim) > ($1, $2, $3) ORDER BY node, role, claim LIMIT ${size}) AS l
         LEFT JOIN LATERAL (SELECT * FROM claims WHERE id = l.claim OFFSET 0) AS c ON true ORDER BY node, role, claim`,
        [
          ...(after.length > 0 ? after : [FIRST_UUID, 'FROM', LEAST]),
          pinned.lastClaim,
          pinned.commit,
          latest.lastClaim,
        ],
      ),
    isDue: (row, value) =>
      linksOf({ ...row, value } as unknown as Claim).some(
        ({ node, role }) => node === row.node && role === row.role,
      ),
    placeOf: placeOfLink,
  };

const MENTIONS: Index<Row & { node: string }> = {
  name: 'mentions',
  balance: 'mentions',
  page: ({ sql, state: { after, pinned } }, size) =>
    sql.rows(
      `SELECT node, statement AS content, json_build_array(node, statement) AS key,
         statement <= $3 OR (SELECT true FROM contents WHERE id = statement) IS NULL AS counts
       FROM mentions WHERE (node, statement) > ($1, $2) ORDER BY node, statement LIMIT ${size}`,
      [...(after.length > 0 ? after : [FIRST_UUID, LEAST]), pinned.lastContent],
    ),
  isDue: (row, value) => isOwnStatement(value) && value.nodes.some(({ id }) => id === row.node),
  placeOf: ({ node, content }) => `mention of node ${node} in value ${content ?? ''}`,
};

function stagesOf<R extends Row>(index: Index<R>): Stage[] {
  const count: Stage['check'] = async (inspection) => {
    const rows = await index.page(inspection, 3000);
    const { length } = rows.filter(({ counts }) => counts);
    inspection.state.balance[index.balance] -= length;
    inspection.state.checked.indexRows += length;
    return rows.at(-1)?.key ?? null;
  };
  const findStrays: Stage['check'] = async (inspection) => {
    if (inspection.state.balance[index.balance] === 0) return null;
    const rows = await index.page(inspection, 500);
    const strays = new Set(rows.filter(({ counts }) => counts));
    const byContent = groupBy(strays, ({ content }) => content ?? 0);
    for await (const [id, value] of valuesOf(inspection.sql, byContent.keys()))
      for (const row of byContent.get(id) ?? []) if (index.isDue(row, value)) strays.delete(row);
    for (const row of strays) inspection.fault(index.placeOf(row), 'Nothing on record gives this row.');
    inspection.state.balance[index.balance] += strays.size;
    if (rows.length === 0) inspection.fault(index.name, 'It does not have as many rows as are due.');
    return rows.at(-1)?.key ?? null;
  };
  return [count, findStrays].map((check) => ({ name: index.name, check }));
}

export const STRAYS: readonly Stage[] = [...stagesOf(LINKS), ...stagesOf(MENTIONS)];
