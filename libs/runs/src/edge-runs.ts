import { type EdgeEvidence, type GraphNode, nodesNamed } from '#lineage';
import { isJob, unique } from '#model';
import { type RunDataset, type RunRecord, runsOfJob } from './runs.js';

const SEARCHED = 20;
const SHOWN = 5;

/** The latest runs that named both ends of an observed edge, up to the view's moment or the edge's end. */
export async function runsOfEdge({ from, to, edge }: EdgeEvidence): Promise<RunRecord[]> {
  const view = to.view.at(Math.min(to.view.asOf, edge.period.to - 1));
  const observers = edge.supports.filter(({ claim }) => claim.origin === 'OBSERVED' && isJob(claim.subject));
  const jobs = await nodesNamed(view, unique(observers.map(({ claim }) => claim.subject)));
  const pages = await Promise.all(
    jobs.map((job) => runsOfJob(job, { runId: null, after: null, size: SEARCHED })),
  );
  const isIn = ({ kind, names }: GraphNode, datasets: readonly RunDataset[]): boolean =>
    kind === 'JOB' ||
    datasets.some((one) =>
      names.some(({ namespace, name }) => namespace === one.namespace && name === one.name),
    );
  return pages
    .flatMap(({ runs }) => runs)
    .filter(({ inputs, outputs }) => isIn(from, inputs) && isIn(to, outputs))
    .sort((a, b) => b.lastEventAt - a.lastEventAt)
    .slice(0, SHOWN);
}
