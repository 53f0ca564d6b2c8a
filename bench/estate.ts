import { between, range, seeded, shuffled } from './random.js';

export interface Dataset {
  readonly namespace: string;
  readonly name: string;
}

/** What a job does for some stretch of its history. */
export interface JobVersion {
  readonly name: string;
  /** A feed that this job alone reads. */
  readonly feed: Dataset;
  readonly tables: readonly Dataset[];
  readonly output: Dataset;
  readonly addedColumns: number;
}

export interface EstateSize {
  readonly seed: number;
  readonly jobs: number;
  /** Of each job, spread over the history. */
  readonly runs: number;
}

// Times are in milliseconds. The dates are fixed, so that a seed always gives the same events.
export const HOUR = 3_600_000;
export const YEAR = 365 * 24 * HOUR;
export const HISTORY = { from: Date.UTC(2020, 0, 1), to: Date.UTC(2025, 0, 1) };

export const LAYERS = 10;
const TABLES_READ = 3;
/** A job reads only this far to each side in the layer before, so an upstream is as large in any estate. */
const REACH = 7;
const CHANGES_A_YEAR = { inputs: 0.1, schema: 0.1 };

export const feedNamed = (name: string): Dataset => ({ namespace: 's3://landing', name });
export const tableNamed = (name: string): Dataset => ({ namespace: 'hive://dw', name });
export const feedOf = (job: number): Dataset => feedNamed(`feed/${job}`);
export const outputOf = (job: number): Dataset => tableNamed(`dw.t${job}`);

/** Jobs in layers, each reading a feed of its own and three tables of the layer before, and writing one table. */
export class Estate {
  private readonly width: number;

  constructor(readonly size: EstateSize) {
    this.width = Math.ceil(size.jobs / LAYERS);
  }

  /** The last layer's tables, in a seeded order. Each has about 1,000 datasets and jobs upstream. */
  roots(): Dataset[] {
    return this.lastJobs().map(outputOf);
  }

  /** The jobs that write the roots. */
  lastJobs(): number[] {
    const first = (LAYERS - 1) * this.width;
    const jobs = range(this.size.jobs - first).map((index) => first + index);
    return shuffled(seeded(this.size.seed), jobs);
  }

  /** A job and all that fed it in the first round, the nearest first. */
  upstreamOf(job: number): JobVersion[] {
    const jobs = new Set([job]);
    for (const reader of jobs) for (const writer of this.writersFor(reader, 0)) jobs.add(writer);
    return [...jobs].map((one) => this.versionOf(one, 0));
  }

  /** Every job runs once a round. Rounds go on past the history, hourly and with no more changes. */
  startOfRound(round: number): number {
    const { runs } = this.size;
    if (round >= runs) return HISTORY.to + (round - runs) * HOUR;
    return HISTORY.from + Math.floor((round * (HISTORY.to - HISTORY.from)) / runs);
  }

  versionOf(job: number, round: number): JobVersion {
    const { seed, runs } = this.size;
    const yearsARound = (HISTORY.to - HISTORY.from) / YEAR / runs;
    const random = seeded(seed, job);
    let [rewirings, addedColumns] = [0, 0];
    for (let past = 1; past <= Math.min(round, runs - 1); past++) {
      if (random() < CHANGES_A_YEAR.inputs * yearsARound) rewirings++;
      if (random() < CHANGES_A_YEAR.schema * yearsARound) addedColumns++;
    }
    const tables = this.writersFor(job, rewirings).map(outputOf);
    return { name: `load_t${job}`, feed: feedOf(job), tables, output: outputOf(job), addedColumns };
  }

  private writersFor(job: number, rewirings: number): number[] {
    const { width } = this;
    const layer = Math.floor(job / width);
    if (layer === 0) return [];
    const random = seeded(this.size.seed, job, rewirings);
    const places = new Set<number>();
    while (places.size < TABLES_READ) places.add((job + between(random, -REACH, REACH + 1)) % width);
    return [...places].map((place) => (layer - 1) * width + place);
  }
}
