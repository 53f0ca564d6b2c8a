import { once, VarveError } from '#model';
import type { Instant } from '#time';
import type { Database } from './database/database.js';
import {
  EMPTY,
  type Head,
  latestOf,
  type LatestRow,
  type Present,
  SELECT_HEAD,
  SELECT_LATEST,
  WRITER_LOCK,
} from './head.js';
import type { Overlay } from './overlay.js';

export interface At {
  readonly asOf?: Instant | null;
  readonly knownAt?: Instant | null;
  readonly commit?: number | null;
}

/** A point on both time axes. The same moment gives the same answer for ever. */
export interface Moment {
  readonly asOf: Instant;
  readonly head: Head;
  /** What is read as if it were committed on top of the head. */
  readonly overlay?: Overlay | null;
  /** The proposal that the overlay comes from. */
  readonly proposal?: { readonly id: number; readonly revision: number };
}

/** Settles what one request means by "now" and "the latest commit" once, for all of its questions. */
export class Moments {
  private readonly present = once(async () => {
    const { head, ...present } = latestOf(await this.database.rows<LatestRow>(SELECT_LATEST));
    await this.notice(present, head);
    return { head, now: Math.max(this.simulatedClock?.() ?? present.clock, head.at) };
  });

  constructor(
    private readonly database: Database,
    private readonly notice: (present: Present, head: Head) => Promise<void>,
    private readonly simulatedClock: (() => Instant) | null,
  ) {}

  async resolve({ asOf, knownAt, commit }: At): Promise<Moment> {
    if (knownAt != null && commit != null) {
      throw new VarveError('BAD_USER_INPUT', 'Give knownAt or commit, not both: each picks a commit.');
    }
    const { head: latest, now } = await this.present();
    if (commit != null) {
      const head = await this.numbered(commit, latest);
      return { head, asOf: asOf ?? head.at };
    }
    if (knownAt == null) return { head: latest, asOf: asOf ?? now };
    const known = Math.min(knownAt, now);
    // A writer in flight read the clock when it took the lock, so its commit may yet fall before `known`.
    if (known > latest.at) await this.database.script(`SELECT pg_advisory_xact_lock_shared(${WRITER_LOCK})`);
    const query = `${SELECT_HEAD} WHERE at <= $1 ORDER BY at DESC LIMIT 1`;
    const [head = EMPTY] = await this.database.rows<Head>(query, [known]);
    return { head, asOf: asOf ?? known };
  }

  private async numbered(commit: number, latest: Head): Promise<Head> {
    if (commit === latest.number) return latest;
    const [head] =
      commit === 0 ? [EMPTY] : await this.database.rows<Head>(`${SELECT_HEAD} WHERE number = $1`, [commit]);
    if (head) return head;
    throw new VarveError('NOT_FOUND', `There is no commit ${commit}; the latest is ${latest.number}.`);
  }
}
