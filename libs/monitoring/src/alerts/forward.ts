// An endpoint answers 500 both when its database is down and when it cannot store one event. The first must lose
// nothing and keep the order, and the second must hold up no other event. So an event is set aside only once the
// endpoint has failed on it, taken another, and failed on it again. A job's events are much alike, so while
// one of them is set aside, others that fail join it at once.
import { groupBy, mustGet, type NodeId, unique } from '#model';
import { DAY, HOUR, MINUTE } from '#time';
import { inNamespaces } from './announce.js';
import { EventQueue, type OwedEvent } from './event-queue.js';
import type { Failure } from './failure.js';
import type { Outcome, Spell } from './spell.js';

/** Requests in flight. One job's events share a lane, and so keep their order. */
const LANES = 8;
/** The most that a turn spends on finding an event that a failing endpoint takes. */
const PROBING = { events: 20, ms: 5000 };
/** An event that is set aside is tried again after each of these pauses, and then listed as failed. */
const SET_ASIDE_FOR = [MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, DAY];

type Bodies = ReadonlyMap<number, string>;

export function forward(spell: Spell, from: number): Promise<Outcome> {
  return new Forwarder(spell, from).run();
}

class Forwarder {
  private readonly queue: EventQueue;
  private jobsSetAside = new Set<NodeId>();
  private delivered = false;
  private refusal: string | null = null;

  constructor(
    private readonly spell: Spell,
    from: number,
  ) {
    const { sql, name, view } = spell;
    this.queue = new EventQueue(sql, name, from, view.moment.head.lastEvent, view.asOf);
  }

  async run(): Promise<Outcome> {
    const { queue, spell } = this;
    this.jobsSetAside = new Set(await queue.jobsSetAside());
    while (spell.mayGoOn()) {
      let lot = await queue.waiting('inLine');
      if (lot.length === 0) lot = await queue.fresh();
      if (lot.length === 0) return this.retrySetAside();
      let failure = await this.sendInLanes(lot);
      if (failure?.kind === 'unclear') failure = await this.getPast(lot, failure);
      // With nothing to tell an outage by, the next event to arrive must not wait out a long pause.
      if (failure)
        return this.outcome({ failure, ...(failure.kind === 'unclear' && { longestPause: MINUTE }) });
    }
    return this.outcome({ more: true });
  }

  private outcome(own: Partial<Outcome>): Outcome {
    return { delivered: this.delivered, refusal: this.refusal, failure: null, more: false, ...own };
  }

  /** Stops at the first failure, and gives it. */
  private async sendInLanes(lot: readonly OwedEvent[]): Promise<Failure | null> {
    const bodies = await this.bodiesOf(lot);
    const failures: Failure[] = [];
    const lanes = groupBy(lot.filter(isWaiting), ({ source }) => parseInt(source.slice(-2), 16) % LANES);
    await Promise.all(
      [...lanes.values()].map(async (lane) => {
        for (const event of lane) {
          if (failures.length > 0 || !this.spell.mayFinish()) return;
          const failure = await this.send(event, bodies);
          if (failure?.kind === 'unclear' && this.jobsSetAside.has(event.source))
            this.setAside(event, failure);
          else if (failure) failures.push(failure);
        }
      }),
    );
    await this.queue.save(lot);
    return failures.find(({ kind }) => kind === 'unavailable') ?? failures[0] ?? null;
  }

  /** Null once the endpoint has proved to be up, and the events that it still fails on are set aside. */
  private async getPast(lot: readonly OwedEvent[], unclear: Failure): Promise<Failure | null> {
    const failure = await this.probe(
      lot.filter((event) => isWaiting(event) && event.attempts > 0 && event.timesSetAside === 0),
      unclear,
    );
    if (failure) return failure;
    for (let tried = await this.queue.waiting('tried'); tried.length > 0 && this.spell.mayFinish();) {
      const outage = await this.sendOrSetAside(tried, () => this.spell.mayFinish());
      if (outage) return outage;
      tried = await this.queue.waiting('tried');
    }
    return null;
  }

