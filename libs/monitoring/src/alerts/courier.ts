import { randomUUID } from 'node:crypto';
import type { Ledger } from '#ledger';
import { View } from '#lineage';
import { VarveError } from '#model';
import type { Calendar } from '#time';
import { repeat } from '../repeat.js';
import { settingsIn } from '../settings.js';
import { isFreeFor, LEASE } from '../watch/state.js';
import { pauseAfter } from './failure.js';
import { forward } from './forward.js';
import { beat, HEARTBEAT_EVERY } from './heartbeat.js';
import { HttpLine } from './http-line.js';
import { LOCKED, type SecretsKey } from './secrets-key.js';
import { sendAlerts, sendTest } from './send-alerts.js';
import type { Outcome, Spell } from './spell.js';
import { storedSecrets } from './stored-secrets.js';
import { requireTarget } from './targets.js';

const PAUSE_MS = 2000;
const TURN_MS = 5000;
const RENEW_MS = 1000;
/** A message in flight has this long to be taken once the server stops. It is otherwise sent again. */
const GRACE_MS = 2000;
/** Somebody is waiting for the result of a test. */
const TEST_MS = 60_000;

interface Held {
  readonly secrets: string;
  readonly forwarded: number | null;
  readonly failures: number;
}

/** Sends alerts, heartbeats and events. Each target is served by one server at a time, and none waits for another. */
export class Courier {
  private readonly holder = randomUUID();
  private readonly stopping = new AbortController();
  private readonly cutOff = new AbortController();
  private readonly busy = new Map<string, Promise<void>>();
  private running = Promise.resolve();

  constructor(
    private readonly ledger: Ledger,
    private readonly key: SecretsKey,
    private readonly calendar: Calendar,
    private readonly publicUrl: string | undefined,
  ) {}

  start(report: (error: unknown) => void): void {
    const work = async (): Promise<void> => {
      for (const turn of await this.startTurns()) turn.catch(report);
    };
    this.running = repeat(work, PAUSE_MS, this.stopping.signal, report);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    const timer = setTimeout(() => this.cutOff.abort(), GRACE_MS);
    await this.running;
    await Promise.allSettled(this.busy.values());
    clearTimeout(timer);
  }

  /** Sends all that is due now, and waits for that. */
  async deliver(): Promise<void> {
    await Promise.all(await this.startTurns());
  }

  /** Sends a message past the outbox. Gives what went wrong, or null. */
  async test(view: View, name: string): Promise<string | null> {
    const target = await requireTarget(view, name);
    const secrets = (await storedSecrets(this.ledger.sql, this.key)).get(name);
    if (!secrets) return LOCKED;
    if (target.kind === 'OPENLINEAGE')
      throw new VarveError(
        'BAD_USER_INPUT',
        'An OpenLineage endpoint is sent only real events. Its status tells how they fare.',
      );
    const yes = (): boolean => true;
    const timeout = AbortSignal.timeout(TEST_MS);
    const cutOff = AbortSignal.any([this.cutOff.signal, timeout]);
    const spell = this.spellOf({ view, name, target, secrets, cutOff, mayFinish: yes, mayGoOn: yes });
    const sending = target.kind === 'HEARTBEAT' ? spell.http.send(null) : sendTest(spell);
    const failure = await sending.finally(() => spell.http.close());
    return failure && timeout.aborted ? `No answer in ${TEST_MS / 1000} s` : (failure?.error ?? null);
  }

  private async startTurns(): Promise<Promise<void>[]> {
    const { sql } = this.ledger;
    const stored = await storedSecrets(sql, this.key);
    if (stored.size === 0) return [];
    const { head, asOf: now } = await this.ledger.moments().resolve({});
    const targets = await sql.rows<{ name: string; forwarded: number | null; isWaited: boolean }>(
      `SELECT name, forwarded,
         EXISTS (SELECT FROM outbox o WHERE target = name AND done_at IS NULL AND o.retry_at <= $1) AS "isWaited"
       FROM alert_targets WHERE retry_at <= $1`,
      [now],
    );
    const claims = await settingsIn(this.ledger.snapshot(head), 'alertTarget');
    const beating = claims.filter(({ value }) => value.kind === 'HEARTBEAT').map(({ key }) => key);
    // A locked target is left to a server that has its key.
    return targets
      .filter(({ name }) => stored.get(name) && !this.busy.has(name))
      .filter(
        ({ name, forwarded, isWaited }) =>
          isWaited || beating.includes(name) || (forwarded ?? Infinity) < head.lastEvent,
      )
      .map(({ name }) => {
        const turns = this.takeTurns(name, now).finally(() => this.busy.delete(name));
        this.busy.set(name, turns);
        return turns;
      });
  }

