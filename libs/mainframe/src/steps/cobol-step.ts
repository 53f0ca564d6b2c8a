import { getOrCreate, groupBy, memoize } from '#model';
import type { Citation as MemberLine, ProgramSummary, Store, StoreId } from '../cobol/summary.js';
import type { Citation } from '../members/cards.js';
import { cite, type CobolPrograms } from './cobol-programs.js';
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
import type { Candidates } from './program-choice.js';
import type { StepRun } from './step-run.js';

const MAX_DD_NAME = 8;

const keyOf = memoize(({ kind, name }: StoreId): string => `${kind} ${name}`);

/** Binds a program's files to the step's datasets. Of several candidates, only what they all do is certain. */
export function runCobol(run: StepRun, { summaries, guessed }: Candidates): void {
  const { cobol } = run.estate;
  const stores = [
    ...groupBy(
      summaries.flatMap((summary) => summary.stores),
      keyOf,
    ),
  ];
  const usesOf = (does: (store: Store) => boolean, bind: typeof readsOf): Map<string, Use[]> =>
    new Map(
      stores.map(([key, alike]) => {
        const doers = alike.filter(does);
        return [key, doers[0] ? bind(run, doers[0], guessed || doers.length < summaries.length) : []];
      }),
    );
  for (const store of stores.flatMap(([, alike]) => alike)) claim(run, store);
  // All reads come first, so that a temporary dataset is read as the step found it.
  const reads = usesOf((store) => firstRead(store) !== undefined, readsOf);
  const writes = usesOf(mayChange, writesOf);
  for (const [key, alike] of stores)
    for (const store of alike) {
      const shown = { view: cobol.viewOf(store), fields: store };
      for (const use of reads.get(key) ?? [])
        run.effect.views.push({ ...shown, store: use.store, role: 'reader' });
      for (const use of writes.get(key) ?? [])
        run.effect.views.push({ ...shown, store: use.store, role: 'writer' });
    }
  const transfers = summaries.map((summary) =>
    getOrCreate(transfersIn(cobol), summary, () => transfersOf(summary, cobol)),
  );
  for (const transfer of transfers.flat()) {
    const { from, to, pieces, at } = transfer;
    const isCertain = transfers.every(
      (own) => own.includes(transfer) || own.some((other) => signatureOf(other) === signatureOf(transfer)),
    );
    // A work file is written and then read again, so what is read may be what this step wrote.
    const written = (writes.get(from) ?? []).filter(({ store }) => store.kind === 'temporary');
    const sources = (reads.get(from) ?? []).map(
      (use) => written.find(({ store }) => store.name === use.store.name) ?? use,
    );
    run.transfer(
      isCertain ? sources : sources.map((use) => ({ ...use, guessed: true })),
      writes.get(to) ?? [],
      pieces,
      at,
    );
  }
  for (const summary of summaries) noteFormulas(run, summary, writes);
  for (const summary of summaries) {
    cobol.reach(summary);
    run.notes.recall(summary.unresolved.map(({ kind, name, at }) => ({ kind, name, at: cite(at) })));
    run.notes.recall(
      summary.problems.map(({ message, at }) => ({ kind: 'problem', name: message, at: cite(at) })),
    );
  }
  noteOtherDds(run, summaries);
}

function noteFormulas(
  run: StepRun,
  { formulas, stores }: ProgramSummary,
  writes: ReadonlyMap<string, Use[]>,
): void {
  const storeOf = groupBy(stores, keyOf);
  for (const { to: id, toField, expression } of formulas) {
    const [own] = storeOf.get(keyOf(id)) ?? [];
    const ends = own && id.kind === 'file' ? endsIn(run.estate.cobol.viewOf(own)) : undefined;
    const to = toField === null ? null : (ends?.get(toField) ?? columnNamed(toField));
    for (const { store } of writes.get(keyOf(id)) ?? []) run.effect.formulas.push({ store, to, expression });
  }
}

function noteOtherDds(run: StepRun, summaries: readonly ProgramSummary[]): void {
  if (summaries.some(({ unresolved, problems }) => unresolved.length + problems.length > 0))
    guessFromDisposition(run);
  else if (!summaries.some(({ foreign }) => foreign.some(({ system }) => system === 'IMS'))) {
    const program = summaries[0]?.program ?? '';
    for (const dd of dataDds(run).filter((name) => name !== 'SYSIN')) {
      const at = run.dds.get(dd)?.[0]?.at ?? run.effect.at;
      run.notes.find('unused-dd', `${run.title} has DD ${dd}, which ${program} does not open.`, at);
    }
  }
}

