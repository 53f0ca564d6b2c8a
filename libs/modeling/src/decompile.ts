import {
  byText,
  canonicalJson,
  type Claim,
  type Flow,
  getOrCreate,
  groupBy,
  isDataset,
  isJob,
  least,
  mustGet,
  type NamedNode,
  type NodeId,
  withAspect,
} from '#model';
import { type Calendar, FOREVER, intersect, isEmpty, type Period } from '#time';
import { TIMELESS } from './changes.js';
import { DEFAULT_ROLE } from './compile-nodes.js';
import type { DatasetEntry, Dated, Governed, JobEntry, MappingEntry, ModelDocument } from './model-schema.js';

type Entry = DatasetEntry & JobEntry;

/** The model that compiles to exactly these claims. */
export function decompile(
  model: string,
  claims: readonly Claim[],
  nodes: readonly NamedNode[],
  parties: ReadonlyMap<string, string>,
  calendar: Calendar,
): ModelDocument {
  const dated = claims.filter(({ aspect }) => !TIMELESS.includes(aspect));
  const whole = { from: dated.length > 0 ? least(dated.map(({ from }) => from)) : 0, to: FOREVER };
  const writer = new EntryWriter(
    groupBy(claims, (claim) => claim.subject),
    handlesOf(nodes),
    parties,
    calendar,
    whole,
  );
  const ordered = inOrderOfMention(nodes, claims);
  const sections = {
    parties: withAspect(claims, 'party').map(({ value: { handle, kind, fullName, email }, ...period }) => ({
      ...{ id: handle, kind, name: fullName, email },
      ...writer.dates(period, whole),
    })),
    terms: withAspect(claims, 'term').map(({ value: { id, name, definition }, ...period }) => ({
      ...{ id, name, definition },
      ...writer.dates(period, whole),
    })),
    policies: withAspect(claims, 'policy').map(
      ({ value: { id, name, description, propagates }, ...period }) => ({
        ...{ id, name, description, propagates },
        ...writer.dates(period, whole),
      }),
    ),
    datasets: ordered.filter(({ id }) => isDataset(id)).flatMap((node) => writer.entriesOf(node)),
    jobs: ordered.filter(({ id }) => isJob(id)).flatMap((node) => writer.entriesOf(node)),
    suppress: writer.suppressions(claims),
    naming: withAspect(claims, 'naming').flatMap(({ value }) => value.rules),
  };
  const filled = Object.entries(sections).filter(([, entries]) => entries.length > 0);
  return { model, validFrom: calendar.writeStart(whole.from), ...Object.fromEntries(filled) };
}

/** Claims are numbered in the order of the file that made them, so this brings that order back. */
function inOrderOfMention(nodes: readonly NamedNode[], claims: readonly Claim[]): NamedNode[] {
  const firsts = new Map<string, number>();
  for (const [index, { subject }] of claims.entries()) getOrCreate(firsts, subject, () => index);
  const rank = ({ id }: NamedNode): number => firsts.get(id) ?? claims.length;
  return nodes.toSorted(
    (a, b) => rank(a) - rank(b) || byText(a.name, b.name) || byText(a.namespace, b.namespace),
  );
}

function handlesOf(nodes: readonly NamedNode[]): Map<NodeId, string> {
  const slugOf = ({ name }: NamedNode): string =>
    name
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .replace(/^-|-$/g, '')
      .slice(-40) || 'node';
  const handles = new Map<NodeId, string>();
  for (const [slug, same] of groupBy(
    nodes.toSorted((a, b) => byText(a.id, b.id)),
    slugOf,
  )) {
    // A slug holds no underscore, so a numbered one cannot meet another.
    for (const [index, { id }] of same.entries())
      handles.set(id, index === 0 ? slug : `${slug}_${index + 1}`);
  }
  return handles;
}

