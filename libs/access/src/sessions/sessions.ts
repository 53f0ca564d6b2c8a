import { findPrincipal, type Ledger, type Principal } from '#ledger';
import { VarveError } from '#model';
import { type Caller, requireRole } from '../caller.js';
import { callerWith, type Credentials } from '../credentials.js';
import { READING_ROLES } from '../grants.js';
import { liveRoster, type Present } from '../live-roster.js';
import { type Roster, stateOf } from '../roster.js';
import {
  deleteSession,
  findSession,
  type Ground,
  IDLE_MINUTES,
  insertSession,
  LIFETIME_HOURS,
  markEnded,
  markUsed,
  type SessionRow,
} from './session-table.js';

/** Someone whom a visitor to the demo can be. */
export interface Persona {
  readonly name: string;
  readonly fullName: string;
  readonly title: string;
  readonly duties: string;
}

/** The sign-ins of browsers. Each is known by a secret, and its rights are looked up anew for every request. */
export class Sessions {
  constructor(
    private readonly ledger: Ledger,
    private readonly credentials: Credentials,
    /** Never stored, so that no other server on the demo's store has any. */
    readonly personas: readonly Persona[] = [],
  ) {}

  async startWithKey(secret: string, { fromMemory = false } = {}): Promise<string> {
    const { key, roster } = await this.credentials.liveKey(secret, fromMemory);
    if (key.actsFor)
      throw new VarveError(
        'FORBIDDEN',
        `This key is for the pipeline ${key.holder.name}. Sign in with your own.`,
      );
    return this.start(callerWith(key, roster), { kind: 'KEY', credential: key.id });
  }

  async startWithToken(token: string): Promise<string> {
    if (!this.credentials.signIns) throw new VarveError('NOT_FOUND', 'This server has no OIDC provider.');
    const { caller, link, groups } = await this.credentials.signIns.signIn(token);
    return this.start(caller, { kind: 'TOKEN', credential: link, groups });
  }

  async startAs(name: string): Promise<string> {
    const principal = this.isPersona(name) && (await findPrincipal(this.ledger.sql, name));
    if (!principal) throw new VarveError('NOT_FOUND', 'The demo has no such person.');
    const { roster } = await liveRoster(this.ledger).present();
    return this.start(playing(principal, roster), { kind: 'PERSONA' });
  }

  end(secret: string): Promise<void> {
    return deleteSession(this.ledger.sql, secret);
  }

  async callerOf(secret: string): Promise<Caller> {
    const { sql } = this.ledger;
    const row = await findSession(sql, secret);
    if (!row) throw new VarveError('UNAUTHENTICATED', 'Your session has ended.');
    const outcome = lapseOf(row) ?? (await this.resume(row));
    if (typeof outcome === 'string') {
      if (row.ended === null) await markEnded(sql, secret, outcome);
      throw new VarveError('UNAUTHENTICATED', `Your session has ended, because ${outcome}.`);
    }
    // Spares most requests a write.
    if (row.idleMinutes >= 1) await markUsed(sql, secret);
    const expiresAt = Math.min(outcome.credential?.expiresAt ?? Infinity, row.endsAt);
    return { ...outcome, credential: { kind: row.kind, expiresAt } };
  }

  private start(caller: Caller, ground: Ground): Promise<string> {
    requireRole(caller, READING_ROLES, 'The web app');
    return insertSession(this.ledger.sql, caller, ground);
  }

  /** The caller, or why there is none. The roster in memory can be older than a session that another server began. */
  private async resume(row: SessionRow): Promise<Caller | string> {
    const live = liveRoster(this.ledger);
    const outcome = await this.judge(row, await live.present());
    return typeof outcome === 'string' ? this.judge(row, await live.present(0)) : outcome;
  }

  private async judge(row: SessionRow, present: Present): Promise<Caller | string> {
    const { roster } = present;
    const { principal } = row;
    switch (row.kind) {
      case 'KEY': {
        const key = roster.keys.find(({ id }) => id === row.credential);
        const state = key && stateOf(key, present.now());
        if (key && state === 'ACTIVE') return callerWith(key, roster);
        return state === 'EXPIRED' ? 'its key expired' : 'its key was revoked';
      }
      case 'TOKEN': {
        const { signIns } = this.credentials;
        if (!signIns?.linksOf(principal, roster).some(({ key }) => key === row.credential))
          return 'your sign-in was unlinked';
        return (await signIns.resume(principal, row.groups, roster)) ?? 'the rights of your groups changed';
      }
      case 'PERSONA':
        return this.isPersona(principal.name) ? playing(principal, roster) : 'this server is not the demo';
    }
  }

  private isPersona(name: string): boolean {
    return this.personas.some((persona) => persona.name === name);
  }
}

function lapseOf({ ended, isErased, ageMinutes, idleMinutes }: SessionRow): string | null {
  if (ended !== null) return ended;
  if (isErased) return 'its user was erased';
  if (ageMinutes >= LIFETIME_HOURS * 60) return `it began over ${LIFETIME_HOURS} hours ago`;
  return idleMinutes >= IDLE_MINUTES ? `it was not used for ${IDLE_MINUTES} minutes` : null;
}

function playing(person: Principal, roster: Roster): Caller {
  return {
    ...person,
    grants: roster.grantsOf(person),
    parties: roster.partiesOf(person),
    person,
    credentialed: true,
    credential: { kind: 'PERSONA', expiresAt: null },
  };
}
