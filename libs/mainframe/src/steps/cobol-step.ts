import { getOrCreate, groupBy, memoize } from '#model';
import type { ProgramSummary, Store, StoreId } from '../cobol/summary.js';
import type { Citation } from '../members/cards.js';
import type { CobolPrograms } from './cobol-programs.js';
import { dataDds, guessFromDisposition } from './disposition.js';
import {
  columnNamed,
  type End,
  type Piece,
  type Span,
  unfollowed,
  type Use,
  type View,
  WHOLE,
} from './effect.js';
import type { StepRun } from './step-run.js';

const MAX_DD_NAME = 8;

const keyOf = memoize(({ kind, name }: StoreId): string => `${kind} ${name}`);

/** Binds a program's files to the step's datasets. */
export function runCobol(run: StepRun, summary: ProgramSummary): void {
  const { cobol } = run.estate;
  // All reads come first, so that a temporary dataset is read as the step found it.
  const reads = new Map(summary.stores.map((store) => [keyOf(store), readsOf(run, store)]));
  const writes = new Map(summary.stores.map((store) => [keyOf(store), writesOf(run, store)]));
  for (const store of summary.stores) {
    const [inputs = [], outputs = []] = [reads.get(keyOf(store)), writes.get(keyOf(store))];
    const view = cobol.viewOf(store);
    for (const use of [...inputs, ...outputs])
      run.effect.views.push({
        store: use.store,
        view,
        role: outputs.includes(use) ? 'writer' : 'reader',
        fields: store,
      });
  }
  for (const { from, to, pieces, at } of getOrCreate(transfersIn(cobol), summary, () =>
    transfersOf(summary, cobol),
  )) {
    // A work file is written and then read again, so what is read may be what this step wrote.
    const written = (writes.get(from) ?? []).filter(({ store }) => store.kind === 'temporary');
    const sources = (reads.get(from) ?? []).map(
      (use) => written.find(({ store }) => store.name === use.store.name) ?? use,
    );
    run.transfer(sources, writes.get(to) ?? [], pieces, at);
  }

  if (summary.unresolved.length + summary.problems.length > 0) guessFromDisposition(run);
  else if (!summary.foreign.some(({ system }) => system === 'IMS')) {
    for (const dd of dataDds(run).filter((name) => name !== 'SYSIN')) {
      const at = run.dds.get(dd)?.[0]?.at ?? run.effect.at;
      run.notes.find('unused-dd', `${run.title} has DD ${dd}, which ${summary.program} does not open.`, at);
    }
  }
}

function readsOf(run: StepRun, { kind, name, operations, opens, alternateKeys }: Store): Use[] {
  const { cobol } = run.estate;
  const first = opens[0] ?? operations[0];
  if (kind === 'file' && first) run.requires(name, cobol.cite(first.at));
  const read =
    operations.find(({ operation }) => operation === 'read') ??
    opens.find(({ mode }) => mode === 'input' || mode === 'i-o');
  if (kind === 'table') return read ? [run.table(name, 'reads', cobol.cite(read.at))] : [];
  // The path of each alternate key is on a DD that no SELECT names.
  const paths = Array.from({ length: alternateKeys }, (_, index) => {
    const suffix = String(index + 1);
    return name.slice(0, MAX_DD_NAME - suffix.length) + suffix;
  });
  for (const dd of paths) {
    if (read) run.read(dd);
    else run.datasetsOn(dd);
  }
  return read ? run.read(name) : [];
}

function writesOf(run: StepRun, { kind, name, operations, opens }: Store): Use[] {
  const write = operations.find(({ operation }) => operation !== 'read');
  if (kind === 'table') return write ? [run.table(name, 'writes', run.estate.cobol.cite(write.at))] : [];
  if (!write && opens.every(({ mode }) => mode === 'input')) return [];
  // A file that is opened for update, with no statement that changes it, may be only read.
  return run.write(name, {
    guessed: !write,
    keeps: !operations.some(({ operation }) => operation === 'create'),
  });
}

interface ProgramTransfer {
  readonly from: string;
  readonly to: string;
  readonly pieces: Piece[];
  readonly at: Citation;
}

/** Many steps may run one program. */
const transfersIn = memoize<CobolPrograms, WeakMap<ProgramSummary, ProgramTransfer[]>>(() => new WeakMap());

/** Flows come by the hundred thousand, so those of one field share an end. */
const endsIn = memoize(
  (view: View) =>
    new Map<string, End>(
      view.flat().map(({ name, offset, length }) => [name, { offset, length, field: name, view }]),
    ),
);

function transfersOf(
  { program, stores, feeds, flows, coarse }: ProgramSummary,
  cobol: CobolPrograms,
): ProgramTransfer[] {
  const storeOf = groupBy(stores, keyOf);
  const endOf = (id: StoreId, name: string, bytes?: Span): End => {
    const [store] = storeOf.get(keyOf(id)) ?? [];
    if (!store || id.kind === 'table') return columnNamed(name);
    const view = cobol.viewOf(store);
    const { offset, length } = bytes ?? WHOLE;
    return (bytes ? undefined : endsIn(view).get(name)) ?? { offset, length, field: name, view };
  };
  const transfers = new Map<string, ProgramTransfer>();
  const between = (from: StoreId, to: StoreId, at: Citation): Piece[] =>
    getOrCreate(transfers, `${keyOf(from)}>${keyOf(to)}`, () => ({
      from: keyOf(from),
      to: keyOf(to),
      pieces: [],
      at,
    })).pieces;

  for (const feed of feeds) between(feed.from, feed.to, cobol.cite(feed.at));
  const rules = new Map<string, string>();
  let pair: { from: StoreId; to: StoreId; pieces: Piece[] } | undefined;
  for (const flow of flows) {
    const [from, at] = [endOf(flow.from, flow.fromField, flow.fromBytes), cobol.cite(flow.at)];
    const to = flow.toField === null ? null : endOf(flow.to, flow.toField, flow.toBytes);
    const aligned = flow.kind === 'IDENTITY' && from.length > 0 && from.length === to?.length;
    if (pair?.from !== flow.from || pair.to !== flow.to)
      pair = { from: flow.from, to: flow.to, pieces: between(flow.from, flow.to, at) };
    pair.pieces.push({
      from,
      to,
      kind: flow.kind,
      aligned,
      rule: getOrCreate(rules, flow.rule, () => `${program}: ${flow.rule}`),
      at,
    });
  }
  for (const { from, to, toField, at: line } of coarse) {
    const at = cobol.cite(line);
    for (const source of from)
      between(source, to, at).push(unfollowed(at, toField === null ? WHOLE : endOf(to, toField)));
  }
  // A coarse feed is coarse in all its fields, unless the analysis says in which.
  for (const feed of feeds.filter((one) => one.coarse !== undefined)) {
    const at = cobol.cite(feed.at);
    const pieces = between(feed.from, feed.to, at);
    if (!pieces.some(({ kind }) => kind === 'UNKNOWN')) pieces.push(unfollowed(at));
  }
  // What fills a work file comes before what empties it.
  const read = new Set([...transfers.values()].map(({ from }) => from));
  return [...transfers.values()].sort((a, b) => Number(read.has(b.to)) - Number(read.has(a.to)));
}
