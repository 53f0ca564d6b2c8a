import { type Claim, type Control, groupBy, OWNER, withAspect } from '#model';
import { type Calendar, intersect, isEmpty, type Period } from '#time';
import type { DatasetEntry, Dated, Governed } from './model-schema.js';

/** Writes owners, terms, policies and their definitions as a model file has them. */
export class GovernanceWriter {
  constructor(
    /** Handles by surrogate id. */
    private readonly parties: ReadonlyMap<string, string>,
    private readonly calendar: Calendar,
    private readonly whole: Period,
  ) {}

  /** Only the dates that differ from those of what the entry stands in. */
  dates({ from, to }: Period, outer: Period): Dated {
    return {
      ...(from !== outer.from && { validFrom: this.calendar.writeStart(from) }),
      ...(to !== outer.to && { validTo: this.calendar.writeEnd(to) }),
    };
  }

  /** The short form where an item has no dates of its own. */
  item<T extends object>(short: string | null, long: T, period: Period, outer: Period): string | (T & Dated) {
    const dates = this.dates(period, outer);
    return short !== null && Object.keys(dates).length === 0 ? short : { ...long, ...dates };
  }

  /** The sections that are about no single node. */
  definitions(claims: readonly Claim[]): Record<string, readonly unknown[]> {
    const { whole } = this;
    const about = groupBy(claims, ({ subject }) => subject);
    const inNamespaces = withAspect(claims, 'owner').filter(({ value }) => value.of?.kind === 'namespace');
    return {
      maintainers: withAspect(claims, 'maintainer').map(({ value }) => this.party(value.party)),
      parties: withAspect(claims, 'party').map(
        ({ value: { handle, kind, fullName, email, knownAs }, ...period }) => ({
          ...{ id: handle, kind, name: fullName, email, knownAs: knownAs?.map((one) => one.handle) },
          ...this.dates(period, whole),
        }),
      ),
      terms: withAspect(claims, 'term').map(
        ({ subject, value: { id, name, definition, ...rest }, ...period }) => ({
          ...{ id, name, definition, ...rest },
          ...this.lists(about.get(subject) ?? [], period),
          ...this.dates(period, whole),
        }),
      ),
      policies: withAspect(claims, 'policy').map(({ value: { id, name, checks, ...rest }, ...period }) => ({
        ...{ id, name, ...rest, checks },
        ...this.dates(period, whole),
      })),
      namespaces: [...groupBy(inNamespaces, ({ value }) => value.of?.name)].map(([namespace, owners]) => ({
        namespace,
        ...this.lists(owners, whole),
      })),
      handovers: withAspect(claims, 'handover').map(({ subject, value: { to, on }, ...period }) => ({
        ...{ from: this.party(subject), to: this.party(to), on: this.calendar.writeStart(on) },
        ...this.dates(period, { from: Math.max(on, whole.from), to: whole.to }),
      })),
    };
  }

  /** What these claims of one subject say within a period. */
  lists(all: readonly Claim[], outer: Period): Governed {
    const claims = all
      .toSorted((a, b) => a.from - b.from)
      .map((claim) => ({ ...claim, ...intersect(claim, outer) }))
      .filter((claim) => !isEmpty(claim));
    return withoutEmptyLists({
      owners: withAspect(claims, 'owner').map(({ value, ...period }) => {
        const party = this.party(value.party);
        const plain = value.role === OWNER;
        return this.item(plain ? party : null, { party, ...(!plain && { role: value.role }) }, period, outer);
      }),
      terms: withAspect(claims, 'termLink').map((claim) =>
        this.item(claim.value.term, claim.value, claim, outer),
      ),
      policies: withAspect(claims, 'policyLink').map(({ value: { policy }, ...period }) =>
        this.item(policy, { policy }, period, outer),
      ),
      exceptions: withAspect(claims, 'policyException').map(({ value: { policy, reason }, ...period }) => ({
        ...{ policy, reason },
        ...this.dates(period, outer),
      })),
    });
  }

  control({ performer, frequency, description, evidence }: Control): DatasetEntry['control'] {
    return { performer: this.party(performer), frequency, description, evidence };
  }

  acceptance({ key, value }: Claim<'acceptance'>): { blindSpot: string; by: string; reason: string } {
    return { blindSpot: key, by: this.party(value.party), reason: value.reason };
  }

  private party(id: string): string {
    return this.parties.get(id) ?? id;
  }
}

export function withoutEmptyLists<T extends Record<string, readonly unknown[]>>(lists: T): Partial<T> {
  return Object.fromEntries(Object.entries(lists).filter(([, items]) => items.length > 0)) as Partial<T>;
}
