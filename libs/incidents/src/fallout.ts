import { filingsIn, producedFromOf } from '#audit';
import { byName, type GraphNode, type View } from '#lineage';
import { readsWarily, type RunRecord } from '#runs';
import { type Calendar, FOREVER, type Instant } from '#time';
import { type Certainty, surestOf } from './basis.js';
import { type FilingAtRisk, filingsAtRisk, type Produced } from './filings.js';
import type { FalloutLimit } from './limits.js';
import { type Rebuild, rebuildOrder } from './rebuild.js';
import { sourceOf, type Suspect } from './source.js';
import { type Holding, type Reading, Spread, type Step } from './spread.js';
import type { EndKind } from './stay.js';

/** A stretch in which a dataset held, or may have held, bad data. */
export interface BadSpell {
  readonly dataset: GraphNode;
  readonly dataVersion: string | null;
  readonly from: Instant;
  /** Null while nothing has ended it. */
  readonly to: Instant | null;
  readonly certainty: Certainty;
  readonly isSource: boolean;
  /** Nothing tells when it came. */
  readonly fromAssumed: boolean;
  readonly writtenBy: RunRecord | null;
  readonly ending: EndKind | null;
  readonly endedBy: RunRecord | null;
}

export interface FalloutStep extends Pick<Step, 'job' | 'run'> {
  readonly certainty: Certainty;
  readonly readings: readonly Reading[];
  readonly outputs: readonly GraphNode[];
}

export interface Fallout {
  readonly view: View;
  readonly run: RunRecord | null;
  readonly cautious: boolean;
  /** `run` and the failures in a row before it. */
  readonly failures: readonly RunRecord[];
  /** Filings were produced after the view's moment, at which bad data was still there. */
  readonly leavesOutLater: boolean;
  /** These jobs may have passed the bad data on unseen. */
  readonly blindJobs: readonly GraphNode[];
  readonly spells: readonly BadSpell[];
  readonly steps: readonly FalloutStep[];
  readonly filings: readonly FilingAtRisk[];
  readonly rebuild: readonly Rebuild[];
  readonly limits: readonly FalloutLimit[];
}

/** What a bad run or data version reached, by the view's moment. */
export async function falloutOf(
  node: GraphNode,
  suspect: Suspect,
  asked: boolean | null,
  calendar: Calendar,
): Promise<Fallout> {
  const { view } = node;
  const cautious = asked ?? readsWarily(view);
  const source = await sourceOf(node, suspect, cautious);
  const spread = new Spread(view, source, cautious);
  await spread.run();
  const { holdings } = spread;
  const known = await filingsKnown(view, calendar);
  const filings = known.filter(({ producedFrom }) => producedFrom <= view.asOf);
  const remains = holdings.some(({ stay }) => stay.end === null);
  return {
    view,
    run: source.runs[0] ?? null,
    cautious,
    failures: source.runs,
    leavesOutLater: remains && known.length > filings.length,
    blindJobs: readsWarily(view) ? await spread.blindJobs() : [],
    spells: holdings.filter(({ stay }) => stay.arrival.node.kind === 'DATASET').map(spellOf),
    steps: [...spread.steps.values()].toSorted(inOrderOfTime).map(stepOf),
    filings: filingsAtRisk(filings, holdings),
    rebuild: rebuildOrder(holdings),
    limits: [...spread.limits].sort(),
  };
}

/** A report that was produced from bad data is at risk, however much later it was filed. */
async function filingsKnown(view: View, calendar: Calendar): Promise<Produced[]> {
  const wary = readsWarily(view);
  const filings = await filingsIn(wary ? view.at(Math.max(view.asOf, view.moment.head.at)) : view);
  return filings
    .filter(({ voiding }) => !voiding)
    .map((one) => ({
      ...one,
      producedFrom: wary ? producedFromOf(one, calendar) : one.producedAt,
    }));
}

function spellOf({ stay: { arrival, end, isVersioned }, certainty, by, unbounded }: Holding): BadSpell {
  return {
    dataset: arrival.node,
    dataVersion: isVersioned ? arrival.version : null,
    from: arrival.earliest,
    to: end?.to ?? null,
    certainty,
    isSource: by === null,
    fromAssumed: unbounded ?? false,
    writtenBy: arrival.write?.run ?? null,
    ending: end?.kind ?? null,
    endedBy: end?.run ?? null,
  };
}

/** Runs come first. The sort is stable, so jobs with no runs stay in the order in which the data reached them. */
function inOrderOfTime(a: Step, b: Step): number {
  const timeOf = ({ run }: Step): number => run?.beganAt ?? FOREVER;
  return timeOf(a) - timeOf(b);
}

function stepOf({ job, run, ...step }: Step): FalloutStep {
  const readings = [...step.readings.values()];
  const outputs = [...step.writes.values()].map(({ stay }) => stay.arrival.node);
  return {
    job,
    run,
    readings,
    certainty: surestOf(readings),
    outputs: outputs.filter(({ kind }) => kind === 'DATASET').sort(byName),
  };
}
