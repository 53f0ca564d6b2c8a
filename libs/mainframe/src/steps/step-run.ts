import { getOrCreate } from '#model';
import type { CobolPrograms } from './cobol-programs.js';
import {
  type AllocatedStep,
  type Allocation,
  type DatasetAllocation,
  datasetName,
  isTemporary,
  isUsableName,
} from '../jcl/allocation.js';
import { unresolvedIn } from '../jcl/symbols.js';
import { type Card, cardsOf, type Citation } from '../members/cards.js';
import type { Library, Member, Search } from '../members/library.js';
import { LANGUAGES } from '../members/recognise.js';
import type { Notes } from '../report/notes.js';
import type { Catalog } from './catalog.js';
import type { Effect, Piece, Store, Use } from './effect.js';

export interface Estate {
  readonly library: Library;
  readonly notes: Notes;
  readonly catalog: Catalog;
  readonly cobol: CobolPrograms;
}

/** What one job's steps leave for the next. */
export interface JobState {
  readonly name: string;
  readonly file: string;
  readonly loadLibraries: readonly string[];
  readonly temporaries: Map<string, Store>;
  /** The record formats that its steps give or inherit. */
  readonly formats: Map<string, string>;
}

interface Manner {
  readonly guessed?: boolean;
  /** The records that are there stay. */
  readonly keeps?: boolean;
}

/** One step as its program sees it: DD names in, reads, writes and transfers out. */
export class StepRun {
  readonly effect: Effect;
  readonly notes: Notes;
  readonly dds: Map<string, readonly Allocation[]>;
  private readonly claimed = new Set<string>();
  private readonly declaredTables = new Map<string, Store>();
  /** Its JCL or its control statements are a guess between members of one name. */
  private guessed: boolean;

  constructor(
    readonly step: AllocatedStep,
    readonly job: JobState,
    readonly estate: Estate,
  ) {
    this.notes = estate.notes;
    this.guessed = step.guessed === true;
    this.dds = new Map(step.dds);
    const lists = { programs: [], reads: [], writes: [], transfers: [], views: [], deletes: [], defines: [] };
    this.effect = {
      step: step.path.join('.'),
      ...lists,
      formulas: [],
      unfollowed: [],
      updatable: [],
      at: step.at,
    };
  }

  /** For a message. */
  get title(): string {
    return `${this.job.name}${this.effect.step && `, step ${this.effect.step}`}`;
  }

  /** The datasets of a DD, which is from now on accounted for. */
  datasetsOn(dd: string): DatasetAllocation[] {
    this.claimed.add(dd);
    return (this.dds.get(dd) ?? []).filter((one) => one.kind === 'dataset');
  }

  unclaimed(): string[] {
    return [...this.dds.keys()].filter((dd) => !this.claimed.has(dd));
  }

  /** Says so if the step lacks a DD that its program needs. */
  requires(dd: string, at: Citation): void {
    const program = this.effect.programs.at(-1) ?? '';
    if (!this.dds.has(dd))
      this.notes.find('missing-dd', `${program} uses DD ${dd}, which ${this.title} lacks.`, at);
  }

  /** Control statements, in-stream or in a library. Null if any of them are not in the source. */
  cards(dd: string): Card[] | null {
    this.claimed.add(dd);
    const parts = (this.dds.get(dd) ?? []).map((one) =>
      one.kind === 'dataset' ? this.cardsIn(one) : one.kind === 'in-stream' ? one.cards : [],
    );
    return parts.every((part) => part !== null) ? parts.flat() : null;
  }

  /** A member that tells what the step does. */
  member(name: string, search: Search): Member | undefined {
    const found = this.estate.library.find(name, search);
    this.guessed ||= found?.guessed === true;
    return found?.member;
  }

  /** Whether a DD stands for a dataset, and not for print or nothing. */
  keeps(dd: string): boolean {
    return this.dds.get(dd)?.[0]?.kind === 'dataset';
  }

  read(dd: string, manner: Manner = {}): Use[] {
    return this.datasetsOn(dd).map((dataset) => this.readDataset(dataset, manner));
  }

  /** Only the first of a concatenation can be written. */
  write(dd: string, manner: Manner = {}): Use[] {
    const [first] = this.dds.get(dd) ?? [];
    if (first?.kind === 'internal-reader')
      this.notes.find('submits-job', `${this.title} submits a job through the internal reader.`, first.at);
    return this.datasetsOn(dd)
      .slice(0, 1)
      .map((dataset) => this.writeDataset(dataset, manner));
  }

  readDataset(dataset: DatasetAllocation, { guessed = false }: Manner = {}): Use {
    const use = this.useOf(dataset, guessed || this.guessed, false);
    this.effect.reads.push(use);
    return use;
  }

