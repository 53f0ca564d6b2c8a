import type { Caller } from '#access';
import type { Ledger, Snapshot } from '#ledger';
import { type Claim, type RecordedClaim, SETTINGS_SOURCE, spliceClaims, subjectOf } from '#model';
import { ALWAYS } from '#time';
import { requireAdministrator } from './rules.js';

const STORE = subjectOf('store', '');

async function settingIn({ claims }: Snapshot): Promise<RecordedClaim<'review'>[]> {
  return (await claims.about([STORE], ['review'])).filter(({ source }) => source === SETTINGS_SOURCE);
}

export async function isReviewRequired(snapshot: Snapshot): Promise<boolean> {
  return (await settingIn(snapshot)).every(({ value }) => value.required);
}

/** Gives the commit, or null where the setting stood so already. */
export function setReview(
  ledger: Ledger,
  caller: Caller,
  required: boolean,
  reason: string,
): Promise<number | null> {
  requireAdministrator(caller, 'turn review on or off');
  return ledger.write(async (draft) => {
    if ((await isReviewRequired(draft)) === required) return null;
    const fact = { subject: STORE, aspect: 'review', key: '', value: { required } } as const;
    const claim: Claim = { ...fact, origin: 'MODELED', source: SETTINGS_SOURCE, ...ALWAYS };
    await draft.record(spliceClaims(await settingIn(draft), [claim], [ALWAYS]));
    const note = { actor: caller, reason: `Turn review ${required ? 'on' : 'off'}: ${reason}` };
    return (await draft.seal({ kind: 'SETTING', ...note }))?.number ?? null;
  });
}
