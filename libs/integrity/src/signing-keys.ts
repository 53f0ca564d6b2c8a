import {
  type Draft,
  type Ledger,
  markUnknown,
  type Principal,
  recordSettingChange,
  settingHistory,
} from '#ledger';
import { parseVerifierKey } from '#merkle';

export interface RecordedKey {
  readonly publicKey: string;
  /** The commit that put another in its place. Null for today's key. */
  readonly replacedAt: number | null;
}

/** The public keys that the store has had, the latest first. */
export async function signingKeysOf(ledger: Ledger): Promise<RecordedKey[]> {
  const { first, changes } = await settingHistory(await ledger.latest(), 'signingKey');
  return [first, ...changes.map(({ to }) => to)]
    .flatMap((publicKey, index) =>
      publicKey === null ? [] : [{ publicKey, replacedAt: changes[index]?.commit ?? null }],
    )
    .reverse();
}

/** Gives the commit, or null where that is the store's key already. */
export function setSigningKey(
  ledger: Ledger,
  actor: Principal,
  publicKey: string,
  reason: string,
): Promise<number | null> {
  const { text, name, id } = parseVerifierKey(publicKey);
  return ledger.write(async (draft) => {
    const { current } = await settingHistory(draft, 'signingKey');
    if (current === text) return null;
    await recordSettingChange(draft, 'signingKey', { from: current, to: text });
    const what = `Sign with the key ${name}+${id}`;
    return (await draft.seal({ kind: 'SETTING', actor, reason: `${what}: ${reason}` }))?.number ?? null;
  });
}

/**
 * Keeps a restored store from making a key while its original may have one. A store with no time zone on record is
 * from before keys were recorded, so that it names no key does not show that it had none.
 */
export async function expectOriginalKey(restored: Draft): Promise<void> {
  if ((await settingHistory(restored, 'timeZone')).current === null)
    await markUnknown(restored.session.sql, 'signingKey');
}
