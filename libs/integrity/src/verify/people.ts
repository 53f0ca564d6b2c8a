import { ADMIN, sealOfKey } from '#access';
import { fromColumn, principalsBySubject, saltedDigest } from '#ledger';
import { ACCESS_SOURCE, asUuid, unique, withAspect } from '#model';
import { type ProposalContent, proposalDigest } from '#review';
import { bytesBefore, PAGE_BYTES } from '../pages.js';
import { hex, isErased, saltedProblem, type Stage } from './stage.js';
import { parseValue } from './values.js';

const BEFORE_ALL = -(2 ** 31) - 1;

interface Salted {
  readonly id: number;
  readonly salt: string | null;
  readonly digest: string;
  readonly erased: boolean;
}

export const PRINCIPALS: Stage = {
  name: 'principals',
  async check({ sql, state, fault }) {
    const rows = await sql.rows<Salted & { name: string | null }>(
      `SELECT id, name, ${hex('salt')} AS salt, ${hex('digest')} AS digest, ${isErased('PRINCIPAL', 'p.id')}
       FROM principals p WHERE id > $1::bigint ORDER BY id LIMIT 2000`,
      [state.after[0] ?? BEFORE_ALL],
    );
    for (const { id, name, salt, digest, erased } of rows) {
      const holds = (): boolean => saltedDigest(salt ?? '', fromColumn(name ?? '')) === digest;
      const problem = saltedProblem('name', [name, salt], erased, holds);
      if (problem) fault(`principal ${id}`, problem);
    }
    const last = rows.at(-1);
    return last ? [last.id] : null;
  },
};

/** In one page, since every server holds all of this in memory anyway. */
export const KEYS: Stage = {
  name: 'keys',
  async check({ sql, snapshot, state, fault }) {
    const access = await snapshot.claims.ofSources([ACCESS_SOURCE], ['MODELED']);
    const principals = await principalsBySubject(sql, unique(access.map(({ subject }) => subject)));
    for (const { id, subject } of access)
      if (!principals.has(subject)) fault(`claim ${id}`, 'The principal that it is about is missing.');

    const rows = await sql.rows<
      Record<'id' | 'digest' | 'holder', string> & { name: string | null; founding: boolean }
    >(
      `SELECT k.id, ${hex('k.digest')} AS digest, founding, name, ${hex('p.digest')} AS holder
       FROM api_keys k JOIN principals p ON p.id = k.principal ORDER BY created_at`,
    );
    const claims = new Map(withAspect(access, 'key').map((claim) => [claim.key, claim]));
    const founder = rows.find(({ founding }) => founding);
    for (const row of rows) {
      const claim = claims.get(row.id);
      claims.delete(row.id);
      if (!claim && (row !== founder || row.name !== ADMIN)) fault(`key ${row.id}`, 'No commit issued it.');
      if (claim && (claim.subject !== asUuid(row.holder) || claim.value.seal !== sealOfKey(row.digest)))
        fault(`key ${row.id}`, `Its holder or secret is not the one in claim ${claim.id}.`);
    }
    for (const { key, id } of claims.values())
      fault(`key ${key}`, `It is missing, though claim ${id} has it.`);
    state.checked.indexRows += rows.length;
    return null;
  },
};

export const PROPOSALS: Stage = {
  name: 'proposals',
  async check({ sql, state, fault }) {
    const rows = await sql.rows<Salted & { revision: number; reason: string | null; content: string | null }>(
      `SELECT id, revision, reason, content, ${hex('salt')} AS salt, ${hex('digest')} AS digest, ${isErased('PROPOSAL', 'p.id')}
       FROM (SELECT *, ${bytesBefore('content')} AS before FROM proposals WHERE id > $1::bigint ORDER BY id LIMIT 100) AS p
       WHERE before < ${PAGE_BYTES} ORDER BY id`,
      [state.after[0] ?? BEFORE_ALL],
    );
    for (const { id, revision, reason, content, salt, digest, erased } of rows) {
      const holds = (): boolean => {
        const { changes = [] } = (parseValue(content ?? '') ?? {}) as Partial<ProposalContent>;
        return (
          proposalDigest(salt ?? '', { id, revision, reason: fromColumn(reason ?? '') }, changes) === digest
        );
      };
      const problem = saltedProblem('content', [reason, content, salt], erased, holds);
      if (problem) fault(`proposal ${id}`, problem);
    }
    const last = rows.at(-1);
    return last ? [last.id] : null;
  },
};
