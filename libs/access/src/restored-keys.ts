import { type Draft, type Principal, principalNamed } from '#ledger';
import { FOREVER } from '#time';
import { issue } from './administration.js';
import { callerWith } from './credentials.js';
import { Edit } from './edit.js';
import { insertKey, keyRows } from './key-table.js';
import { ADMIN } from './names.js';
import { Roster } from './roster.js';

export interface RestoredKeys {
  readonly commit: number;
  readonly suspended: readonly { readonly id: string; readonly principal: string }[];
  readonly adminKey: string;
}

/**
 * Any key of a backup may have been revoked after it was taken. So this suspends all that can read, and issues a key to
 * the administrator. Keys that can only send events go on working, since events that are refused are lost. It gives
 * null for a store that never had a key.
 */
export async function suspendRestoredKeys(draft: Draft, actor: Principal): Promise<RestoredKeys | null> {
  const rows = await keyRows(draft.session);
  if (rows.length === 0) return null;
  const roster = await Roster.read(draft, draft.at);
  const edit = new Edit(draft, roster);
  const readers = roster
    .liveKeys()
    .filter((key) => callerWith(key, roster).grants.some(({ role }) => role !== 'PRODUCER'));
  for (const { id, holder, suspension } of readers)
    if (!suspension) await edit.put(holder, ['suspension', id], {});

  const admin = await principalNamed(draft.session.sql, ADMIN);
  const { secret } = rows.some(({ founding }) => founding)
    ? await issue(edit, admin, { label: 'restore', expiresAt: FOREVER })
    : await insertKey(draft, admin, { founding: true });
  await draft.seal({ kind: 'ACCESS', actor, reason: 'Suspend the restored keys that can read' });
  return {
    commit: draft.outcome().number,
    suspended: readers.map(({ id, holder }) => ({ id, principal: holder.name })),
    adminKey: secret,
  };
}
