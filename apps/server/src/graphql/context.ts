import DataLoader from 'dataloader';
import type { Caller } from '#access';
import type { Views } from '#governance';
import type { At, Commit, EventBody, Ledger, Moments, PastClaim } from '#ledger';
import { View } from '#lineage';
import { type Citations, getOrCreate, mustGet } from '#model';
import type { Review } from '#review';
import type { Calendar } from '#time';
import type { AtInput } from './common.inputs.js';
import { readDates } from './dates.js';

/** What the fields of one request share: the caller, one meaning of "now", and batched look-ups. */
export class RequestContext {
  readonly commits = new DataLoader<number, Commit>(
    async (numbers) => {
      const commits = new Map(
        (await this.ledger.commits.byNumbers(numbers)).map((commit) => [commit.number, commit]),
      );
      return numbers.map((number) => mustGet(commits, number));
    },
    { maxBatchSize: 1000 },
  );

  readonly eventBodies = new DataLoader<number, EventBody>(async (ids) => {
    const { snapshot } = await this.view();
    const bodies = new Map((await snapshot.events.bodies(ids)).map((body) => [body.id, body]));
    return ids.map((id) => mustGet(bodies, id));
  });

  readonly citations = new DataLoader<PastClaim, Citations | undefined>(async (claims) => {
    const cited = await (await this.view()).snapshot.claims.citationsOf(claims);
    return claims.map((claim) => cited.get(claim));
  });

  readonly views: Views = (at) => this.viewAt(at);

  private moments: Moments;
  private readonly opened = new Map<string, Promise<View>>();

  constructor(
    readonly principal: Caller,
    private readonly ledger: Ledger,
    private readonly review: Review,
  ) {
    this.moments = ledger.moments();
  }

  /** This is today's. What is asked about a commit takes the calendar of that commit, so that its answer stays the same. */
  get calendar(): Calendar {
    return this.ledger.zones.present;
  }

  calendarOf({ snapshot }: View): Calendar {
    return this.ledger.zones.at(snapshot.commit);
  }

  sourcesOf(view: View): { views: Views; calendar: Calendar } {
    return { views: this.views, calendar: this.calendarOf(view) };
  }

  async view(at?: AtInput | null): Promise<View> {
    const commit = at?.commit == null ? null : Number(at.commit);
    return this.viewAt({
      ...(await readDates(this.ledger, this.moments, { asOf: at?.asOf, knownAt: at?.knownAt, commit })),
      proposal: at?.proposal == null ? null : Number(at.proposal),
    });
  }

  viewAt({ proposal, ...at }: At & { readonly proposal?: number | null }): Promise<View> {
    return getOrCreate(this.opened, [at.asOf, at.knownAt, at.commit, proposal].join(), async () => {
      const moment = await this.moments.resolve(at);
      return View.open(
        this.ledger,
        proposal == null ? moment : await this.review.asIfMerged(moment, proposal),
      );
    });
  }

  /** A mutation moves the request's "now" on, so that its result and the mutations after it see its commit. */
  viewAfterWriting(commit: number): Promise<View> {
    this.moments = this.ledger.moments();
    this.opened.clear();
    return this.viewAt({ commit });
  }

  /** The commit that wrote a claim. One that is only proposed has none. */
  writerOf({ commit, proposed }: Pick<PastClaim, 'commit' | 'proposed'>): Promise<Commit> | null {
    return proposed === 'WRITTEN' ? null : this.commits.load(commit);
  }
}
