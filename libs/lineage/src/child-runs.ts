import type { Linked } from '#ledger';
import {
  type Flow,
  getOrCreate,
  groupBy,
  isAssumedIn,
  isJob,
  type NodeId,
  type RecordedClaim,
  unique,
} from '#model';
import { covers, type Instant } from '#time';
import { Neighbours } from './neighbours.js';
import type { View } from './view.js';

/** Stands for all the child jobs, since what one only reads may be what another only writes. */
const THROUGH_A_JOB = 'job';

/** What the flows of a job's descendants say at one instant, under each dataset's preferred name. */
class Account {
  /** The datasets at either end of an edge between datasets that is sure to exist. */
  private readonly read = new Set<NodeId>();
  private readonly written = new Set<NodeId>();
  private readonly onward = new Map<NodeId, (readonly NodeId[])[]>();
  private readonly reached = new Map<NodeId, ReadonlySet<NodeId>>();

  constructor(
    flows: readonly Flow[],
    private readonly nameOf: (id: NodeId) => NodeId,
  ) {
    for (const flow of flows) {
      for (const { from, to } of flow.links) {
        const targets = to.map(nameOf);
        for (const source of from) getOrCreate(this.onward, nameOf(source), () => []).push(targets);
      }
      for (const { from, to } of flow.provisional ? [] : (flow.confirmed ?? flow.links)) {
        if (from.every(isJob) || to.every(isJob)) continue;
        for (const source of from) this.read.add(nameOf(source));
        for (const target of to) this.written.add(nameOf(target));
      }
    }
  }

  /** The children say what the source feeds and what feeds the target, and no path of theirs joins the two. */
  rulesOut(source: NodeId, target: NodeId): boolean {
    const from = this.nameOf(source);
    const to = this.nameOf(target);
    return this.read.has(from) && this.written.has(to) && !this.reachedFrom(from).has(to);
  }

  private reachedFrom(start: NodeId): ReadonlySet<NodeId> {
    return getOrCreate(this.reached, start, () => {
      const lists = new Set(this.onward.get(start));
      const reached = new Set<NodeId>();
      for (const list of lists) {
        for (const node of list) {
          if (reached.has(node)) continue;
          reached.add(node);
          for (const next of this.onward.get(node) ?? []) lists.add(next);
        }
      }
      return reached;
    });
  }
}

type JobFlow = Pick<Linked<Flow>, 'origin' | 'subject' | 'value' | 'from' | 'to'>;

/**
 * A task that runs a script reports all of the script's inputs and outputs, while the script's statements report
 * as its child runs. This tells which of the task's assumed pairs those rule out. It applies when read, so that
 * each job's claims depend on its own events alone.
 */
export class ChildRuns {
  private readonly flows = new Map<NodeId, readonly RecordedClaim<'flow'>[]>();
  private readonly accounts = new Map<string, Account>();
  private readonly aliases: Neighbours;

  constructor(private readonly view: View) {
    this.aliases = new Neighbours(view, null);
  }

  async loadFor(claims: readonly JobFlow[]): Promise<void> {
    const assumed = claims.filter(isAssumed);
    const jobs = unique(assumed.map(({ subject }) => subject)).filter((job) => !this.flows.has(job));
    if (jobs.length > 0) {
      const families = await this.descendantsOf(jobs);
      const members = unique([...families.values()].flat());
      const all = members.length > 0 ? await this.view.snapshot.claims.about(members, ['flow']) : [];
      const observed = groupBy(
        all.filter(({ origin }) => origin === 'OBSERVED'),
        ({ subject }) => subject,
      );
      for (const [job, family] of families)
        this.flows.set(
          job,
          family.flatMap((member) => observed.get(member) ?? []),
        );
    }
    const compared = unique(assumed).filter(({ subject }) => this.flows.get(subject)?.length);
    const flows = unique([
      ...compared,
      ...unique(compared.map(({ subject }) => subject)).flatMap((job) => this.flows.get(job) ?? []),
    ]);
    await this.aliases.load(
      flows.flatMap(({ value }) => value.links.flatMap(({ from, to }) => [...from, ...to])),
    );
  }

  rulesOut(claim: JobFlow, source: NodeId, target: NodeId): boolean {
    const flows = isAssumed(claim) && this.flows.get(claim.subject);
    if (!flows || flows.length === 0) return false;
    // A flow that has ended is judged by what the children said on its last instant.
    const at: Instant = Math.max(claim.from, Math.min(this.view.asOf, claim.to - 1));
    const account = getOrCreate(this.accounts, `${claim.subject} ${at}`, () => {
      const live = flows.filter((flow) => covers(flow, at)).map(({ value }) => value);
      return new Account(live, (id) => (isJob(id) ? THROUGH_A_JOB : this.aliases.preferred(id)));
    });
    return isAssumedIn(claim.value, source, target) && account.rulesOut(source, target);
  }

  private async descendantsOf(jobs: readonly NodeId[]): Promise<Map<NodeId, NodeId[]>> {
    const children = new Map<NodeId, NodeId[]>();
    for (let level = jobs; level.length > 0;) {
      for (const job of level) children.set(job, []);
      const found = await this.view.snapshot.links.childrenOf(level, this.view.asOf);
      for (const { parent, child } of found) children.get(parent)?.push(child);
      level = unique(found.map(({ child }) => child)).filter((child) => !children.has(child));
    }
    return new Map(
      jobs.map((job) => {
        const family = new Set([job]);
        for (const member of family) for (const child of children.get(member) ?? []) family.add(child);
        return [job, [...family].slice(1)];
      }),
    );
  }
}

const isAssumed = ({ origin, value }: JobFlow): boolean =>
  origin === 'OBSERVED' && value.assumed !== undefined;
