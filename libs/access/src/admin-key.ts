import type { DataFolder } from '#folder';
import { type Ledger, type Principal, principalNamed } from '#ledger';
import { FOREVER } from '#time';
import { issue } from './administration.js';
import { editAccess } from './edit.js';
import { insertKey, keyRows } from './key-table.js';
import { ADMIN } from './names.js';

/**
 * Makes the administrator's key if the store has never had one, with no commit. For `replacedBy`, makes one in
 * place of all that it has, on the record. Leaves the key in the data folder, and gives it where it made one.
 */
export async function issueAdminKey(
  ledger: Ledger,
  folder: DataFolder,
  replacedBy: Principal | null,
): Promise<string | null> {
  if (!replacedBy && (await ledger.prisma.apiKey.count({ where: { founding: true } })) > 0) return null;
  const note = { actor: replacedBy ?? ledger.system, reason: "Replace the administrator's key at start-up" };
  const { result } = await editAccess(ledger, note, async (edit) => {
    // Asked again as the only writer: servers that start together must not each make one.
    const founded = (await keyRows(edit.draft.session)).some(({ founding }) => founding);
    if (founded && !replacedBy) return null;
    const admin = await principalNamed(edit.draft.session.sql, ADMIN);
    if (founded) {
      for (const { holder, claim } of edit.roster.liveKeys())
        if (holder.id === admin.id) await edit.end(claim);
    }
    const { secret } = founded
      ? await issue(edit, admin, { label: '--new-admin-key', expiresAt: FOREVER })
      : await insertKey(edit.draft, admin, { founding: true });
    // Before the commit, so that a crash cannot leave a store whose only key nobody has.
    folder.setAdminKey(secret);
    return secret;
  });
  return result;
}
