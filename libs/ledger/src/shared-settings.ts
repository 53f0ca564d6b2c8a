// A setting that all servers must share has a first value, which makes no commit, and changes, which each make one.
import { type Claim, SETTINGS_SOURCE, type SharedSetting, subjectOf } from '#model';
import { FOREVER, type Instant } from '#time';
import type { Sql } from './database/sql.js';
import type { Draft } from './draft.js';
import type { Snapshot } from './snapshot.js';

const STORE = subjectOf('store', '');
const INSERT_FIRST = 'INSERT INTO first_settings (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING';

export interface SettingHistory {
  /** Null where none is on record. */
  readonly first: string | null;
  readonly current: string | null;
  /** Oldest first. */
  readonly changes: readonly { readonly commit: number; readonly at: Instant; readonly to: string }[];
}

export async function settingHistory(
  { claims, session }: Snapshot,
  name: SharedSetting,
): Promise<SettingHistory> {
  const recorded = (await claims.about([STORE], ['settingChange']))
    .filter(({ source, value }) => source === SETTINGS_SOURCE && value.setting === name)
    .sort((a, b) => a.commit - b.commit);
  // A change repeats the value before it, which puts the first value under the ledger's digests too.
  const first = recorded[0] ? recorded[0].value.from : await firstValue(session.sql, name);
  const changes = recorded.map(({ commit, from, value }) => ({ commit, at: from, to: value.to }));
  return { first, current: changes.at(-1)?.to ?? first, changes };
}

/** Does nothing where a first value is on record, as when another server has just been quicker. */
export async function recordFirstValue(sql: Sql, name: SharedSetting, value: string): Promise<void> {
  await sql.rows(INSERT_FIRST, [name, value]);
}

/** For a restored store whose original may have had a value that it did not record. */
export async function markUnknown(sql: Sql, name: SharedSetting): Promise<void> {
  await sql.rows(INSERT_FIRST, [unknownMarkOf(name), '']);
}

export async function isMarkedUnknown(sql: Sql, name: SharedSetting): Promise<boolean> {
  return (await firstValue(sql, unknownMarkOf(name))) !== null;
}

const unknownMarkOf = (name: SharedSetting): string => `${name} unknown`;

export function recordSettingChange(
  draft: Draft,
  setting: SharedSetting,
  change: { readonly from: string | null; readonly to: string },
): Promise<void> {
  const claim: Claim = {
    origin: 'MODELED',
    source: SETTINGS_SOURCE,
    subject: STORE,
    aspect: 'settingChange',
    key: String(draft.commit),
    value: { setting, ...change },
    from: draft.at,
    to: FOREVER,
  };
  return draft.record({ open: [claim], close: [] });
}

async function firstValue(sql: Sql, name: string): Promise<string | null> {
  const [row] = await sql.rows<{ value: string }>('SELECT value FROM first_settings WHERE name = $1', [name]);
  return row?.value ?? null;
}
