import {
  type Claim,
  type ClaimChange,
  datasetsOf,
  fingerprint,
  type Flow,
  joinChanges,
  type NodeId,
  outlineOf,
  type Rules,
  spliceClaims,
  unique,
} from '#model';
import { ALWAYS, FOREVER, type Instant } from '#time';
import type { Execution, PlacedRun } from './execution.js';
import type { History } from './history.js';
import type { Run } from './run.js';

// A job that runs on after a retirement repeats an unchanged flow, which writes no claim. A claim that it
// resumed is what lets a read show those edges again, and gives the same answer for ever.

interface Retirement {
  readonly node: NodeId;
  readonly retiredAt: Instant;
}

export function retirementsTouching(job: NodeId, flows: readonly Flow[], rules: Rules): Retirement[] {
  const nodes = unique([job, ...unique(flows).flatMap((flow) => [...datasetsOf(flow)])]);
  return nodes.flatMap((node) => rules.resumableFrom(node).map((retiredAt) => ({ node, retiredAt })));
}

const keyPrefixOf = ({ node, retiredAt }: Retirement): string => `${node}:${retiredAt}:`;

function resumptionsAfter(
  job: NodeId,
  retirement: Retirement,
  executions: readonly Pick<Execution, 'at' | 'flows'>[],
  runs: readonly Run[],
): Claim[] {
  const { node, retiredAt } = retirement;
  const stillRunning = runs.flatMap(({ continuous, flow, beganAt, lastEventAt }) =>
    continuous && flow && lastEventAt >= retiredAt ? [{ flow, at: Math.max(beganAt, retiredAt) }] : [],
  );
  const executed = executions.flatMap(({ at, flows }) => flows.map((flow) => ({ at, flow })));
  return [...executed, ...stillRunning]
    .filter(({ at, flow }) => at >= retiredAt && (node === job || datasetsOf(flow).has(node)))
    .map(({ at, flow }) => ({
      origin: 'OBSERVED',
      source: job,
      subject: job,
      aspect: 'resumed',
      key: keyPrefixOf(retirement) + fingerprint(outlineOf(flow)),
      value: { node, retiredAt, flow: outlineOf(flow) },
      from: at,
      to: FOREVER,
    }));
}

export function resumptions(
  job: NodeId,
  executions: readonly Pick<Execution, 'at' | 'flows'>[],
  runs: readonly Run[],
  rules: Rules,
): Claim[] {
  const flows = runs.flatMap((run) => run.flow ?? []);
  return retirementsTouching(job, flows, rules).flatMap((retirement) =>
    resumptionsAfter(job, retirement, executions, runs),
  );
}

/** `changed` holds the changed runs as they were and as they are. */
export async function updateResumptions(
  history: History,
  rules: Rules,
  job: NodeId,
  changed: readonly PlacedRun[],
): Promise<ClaimChange> {
  const flows = changed.flatMap((run) =>
    run.executionAt !== null || run.continuous ? (run.flow ?? []) : [],
  );
  const retirements = (flows.length > 0 ? retirementsTouching(job, flows, rules) : []).filter(
    ({ retiredAt }) => changed.some((run) => run.lastEventAt >= retiredAt),
  );
  const changes = retirements.map(async (retirement) => {
    const since = { from: retirement.retiredAt, to: FOREVER };
    const slot = { origin: 'OBSERVED', source: job, subject: job, aspect: 'resumed' } as const;
    const { hasContinuousRuns } = await history.overview(job);
    const [executions, runs, recorded] = await Promise.all([
      history.firstExecutionOfEachKind(job, since.from),
      hasContinuousRuns ? history.runsAround(job, since) : [],
      history.claims({ ...slot, keyPrefix: keyPrefixOf(retirement), ...ALWAYS }),
    ]);
    return spliceClaims(recorded, resumptionsAfter(job, retirement, executions, runs), [ALWAYS]);
  });
  return joinChanges(await Promise.all(changes));
}
