import { setTimeout as sleep } from 'node:timers/promises';
import { pastProducerLimits } from '#access';
import type { Draft, Ledger, Reading, Snapshot } from '#ledger';
import { chunks, fingerprint, type NodeId, unique } from '#model';
import { derivationOf, RULES_VERSION, saveDerivation } from './derivation.js';
import { nextSources, rederiveSpellings } from './rederive.js';
import { Rereader } from './rereader.js';

/** Intake waits behind each commit of an upgrade, so each takes on about this many events. */
const EVENTS_A_STEP = 2000;
const BODIES_AT_ONCE = 100;
const RETRY_MS = 10_000;

/** Derives a store again when the rules have changed since it was written, and records what differs in new commits. */
export class RulesUpgrade {
  private readonly stopping = new AbortController();
  private running: Promise<void> = Promise.resolve();

  constructor(private readonly ledger: Ledger) {}

  /** Tells whether there is work to do. A store with no events is marked as derived by today's rules at once. */
  async isDue(): Promise<boolean> {
    const { ledger } = this;
    if ((await derivationOf(ledger.sql)).complete) return false;
    if ((await ledger.status()).events > 0) return true;
    await saveDerivation(ledger.sql, { complete: true, lastSource: null });
    return false;
  }

  /** Works in the background until the store is derived, and tries again after a failure. */
  start(report: (error: unknown) => void): void {
    const { signal } = this.stopping;
    const attempt = (): Promise<void> =>
      this.run().catch(async (error: unknown) => {
        report(error);
        await sleep(RETRY_MS, null, { signal, ref: false }).catch(() => null);
        if (!signal.aborted) return attempt();
      });
    this.running = attempt();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  /** Goes on from wherever the last step ended, whichever server took it. */
  async run(): Promise<void> {
    const rereader = new Rereader();
    try {
      while (!this.stopping.signal.aborted && (await this.step(rereader)));
    } finally {
      await rereader.stop();
    }
  }

  /** Takes on the next few sources, and tells whether there may be more. */
  private async step(rereader: Rereader): Promise<boolean> {
    const { ledger } = this;
    const { complete, lastSource } = await derivationOf(ledger.sql);
    if (complete) return false;
    const snapshot = ledger.snapshot((await ledger.moments().resolve({})).head);
    const sources = await nextSources(snapshot, lastSource, EVENTS_A_STEP);
    // Reading is the slow part, so it happens before the writers' queue is taken.
    const readings = await this.reread(snapshot, sources, rereader);
    if (this.stopping.signal.aborted) return false;
    await ledger.write(async (draft) => {
      const current = await derivationOf(draft.session.sql);
      if (current.complete || current.lastSource !== lastSource) return;
      await record(draft, sources, readings);
      await draft.seal({
        kind: 'UPGRADE',
        actor: ledger.system,
        reason: `Derive the lineage again by version ${RULES_VERSION} of the rules`,
      });
      await saveDerivation(draft.session.sql, {
        complete: sources.length === 0,
        lastSource: sources.at(-1) ?? lastSource,
      });
    });
    return true;
  }

  /** Gives the events of these sources whose bodies today's rules read otherwise. */
  private async reread(
    snapshot: Snapshot,
    sources: readonly NodeId[],
    rereader: Rereader,
  ): Promise<Reading[]> {
    const events = await snapshot.events.ofSources(sources.map((source) => ({ source })));
    const limitsOf = await pastProducerLimits(snapshot);
    const readings: Reading[] = [];
    for (const some of chunks(events.flat(), BODIES_AT_ONCE)) {
      if (this.stopping.signal.aborted) break;
      const ids = some.map(({ id }) => id);
      const bodies = new Map((await snapshot.events.bodies(ids)).map(({ id, text }) => [id, text]));
      const receipts = await snapshot.events.receipts(ids);
      const limits = new Map(receipts.map(({ id, sender, at }) => [id, limitsOf(sender, at)]));
      for (const { id, statement: was } of some) {
        const statement = await rereader.read(
          bodies.get(id) ?? null,
          was,
          was.limitedTo ?? limits.get(id) ?? null,
        );
        if (fingerprint(statement) !== fingerprint(was)) readings.push({ event: id, statement });
      }
    }
    return readings;
  }
}

async function record(draft: Draft, sources: readonly NodeId[], readings: readonly Reading[]): Promise<void> {
  // A reading must not bring back what was erased from its body while it was being made.
  const erased = new Set(await draft.events.erasedAmong(readings.map(({ event }) => event)));
  const kept = readings.filter(({ event }) => !erased.has(event));
  await draft.reread(kept);
  const rules = await draft.rules();
  if (rules.renameAnything)
    await draft.noteSpellings(
      unique(kept.map(({ statement }) => statement)).flatMap(({ nodes }) => nodes),
      rules,
    );
  await rederiveSpellings(draft, sources, new Set());
}
