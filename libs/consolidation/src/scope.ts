import { datasetsOf, type Flow, inputsOf, isJob, type NodeId, outputsOf } from '#model';
import { touchesJob } from './flow-shape.js';
import type { Touching } from './history.js';

/**
 * The datasets of one job that a change of its runs can bear on. Flows into other datasets are independent of the
 * change, so they need not be read. A scope widens as it meets flows that reach beyond it.
 */
export class Scope {
  private readonly written = new Set<NodeId>();
  private readonly read = new Set<NodeId>();
  private readonly named = new Set<NodeId>();
  private readonly leftOut = new Set<Flow>();
  private sizeAtStart = 0;
  private isWhole = false;

  add(flow: Flow): void {
    if (this.isWhole) return;
    // An edge between two jobs cannot be found by any dataset.
    if (flow.links.some(({ from, to }) => from.some(isJob) && to.some(isJob))) this.widenToWholeJob();
    for (const output of outputsOf(flow)) this.written.add(output);
    for (const dataset of datasetsOf(flow)) {
      this.named.add(dataset);
      if (!touchesJob(flow)) continue;
      this.written.add(dataset);
      this.read.add(dataset);
    }
  }

  widenToWholeJob(): void {
    this.isWhole = true;
  }

  /** Gives those of the flows that can change what is in the scope, or be changed by it. */
  among(flows: readonly Flow[]): readonly Flow[] {
    return flows.filter((flow) => {
      const isIn = this.bearsOn(flow);
      if (!isIn) this.leftOut.add(flow);
      return isIn;
    });
  }

  /** Starts a pass over the job's history, and gives the claims to read for it. Undefined stands for all of them. */
  startPass(): Touching | undefined {
    this.leftOut.clear();
    this.sizeAtStart = this.size();
    return this.isWhole ? undefined : { into: [...this.written], outOf: [...this.read] };
  }

  /** Whether the pass saw all that the scope has come to hold. */
  passWasComplete(): boolean {
    return this.size() === this.sizeAtStart && ![...this.leftOut].some((flow) => this.bearsOn(flow));
  }

  private size(): number {
    return this.isWhole ? Infinity : this.written.size + this.read.size;
  }

  private bearsOn(flow: Flow): boolean {
    return (
      this.isWhole ||
      meet(outputsOf(flow), this.written) ||
      meet(inputsOf(flow), this.read) ||
      (touchesJob(flow) && meet(datasetsOf(flow), this.named))
    );
  }
}

function meet(some: ReadonlySet<NodeId>, others: ReadonlySet<NodeId>): boolean {
  return [...some].some((id) => others.has(id));
}
