import {
  type Flow,
  inputsOf,
  isJob,
  linksOutOf,
  memoize,
  type NodeId,
  outputsOf,
  sourcesIn,
  unionOf,
} from '#model';

export function isOneSided(flow: Flow): boolean {
  return inputsOf(flow).size === 0 || outputsOf(flow).size === 0;
}

const entersJob = memoize((flow: Flow): boolean => [...sourcesIn(flow).keys()].some(isJob));
const leavesJob = memoize((flow: Flow): boolean => [...linksOutOf(flow).keys()].some(isJob));

/** Whether one of its edges ends at a job, as those of a run that only reads or only writes do. */
export function touchesJob(flow: Flow): boolean {
  return entersJob(flow) || leavesJob(flow);
}

/**
 * Whether it only changes rows that are there already. Its SQL says so, or all that it reads is also what it writes,
 * as in a compaction or a merge in place.
 */
export const isInPlace = memoize((flow: Flow): boolean => {
  if (flow.amends) return true;
  const inputs = [...inputsOf(flow)];
  return inputs.length > 0 && !touchesJob(flow) && inputs.every((input) => outputsOf(flow).has(input));
});

/** The datasets that a flow of this job writes from something other than themselves. */
export function rewrittenBy(job: NodeId, flow: Flow): NodeId[] {
  if (isInPlace(flow)) return [];
  const sources = sourcesIn(flow);
  const passesThroughJob = sources.has(job);
  return [...outputsOf(flow)].filter((output) =>
    sources.get(output)?.some((source) => source !== output && (source !== job || passesThroughJob)),
  );
}

/** Whether both flows only amend this output, and the later one sets every field that the earlier one did. */
export function amendsAnew(later: Flow, earlier: Flow, output: NodeId): boolean {
  if (!later.amends || !earlier.amends) return false;
  const setBy = ({ fields = [] }: Flow): string[] =>
    fields.flatMap((link) => (link.to === output ? link.mappings.flatMap(({ to }) => to ?? []) : []));
  const setAgain = new Set(setBy(later));
  return setBy(earlier).every((field) => setAgain.has(field));
}

/**
 * Gives the flows that an execution's runs leave on record. Each run keeps its own, so that one more run costs one
 * more claim. Runs that only read are joined to runs that only write, since the data may pass through the job.
 */
export function partsOf(flows: readonly Flow[]): readonly Flow[] {
  const attached = flows.filter(touchesJob);
  if (attached.length < 2 || !attached.some(entersJob) || !attached.some(leavesJob)) return flows;
  return [...flows.filter((flow) => !touchesJob(flow)), unionOf(attached)];
}
