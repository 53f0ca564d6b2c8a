import {
  type CommitDetails,
  commitDigest,
  entryOf,
  type ErasedKind,
  fromColumn,
  listDigest,
  saltedDigest,
  type SealedDetails,
  setDigest,
} from '#ledger';
import { Frontier, toBase64 } from '#merkle';
import { count, RULE_ASPECTS } from '#model';
import { leafOfCommit } from '../commit-tree.js';
import { type CommitRow, commitRows, type Members, membersOf } from './commit-rows.js';
import { hex, type Inspection, lastNumber, reportGap, saltedProblem, type Stage } from './stage.js';
import type { State } from './state.js';

type Before = Pick<CommitRow, 'number' | 'at' | 'lastEvent' | 'lastClaim' | 'rulesCommit'> & {
  digest: string | null;
};

const NOTHING: Before = {
  number: 0,
  at: -Infinity,
  lastEvent: 0,
  lastClaim: 0,
  rulesCommit: 0,
  digest: null,
};

const TALLIES: Record<ErasedKind, keyof State['erased']> = {
  TEXT: 'texts',
  EVENT: 'events',
  REASON: 'reasons',
  PRINCIPAL: 'principals',
  PROPOSAL: 'proposals',
  REJECT: 'rejects',
  NAME: 'names',
  VALUE: 'names',
  SECRET: 'maskedEvents',
};

export const COMMITS: Stage = {
  name: 'commits',
  weight: ({ commit, lastEvent, lastClaim }) => commit + (lastEvent + lastClaim) / 20,
  done: (state) => lastNumber(state) / state.pinned.commit,
  async check(inspection) {
    const { sql, state, fault } = inspection;
    const after = lastNumber(state);
    const found = await commitRows(sql, Math.max(after, 1), state.pinned.commit);
    const rows = found.filter(({ number }) => number > after);
    const [first, last] = [rows[0], rows.at(-1)];
    if (!first || !last) {
      reportGap(inspection, 'commit', after, state.pinned.commit + 1);
      if (after < state.pinned.commit) state.frontier = null;
      return null;
    }
    const members = await membersOf(sql, first, last);
    let before = found.find(({ number }) => number === after) ?? NOTHING;
    for (const row of rows) {
      const own = members(row.number);
      const follows = row.number === before.number + 1;
      reportGap(inspection, 'commit', before.number, row.number);
      const problems = [
        ...problemsOf(row, own),
        ...(follows ? problemsAfter(before, row, own) : []),
        ...(await problemsOfDetails(inspection, row, own)),
      ];
      for (const problem of problems) fault(`commit ${row.number}`, problem);
      for (const { kind } of own.erased)
        state.erased[row.kind === 'EXPIRY' ? 'expiredEvents' : TALLIES[kind]]++;
      before = row;
    }
    await growTree(inspection, after, rows);
    state.checked.commits += rows.length;
    return [last.number];
  },
};

function* problemsOf(row: CommitRow, { events, written, closed }: Members): Generator<string> {
  const { reason, salt } = row;
  const problem = saltedProblem(
    'reason',
    [reason, salt],
    row.erased,
    () => saltedDigest(salt ?? '', fromColumn(reason ?? '')) === row.reasonDigest,
  );
  if (problem) yield problem;
  if (events.length !== row.eventCount)
    yield `It holds ${count(row.eventCount, 'event')} by its own count, and ${events.length} by theirs.`;
  if (written.length !== row.writtenCount)
    yield `It wrote ${count(row.writtenCount, 'claim')} by its own count, and ${written.length} by theirs.`;
  if (closed.length !== row.closedCount) {
    const ids = closed.slice(0, 10).map(({ id }) => id);
    const which = ids.length > 0 ? ` (${ids.join(', ')}${closed.length > ids.length ? ', …' : ''})` : '';
    yield `It closed ${count(row.closedCount, 'claim')} by its own count, and ${closed.length} by theirs${which}.`;
  }
}

