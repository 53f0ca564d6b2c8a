import { partiesIn } from '#governance';
import type { Ledger } from '#ledger';
import type { View } from '#lineage';
import { type AlertTarget, canonicalJson, didYouMean, sortedUnique, VarveError } from '#model';
import type { Instant } from '#time';
import { commitSetting, settingsIn, type Why } from '../settings.js';
import { LOCKED, type Secrets, type SecretsKey } from './secrets-key.js';
import { lockedAmong, storedSecrets } from './stored-secrets.js';
import {
  filtersOf,
  givesWholeSecrets,
  kindOfTarget,
  mailSettingsOf,
  originOf,
  secretsOf,
  type TargetChange,
} from './target-rules.js';

/** All that may be shown of a target. */
export interface TargetStatus extends Omit<AlertTarget, 'mail'> {
  readonly name: string;
  readonly from: string | null;
  readonly to: readonly string[];
  readonly toOwners: boolean;
  readonly waiting: number;
  /** Given up, of those still listed. */
  readonly failed: number;
  readonly lastError: string | null;
  readonly retryAt: Instant | null;
  readonly deliveredAt: Instant | null;
}

export async function requireTarget({ snapshot }: View, name: string): Promise<AlertTarget> {
  const targets = await settingsIn(snapshot, 'alertTarget');
  const found = targets.find(({ key }) => key === name);
  if (found) return found.value;
  throw new VarveError(
    'NOT_FOUND',
    `There is no target "${name}".${didYouMean(
      name,
      targets.map(({ key }) => key),
    )}`,
  );
}

/** The claim and the secrets change together. A signing secret that Varve makes is given back this once. */
export async function setTarget(
  ledger: Ledger,
  secretsKey: SecretsKey,
  view: View,
  change: TargetChange,
  why: Why,
): Promise<{ commit: number | null; signingSecret: string | null }> {
  const { name } = change;
  const known = await partiesIn(view);
  const parties = change.parties?.map((id) => known.require(id).surrogate);
  return ledger.write(async (draft) => {
    const { sql } = draft.session;
    const before = (await settingsIn(draft, 'alertTarget')).find(({ key }) => key === name)?.value;
    const kind = kindOfTarget(change, before);
    const stored = secretsToKeep(await storedSecrets(sql, secretsKey), change, before);
    const secrets = secretsOf(kind, change, stored);
    const areSame = stored !== undefined && canonicalJson(stored) === canonicalJson(secrets);
    const value: AlertTarget = {
      kind,
      origin: originOf(secrets.url),
      ...filtersOf(change, before),
      secretsFrom: areSame && before ? before.secretsFrom : draft.commit,
      parties: sortedUnique(parties ?? before?.parties ?? []),
      ...(kind === 'EMAIL' && { mail: mailSettingsOf(change, before?.mail) }),
    };
    if (before && change.fromStart) throw new VarveError('BAD_USER_INPUT', 'fromStart: is for a new target.');
    // Whatever was wrong with it may now be fixed, so what waits is tried at once.
    await sql.rows(
      `INSERT INTO alert_targets (name, secrets, forwarded) VALUES ($1, $2, $3)
       ON CONFLICT (name) DO UPDATE SET secrets = CASE WHEN $4 THEN alert_targets.secrets ELSE $2 END,
         failures = 0, retry_at = 0, last_error = NULL`,
      [
        name,
        await secretsKey.encrypt(name, secrets),
        kind !== 'OPENLINEAGE' ? null : change.fromStart ? 0 : draft.previous.lastEvent,
        areSame,
      ],
    );
    await sql.rows('UPDATE outbox SET retry_at = 0 WHERE target = $1 AND done_at IS NULL', [name]);
    const what = `${before ? 'Change' : 'Add'} the target ${name}`;
    const isMade = kind === 'WEBHOOK' && !change.secret?.trim() && secrets.secret !== stored?.secret;
    return {
      commit: await commitSetting(draft, { aspect: 'alertTarget', key: name, value }, what, why),
      signingSecret: isMade ? (secrets.secret ?? null) : null,
    };
  });
}

/** The secrets that a change builds on. It refuses a change that would lose them, or spread a store over two keys. */
function secretsToKeep(
  stored: ReadonlyMap<string, Secrets | null>,
  change: TargetChange,
  before: AlertTarget | undefined,
): Secrets | undefined {
  const own = stored.get(change.name);
  const [locked] = lockedAmong(stored);
  if (before && own === null && !givesWholeSecrets(change, before))
    throw new VarveError('CONFLICT', `The target ${change.name} is locked. ${LOCKED}.`);
  if (!before && locked !== undefined)
    throw new VarveError(
      'CONFLICT',
      `No target can be added while the target ${locked} is locked. ${LOCKED}.`,
    );
  return own ?? undefined;
}

/** Its secrets go, and so does what waits for it. */
export function removeTarget(ledger: Ledger, name: string, why: Why): Promise<number | null> {
  return ledger.write(async (draft) => {
    for (const statement of [
      'DELETE FROM alert_targets WHERE name = $1',
      'DELETE FROM outbox WHERE target = $1',
      'UPDATE health_findings SET told = array_remove(told, $1) WHERE cleared_at IS NULL AND $1 = ANY(told)',
    ])
      await draft.session.sql.rows(statement, [name]);
    return commitSetting(
      draft,
      { aspect: 'alertTarget', key: name, value: null },
      `Remove the target ${name}`,
      why,
    );
  });
}

export async function targetsIn(view: View, secretsKey: SecretsKey): Promise<TargetStatus[]> {
  const { snapshot } = view;
  type Row = Pick<TargetStatus, 'name' | 'waiting' | 'failed' | 'lastError' | 'retryAt' | 'deliveredAt'>;
  const rows = await snapshot.session.sql.rows<Row>(
    `SELECT name, coalesce(last_error, next.error) AS "lastError", delivered_at AS "deliveredAt",
       CASE WHEN failures > 0 THEN t.retry_at ELSE nullif(next.retry_at, 0) END AS "retryAt",
       greatest(0, $1 - forwarded) + (SELECT count(*) FROM outbox WHERE target = name AND done_at IS NULL) AS waiting,
       (SELECT count(*) FROM outbox WHERE target = name AND done_at IS NOT NULL AND error IS NOT NULL) AS failed
     FROM alert_targets t LEFT JOIN LATERAL (
       SELECT error, retry_at FROM outbox WHERE target = name AND done_at IS NULL AND error IS NOT NULL ORDER BY retry_at LIMIT 1
     ) next ON true`,
    [view.moment.head.lastEvent],
  );
  const targets = await settingsIn(snapshot, 'alertTarget');
  const locked = lockedAmong(await storedSecrets(snapshot.session.sql, secretsKey));
  const parties = await snapshot.names.partiesByIds(targets.flatMap(({ value }) => value.parties));
  return targets.flatMap(({ key, value: { mail, ...target } }) =>
    rows
      .filter(({ name }) => name === key)
      .map((row) => ({
        ...target,
        ...row,
        ...(locked.includes(key) && { lastError: LOCKED, retryAt: null }),
        from: mail?.from.email ?? null,
        toOwners: mail?.toOwners ?? false,
        to: mail?.to.map(({ email }) => email) ?? [],
        parties: parties.filter(({ id }) => target.parties.includes(id)).map(({ handle }) => handle),
      })),
  );
}