  /** Sends untried events until the endpoint takes one. Gives the last failure if it takes none. */
  private async probe(failed: readonly OwedEvent[], unclear: Failure): Promise<Failure | null> {
    const { queue, spell } = this;
    const failingJobs = new Set([...this.jobsSetAside, ...failed.map(({ source }) => source)]);
    // An event overtakes an earlier one of its own job only once that has had a pause and failed again.
    const mayOvertake = failed.some(({ attempts }) => attempts > 1);
    const until = performance.now() + PROBING.ms;
    for (let sent = 0; sent < PROBING.events && performance.now() < until && spell.mayFinish();) {
      let event = await queue.untried(failingJobs);
      if (!event) {
        const fresh = await queue.fresh();
        await queue.save(fresh);
        if (fresh.length > 0) continue;
        if (mayOvertake) event = await queue.untried(new Set());
      }
      if (!event) break;
      const bodies = await this.bodiesOf([event]);
      const failure = isWaiting(event) ? await this.send(event, bodies) : unclear;
      await queue.save([event]);
      // A refusal may come before the endpoint turns to its database, so it proves nothing.
      if (failure?.kind !== 'unclear' && event.state !== 'failed') return failure;
      if (isWaiting(event)) failingJobs.add(event.source);
      sent += event.attempts;
    }
    return unclear;
  }

  private async retrySetAside(): Promise<Outcome> {
    const due = await this.queue.waiting('setAside');
    const failure = await this.sendOrSetAside(due, () => this.spell.mayGoOn());
    return this.outcome({ failure, more: !failure && due.length > 0 });
  }

  /** Gives the failure of an endpoint that is unavailable, which counts against no event. */
  private async sendOrSetAside(lot: readonly OwedEvent[], mayGoOn: () => boolean): Promise<Failure | null> {
    const bodies = await this.bodiesOf(lot);
    let outage: Failure | null = null;
    for (const event of lot.filter(isWaiting)) {
      const failure = await this.send(event, bodies);
      if (failure?.kind === 'unclear') this.setAside(event, failure);
      else outage = failure;
      if (outage || !mayGoOn()) break;
    }
    await this.queue.save(lot);
    return outage;
  }

  private setAside(event: OwedEvent, { error }: Failure): void {
    this.jobsSetAside.add(event.source);
    const pause = SET_ASIDE_FOR[event.timesSetAside++];
    if (pause === undefined) this.giveUp(event, `Given up after: ${error}`);
    else event.retryAt = this.spell.view.asOf + pause;
  }

  private giveUp(event: OwedEvent, error: string): void {
    event.state = 'failed';
    event.error = error;
    this.refusal = error;
  }

  /** Null once the event needs no further attempt. */
  private async send(event: OwedEvent, bodies: Bodies): Promise<Failure | null> {
    const { secret } = this.spell.secrets;
    const failure = await this.spell.http.send(
      mustGet(bodies, event.id),
      secret ? { authorization: secret.includes(' ') ? secret : `Bearer ${secret}` } : {},
    );
    event.attempts++;
    event.error = failure?.error ?? null;
    if (failure && failure.kind !== 'refused') return failure;
    if (failure) this.giveUp(event, failure.error);
    else {
      event.state = 'done';
      this.delivered = true;
    }
    return null;
  }

  /** An event outside the target's namespaces, or whose body is gone, is done without being sent. */
  private async bodiesOf(lot: readonly OwedEvent[]): Promise<Bodies> {
    const { view, target } = this.spell;
    const sources = await view.snapshot.names.byIds(unique(lot.map(({ source }) => source)));
    const namespaces = new Map(sources.map((node) => [node.id, view.rules.spell(node).namespace]));
    const wanted = lot.filter(({ source }) => inNamespaces(target, [mustGet(namespaces, source)]));
    const stored = await view.snapshot.events.bodies(wanted.map(({ id }) => id));
    const bodies = new Map(stored.flatMap(({ id, text }) => (text === null ? [] : [[id, text] as const])));
    for (const event of lot) if (!bodies.has(event.id)) event.state = 'done';
    return bodies;
  }
}

function isWaiting({ state }: OwedEvent): boolean {
  return state === 'waiting';
}
