import type { Dataset, eventsIn } from './events.js';

/**
 * How producers name a table: by its name alone, by a folder that moves when it is renamed (Spark's managed tables),
 * by a folder that is new for each table and stays (Iceberg), or by its name with that folder as a symlink (Hive).
 */
export const STYLES = ['plain', 'spark', 'iceberg', 'hive'] as const;
export type Style = (typeof STYLES)[number];

export const change = (lifecycleStateChange: string, previousIdentifier?: object) => ({
  lifecycleStateChange: { lifecycleStateChange, previousIdentifier },
});

/** Carries out statements on imagined tables, and gives the events that a producer would send of them. */
export class Warehouse {
  /** Each table that exists, with the feeds whose data it holds. */
  readonly tables = new Map<string, { folder: string; feeds: Set<string> }>();
  private made = 0;

  constructor(
    private readonly events: ReturnType<typeof eventsIn>,
    private readonly style: Style,
  ) {}

  /** Creates the table, or adds to it. `from` is a feed, or a table that exists. */
  load(job: string, at: string, from: string, table: string) {
    const isNew = !this.tables.has(table);
    if (isNew) {
      const folder = this.style === 'spark' ? `/wh/${table}` : `/wh/${table}-${++this.made}`;
      this.tables.set(table, { folder, feeds: new Set() });
    }
    for (const feed of this.tables.get(from)?.feeds ?? [from]) this.tables.get(table)!.feeds.add(feed);
    const input = this.tables.has(from) ? this.dataset(from) : from;
    return this.events.run({
      job,
      at,
      inputs: [input],
      outputs: [this.dataset(table, isNew ? change('CREATE') : {})],
    });
  }

  rename(job: string, at: string, from: string, to: string) {
    const { folder, feeds } = this.tables.get(from)!;
    const previous = { namespace: this.events.namespace, name: this.style === 'spark' ? folder : from };
    this.tables.delete(from);
    this.tables.set(to, { folder: this.style === 'spark' ? `/wh/${to}` : folder, feeds });
    return this.events.run({ job, at, outputs: [this.dataset(to, change('RENAME', previous))] });
  }

  drop(job: string, at: string, table: string) {
    const outputs = [this.dataset(table, change('DROP'))];
    this.tables.delete(table);
    return this.events.run({ job, at, outputs });
  }

  private dataset(table: string, facets: Record<string, object> = {}): Dataset {
    const { folder } = this.tables.get(table)!;
    const all = { ...facets, schema: { fields: [{ name: 'id' }] } };
    const link = (name: string, type: string) => ({
      symlinks: { identifiers: [{ namespace: this.events.namespace, name, type }] },
    });
    if (this.style === 'plain') return { name: table, facets: all };
    return this.style === 'hive'
      ? { name: table, facets: { ...all, ...link(folder, 'LOCATION') } }
      : { name: folder, facets: { ...all, ...link(table, 'TABLE') } };
  }
}
