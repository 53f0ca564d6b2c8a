import { everywhere, perView, type View } from '#lineage';
import { byText, didYouMean, groupBy, type RecordedClaim, uniqueBy, VarveError } from '#model';
import type { Instant } from '#time';

export interface Party {
  readonly view: View;
  /** What claims call it, so that its name can be erased. */
  readonly surrogate: string;
  readonly id: string;
  readonly name: string;
  readonly kind: string;
  readonly email: string | null;
  readonly knownAs: readonly string[];
}

/** Who holds something that was given to a party. */
export interface Successor {
  readonly party: Party;
  /** The last handover on the way; null where the party named holds it still. */
  readonly handover: RecordedClaim<'handover'> | null;
  readonly handedOverBy: Party | null;
}

/** The parties at one moment, and their handovers. */
export class Parties {
  private readonly bySurrogate: ReadonlyMap<string, Party>;
  private readonly byProducersName: ReadonlyMap<string, readonly { party: Party }[]>;
  private readonly handovers: ReadonlyMap<string, readonly RecordedClaim<'handover'>[]>;

  constructor(
    readonly all: readonly Party[],
    handovers: readonly RecordedClaim<'handover'>[],
  ) {
    this.bySurrogate = new Map(all.map((party) => [party.surrogate, party]));
    this.byProducersName = groupBy(
      all.flatMap((party) => party.knownAs.map((name) => ({ name, party }))),
      ({ name }) => name,
    );
    this.handovers = groupBy(
      handovers.toSorted((a, b) => a.value.on - b.value.on),
      ({ subject }) => subject,
    );
  }

  get anyKnownToProducers(): boolean {
    return this.byProducersName.size > 0;
  }

  hasHandedOver(surrogate: string): boolean {
    return this.handovers.has(surrogate);
  }

  withSurrogate(surrogate: string): Party | null {
    return this.bySurrogate.get(surrogate) ?? null;
  }

  require(id: string): Party {
    const party = this.all.find((one) => one.id === id);
    if (party) return party;
    const hint = didYouMean(
      id,
      this.all.map((one) => one.id),
    );
    throw new VarveError('NOT_FOUND', `No party "${id}" is defined at that moment.${hint}`);
  }

  knownAs(name: string): Party[] {
    return (this.byProducersName.get(name) ?? []).map(({ party }) => party);
  }

  /**
   * Who now holds what a party was given at an instant. A handover takes what the party held on its day and nothing
   * that came later, unless the party has left: then its last handover takes all.
   */
  successorsOf(surrogate: string, since: Instant): Successor[] {
    return uniqueBy(this.follow(surrogate, since, null, new Set()), ({ party }) => party);
  }

  private follow(
    surrogate: string,
    since: Instant,
    by: Successor['handover'],
    seen: ReadonlySet<unknown>,
  ): Successor[] {
    const party = this.withSurrogate(surrogate);
    const own = (this.handovers.get(surrogate) ?? []).filter((handover) => !seen.has(handover));
    const next = own.find(({ value }) => value.on >= since) ?? (party ? undefined : own.at(-1));
    if (!next)
      return party ? [{ party, handover: by, handedOverBy: by && this.withSurrogate(by.subject) }] : [];
    // Handovers of one day happen at once, so two parties can swap.
    return own
      .filter(({ value }) => value.on === next.value.on)
      .flatMap((one) => this.follow(one.value.to, one.value.on + 1, one, new Set([...seen, one])));
  }
}

export const partiesIn = perView(async (view): Promise<Parties> => {
  const [claims, handovers] = await Promise.all([everywhere(view, 'party'), everywhere(view, 'handover')]);
  const parties = claims.map(
    ({ subject, value: { handle, fullName, kind, email, knownAs = [] } }): Party => ({
      ...{ view, surrogate: subject, id: handle, name: fullName, kind, email: email ?? null },
      knownAs: knownAs.map((one) => one.handle),
    }),
  );
  return new Parties(
    parties.sort((a, b) => byText(a.id, b.id) || byText(a.surrogate, b.surrogate)),
    handovers,
  );
});
