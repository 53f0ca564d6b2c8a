import type pg from 'pg';
import { codeOf, messageOf } from '#model';
import { parseConnectionUrl } from './connection-url.js';
import { Host } from './host.js';
import type { ConnectionSource } from './pool.js';

/** Finds the host that takes writes among those of a connection URL, and stays with it for as long as it does. */
export class Cluster implements ConnectionSource {
  private readonly hosts: readonly Host[];
  private current: Host | undefined;

  constructor(url: string) {
    const { endpoints, parameters } = parseConnectionUrl(url);
    this.hosts = endpoints.map((endpoint) => new Host(endpoint, parameters));
  }

  async connect(): Promise<pg.PoolClient> {
    const failures: string[] = [];
    // The host that failed last is tried last, so that one which is silent does not delay every request.
    for (const host of this.hosts.toSorted((a, b) => this.rankOf(a) - this.rankOf(b))) {
      try {
        const client = await host.connect();
        if (host !== this.current) this.current?.giveUp('another host takes the writes now');
        this.current = host;
        return client;
      } catch (error) {
        failures.push(`${host.name}: ${messageOf(error) || (codeOf(error) ?? 'no connection')}`);
        // A host that is only busy is still the primary.
        if (host.isConnected) break;
      }
    }
    throw new Error(failures.join('; '));
  }

  query(client: pg.ClientBase, query: string | pg.QueryConfig): Promise<pg.QueryResult> {
    for (const host of this.hosts) {
      const result = host.query(client, query);
      if (result) return result;
    }
    throw new Error('The connection is not one of this cluster');
  }

  async end(): Promise<void> {
    await Promise.all(this.hosts.map((host) => host.end()));
  }

  private rankOf(host: Host): number {
    return host === this.current && host.failedAt === 0 ? -1 : host.failedAt;
  }
}
