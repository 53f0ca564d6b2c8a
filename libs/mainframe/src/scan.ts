import { byText, getOrCreate, groupBy, type Name, unique, uniqueBy } from '#model';
import type { CobolSources, Prepared } from './cobol/ahead.js';
import { allocate, type AllocatedJob } from './jcl/allocation.js';
import { jobsIn } from './jcl/expand.js';
import { inheritLayouts } from './lineage/inherit.js';
import { edgesOf } from './lineage/job-edges.js';
import { formulasOf } from './lineage/job-formulas.js';
import { Layouts } from './lineage/layouts.js';
import { SharedBytes } from './lineage/shared-bytes.js';
import type { Citation } from './members/cards.js';
import { Library, type SourceFile } from './members/library.js';
import { blindSpotsOfJob, type PlacedBlindSpot } from './report/blind-spots.js';
import { noteFindings } from './report/findings.js';
import { noteOddLoadLibraries } from './report/load-libraries.js';
import { Notes } from './report/notes.js';
import { reportOf } from './report/report.js';
import type {
  Scan,
  ScannedBlindSpot,
  ScannedDataset,
  ScannedJob,
  ScannedStep,
  ScannedUse,
} from './result.js';
import { Catalog } from './steps/catalog.js';
import { CobolPrograms } from './steps/cobol-programs.js';
import { type Effect, isLasting, type Store, type Use } from './steps/effect.js';
import { effectsOf } from './steps/programs.js';
import type { Estate } from './steps/step-run.js';

export interface ScanOptions {
  /** Of the jobs and datasets. */
  readonly namespace: string;
  /** Of the Db2 tables, if it is another. */
  readonly db2Namespace?: string;
  /** Of the members that are not EBCDIC and have no byte order mark. UTF-8 is the default. */
  readonly encoding?: string;
  /** The values of symbols and scheduler variables that the source does not set. */
  readonly symbols?: ReadonlyMap<string, string>;
  /** Picks jobs by name. The others still tell of paths and layouts. */
  readonly includes?: (job: string) => boolean;
  readonly onProgress?: (what: 'programs' | 'jobs', done: number, total: number) => void;
}

/** A scan that has read the JCL, and has yet to analyse the programs. */
export interface OpenScan {
  sources(): CobolSources;
  /** Takes a program that was analysed elsewhere. The result is the same with any number of these. */
  adopt(prepared: Prepared): void;
  finish(): Scan;
}

/** Reads an estate's source. What is wrong with a member ends up in the report. Only a wrong encoding is thrown. */
export function scan(files: Iterable<SourceFile>, options: ScanOptions): Scan {
  return openScan(files, options).finish();
}

export function openScan(files: Iterable<SourceFile>, options: ScanOptions): OpenScan {
  const notes = new Notes();
  const library = new Library(files, notes, options.encoding);
  const expanded = jobsIn(library, options.symbols ?? new Map(), notes).map((job) => ({
    ...job,
    steps: guarded(job, notes, () => allocate(job, notes)),
  }));
  const catalog = new Catalog(expanded.flatMap(({ steps }) => steps));
  const cobol = new CobolPrograms(library, notes, (done, total) =>
    options.onProgress?.('programs', done, total),
  );
  return {
    sources: () => cobol.sources(),
    adopt: (prepared) => cobol.adopt(prepared),
    finish: () => finished(expanded, { library, notes, catalog, cobol }, options),
  };
}

/** What goes wrong in the work, outside any one step, is a blind spot of the whole job. */
function guarded<T>(
  { at, unfollowed = [] }: Pick<AllocatedJob, 'at' | 'unfollowed'>,
  notes: Notes,
  work: () => T[],
): T[] {
  return notes.gatherInto(unfollowed, () => notes.guard(at.file, [], work));
}

