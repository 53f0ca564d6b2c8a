import DataLoader from 'dataloader';
import type { Caller } from '#access';
import type { At, Commit, EventBody, Ledger, Moments } from '#ledger';
import { View } from '#lineage';
import { getOrCreate, messageOf, mustGet, VarveError } from '#model';
import type { Calendar, Instant } from '#time';
import type { AtInput } from './common.inputs.js';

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

  private readonly moments: Moments;
  private readonly views = new Map<string, Promise<View>>();

  constructor(
    readonly principal: Caller,
    private readonly ledger: Ledger,
    private readonly calendar: Calendar,
  ) {
    this.moments = ledger.moments();
  }

  view(at?: AtInput | null): Promise<View> {
    return this.viewAt({
      asOf: this.instant('asOf', at?.asOf),
      knownAt: this.instant('knownAt', at?.knownAt),
      commit: at?.commit == null ? null : Number(at.commit),
    });
  }

  viewAt(at: At): Promise<View> {
    return getOrCreate(this.views, [at.asOf, at.knownAt, at.commit].join(), async () =>
      View.open(this.ledger, await this.moments.resolve(at)),
    );
  }

  private instant(field: string, text: string | null | undefined): Instant | null {
    try {
      return text == null ? null : this.calendar.moment(text);
    } catch (error) {
      throw new VarveError('BAD_USER_INPUT', `${field}: ${messageOf(error)}`);
    }
  }
}