function* problemsAfter(
  before: Before,
  row: CommitRow,
  { events, written, closed }: Members,
): Generator<string> {
  if (row.at <= before.at) yield 'It is dated no later than the commit before.';
  const changesRules = [...written, ...closed].some(({ aspect }) => aspect && RULE_ASPECTS.includes(aspect));
  for (const [column, stored, due] of [
    ['last_event', row.lastEvent, before.lastEvent + row.eventCount],
    ['last_claim', row.lastClaim, before.lastClaim + row.writtenCount],
    ['rules_commit', row.rulesCommit, changesRules ? row.number : before.rulesCommit],
  ] as const) {
    if (stored !== due) yield `Its ${column} is ${stored}, where the commit before leads to ${due}.`;
  }
  const digestOf = (list: Members['events']): string => listDigest(list.map(({ digest }) => digest));
  const digest = commitDigest({
    ...row,
    previous: before.digest,
    actor: row.actor ?? '',
    reason: row.reasonDigest,
    events: digestOf(events),
    written: digestOf(written),
    closed: digestOf(closed),
  });
  if (digest !== row.digest)
    yield 'Its digest is not that of its time, people, details, events and claims, and of the commit before.';
}

async function problemsOfDetails(
  { sql }: Inspection,
  row: CommitRow,
  { names, readings, erased }: Members,
): Promise<string[]> {
  let details: CommitDetails & SealedDetails;
  try {
    details = { ...(JSON.parse(row.details) as object) };
  } catch {
    return ['Its details cannot be read.'];
  }
  const lacks = async (query: string, ...parameters: unknown[]): Promise<boolean> =>
    (await sql.rows(`SELECT FROM ${query}`, parameters)).length === 0;
  const problems: string[] = [];
  if (details.names !== setDigest(names.map(({ entry }) => entry)))
    problems.push(
      'The nodes, fields and spellings that are listed as first known at it are not those that it made known.',
    );
  if (details.readings !== setDigest(readings.map(({ entry }) => entry)))
    problems.push('The events that are listed as read again by it are not those that it read.');
  if (details.erased !== setDigest(erased.map(entryOf)))
    problems.push('What is listed as erased by it is not what it erased.');
  if (details.author !== undefined && (await lacks(`principals WHERE ${hex('digest')} = $1`, details.author)))
    problems.push('Its author is not among the principals.');
  for (const approver of details.earlierApprovers ?? []) {
    if (await lacks(`principals WHERE ${hex('digest')} = $1`, approver))
      problems.push('One of its approvers is not among the principals.');
  }
  const merged = `proposals WHERE id = $1 AND ${hex('digest')} = $2 AND merged_commit = $3 AND state = 'MERGED'`;
  if (
    details.proposal !== undefined &&
    (await lacks(merged, details.proposal, details.proposalDigest, row.number))
  )
    problems.push(`Proposal ${details.proposal} is not the one that it merged.`);
  return problems;
}

/** Adds the commits to the tree, and holds against it the stored subtrees and the checkpoint last signed. */
async function growTree(
  { sql, state, fault }: Inspection,
  after: number,
  rows: readonly CommitRow[],
): Promise<void> {
  const last = rows.at(-1)?.number ?? after;
  if (last - after !== rows.length) state.frontier = null;
  if (!state.frontier) return;
  const tree = new Frontier(
    after,
    state.frontier.map((hash) => Buffer.from(hash, 'base64')),
  );
  const due = new Map<string, string>();
  for (const { number, digest } of rows) {
    tree.append(leafOfCommit(digest), ({ start, end }, hash) =>
      due.set(`${start + 1} to ${end}`, hash.toString('hex')),
    );
    if (number === state.signed?.size && toBase64(tree.root()) !== state.signed.root)
      fault(`commits 1 to ${number}`, 'They are not those of the checkpoint that this server last signed.');
  }
  state.frontier = tree.hashes.map(toBase64);
  const stored = await sql.rows<{ span: string; hash: string }>(
    `SELECT last_commit - width + 1 || ' to ' || last_commit AS span, ${hex('hash')} AS hash FROM subtrees
     WHERE last_commit > $1 AND last_commit <= $2`,
    [after, last],
  );
  for (const { span, hash } of stored)
    if (due.get(span) !== hash)
      fault(`subtree of commits ${span}`, 'Its stored hash is not that of those commits.');
}
