import type { Ledger, Principal } from '#ledger';
import { VarveError } from '#model';
import { formatInstant } from '#time';
import { type Caller, namespacesOf } from './caller.js';
import { Failures } from './failures.js';
import { delegated } from './grants.js';
import { digestOfKey } from './key-table.js';
import { liveRoster } from './live-roster.js';
import type { OidcSettings } from './oidc/settings.js';
import { SignIns } from './oidc/sign-ins.js';
import { type Key, type Roster, stateOf } from './roster.js';

/** Turns a key or a provider's token into a caller, however it reached the server. */
export class Credentials {
  readonly failures = new Failures();
  readonly signIns: SignIns | null;

  constructor(
    private readonly ledger: Ledger,
    readonly oidc: OidcSettings | null,
  ) {
    this.signIns = oidc && new SignIns(ledger, oidc);
  }

  /** With `fromMemory`, an unknown key is refused without asking the store whether another server just made it. */
  async callerOf(token: string, { fromMemory = false } = {}): Promise<Caller> {
    // A JWT has dots, and a key has none.
    if (this.signIns && token.includes('.')) return (await this.signIns.signIn(token)).caller;
    const { key, roster } = await this.liveKey(token, fromMemory);
    return callerWith(key, roster);
  }

  async liveKey(secret: string, fromMemory: boolean): Promise<{ key: Key; roster: Roster }> {
    const digest = digestOfKey(secret);
    let present = await liveRoster(this.ledger).present();
    if (!fromMemory && !present.roster.keyWith(digest)) present = await liveRoster(this.ledger).present(0);
    const key = present.roster.keyWith(digest);
    if (!key) throw unknownKey();
    const state = stateOf(key, present.now());
    if (state === 'ACTIVE') return { key, roster: present.roster };
    if (state === 'SUSPENDED') {
      throw new VarveError(
        'UNAUTHENTICATED',
        `The key was suspended when the store was restored. An administrator can run: varve keys resume ${key.id}`,
      );
    }
    const ended = state === 'EXPIRED' ? 'expired' : 'was revoked';
    throw new VarveError(
      'UNAUTHENTICATED',
      `The key ${ended} at ${formatInstant(key.claim.to).slice(0, 19)}Z.`,
    );
  }
}

/** Where a principal may send events today, null for anywhere. A pipeline may nowhere but by one of its keys. */
export async function producerNamespaces(
  ledger: Ledger,
  principal: Principal,
): Promise<readonly string[] | null> {
  const { roster } = await liveRoster(ledger).present();
  return roster.pipelines().has(principal.id)
    ? []
    : namespacesOf({ grants: roster.grantsOf(principal) }, 'PRODUCER');
}

export function unknownKey(): VarveError {
  return new VarveError('UNAUTHENTICATED', 'The key is not known to this server.');
}

export function callerWith({ holder, actsFor, claim }: Key, roster: Roster): Caller {
  const [grants, parties] = [roster.grantsOf(holder), roster.partiesOf(holder)];
  return {
    ...holder,
    grants: actsFor ? delegated(grants, roster.grantsOf(actsFor)) : grants,
    parties: actsFor ? parties.filter((party) => roster.partiesOf(actsFor).includes(party)) : parties,
    person: actsFor ?? holder,
    credentialed: true,
    credential: { kind: 'KEY', expiresAt: claim.value.expiresAt },
  };
}
