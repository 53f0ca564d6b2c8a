import {
  type Draft,
  findPrincipal,
  type Ledger,
  type Principal,
  principalNamed,
  subjectOfPrincipal,
} from '#ledger';
import {
  ACCESS_SOURCE,
  type AccessValues,
  canonicalJson,
  type Claim,
  didYouMean,
  type RecordedClaim,
  VarveError,
} from '#model';
import { FOREVER } from '#time';
import { type Caller, hasRole } from './caller.js';
import { liveRoster } from './live-roster.js';
import { checkName, OIDC_PREFIX } from './names.js';
import { Roster } from './roster.js';
import { checkSafeguards } from './safeguards.js';

export interface Note {
  readonly actor: Principal | Caller;
  readonly reason: string;
}

/** One ACCESS commit in the making. All that it changes holds from its own time, so nothing can be backdated. */
export class Edit {
  constructor(
    readonly draft: Draft,
    /** As it was before. */
    readonly roster: Roster,
  ) {}

  /** Makes the principal if the name is new. */
  async principal(name: string): Promise<Principal> {
    const { sql } = this.draft.session;
    const signedIn = name.startsWith(OIDC_PREFIX) && (await findPrincipal(sql, name));
    if (signedIn) return signedIn;
    checkName(name);
    return principalNamed(sql, name);
  }

  member(name: string): Principal {
    const members = this.roster.members();
    const found = members.find((member) => member.name === name);
    if (found) return found;
    const hint = didYouMean(
      name,
      members.map((member) => member.name),
    );
    throw new VarveError(
      'NOT_FOUND',
      `Nobody named "${name}" has a role, a party, a key or a sign-in.${hint}`,
    );
  }

  /** Claims the value in place of any other under that key. The same value again changes nothing. */
  async put<A extends keyof AccessValues>(
    principal: Principal,
    [aspect, key]: readonly [A, string],
    value: Omit<AccessValues[A], 'commit'>,
    to = FOREVER,
  ): Promise<void> {
    const { draft } = this;
    const given = { ...value, commit: draft.commit };
    const held = this.roster
      .claimsOf<keyof AccessValues>(principal, aspect)
      .find((claim) => claim.key === key);
    if (held && canonicalJson({ ...held.value, commit: draft.commit }) === canonicalJson(given)) return;
    if (held) await this.end(held);
    const fact = { subject: subjectOfPrincipal(principal), aspect, key, value: given };
    const claim = { ...fact, origin: 'MODELED', source: ACCESS_SOURCE, from: draft.at, to };
    await draft.record({ close: [], open: [claim as unknown as Claim] });
  }

  end(claim: Claim | RecordedClaim): Promise<void> {
    return this.draft.record({
      close: 'id' in claim ? [claim] : [],
      open: [{ ...claim, to: this.draft.at }],
    });
  }
}

/** Runs the work as one commit, or none. `commit` is null where nothing changed. */
export async function editAccess<T>(
  ledger: Ledger,
  { actor, reason }: Note,
  work: (edit: Edit) => Promise<T>,
  waitMs?: number,
): Promise<{ result: T; commit: number | null; roster: Roster }> {
  try {
    return await ledger.write(async (draft) => {
      const before = await Roster.read(draft, draft.at);
      const result = await work(new Edit(draft, before));
      const roster = await Roster.read(draft, draft.at);
      const byToken =
        'grants' in actor && actor.credential?.kind === 'TOKEN' && hasRole(actor, 'ADMINISTRATOR');
      checkSafeguards(before, roster, byToken ? actor : null);
      const head = await draft.seal({ kind: 'ACCESS', actor, reason });
      return { result, commit: head?.number ?? null, roster };
    }, waitMs);
  } finally {
    liveRoster(ledger).forget();
  }
}
