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

/** Stands for all the child jobs of one branch, since what one only reads may be what another only writes. */
const THROUGH_A_JOB = 'job';
/** The branch of the descendants whose producers may speak for the task. */
const OWN_BRANCH = '';

/** A limited producer can name any parent, so the job where it does begins a branch of its own, under that job's id. */
type Branch = string;
type ChildFlow = RecordedClaim<'flow'> & { readonly branch: Branch };

/** What the flows of a job's descendants say at one instant, under each dataset's preferred name. */
class Account {
  /** The datasets at either end of an edge between datasets that is sure to exist. */
  private readonly read = new Map<Branch, Set<NodeId>>();
  private readonly writers = new Map<NodeId, Set<Branch>>();
  private readonly onward = new Map<NodeId, (readonly NodeId[])[]>();
  private readonly reached = new Map<NodeId, ReadonlySet<NodeId>>();

  constructor(
    flows: readonly ChildFlow[],
    private readonly preferred: (id: NodeId) => NodeId,
  ) {
    for (const { value: flow, branch } of flows) {
      const nameOf = (id: NodeId): NodeId => (isJob(id) ? THROUGH_A_JOB + branch : preferred(id));
      for (const { from, to } of flow.links) {
        const targets = to.map(nameOf);
        for (const source of from) getOrCreate(this.onward, nameOf(source), () => []).push(targets);
      }
      for (const { from, to } of flow.provisional ? [] : (flow.confirmed ?? flow.links)) {
        if (from.every(isJob) || to.every(isJob)) continue;
        for (const source of from) getOrCreate(this.read, branch, () => new Set()).add(nameOf(source));
        for (const target of to) getOrCreate(this.writers, nameOf(target), () => new Set()).add(branch);
      }
    }
  }

  /**
   * The children say what the source feeds and what feeds the target, and no path of theirs joins the two. A foreign
   * branch's word on the source counts only for targets that it writes.
   */
  rulesOut(source: NodeId, target: NodeId): boolean {
    const from = this.preferred(source);
    const to = this.preferred(target);
    const writers = this.writers.get(to);
    if (!writers) return false;
    const isRead = [OWN_BRANCH, ...writers].some((branch) => this.read.get(branch)?.has(from));
    return isRead && !this.reachedFrom(from).has(to);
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
  private readonly flows = new Map<NodeId, readonly ChildFlow[]>();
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
      const members = unique([...families.values()].flatMap((family) => [...family.keys()]));
      const all = members.length > 0 ? await this.view.snapshot.claims.about(members, ['flow']) : [];
      const observed = groupBy(
        all.filter(({ origin }) => origin === 'OBSERVED'),
        ({ subject }) => subject,
      );
      for (const [job, family] of families)
        this.flows.set(
          job,
          [...family].flatMap(([member, branch]) =>
            (observed.get(member) ?? []).map((claim) => ({ ...claim, branch })),
          ),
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
      const live = flows.filter((flow) => covers(flow, at));
      return new Account(live, (id) => this.aliases.preferred(id));
    });
    return isAssumedIn(claim.value, source, target) && account.rulesOut(source, target);
  }

  /** Gives each job's descendants, each with its branch. */
  private async descendantsOf(jobs: readonly NodeId[]): Promise<Map<NodeId, Map<NodeId, Branch>>> {
    const children = new Map<NodeId, NodeId[]>();
    for (let level = jobs; level.length > 0;) {
      for (const job of level) children.set(job, []);
      const found = await this.view.snapshot.links.childrenOf(level, this.view.asOf);
      for (const { parent, child } of found) children.get(parent)?.push(child);
      level = unique(found.map(({ child }) => child)).filter((child) => !children.has(child));
    }
    const parentage = await this.view.holding(unique([...children.values()].flat()), 'parent');
    const foreign = new Set(parentage.filter(({ value }) => value.foreign).map(({ subject }) => subject));
    return new Map(
      jobs.map((job) => {
        const family = new Map([[job, OWN_BRANCH]]);
        for (const [member, branch] of family) {
          for (const child of children.get(member) ?? [])
            if (!family.has(child)) family.set(child, foreign.has(child) ? child : branch);
        }
        family.delete(job);
        return [job, family];
      }),
    );
  }
}

const isAssumed = ({ origin, value }: JobFlow): boolean =>
  origin === 'OBSERVED' && value.assumed !== undefined;