  private async takeTurns(name: string, now: number): Promise<void> {
    const { sql } = this.ledger;
    try {
      for (let more = true; more && !this.stopping.signal.aborted;) {
        const [held] = await sql.rows<Held>(
          `UPDATE alert_targets t SET holder = $2, ${LEASE} WHERE name = $1 AND retry_at <= $3 AND ${isFreeFor('$2', 't')}
           RETURNING secrets, forwarded, failures`,
          [name, this.holder, now],
        );
        more = held !== undefined && (await this.turn(name, held));
      }
    } finally {
      await sql.rows('UPDATE alert_targets SET holder = NULL WHERE name = $1 AND holder = $2', [
        name,
        this.holder,
      ]);
    }
  }

  /** Tells whether there is more to send. */
  private async turn(name: string, held: Held): Promise<boolean> {
    const { ledger, holder } = this;
    const view = await View.open(ledger, await ledger.moments().resolve({}));
    const target = (await settingsIn(view.snapshot, 'alertTarget')).find(({ key }) => key === name)?.value;
    const secrets = (await this.key.decrypt(name, held.secrets))?.secrets;
    if (!target || !secrets) return false;
    const mine = 'WHERE name = $1 AND holder = $2 AND secrets = $3';
    const lost = new AbortController();
    const renew = async (): Promise<void> => {
      const renewal = `UPDATE alert_targets SET ${LEASE} ${mine} RETURNING name`;
      if ((await ledger.sql.rows(renewal, [name, holder, held.secrets])).length === 0) lost.abort();
    };
    let isHeld = true;
    const mayFinish = (): boolean => isHeld && !lost.signal.aborted && !this.stopping.signal.aborted;
    // From its first message, so that every turn sends one.
    let endsAt: number | null = null;
    const mayGoOn = (): boolean =>
      performance.now() < (endsAt ??= performance.now() + TURN_MS) && mayFinish();
    const cutOff = AbortSignal.any([this.cutOff.signal, lost.signal]);
    const spell = this.spellOf({ view, name, target, secrets, cutOff, mayFinish, mayGoOn });
    // One message can take longer than the lease lasts. Without the database, only the one in flight is finished.
    const renewing = setInterval(() => void renew().catch(() => (isHeld = false)), RENEW_MS);
    const isBeat = target.kind === 'HEARTBEAT';
    const work: Promise<Outcome> = isBeat
      ? beat(spell)
      : held.forwarded === null
        ? sendAlerts(spell)
        : forward(spell, held.forwarded);
    const {
      delivered,
      failure,
      refusal,
      longestPause = Infinity,
      more,
    } = await work.finally(() => {
      clearInterval(renewing);
      return spell.http.close();
    });

    const failures = failure ? (delivered ? 0 : held.failures) + 1 : 0;
    const backOff = Math.min(pauseAfter(failures, failure?.retryAfter), longestPause);
    const { asOf: now } = await ledger.moments().resolve({});
    await ledger.sql.rows(
      `UPDATE alert_targets SET failures = $4, retry_at = $6, delivered_at = coalesce($7, delivered_at),
         last_error = coalesce($5, CASE WHEN $7 IS NULL AND failures = 0 THEN last_error END) ${mine}`,
      [
        name,
        holder,
        held.secrets,
        failures,
        failure?.error ?? refusal ?? null,
        isBeat ? now + HEARTBEAT_EVERY : failure ? now + backOff : 0,
        delivered ? now : null,
      ],
    );
    return more;
  }

  private spellOf(own: Omit<Spell, 'sql' | 'calendar' | 'publicUrl' | 'http'>): Spell {
    const { ledger, calendar, publicUrl } = this;
    return {
      ...own,
      sql: ledger.sql,
      calendar,
      publicUrl,
      http: new HttpLine(own.secrets, own.cutOff),
    };
  }
}