function finished(expanded: readonly AllocatedJob[], estate: Estate, options: ScanOptions): Scan {
  const { library, notes, catalog } = estate;
  const run = expanded.map((job) => ({
    job,
    effects: guarded(job, notes, () => effectsOf(job, estate)),
  }));

  // Any job may define a path, so names are settled only now.
  const settled = run.map(({ job, effects }) => ({
    job,
    effects: effects.map((effect) => throughAliases(effect, catalog)),
  }));
  const effects = settled.flatMap((one) => one.effects);
  const layouts = new Layouts(effects.flatMap(({ views }) => views));
  inheritLayouts(
    layouts,
    effects.flatMap(({ transfers }) => transfers),
  );
  const records = { layouts, shared: new SharedBytes(effects, layouts) };

  const nameOf = ({ kind, name }: Store): Name => ({
    namespace: (kind === 'table' ? options.db2Namespace : undefined) ?? options.namespace,
    name,
  });
  const jobs = settled.map(({ job, effects: own }, index): ScannedJob => {
    const { name, member, at } = job;
    options.onProgress?.('jobs', index, settled.length);
    const edges = guarded(job, notes, () => edgesOf(own, records)).map((edge) => ({
      ...edge,
      from: edge.from && nameOf(edge.from),
      to: edge.to && nameOf(edge.to),
    }));
    const formulas = guarded(job, notes, () => formulasOf(own, records)).map(({ store, ...formula }) => ({
      ...formula,
      to: nameOf(store),
    }));
    return { namespace: options.namespace, name, member, steps: own.map(stepOf), edges, formulas, at };
  });
  const datasetsOf = (own: readonly Effect[]): ScannedDataset[] => datasetsIn(own, layouts, catalog, nameOf);
  const online = noteFindings({ jobs, datasets: datasetsOf(effects) }, estate);
  noteOddLoadLibraries(settled, estate);
  const { includes = () => true } = options;
  const digests = new Map(library.members.map(({ path, digest }) => [path, digest]));
  const included = settled.filter(({ job }) => includes(job.name));
  const datasets = datasetsOf(included.flatMap((one) => one.effects));
  const used = new Set(datasets.map(({ name }) => name));
  const isWhole = included.length === settled.length;
  const placed = ({ store, ...spot }: PlacedBlindSpot, job = ''): ScannedBlindSpot => ({
    ...spot,
    on: store ? nameOf(store) : { namespace: options.namespace, name: job },
    isOnJob: store === null,
  });
  const blindSpots = [
    ...online.filter(({ store }) => isWhole || used.has(store?.name ?? '')).map((spot) => placed(spot)),
    ...included.flatMap(({ job, effects: own }) =>
      blindSpotsOfJob(job, own, library).map((spot) => placed(spot, job.name)),
    ),
  ];
  return {
    datasets,
    blindSpots: uniqueBy(blindSpots, ({ on, isOnJob, id }) => JSON.stringify([on, isOnJob, id])),
    jobs: jobs.filter(({ name }) => includes(name)),
    report: reportOf(library, jobs, notes),
    digests,
  };
}

function throughAliases(effect: Effect, catalog: Catalog): Effect {
  const resolved = <T extends { readonly store: Store }>(one: T): T => ({
    ...one,
    store: catalog.resolve(one.store),
  });
  return {
    ...effect,
    reads: effect.reads.map(resolved),
    writes: effect.writes.map(resolved),
    updatable: effect.updatable.map(resolved),
    views: effect.views.map(resolved),
    formulas: effect.formulas.map(resolved),
    transfers: effect.transfers.map((one) => ({ ...one, from: resolved(one.from), to: resolved(one.to) })),
  };
}

function stepOf({ step, programs, reads, writes, deletes, defines, at }: Effect): ScannedStep {
  const usesOf = (uses: readonly Use[]): ScannedUse[] =>
    uniqueBy(
      uses.map(({ store, generation, guessed }) => ({ name: store.name, generation, provisional: guessed })),
      ({ name, generation }) => `${generation ?? ''} ${name}`,
    );
  return {
    step,
    programs: unique(programs),
    reads: usesOf(reads),
    writes: usesOf(writes),
    deletes,
    defines,
    at,
  };
}

function datasetsIn(
  effects: readonly Effect[],
  layouts: Layouts,
  catalog: Catalog,
  nameOf: (store: Store) => Name,
): ScannedDataset[] {
  const mentions = new Map<Store, Citation>();
  for (const { store, at } of [
    ...effects.flatMap(({ writes }) => writes),
    ...effects.flatMap(({ reads }) => reads),
  ])
    if (isLasting(store)) getOrCreate(mentions, store, () => at);
  const aliases = groupBy(
    [...catalog.aliases].map(([name, { at }]) => ({ name, at })),
    ({ name }) => catalog.resolve(catalog.store('dataset', name)),
  );
  return [...mentions]
    .map(([store, at]): ScannedDataset => {
      const isTable = store.kind === 'table';
      const fields = layouts.fieldsOf(store).map(({ name, type, offset, length, at: line }) => ({
        name,
        ...(type !== '' && { type }),
        ...(!isTable && { offset, length }),
        at: line,
      }));
      return {
        ...nameOf(store),
        type: isTable ? 'table' : 'mainframe-dataset',
        fields,
        aliases: aliases.get(store) ?? [],
        at,
      };
    })
    .sort((a, b) => byText(a.name, b.name));
}
