/** Gathers a run's events and findings into stores, feeds, field flows and coarse fields. */
import { byText, getOrCreate } from '#model';
import { placeOf } from '../code/emitter.js';
import type { Event } from '../code/instructions.js';
import type { Finding, Findings } from '../flow/outputs.js';
import type { FieldId, Origin } from '../flow/pieces.js';
import type { Interval } from '../flow/spans.js';
import { better, type View, viewThrough } from '../flow/views.js';
import { isDirect, keyWithKind } from '../kinds.js';
import { cite } from '../notes.js';
import type {
  Bytes,
  Citation,
  CoarseField,
  Feed,
  FieldFlow,
  OpenMode,
  Operation,
  ProgramSummary,
  Store,
  StoreId,
} from '../summary.js';
import { StoreLayouts } from './layouts.js';

interface Use {
  readonly id: StoreId;
  readonly layouts: StoreLayouts;
  readonly opens: Map<OpenMode, Citation>;
  readonly operations: Map<Operation, Citation>;
  alternateKeys: number;
  /** The stores that feed it. */
  readonly feeds: Map<StoreId, OpenFeed>;
}

interface OpenFeed {
  readonly from: StoreId;
  readonly to: StoreId;
  readonly at: Citation;
  coarse?: string;
}

/** Equal ends are one object. A field's name is final only when all of them are known. */
interface End {
  readonly id: number;
  readonly store: Use;
  readonly field?: { readonly name: string };
  readonly part?: Interval;
  /** The flows into it so far, each by its source and kind. */
  inflows: Set<number> | undefined;
}

export class Lineage implements Findings {
  private readonly uses = new Map<string, Use>();
  /** Findings come by the million, and name their stores and origins by few objects. */
  private readonly usesById = new Map<StoreId, Use>();
  private readonly endsByOrigin = new Map<Origin, End>();
  private readonly ends = new Map<object | string, End>();
  private readonly feeds: OpenFeed[] = [];
  private readonly flows: { from: End; to: End; finding: Finding }[] = [];
  private readonly doubts = new Map<string, { to: End; from: Set<StoreId>; finding: Finding }>();
  /** Joins wait until every layout is known. */
  private readonly keys = new Map<string, Finding>();

  used(event: Extract<Event, { store: StoreId }>, at: Citation): void {
    const { store, file, operation, mode, into } = event;
    const use = this.use(store);
    if (mode) getOrCreate(use.opens, mode, () => cite(at));
    if (operation) getOrCreate(use.operations, operation, () => cite(at));
    if (!file) return;
    use.alternateKeys = Math.max(use.alternateKeys, file.control?.alternateKeys.length ?? 0);
    const own = viewThrough(placeOf(file.record), 0, file.record.size);
    if (operation === 'read')
      use.layouts.add(
        into
          ? better(own, viewThrough(into, 0, own.recordLength), { start: 0, end: own.recordLength }, true)
          : own,
      );
    else use.layouts.fallback ??= own;
  }

  viewed(store: StoreId, view: View): void {
    const { layouts } = this.use(store);
    layouts.add(view);
    layouts.touch(view.item);
  }

  found(finding: Finding): void {
    const { origin, kind, at } = finding;
    const target = this.use(finding.store);
    const source = origin.store && this.use(origin.store);
    if (origin.doubt) {
      const end = isDirect(kind) ? this.end(target, finding, at) : this.endAt(target);
      const key = `${this.endAt(target, end.field).id} ${isDirect(kind)} ${origin.doubt.reason}`;
      const { from } = getOrCreate(this.doubts, key, () => ({ to: end, from: new Set<StoreId>(), finding }));
      if (source) from.add(source.id);
    } else if (source) {
      this.feed(source.id, target, at);
      if (origin.field && kind === 'JOIN')
        getOrCreate(this.keys, `${origin.id} ${this.endAt(target).id}`, () => finding);
      else if (origin.field ?? origin.column) {
        let from = this.endsByOrigin.get(origin);
        if (!from) this.endsByOrigin.set(origin, (from = this.end(source, origin, at)));
        this.addFlow(from, this.end(target, finding, at), finding);
      }
    }
  }

  /** Says that any store that is read may bear on any that is changed. */
  blur(reason: string, at: Citation): void {
    for (const target of this.uses.values()) {
      const { operations, opens } = target;
      if ([...operations.keys(), ...opens.keys()].every((use) => use === 'read' || use === 'input')) continue;
      for (const source of this.sources()) this.feed(source, target, at).coarse ??= reason;
    }
  }

