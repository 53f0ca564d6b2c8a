import { setTimeout as sleep } from 'node:timers/promises';
import type { Draft, Ledger, Principal, Snapshot } from '#ledger';
import {
  type Claim,
  count,
  type NodeId,
  type RecordedClaim,
  SETTINGS_SOURCE,
  spliceClaims,
  subjectOf,
} from '#model';
import { ALWAYS, DAY, type Instant } from '#time';
import { eraseEvents, EVENTS_A_COMMIT } from './erase-events.js';
import { filedEvidence } from './filed-evidence.js';

const STORE = subjectOf('store', '');
const EVENTS_A_PAGE = 20_000;
/** Not at once, so that a server that was started by mistake can still be stopped. */
const TIMER = { firstMs: 10 * 60_000, everyMs: 24 * 3_600_000 };

async function settingIn({ claims }: Snapshot): Promise<RecordedClaim<'retention'>[]> {
  return (await claims.about([STORE], ['retention'])).filter(({ source }) => source === SETTINGS_SOURCE);
}

/** The age at which an event's body expires. Null for never. */
export async function retentionDays(snapshot: Snapshot): Promise<number | null> {
  return (await settingIn(snapshot))[0]?.value.days ?? null;
}

export interface Expiry {
  days: number | null;
  readonly dryRun: boolean;
  expired: number;
  /** Old enough, and kept as the evidence of a filing. */
  spared: number;
  readonly commits: number[];
}

/** Expires old events' bodies. */
export class Retention {
  private readonly stopping = new AbortController();
  private timer: Promise<void> | null = null;

  constructor(private readonly ledger: Ledger) {}

  /** Gives the commit, or null where the setting stood so already. */
  set(actor: Principal, days: number | null, reason: string): Promise<number | null> {
    return this.ledger.write(async (draft) => {
      if ((await retentionDays(draft)) === days) return null;
      const fact = { subject: STORE, aspect: 'retention', key: '', value: { days } } as const;
      const claim: Claim = { ...fact, origin: 'MODELED', source: SETTINGS_SOURCE, ...ALWAYS };
      await draft.record(spliceClaims(await settingIn(draft), [claim], [ALWAYS]));
      const what = `Keep events' bodies for ${days === null ? 'ever' : count(days, 'day')}`;
      return (await draft.seal({ kind: 'SETTING', actor, reason: `${what}: ${reason}` }))?.number ?? null;
    });
  }

  /** `trialDays` makes it a dry run with that setting. Servers may run this at once: a body expires only once. */
  async expire(
    actor: Principal,
    { dryRun = false, trialDays }: { dryRun?: boolean; trialDays?: number | null } = {},
  ): Promise<Expiry> {
    const expiry: Expiry = {
      days: null,
      dryRun: dryRun || trialDays != null,
      expired: 0,
      spared: 0,
      commits: [],
    };
    while (!(await this.sweep(actor, expiry, trialDays))) expiry.spared = 0;
    if (expiry.commits.length > 0) await this.ledger.reclaim();
    return expiry;
  }

  /** Expires on a timer, until stopped. */
  start(report: (error: unknown) => void, { firstMs, everyMs } = TIMER): void {
    const { signal } = this.stopping;
    const wait = (ms: number): Promise<boolean> => sleep(ms, true, { signal, ref: false }).catch(() => false);
    const run = async (): Promise<void> => {
      for (let ms = firstMs; await wait(ms); ms = everyMs)
        await this.expire(this.ledger.system).catch(report);
    };
    this.timer = run();
  }

  /** Ends a sweep after its current commit. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.timer;
  }

  /** Tells whether it came to the end. It does not where a commit may have changed what is due or what is spared. */
  private async sweep(actor: Principal, expiry: Expiry, trialDays?: number | null): Promise<boolean> {
    const { ledger } = this;
    const { head, asOf: now } = await ledger.moments().resolve({});
    const days = (expiry.days = trialDays ?? (await retentionDays(ledger.snapshot(head))));
    if (days === null) return true;
    const isEvidence = await filedEvidence(ledger, head, now);
    const note = {
      kind: 'EXPIRY',
      actor,
      reason: `Expire the bodies of events older than ${count(days, 'day')}`,
    } as const;
    const isUnchanged = async ({ session }: Draft): Promise<boolean> => {
      const later = `commits WHERE kind <> 'INTAKE' AND kind IN ('FILING', 'SETTING', 'MODEL') AND number > $1`;
      return (await session.sql.rows(`SELECT FROM ${later} LIMIT 1`, [head.number])).length === 0;
    };
    const due: number[] = [];
    const flush = async (): Promise<boolean> => {
      const ids = due.splice(0);
      const erased =
        expiry.dryRun || ids.length === 0
          ? { commit: null, count: ids.length }
          : await eraseEvents(ledger, ids, note, isUnchanged);
      expiry.expired += erased?.count ?? 0;
      if (erased?.commit) expiry.commits.push(erased.commit);
      return erased !== null;
    };
    for await (const event of this.olderThan(now - days * DAY, head.lastEvent)) {
      if (isEvidence(event)) expiry.spared++;
      else if (due.push(event.id) === EVENTS_A_COMMIT && !(await flush())) return false;
    }
    return flush();
  }

  /** The events that still have their bodies. Those that others may be packed against come last. */
  private async *olderThan(
    cutoff: Instant,
    lastEvent: number,
  ): AsyncGenerator<{ id: number; source: NodeId; at: Instant }> {
    for (const areBases of [false, true]) {
      for (let after = 0; after < lastEvent; after += EVENTS_A_PAGE) {
        const rows = await this.ledger.sql.rows<{ id: number; source: NodeId; at: Instant }>(
          `SELECT id, source, at FROM events WHERE id > $1 AND id <= $2 AND at + 0 < $3 AND body IS NOT NULL AND (base IS NULL) = $4
           ORDER BY id`,
          [after, Math.min(after + EVENTS_A_PAGE, lastEvent), cutoff, areBases],
        );
        for (const row of rows) {
          if (this.stopping.signal.aborted) return;
          yield row;
        }
      }
    }
  }
}
