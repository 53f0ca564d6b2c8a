import { LRUCache } from 'lru-cache';
import type { Draft } from '#ledger';
import { fingerprint, type Statement } from '#model';
import { type LineageEvent, parseEvent, readEvent, readParsed, skim } from '#openlineage';
import { SqlInference } from '#sql';
import { limitStatement } from './limit.js';
import { checkNamespaces, type Sender } from './sender.js';

/** An event that says what an earlier one did, so that only its stored statement's fingerprint is known yet. */
interface Repeat extends Omit<LineageEvent, 'statement'> {
  readonly stated: string;
}

/** `gist` is null for one that could not be recognised again. */
export type Arrival = (Repeat | (LineageEvent & { readonly gist: string | null })) &
  Pick<Sender, 'namespaces'>;

/** Two or three for each job of a large estate, at about 200 bytes each. */
const REMEMBERED = 150_000;

/** Reads events. Most repeat an earlier run's statement, and building that is most of the cost of reading one. */
export class Arrivals {
  private readonly statements = new LRUCache<string, string>({
    maxSize: REMEMBERED,
    sizeCalculation: () => 1,
  });
  private readonly sql = new SqlInference();
  private stopped = false;

  read(text: string, sender: Sender): Arrival {
    const { namespaces } = sender;
    const parsed = parseEvent(text);
    const skimmed = skim(parsed);
    // A statement is remembered only for senders with the rights under which it was taken.
    const gist = skimmed && (namespaces ? skimmed.gist + JSON.stringify(namespaces) : skimmed.gist);
    const stated = gist && this.statements.get(gist);
    if (skimmed && stated) return { ...skimmed.event, stated, namespaces };
    const event = readParsed(parsed);
    checkNamespaces(event.statement, sender);
    // SQL can name further nodes, so an event that has some is limited once that has been read.
    const statement = event.sql ? event.statement : limitStatement(event.statement, namespaces);
    return { ...event, statement, namespaces, gist: event.warnings.length === 0 ? gist : null };
  }

  /** Adds what the event's SQL says. That can name a further output, so the sender's limits are checked again. */
  async withSql(arrival: Arrival, sender: Sender): Promise<Arrival> {
    if ('stated' in arrival || !arrival.sql || this.stopped) return arrival;
    const { statement } = await this.sql.enrich(arrival);
    if (statement.unlisted) checkNamespaces(statement, sender);
    return { ...arrival, statement: limitStatement(statement, sender.namespaces) };
  }

  /** Gives a look-up for the statements of these events. One that an erasure has changed is built again. */
  async statementsOf({ session }: Draft, arrivals: readonly Arrival[]): Promise<(one: Arrival) => Statement> {
    const repeats = arrivals.filter((one) => 'stated' in one);
    const stored = await session.contents.find(repeats.map(({ stated }) => stated));
    const rebuilt = new Map<string, Statement>();
    for (const { stated, text, namespaces } of repeats) {
      if (!stored.has(stated) && !rebuilt.has(stated))
        rebuilt.set(stated, await this.finalStatement(readEvent(text), namespaces));
    }
    return (one) =>
      'stated' in one
        ? ((rebuilt.get(one.stated) ?? stored.get(one.stated)?.value) as Statement)
        : one.statement;
  }

  /** Once they are committed. */
  remember(arrivals: readonly Arrival[]): void {
    for (const one of arrivals)
      if ('gist' in one && one.gist !== null) this.statements.set(one.gist, fingerprint(one.statement));
  }

  stop(): Promise<void> {
    this.stopped = true;
    return this.sql.stop();
  }

  private async finalStatement(event: LineageEvent, namespaces: Sender['namespaces']): Promise<Statement> {
    return limitStatement((await this.sql.enrich(event)).statement, namespaces);
  }
}
