import { inEventOrder, type Run, runsOf } from '#consolidation';
import type { StoredEvent } from '#ledger';
import { type GraphNode, schemaVersion } from '#lineage';
import { getOrCreate, groupBy, type Name, namedNode, type NodeId, unique } from '#model';
import { isDeleted, type SentEvent, type SentFacets, textIn } from '#openlineage';
import { facetsOfEvents, spellingsOf } from './events.js';

export interface RunDataset extends Name {
  /** Of the schema that the run sent for it. */
  schemaVersion: string | null;
  /** The store's own version of the data, such as a snapshot id. */
  dataVersion: string | null;
  facets: SentFacets;
}

export interface RunRecord extends Pick<Run, 'runId' | 'parentRunId' | 'state' | 'beganAt' | 'lastEventAt'> {
  /** The revision of the job's source code that the run names. */
  readonly codeVersion: string | null;
  readonly facets: SentFacets;
  readonly inputs: readonly RunDataset[];
  readonly outputs: readonly RunDataset[];
  /** The time and id of its last event, by which runs are ordered. */
  readonly position: readonly [number, number];
}

interface Found {
  readonly run: Run;
  readonly events: readonly StoredEvent[];
  readonly position: readonly [number, number];
}

export interface RunQuestion {
  readonly runId: string | null;
  readonly after: readonly [number, number] | null;
  readonly size: number;
}

const newestFirst = (a: readonly [number, number], b: readonly [number, number]): number =>
  b[0] - a[0] || b[1] - a[1];

/**
 * A page of a job's runs, the latest to send an event first. They are worked out from the events, which the ledger
 * dates; the run table knows only the present.
 */
export async function runsOfJob(
  job: GraphNode,
  question: RunQuestion,
): Promise<{ runs: RunRecord[]; more: boolean }> {
  const { view } = job;
  const { size, runId, after } = question;
  const sources = await spellingsOf(job);
  let found: Found[];
  for (let limit = 4 * (size + 1); ; limit *= 4) {
    const recent = runId === null ? await view.snapshot.events.latest(sources, view.asOf, after, limit) : [];
    const ids = runId === null ? unique(recent.flatMap((event) => event.runId ?? [])) : [runId];
    const oldest = recent.length === limit ? recent.at(-1) : undefined;
    found = group(job, await view.snapshot.events.withRunIds(sources, ids, view.asOf))
      .filter(({ position }) => after === null || newestFirst(after, position) < 0)
      .filter(({ position }) => !oldest || newestFirst(position, [oldest.at, oldest.id]) <= 0)
      .sort((a, b) => newestFirst(a.position, b.position));
    if (!oldest || found.length > size) break;
  }
  const page = found.slice(0, size);
  const sent = await facetsOfEvents(
    view,
    page.flatMap(({ events }) => events),
  );
  return { runs: page.map((one) => describe(job, one, sent)), more: found.length > size };
}

function group({ view }: GraphNode, events: readonly StoredEvent[]): Found[] {
  return [...groupBy(events, (event) => event.runId ?? '')].flatMap(([runId, own]) =>
    runsOf(own.map((event) => ({ ...event, runId, statement: view.rules.respell(event.statement) }))).map(
      (run) => {
        const within = own.filter(({ at }) => run.beganAt <= at && at <= run.lastEventAt).sort(inEventOrder);
        const last = within
          .filter(({ at }) => at === run.lastEventAt)
          .reduce((most, { id }) => Math.max(most, id), 0);
        // A stream's heartbeats are many, and only its first and last events of each kind tell anything new.
        const telling = [...groupBy(within, ({ statement }) => statement).values()].flatMap((same) =>
          same.filter(({ type }, index) => type !== 'RUNNING' || index === 0 || index === same.length - 1),
        );
        return { run, events: telling.sort(inEventOrder), position: [run.lastEventAt, last] as const };
      },
    ),
  );
}

function describe(
  { view }: GraphNode,
  { run, events, position }: Found,
  sent: ReadonlyMap<number, SentEvent>,
): RunRecord {
  const sides = { inputs: new Map<NodeId, RunDataset>(), outputs: new Map<NodeId, RunDataset>() };
  let facets: SentFacets = {};
  let codeVersion: string | null = null;
  for (const { id: eventId, statement } of events) {
    const event = sent.get(eventId);
    if (!event) continue;
    facets = { ...facets, ...event.run };
    const location = event.job?.facets.sourceCodeLocation;
    codeVersion = isDeleted(location) ? null : (textIn(location, 'version') ?? codeVersion);
    for (const [side, key] of [
      ['inputs', 'read'],
      ['outputs', 'written'],
    ] as const) {
      for (const given of event[side]) {
        const node = namedNode('DATASET', given);
        const { id, namespace, name } = view.rules.spell(node);
        const dataset = getOrCreate(sides[side], id, () => ({
          namespace,
          name,
          schemaVersion: null,
          dataVersion: null,
          facets: {},
        }));
        const schema = view.rules
          .respell(statement)
          .facts.find(
            (fact) => fact.subject === id && fact.aspect === 'schema' && fact.value && fact.key === key,
          );
        if (schema?.aspect === 'schema' && schema.value)
          dataset.schemaVersion = schemaVersion(schema.value.fields);
        dataset.dataVersion = textIn(given.facets.version, 'datasetVersion') ?? dataset.dataVersion;
        dataset.facets = { ...dataset.facets, ...given.runFacets };
      }
    }
  }
  const { runId, parentRunId, state, beganAt, lastEventAt } = run;
  const [inputs, outputs] = [[...sides.inputs.values()], [...sides.outputs.values()]];
  return { runId, parentRunId, state, beganAt, lastEventAt, codeVersion, facets, inputs, outputs, position };
}
