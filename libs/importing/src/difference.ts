import type { Snapshot } from '#ledger';
import { type Claim, type ClaimChange, groupBy, type Mapping, withAspect } from '#model';
import type { DescribedChange } from '#modeling';
import type { Instant } from '#time';

/** How much of a model an import takes away. A fact is one mapping, link between tables, owner, term and so on. */
export interface Removal {
  readonly removed: number;
  /** All that the model holds from the import's first day on. */
  readonly of: number;
  readonly isMost: boolean;
}

/**
 * By what they are about: a slot, or a pair of tables with the mappings between them. Whatever their values and jobs,
 * so that a reworded rule or a renamed job removes nothing.
 */
type Facts = Map<string, (readonly Mapping[] | null)[]>;

function factsIn(claims: readonly Claim[], from: Instant): Facts {
  const facts: Facts = new Map();
  const add = (key: string, mappings: readonly Mapping[] | null): void => {
    if (facts.get(key)?.push(mappings) === undefined) facts.set(key, [mappings]);
  };
  for (const claim of claims.filter(({ aspect, to }) => to > from && aspect !== 'model')) {
    if (claim.aspect !== 'flow') {
      add(`${claim.subject} ${claim.aspect} ${claim.key}`, null);
      continue;
    }
    const { links, fields = [] } = claim.value;
    const detailed = new Set(fields.map((link) => link.from + link.to));
    for (const link of links)
      for (const source of link.from)
        for (const target of link.to) if (!detailed.has(source + target)) add(source + target, null);
    for (const link of fields) add(link.from + link.to, link.mappings);
  }
  return facts;
}

/** For one key at a time, since a text for every mapping of a large model takes as much memory as the model. */
function spelledOut(parts: readonly (readonly Mapping[] | null)[] = []): Set<string> {
  return new Set(
    parts.flatMap((part) => part?.map(({ from, to }) => `${from.length} ${from}${to ?? ''}`) ?? ''),
  );
}

export async function removalBy(
  snapshot: Snapshot,
  model: string,
  { close, open }: ClaimChange,
  from: Instant,
  counts: (claim: Claim) => boolean = () => true,
): Promise<Removal> {
  const recorded = (await snapshot.claims.ofModel(model)).filter(counts);
  const closed = new Set(close.map(({ id }) => id));
  const before = factsIn(recorded, from);
  const after =
    close.length === 0
      ? before
      : factsIn([...recorded.filter(({ id }) => !closed.has(id)), ...open.filter(counts)], from);
  let [removed, of] = [0, 0];
  for (const [key, parts] of before) {
    const [had, has] = [spelledOut(parts), spelledOut(after.get(key))];
    of += had.size;
    for (const fact of had) if (!has.has(fact)) removed++;
  }
  return { removed, of, isMost: removed * 2 > of };
}

export interface FlowChange {
  readonly kind: DescribedChange['kind'];
  readonly job: string;
  /** One edge or mapping. */
  readonly text: string;
  /** When it is gained or lost. */
  readonly validFrom: Instant;
}

/** A job's flow is replaced whole, so this picks out the edges and mappings in which its versions differ. */
export function flowChangesIn(changes: readonly DescribedChange[]): FlowChange[] {
  const jobs = groupBy(withAspect(changes, 'flow'), ({ subject }) => subject);
  return [...jobs.values()].flatMap((versions) => {
    const [added, lost] = [true, false].map((isNew) =>
      versions.filter(({ kind }) => (kind === 'ADDED') === isNew),
    );
    const only = (
      some: readonly DescribedChange[] = [],
      others: readonly DescribedChange[] = [],
    ): FlowChange[] => {
      const told = new Set<string>();
      return some
        .toSorted((a, b) => a.from - b.from)
        .flatMap(({ kind, subjectName, details, from }) => {
          const shared = new Set(
            others.filter((other) => other.from <= from && from < other.to).flatMap((other) => other.details),
          );
          const texts = details.filter((text) => !shared.has(text) && !told.has(text));
          for (const text of texts) told.add(text);
          return texts.map((text) => ({ kind, job: subjectName ?? '', text, validFrom: from }));
        });
    };
    return [...only(lost, added), ...only(added, lost)];
  });
}
