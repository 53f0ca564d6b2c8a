import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { restoreBackup } from '#backup';
import { RulesUpgrade } from '#ingest';
import { Client } from './client.js';
import { startTestServer } from './server.js';
import { newStore, type TestStore } from './store.js';

const FOLDER = 'test/fixtures/releases';

/** What `npm run release-fixture` kept of one version. */
export class Release {
  readonly facts: { key: string; publicKey: string; embedded: object; migrations: Record<string, string> };
  readonly answers: { name: string; query: string; data: object }[];

  constructor(readonly version: string) {
    this.facts = JSON.parse(this.text('release.json'));
    this.answers = this.text('answers.ndjson')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }

  path(name: string) {
    return join(FOLDER, this.version, name);
  }

  text(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }

  /** Its store, made as that version made it, and then migrated. */
  async open() {
    const store = await newStore({ blank: true });
    await restoreBackup(store, this.version, createReadStream(this.path('store.backup')));
    return this.serve(store);
  }

  /** A server on a copy of its store, which is asked with a key that the release issued. */
  async serve(store: TestStore) {
    const varve = await startTestServer({ store });
    // Otherwise the commits of the upgrade would come in among those of the test.
    await new RulesUpgrade(varve.server.ledger).run();
    return Object.assign(varve, new Client(varve.url, this.facts.key));
  }

  async expectAnswersOf(varve: Client) {
    expect(this.answers.length).toBeGreaterThan(10);
    for (const { name, query, data } of this.answers)
      expect({ [name]: await varve.graphql(query) }).toEqual({ [name]: data });
  }
}

/** Oldest first. */
export const RELEASES = readdirSync(FOLDER)
  .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
  .map((version) => new Release(version));
