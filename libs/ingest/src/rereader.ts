import { LRUCache } from 'lru-cache';
import { fingerprint, type Statement, VarveError } from '#model';
import { parseEvent, readParsed, skim } from '#openlineage';
import { SqlInference } from '#sql';
import { limitStatement } from './limit.js';

/** Events are read one source at a time, and a source repeats only a few statements. */
const REMEMBERED = 2000;

/** Reads stored bodies by today's rules. */
export class Rereader {
  private readonly statements = new LRUCache<string, Statement>({ max: REMEMBERED });
  private readonly sql = new SqlInference();

  /** Gives the statement on record where the body is erased, or no longer reads as an event of the same source. */
  async read(text: string | null, was: Statement, namespaces: readonly string[] | null): Promise<Statement> {
    if (text === null) return was;
    try {
      const parsed = parseEvent(text);
      const gist = skim(parsed)?.gist;
      const key = gist && gist + fingerprint(was) + JSON.stringify(namespaces);
      const known = key && this.statements.get(key);
      if (known) return known;
      const { statement } = await this.sql.enrich(readParsed(parsed));
      const reading = statement.subject === was.subject ? limitStatement(statement, namespaces) : was;
      if (key) this.statements.set(key, reading);
      return reading;
    } catch (error) {
      if (error instanceof VarveError) return was;
      throw error;
    }
  }

  stop(): Promise<void> {
    return this.sql.stop();
  }
}