  summary(): Pick<ProgramSummary, 'stores' | 'feeds' | 'flows' | 'coarse'> {
    for (const finding of this.keys.values()) {
      const { store, field } = finding.origin;
      if (!store || !field) continue;
      const source = this.use(store);
      this.addFlow(
        this.endAt(source, source.layouts.useKey(field), field.part),
        this.endAt(this.use(finding.store)),
        finding,
      );
    }
    const stores = [...this.uses.values()].map(storeOf).sort((a, b) => byText(a.name, b.name));
    const coarse: CoarseField[] = [];
    for (const { to, from, finding } of this.doubts.values()) {
      const { reason = '', at = finding.at, anywhere } = finding.origin.doubt ?? {};
      const sources = anywhere ? this.sources() : [...from];
      for (const source of sources) this.feed(source, to.store, at).coarse ??= reason;
      if (isDirect(finding.kind))
        coarse.push({
          to: to.store.id,
          toField: to.field?.name ?? null,
          from: sources,
          reason,
          at: cite(at),
        });
    }
    return {
      stores,
      feeds: sorted(this.feeds, ({ from, to }: Feed) => [to.name, from.name]),
      flows: sorted(strongest(this.flows.map(flowOf)), (flow) => [
        flow.to.name,
        flow.toField,
        flow.from.name,
        flow.fromField,
        flow.kind,
      ]),
      coarse: sorted(coarse, ({ to, toField, reason }) => [to.name, toField, reason]),
    };
  }

  private addFlow(from: End, end: End, finding: Finding): void {
    const to = !end.part || isDirect(finding.kind) ? end : this.endAt(end.store, end.field);
    const key = keyWithKind(from.id, finding.kind);
    if ((to.inflows ??= new Set()).has(key)) return;
    to.inflows.add(key);
    this.flows.push({ from, to, finding });
  }

  private sources(): StoreId[] {
    return [...this.uses.values()]
      .filter(({ operations, opens }) => operations.has('read') || opens.has('input') || opens.has('i-o'))
      .map(({ id }) => id);
  }

  private use(id: StoreId): Use {
    const known = this.usesById.get(id);
    if (known) return known;
    const { kind, name } = id;
    const use = getOrCreate(this.uses, `${kind} ${name}`, () => ({
      id: { kind, name },
      layouts: new StoreLayouts(),
      opens: new Map(),
      operations: new Map(),
      alternateKeys: 0,
      feeds: new Map(),
    }));
    this.usesById.set(id, use);
    return use;
  }

  private end(
    store: Use,
    { field, column }: { field?: FieldId; column?: Finding['column'] },
    at: Citation,
  ): End {
    const named = column ? store.layouts.useColumn(column, at) : field && store.layouts.use(field);
    return this.endAt(store, named, field?.part);
  }

  private endAt(store: Use, field?: End['field'], part?: Interval): End {
    const key = part ? `${this.endAt(store, field).id} ${part.start} ${part.end}` : (field ?? store);
    let end = this.ends.get(key);
    if (!end) this.ends.set(key, (end = { id: this.ends.size, store, field, part, inflows: undefined }));
    return end;
  }

  private feed(from: StoreId, to: Use, at: Citation): OpenFeed {
    let feed = to.feeds.get(from);
    if (!feed) {
      to.feeds.set(from, (feed = { from, to: to.id, at: cite(at) }));
      this.feeds.push(feed);
    }
    return feed;
  }
}

function storeOf({ id, opens, operations, layouts, alternateKeys }: Use): Store {
  return {
    ...id,
    opens: [...opens].map(([mode, at]) => ({ mode, at })),
    operations: [...operations].map(([operation, at]) => ({ operation, at })),
    layouts: layouts.layouts(id.name),
    used: layouts.used(),
    filled: operations.has('write') || operations.has('rewrite') ? layouts.filled() : [],
    alternateKeys,
  };
}

function flowOf({
  from,
  to,
  finding: { kind, rule, at },
}: {
  from: End;
  to: End;
  finding: Finding;
}): FieldFlow {
  const bytes = ({ start, end }: Interval): Bytes => ({ offset: start, length: end - start });
  return {
    from: from.store.id,
    fromField: from.field?.name ?? '',
    to: to.store.id,
    toField: to.field?.name ?? null,
    fromBytes: from.part && bytes(from.part),
    toBytes: to.part && bytes(to.part),
    direct: isDirect(kind),
    kind,
    rule,
    at: cite(at),
  };
}

/** A running total takes its first term as a plain sum does, which says nothing more. */
function strongest(flows: readonly FieldFlow[]): readonly FieldFlow[] {
  const pairOf = ({ from, fromField, to, toField }: FieldFlow): string =>
    [from.kind, from.name, fromField, to.kind, to.name, toField].join('\0');
  const totals = new Set(flows.filter(({ kind }) => kind === 'AGGREGATION').map(pairOf));
  if (totals.size === 0) return flows;
  return flows.filter((flow) => flow.kind !== 'TRANSFORMATION' || !totals.has(pairOf(flow)));
}

function sorted<T>(items: readonly T[], keyOf: (item: T) => (string | null)[]): T[] {
  return items
    .map((item) => ({ item, key: keyOf(item).join('\0') }))
    .sort((a, b) => byText(a.key, b.key))
    .map(({ item }) => item);
}
