import { type Ledger, type Principal, recordFirstValue, recordSettingChange, settingHistory } from '#ledger';
import { VarveError } from '#model';
import { isSameZone } from '#time';

const DEFAULT_ZONE = 'UTC';

/**
 * Gives a store that has no zone its first, which is the one `given` or else UTC. A passing command leaves a store with
 * commits alone unless it is given a zone, since the servers that wrote those may have had another.
 */
export async function settleTimeZone(
  ledger: Ledger,
  given: string | undefined,
  isServing: boolean,
): Promise<void> {
  const latest = await ledger.latest();
  const { current } = await settingHistory(latest, 'timeZone');
  if (current !== null || (given === undefined && !isServing && latest.commit > 0)) return;
  await recordFirstValue(ledger.sql, 'timeZone', given ?? DEFAULT_ZONE);
  // Reading the present is what brings the ledger's zones up to date.
  await ledger.latest();
}

export function requireTimeZone(ledger: Ledger, given: string | undefined): void {
  const { zone } = ledger.zones.present;
  if (given === undefined || isSameZone(given, zone)) return;
  throw new VarveError(
    'CONFLICT',
    `VARVE_TIME_ZONE is ${given}, and this store's time zone is ${zone}, so the same date would get another answer. ` +
      `Unset the variable, or change the store's zone on the record: varve time-zone ${given} --reason "…"`,
  );
}

/** Gives the commit, or null where the store has that zone already. */
export function setTimeZone(
  ledger: Ledger,
  actor: Principal,
  zone: string,
  reason: string,
): Promise<number | null> {
  return ledger.write(async (draft) => {
    const from = (await settingHistory(draft, 'timeZone')).current ?? DEFAULT_ZONE;
    if (isSameZone(from, zone)) return null;
    await recordSettingChange(draft, 'timeZone', { from, to: zone });
    const what = `Change the time zone from ${from} to ${zone}`;
    return (await draft.seal({ kind: 'SETTING', actor, reason: `${what}: ${reason}` }))?.number ?? null;
  });
}
