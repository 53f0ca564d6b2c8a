import { readFileSync } from 'node:fs';
import { ADMIN, Administration, type Caller, type Roster } from '#access';
import { filingsIn, recordFiling, resolveRestatement } from '#audit';
import { packagePath, sourceFilesIn } from '#folder';
import { attest, type Views } from '#governance';
import type { Intake } from '#ingest';
import type { Ledger, Principal } from '#ledger';
import { type GraphNode, requireNode, View } from '#lineage';
import { documentOf, scan } from '#mainframe';
import { mustGet, uniqueBy } from '#model';
import { type ModelSource, parseModel, type Route } from '#modeling';
import { Review } from '#review';
import { Calendar, DAY, type Instant } from '#time';
import { type Actor, CAST, type Person } from './cast.js';

/** What the people of the story can do, each through the product's own code and rules. */
export class Stage {
  now: Instant = 0;
  events = 0;
  readonly calendar = new Calendar();
  readonly review: Review;
  readonly views: Views = async (at) => View.open(this.ledger, await this.ledger.moments().resolve(at));
  private readonly callers = new Map<string, Caller>();

  constructor(
    private readonly ledger: Ledger,
    private readonly intake: Intake,
  ) {
    this.review = new Review(ledger, this.calendar);
  }

  async grantRoles(): Promise<void> {
    const note = { actor: await this.ledger.principal(ADMIN), reason: 'Joins the lineage programme' };
    for (const [name, { roles }] of Object.entries<Person>(CAST)) {
      const grants = roles.map((role) => ({ role, namespaces: null }));
      this.admit(await new Administration(this.ledger).grant(note, name, grants));
    }
  }

  async joinParties(): Promise<void> {
    const note = { actor: await this.ledger.principal(ADMIN), reason: 'As in the staff directory' };
    for (const [name, { parties }] of Object.entries<Person>(CAST))
      this.admit(await new Administration(this.ledger).join(note, name, parties));
  }

  async send(events: readonly string[]): Promise<void> {
    const { accepted, failures } = await this.intake.acceptAll(events, this.caller('airflow'));
    if (failures[0]) throw new Error(`The demo's own event was refused: ${failures[0].reason}`);
    this.events += accepted;
  }

  /** `file` is under `examples`. With no approver the proposal stays open. */
  async propose(author: Actor, file: string, approver: Actor | null): Promise<void> {
    const source = parseModel(readFileSync(packagePath('examples', file), 'utf8'));
    await this.submit(author, source, 'FILES', approver);
  }

  /** `folders` are under `examples`. Of two members with one path, that of the first folder counts. */
  async scan(author: Actor, folders: readonly string[], validFrom: string, reason: string): Promise<void> {
    const files = folders.flatMap((folder) => [...sourceFilesIn(packagePath('examples', folder))]);
    const found = scan(
      uniqueBy(files, ({ path }) => path),
      { namespace: 'zos://plex1' },
    );
    await this.submit(
      author,
      documentOf(found, { model: 'scan/zos/plex1', validFrom, reason }),
      'SCAN',
      'mei.tanaka',
    );
  }

  async attest(actor: Actor, name: string, reviewBy: string): Promise<void> {
    const report = await this.report(name);
    await attest(this.ledger, report, {
      now: report.view,
      caller: this.caller(actor),
      reviewBy: this.calendar.end(reviewBy),
      statement: 'Walked through with the owner of each source',
    });
  }

  /** The report was produced the morning before. */
  async file(actor: Actor, name: string, first: string, last: string): Promise<void> {
    const period = { from: this.calendar.start(first), to: this.calendar.end(last) };
    const request = {
      caller: this.caller(actor),
      period,
      producedAt: this.now - DAY,
      reference: `${name}/${last}`,
    };
    await recordFiling(this.ledger, await this.report(name), request, this.views);
  }

  async resolve(actor: Actor, name: string, lastDay: string, reason: string): Promise<void> {
    const filings = await filingsIn(await this.views({ asOf: this.now }));
    const filing = filings.find(({ reference }) => reference === `${name}/${lastDay}`);
    if (!filing) throw new Error(`The demo has no filing of ${name} for ${lastDay}`);
    await resolveRestatement(
      this.ledger,
      filing,
      { caller: this.caller(actor), outcome: 'IMMATERIAL', reason },
      this,
    );
  }

  private async submit(
    author: Actor,
    source: ModelSource,
    route: Route,
    approver: Actor | null,
  ): Promise<void> {
    const { model, proposal } = await this.review.apply(this.caller(author), source, { route });
    if (!proposal) throw new Error(`The demo's change to ${model} changes nothing`);
    if (approver) await this.review.approve(this.caller(approver), proposal.id, { digest: proposal.digest });
  }

  private async report(name: string): Promise<GraphNode> {
    return requireNode(await this.views({ asOf: this.now }), { name });
  }

  private caller(name: Actor): Caller {
    return mustGet(this.callers, name);
  }

  private admit({ result: person, roster }: { result: Principal; roster: Roster }): void {
    const rights = { grants: roster.grantsOf(person), parties: roster.partiesOf(person) };
    this.callers.set(person.name, { ...person, ...rights, person, credentialed: true });
  }
}