/** The path of each alternate key is on a DD that no SELECT names. */
function pathsOf({ name, alternateKeys }: Store): string[] {
  return Array.from({ length: alternateKeys }, (_, index) => {
    const suffix = String(index + 1);
    return name.slice(0, MAX_DD_NAME - suffix.length) + suffix;
  });
}

function claim(run: StepRun, store: Store): void {
  const first = store.opens[0] ?? store.operations[0];
  // The runtime allocates SYSOUT itself where the step does not.
  if (store.kind === 'file' && first && store.name !== 'SYSOUT') run.requires(store.name, cite(first.at));
  for (const dd of pathsOf(store)) run.datasetsOn(dd);
}

const firstRead = ({ operations, opens }: Store): { at: MemberLine } | undefined =>
  operations.find(({ operation }) => operation === 'read') ??
  opens.find(({ mode }) => mode === 'input' || mode === 'i-o');

const firstWrite = ({ operations }: Store): { at: MemberLine } | undefined =>
  operations.find(({ operation }) => operation !== 'read');

const mayChange = (store: Store): boolean =>
  firstWrite(store) !== undefined || store.opens.some(({ mode }) => mode !== 'input');

function readsOf(run: StepRun, store: Store, guessed: boolean): Use[] {
  const read = firstRead(store);
  if (store.kind === 'table' && read) return [run.table(store.name, 'reads', cite(read.at), { guessed })];
  for (const dd of pathsOf(store)) run.read(dd, { guessed });
  return run.read(store.name, { guessed });
}

function writesOf(run: StepRun, store: Store, guessed: boolean): Use[] {
  const write = firstWrite(store);
  if (store.kind === 'table' && write) return [run.table(store.name, 'writes', cite(write.at), { guessed })];
  // A file that is opened for update, with no statement that changes it, may be only read.
  return run.write(store.name, {
    guessed: guessed || !write,
    keeps: !store.operations.some(({ operation }) => operation === 'create'),
  });
}

interface ProgramTransfer {
  readonly from: string;
  readonly to: string;
  readonly pieces: Piece[];
  readonly at: Citation;
}

const signatureOf = memoize(({ from, to, pieces }: ProgramTransfer): string => {
  const placeOf = (end: End | null): unknown => end && [end.field, end.offset, end.length];
  return JSON.stringify([
    from,
    to,
    pieces.map((piece) => [placeOf(piece.from), placeOf(piece.to), piece.kind]),
  ]);
});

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

  for (const feed of feeds) between(feed.from, feed.to, cite(feed.at));
  const rules = new Map<string, string>();
  let pair: { from: StoreId; to: StoreId; pieces: Piece[] } | undefined;
  for (const flow of flows) {
    const from = endOf(flow.from, flow.fromField, flow.fromBytes);
    const at = cite(flow.at);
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
    const at = cite(line);
    for (const source of from)
      between(source, to, at).push(unfollowed(at, toField === null ? WHOLE : endOf(to, toField)));
  }
  // A coarse feed is coarse in all its fields, unless the analysis says in which.
  for (const feed of feeds.filter((one) => one.coarse !== undefined)) {
    const at = cite(feed.at);
    const pieces = between(feed.from, feed.to, at);
    if (!pieces.some(({ kind }) => kind === 'UNKNOWN')) pieces.push(unfollowed(at));
  }
  return inFlowOrder([...transfers.values()]);
}

/** What fills a work file or a temporary table comes before what empties it, however many of them the data passes. */
function inFlowOrder(transfers: readonly ProgramTransfer[]): ProgramTransfer[] {
  const into = groupBy(transfers, ({ to }) => to);
  const ordered = new Set<ProgramTransfer>();
  const fill = (store: string): void => {
    const fillers = into.get(store) ?? [];
    into.delete(store);
    for (const { from } of fillers) fill(from);
    const updates = fillers.filter(({ from }) => from === store);
    for (const transfer of [...fillers.filter(({ from }) => from !== store), ...updates])
      ordered.add(transfer);
  };
  for (const { to } of transfers) fill(to);
  return [...ordered];
}
