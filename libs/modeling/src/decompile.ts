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
import { type Calendar, FOREVER, intersect, isEmpty, type Period, subtract } from '#time';
import { TIMELESS } from './changes.js';
import { GovernanceWriter, withoutEmptyLists } from './decompile-governance.js';
import type { DatasetEntry, JobEntry, MappingEntry, ModelDocument } from './model-schema.js';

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
  const governance = new GovernanceWriter(parties, calendar, whole);
  const writer = new EntryWriter(
    groupBy(claims, (claim) => (claim.aspect === 'calculation' ? claim.key : claim.subject)),
    handlesOf(nodes),
    governance,
    calendar,
    whole,
  );
  const ordered = inOrderOfMention(nodes, claims);
  const sections = {
    ...governance.definitions(claims),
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
    private readonly governance: GovernanceWriter,
    private readonly calendar: Calendar,
    private readonly whole: Period,
  ) {}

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
        ...this.governance.dates(period, this.whole),
      };
      if (!found) entries.push({ period, entry });
      return entry;
    };

    for (const claim of claims) {
      if (claim.aspect === 'type' || claim.aspect === 'system' || claim.aspect === 'description') {
        Object.assign(entryFor(claim), claim.value);
      } else if (claim.aspect === 'origin') entryFor(claim).origin = true;
      else if (claim.aspect === 'critical') entryFor(claim).critical = true;
      else if (claim.aspect === 'control') entryFor(claim).control = this.governance.control(claim.value);
      else if (claim.aspect === 'expectation')
        Object.assign(entryFor(claim), { [claim.key]: claim.value.rule });
      else if (claim.aspect === 'blindSpot')
        (entryFor(claim).blindSpots ??= []).push({ id: claim.key, ...claim.value });
      else if (claim.aspect === 'acceptance')
        (entryFor(claim).accepts ??= []).push(this.governance.acceptance(claim));
      else if (claim.aspect === 'runs') entryFor(this.whole).runs = claim.value.mode;
      else if (claim.aspect === 'retired') {
        const validFrom = this.calendar.writeStart(claim.from);
        const retired =
          claim.to === FOREVER ? validFrom : { validFrom, validTo: this.calendar.writeEnd(claim.to) };
        entryFor(this.whole, (entry) => entry.retired === undefined).retired = retired;
      }
    }
    const listed = claims.filter(({ aspect }) =>
      ['owner', 'termLink', 'policyLink', 'policyException', 'field', 'alias', 'renamedFrom'].includes(
        aspect,
      ),
    );
    if (listed.length > 0) {
      const holdsAll = ({ period }: { period: Period }): boolean =>
        listed.every(({ from, to }) => period.from <= from && to <= period.to);
      const period = entries.find(holdsAll)?.period ?? this.whole;
      Object.assign(
        entryFor(period),
        this.governance.lists(listed, period),
        this.fieldsAndAliases(listed, period),
      );
    }
    for (const claim of withAspect(claims, 'flow')) {
      for (const part of this.flowParts(id, claim.value)) {
        Object.assign(
          entryFor(claim, (entry) => (entry.inputs ?? entry.outputs) === undefined),
          { ...part, provisional: claim.value.provisional },
        );
      }
    }
    for (const claim of withAspect(claims, 'calculation')) {
      const entry = entryFor(claim);
      entry.calculations = [
        ...(entry.calculations ?? []),
        ...claim.value.formulas.map(({ field, expression }) => ({
          to: this.place(claim.subject, field ?? null),
          expression,
        })),
      ];
    }
    if (entries.length === 0) entryFor(this.whole);
    return entries.sort((a, b) => a.period.from - b.period.from).map(({ entry }) => entry);
  }

  suppressions(claims: readonly Claim[]): NonNullable<ModelDocument['suppress']> {
    return [
      ...withAspect(claims, 'suppressedEdge').map(
        ({ subject, value: { from, via, untilSeen, reason }, ...period }) => ({
          from: this.handle(from),
          to: this.handle(subject),
          via: via && this.handle(via),
          untilSeen,
          reason,
          ...this.governance.dates(period, this.whole),
        }),
      ),
      ...withAspect(claims, 'suppressedAlias').map(({ subject, value: { node, reason }, ...period }) => ({
        alias: [this.handle(subject), this.handle(node)] as [string, string],
        reason,
        ...this.governance.dates(period, this.whole),
      })),
    ];
  }

  private handle(id: NodeId): string {
    return mustGet(this.handles, id);
  }

  private place(dataset: NodeId, field: string | null): string {
    return field === null ? this.handle(dataset) : `${this.handle(dataset)}.${field}`;
  }

  private fieldsAndAliases(claims: readonly Claim[], outer: Period): Partial<DatasetEntry> {
    return withoutEmptyLists({
      fields: withAspect(claims, 'field').flatMap((claim) => {
        const { name, type, description, offset, length } = claim.value;
        const about = this.claims.get(claim.key) ?? [];
        // Being critical takes no dates of its own, so the field has an entry for each stretch.
        const critical = withAspect(about, 'critical')
          .map((mark) => intersect(mark, claim))
          .filter((part) => !isEmpty(part));
        return [...critical, ...subtract(claim, critical)]
          .sort((a, b) => a.from - b.from)
          .map((period) => ({
            ...{ name, type, description, offset, length, critical: critical.includes(period) || undefined },
            ...this.governance.lists(about, period),
            ...this.governance.dates(period, outer),
          }));
      }),
      renamedFrom: withAspect(claims, 'renamedFrom').map((claim) => ({
        dataset: this.handle(claim.value.node),
        ...this.governance.dates(claim, outer),
        validFrom: this.calendar.writeStart(claim.from),
      })),
      sameAs: withAspect(claims, 'alias').map((claim) => {
        const dataset = this.handle(claim.value.node);
        return this.governance.item(dataset, { dataset }, claim, outer);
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
      const links = (flow.fields ?? []).filter((link) => to.includes(link.to));
      const mappings = this.mappings(links);
      const coarse = links.flatMap((link) =>
        (link.coarse ?? []).map((field) => ({
          from: this.handle(link.from),
          to: this.place(link.to, field),
        })),
      );
      return [
        ...(inputs.length > 0 && outputs.length > 0
          ? [withoutEmptyLists({ inputs, outputs, mappings, coarse })]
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
        for (const { direct, masking, subtype, description: rule } of how) {
          const rest = {
            to: this.place(link.to, field),
            rule,
            subtype,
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