  writeDataset(dataset: DatasetAllocation, { guessed = false, keeps = false }: Manner = {}): Use {
    const use = this.useOf(dataset, guessed || this.guessed, !keeps && dataset.status !== 'MOD');
    this.effect.writes.push(use);
    return use;
  }

  /** A dataset that a control statement names, with no DD. */
  named(written: string, at: Citation): DatasetAllocation {
    return { kind: 'dataset', name: datasetName(written), status: 'OLD', disposition: '', format: null, at };
  }

  table(name: string, access: 'reads' | 'writes', at: Citation, manner: Manner = {}): Use {
    const guessed = this.isUnresolved(name, at) || manner.guessed === true || this.guessed;
    const store = name.startsWith('SESSION.')
      ? getOrCreate(this.declaredTables, name, (): Store => ({ kind: 'table', name, isDeclared: true }))
      : this.storeNamed('table', name, at);
    const use = { store, guessed, at };
    this.effect[access].push(use);
    return use;
  }

  transfer(sources: readonly Use[], targets: readonly Use[], pieces: readonly Piece[], at: Citation): void {
    for (const to of targets)
      for (const from of sources) this.effect.transfers.push({ from, to, pieces, at });
  }

  /** The RECFM of a DD's first dataset, from wherever the estate gives it. */
  formatOf(dd: string): string | null {
    const [first] = this.datasetsOn(dd);
    if (!first) return null;
    const { base } = first.name;
    return first.format ?? this.job.formats.get(base) ?? this.estate.catalog.formats.get(base) ?? null;
  }

  /** An output that states no format takes its input's. */
  inheritFormat(dd: string, format: string | null): void {
    const [first] = this.datasetsOn(dd);
    const known = this.formatOf(dd) ?? format;
    if (first && known !== null) this.job.formats.set(first.name.base, known);
  }

  /** Lists the symbols that a name still holds. */
  isUnresolved(name: string, at: Citation): boolean {
    const symbols = unresolvedIn(name);
    for (const symbol of symbols) this.notes.missing('symbol', symbol, at);
    return symbols.length > 0;
  }

  /** A temporary dataset that the step deletes is empty when its name is next used. */
  end(): void {
    for (const one of [...this.dds.values()].flat())
      if (one.kind === 'dataset' && one.disposition === 'DELETE' && isTemporary(one.name))
        this.job.temporaries.delete(one.name.base.replace(/^&+/, '&&'));
  }

  /** Of a DD's first dataset, where its statement gives one. */
  recordLengthOf(dd: string): number | undefined {
    return this.datasetsOn(dd)[0]?.recordLength;
  }

  private cardsIn({ name, at }: DatasetAllocation): readonly Card[] | null {
    const search = {
      kinds: ['text', 'csd', 'copybook', ...LANGUAGES] as const,
      libraries: [name.base],
      from: at,
    };
    // An earlier step makes what a temporary library holds.
    const member = !name.base.startsWith('&&') && this.member(name.member ?? name.base, search);
    if (member) return cardsOf(member);
    this.notes.missing('control-cards', name.member ? `${name.base}(${name.member})` : name.base, at);
    return null;
  }

  private useOf({ name, format, at }: DatasetAllocation, guessed: boolean, empties: boolean): Use {
    const { base, member, generation } = name;
    const full = member === undefined ? base : `${base}(${member})`;
    if (format !== null) this.job.formats.set(base, format);
    this.isUnresolved(generation ?? '', at);
    const { temporaries } = this.job;
    // `&INPUT` that nothing has written is a symbol without a value, and no temporary dataset.
    if (isTemporary(name) && (full.startsWith('&&') || temporaries.has(`&${full}`) || this.isScratch(base))) {
      const key = full.replace(/^&+/, '&&');
      const store = (empties ? undefined : temporaries.get(key)) ?? { kind: 'temporary', name: key };
      temporaries.set(key, store);
      return { store, guessed, at };
    }
    const unresolved = this.isUnresolved(full, at);
    return {
      store: this.storeNamed('dataset', full, at),
      generation,
      guessed: guessed || unresolved,
      at,
    };
  }

  /** What has no usable name becomes no node. */
  private storeNamed(kind: 'dataset' | 'table', name: string, at: Citation): Store {
    if (isUsableName(name)) return this.estate.catalog.store(kind, name);
    this.notes.problem(`the name of this ${kind} is empty or too long`, at);
    return { kind: 'temporary', name: '&&' };
  }

  private isScratch(base: string): boolean {
    return [...this.dds.values()]
      .flat()
      .some((one) => one.kind === 'dataset' && one.name.base === base && one.disposition === 'PASS');
  }
}