class EntryWriter {
  constructor(
    private readonly claims: ReadonlyMap<string, readonly Claim[]>,
    private readonly handles: ReadonlyMap<NodeId, string>,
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

  /** One entry for all that can carry dates of its own, and one more for each other period of the rest. */
  entriesOf({ id, namespace, name }: NamedNode): Entry[] {
    const claims = this.claims.get(id) ?? [];
    const entries: { period: Period; entry: Entry }[] = [];
    const entryFor = (period: Period, isFree: (entry: Entry) => boolean = () => true): Entry => {
      const found = entries.find(
        (one) => one.period.from === period.from && one.period.to === period.to && isFree(one.entry),
      );
      const entry = found?.entry ?? {
        id: this.handle(id),
        namespace,
        name,
        ...this.dates(period, this.whole),
      };
      if (!found) entries.push({ period, entry });
      return entry;
    };

    for (const claim of claims) {
      if (claim.aspect === 'type' || claim.aspect === 'system' || claim.aspect === 'description') {
        Object.assign(entryFor(claim), claim.value);
      } else if (claim.aspect === 'origin') entryFor(claim).origin = true;
      else if (claim.aspect === 'runs') entryFor(this.whole).runs = claim.value.mode;
      else if (claim.aspect === 'retired') {
        const validFrom = this.calendar.writeStart(claim.from);
        const retired =
          claim.to === FOREVER ? validFrom : { validFrom, validTo: this.calendar.writeEnd(claim.to) };
        entryFor(this.whole, (entry) => entry.retired === undefined).retired = retired;
      }
    }
    const listed = claims.filter(({ aspect }) =>
      ['owner', 'termLink', 'policyLink', 'field', 'alias'].includes(aspect),
    );
    if (listed.length > 0) {
      const holdsAll = ({ period }: { period: Period }): boolean =>
        listed.every(({ from, to }) => period.from <= from && to <= period.to);
      const period = entries.find(holdsAll)?.period ?? this.whole;
      Object.assign(entryFor(period), this.governance(listed, period), this.fieldsAndAliases(listed, period));
    }
    for (const claim of withAspect(claims, 'flow')) {
      for (const part of this.flowParts(id, claim.value)) {
        Object.assign(
          entryFor(claim, (entry) => (entry.inputs ?? entry.outputs) === undefined),
          part,
        );
      }
    }
    if (entries.length === 0) entryFor(this.whole);
    return entries.sort((a, b) => a.period.from - b.period.from).map(({ entry }) => entry);
  }

  suppressions(claims: readonly Claim[]): NonNullable<ModelDocument['suppress']> {
    return [
      ...withAspect(claims, 'suppressedEdge').map(({ subject, value: { from, via, reason }, ...period }) => ({
        ...{ from: this.handle(from), to: this.handle(subject), via: via && this.handle(via), reason },
        ...this.dates(period, this.whole),
      })),
      ...withAspect(claims, 'suppressedAlias').map(({ subject, value: { node, reason }, ...period }) => ({
        alias: [this.handle(subject), this.handle(node)] as [string, string],
        reason,
        ...this.dates(period, this.whole),
      })),
    ];
  }

  private handle(id: NodeId): string {
    return mustGet(this.handles, id);
  }

  /** The short form where an item has no dates of its own. */
  private item<T extends object>(
    short: string | null,
    long: T,
    period: Period,
    outer: Period,
  ): string | (T & Dated) {
    const dates = this.dates(period, outer);
    return short !== null && Object.keys(dates).length === 0 ? short : { ...long, ...dates };
  }

  private governance(all: readonly Claim[], outer: Period): Governed {
    const claims = all
      .toSorted((a, b) => a.from - b.from)
      .map((claim) => ({ ...claim, ...intersect(claim, outer) }))
      .filter((claim) => !isEmpty(claim));
    return withoutEmptyLists({
      owners: withAspect(claims, 'owner').map(({ value, ...period }) => {
        const party = this.parties.get(value.party) ?? value.party;
        const plain = value.role === DEFAULT_ROLE;
        return this.item(plain ? party : null, { party, ...(!plain && { role: value.role }) }, period, outer);
      }),
      terms: withAspect(claims, 'termLink').map((claim) =>
        this.item(claim.value.term, claim.value, claim, outer),
      ),
      policies: withAspect(claims, 'policyLink').map((claim) =>
        this.item(claim.value.policy, claim.value, claim, outer),
      ),
    });
  }

  private fieldsAndAliases(claims: readonly Claim[], outer: Period): Partial<DatasetEntry> {
    return withoutEmptyLists({
      fields: withAspect(claims, 'field').map((claim) => {
        const { name, type, description } = claim.value;
        const governance = this.governance(this.claims.get(claim.key) ?? [], claim);
        return { name, type, description, ...governance, ...this.dates(claim, outer) };
      }),
      sameAs: withAspect(claims, 'alias').map((claim) => {
        const dataset = this.handle(claim.value.node);
        return this.item(dataset, { dataset }, claim, outer);
      }),
    });
  }

  /** An entry links all its inputs to all its outputs, so a flow takes one for each such group. */
  private flowParts(job: NodeId, flow: Flow): Partial<JobEntry>[] {
    const handles = (ids: readonly NodeId[]): string[] =>
      ids
        .filter(isDataset)
        .map((id) => this.handle(id))
        .sort();
    return flow.links.flatMap(({ from, to }) => {
      const [inputs, outputs] = [handles(from), handles(to)];
      const mappings = this.mappings((flow.fields ?? []).filter((link) => to.includes(link.to)));
      return [
        ...(inputs.length > 0 && outputs.length > 0
          ? [withoutEmptyLists({ inputs, outputs, mappings })]
          : []),
        ...(to.includes(job) ? [{ inputs }] : []),
        ...(from.includes(job) ? [{ outputs }] : []),
      ];
    });
  }

  private mappings(links: NonNullable<Flow['fields']>): MappingEntry[] {
    const entries = new Map<string, MappingEntry & { from: string[] }>();
    for (const link of links) {
      for (const { from, to: field, how } of link.mappings) {
        for (const { direct, masking, description: rule } of how) {
          const rest = {
            to: `${this.handle(link.to)}.${field ?? ''}`,
            rule,
            ...(!direct && { direct }),
            masking,
          };
          getOrCreate(entries, canonicalJson(rest), () => ({ from: [], ...rest })).from.push(
            `${this.handle(link.from)}.${from}`,
          );
        }
      }
    }
    return [...entries.values()];
  }
}

function withoutEmptyLists<T extends Record<string, readonly unknown[]>>(lists: T): Partial<T> {
  return Object.fromEntries(Object.entries(lists).filter(([, items]) => items.length > 0)) as Partial<T>;
}
