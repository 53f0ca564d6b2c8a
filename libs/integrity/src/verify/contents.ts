import { contentDigest, saltedDigest, saltOfText, withRows } from '#ledger';
import {
  asUuid,
  canonicalJson,
  describeName,
  type NamedNode,
  sha256,
  splitErasable,
  type Statement,
} from '#model';
import { usersOf } from '../users.js';
import { bytesBefore, PAGE_BYTES } from '../pages.js';
import { hex, type Inspection, lastNumber, rewrittenTo, type Stage } from './stage.js';
import { parseValue } from './values.js';

interface Row {
  readonly id: number;
  readonly body: string;
  readonly fingerprint: string;
  readonly digest: string;
  readonly salt: string | null;
  readonly seals: readonly string[];
  /** What the erasures on record put in place of its texts, by index. */
  readonly markers: Readonly<Record<number, string>> | null;
  /** Its digest since an erasure took part of its names. */
  readonly rewrittenTo: string | null;
}

/** A statement as an event made it. Those are the ones that `mentions` lists. */
export const isOwnStatement = (value: object): value is Statement =>
  'facts' in value && !('respelled' in value);

export const CONTENTS: Stage = {
  name: 'values',
  weight: ({ lastContent }) => 5 * lastContent,
  done: (state) => lastNumber(state) / state.pinned.lastContent,
  async check(inspection) {
    const { sql, state, fault } = inspection;
    const rows = await sql.rows<Row>(
      `SELECT id, body, fingerprint, ${hex('digest')} AS digest, ${hex('salt')} AS salt, seals, ${rewrittenTo('VALUE', 'c.id')},
         (SELECT json_object_agg(part, marker) FROM erasures WHERE kind = 'TEXT' AND target = c.id) AS markers
       FROM (SELECT *, ${bytesBefore('body')} AS before FROM contents WHERE id > $1 AND id <= $2 ORDER BY id LIMIT 300) AS c
       WHERE before < ${PAGE_BYTES} ORDER BY id`,
      [lastNumber(state), state.pinned.lastContent],
    );
    const problems = new Map<number, string>();
    const mentions: Mention[][] = [];
    for (const row of rows) {
      const value = parseValue(row.body);
      const problem = value ? problemOf(row, value) : 'It cannot be read.';
      if (problem) problems.set(row.id, problem);
      if (value && isOwnStatement(value) && Array.isArray(value.nodes))
        mentions.push(
          value.nodes.map((node: NamedNode) => ({
            node: node.id,
            statement: row.id,
            name: describeName(node),
          })),
        );
    }
    const users = await usersOf(sql, [...problems.keys()]);
    for (const [id, problem] of problems) fault(users(id), problem);
    await checkMentions(inspection, mentions.flat());
    state.checked.values += rows.length;
    const last = rows.at(-1);
    return last ? [last.id] : null;
  },
};

function problemOf(row: Row, value: object): string | null {
  const { body, fingerprint, salt, seals, markers } = row;
  const digest = row.rewrittenTo ?? row.digest;
  const { structure, texts } = splitErasable(value);
  if (markers && salt !== null) return 'A commit erased some of it, and yet its salt is there.';
  if (!markers && texts.length > 0 && salt === null)
    return 'Its salt has been blanked, and no commit records an erasure.';
  const digests = texts.map(({ text, index }) => {
    const seal = salt === null ? (seals[index] ?? '') : saltOfText(salt, index);
    if (markers?.[index] === undefined) return saltedDigest(seal, text);
    return markers[index] === text ? seal : '';
  });
  if (contentDigest(structure, digests) !== digest || canonicalJson(value) !== body)
    return 'It does not match its digest.';
  return asUuid(sha256(body)) === fingerprint ? null : 'It does not match its fingerprint.';
}

interface Mention {
  readonly node: string;
  readonly statement: number;
  readonly name: string;
}

async function checkMentions({ sql, state, fault }: Inspection, due: readonly Mention[]): Promise<void> {
  const lacking = await withRows<
    Omit<Mention, 'name'>,
    Omit<Mention, 'name'> & { listed: boolean; known: boolean }
  >(
    sql,
    { node: 'uuid', statement: 'bigint' },
    due,
    (q) => `SELECT * FROM (
              SELECT node, statement,
                (SELECT true FROM mentions m WHERE m.node = q.node AND m.statement = q.statement) AS listed,
                (SELECT true FROM nodes WHERE id = q.node) AS known
              FROM ${q} OFFSET 0) AS found WHERE listed IS NULL OR known IS NULL`,
  );
  state.balance.mentions += due.length - lacking.filter(({ listed }) => !listed).length;
  const names = new Map(lacking.length > 0 ? due.map(({ node, name }) => [node, name]) : []);
  for (const { node, statement, listed, known } of lacking) {
    if (!listed) fault(`mention of node ${node} in value ${statement}`, 'It is missing.');
    if (!known)
      fault(`node ${node}`, `It is missing: ${names.get(node) ?? ''}, which value ${statement} names.`);
  }
}
