import { createHash } from 'node:crypto';
import type { Dataset, Estate, JobVersion } from './estate.js';
import { range } from './random.js';

const PRODUCER = 'https://bench.example/varve';
const SPEC = 'https://openlineage.io/spec';
/** Of the parent job too. Marquez takes one in another namespace for a clash of run ids, at a cost. */
const JOBS = 'spark://bench';
const COLUMNS = 'id account party product branch currency amount rate status booked'.split(' ');
export const RUN_MS = 60_000;

// Events are joined from text, since the driver shares the machine with the server that it measures.
// No generated name needs escaping.
const facet = (schema: string, version: string, body: string): string =>
  `{"_producer":"${PRODUCER}","_schemaURL":"${SPEC}/facets/${version}/${schema}.json",${body}}`;

const nameOf = ({ namespace, name }: Dataset): string => `"namespace":"${namespace}","name":"${name}"`;

function schemaFacet(addedColumns: number): string {
  const names = [...COLUMNS, ...range(addedColumns).map((index) => `extra_${index}`)];
  const fields = names.map((name) => `{"name":"${name}","type":"string"}`);
  return facet('SchemaDatasetFacet', '1-2-0', `"fields":[${fields.join()}]`);
}

const FEED_SCHEMA = schemaFacet(0);

/** Each of ten columns comes from every input: 40 field edges for four inputs. */
function columnLineageFacet(inputs: readonly Dataset[]): string {
  const names = inputs.map(nameOf);
  const fields = COLUMNS.map(
    (column) =>
      `"${column}":{"inputFields":[${names.map((name) => `{${name},"field":"${column}"}`).join()}]}`,
  );
  return facet('ColumnLineageDatasetFacet', '1-2-0', `"fields":{${fields.join()}}`);
}

/** Hashed, so that ids compress no better than real ones. */
function runIdOf(name: string, start: number): string {
  const hex = createHash('sha256').update(`${name} ${start}`).digest('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** The two events of one run, under that moment's run of the schedule. */
export function runEvents(job: JobVersion, start: number): [start: string, complete: string] {
  const { name, feed, tables, output, addedColumns } = job;
  const parent = facet(
    'ParentRunFacet',
    '1-2-0',
    `"run":{"runId":"${runIdOf('schedule', start)}"},"job":{"namespace":"${JOBS}","name":"schedule"}`,
  );
  const inputs = [
    `{${nameOf(feed)},"facets":{"schema":${FEED_SCHEMA}}}`,
    ...tables.map((table) => `{${nameOf(table)}}`),
  ];
  const facets = `"schema":${schemaFacet(addedColumns)},"columnLineage":${columnLineageFacet([feed, ...tables])}`;
  const shared =
    `"producer":"${PRODUCER}","schemaURL":"${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent",` +
    `"run":{"runId":"${runIdOf(name, start)}","facets":{"parent":${parent}}},` +
    `"job":{"namespace":"${JOBS}","name":"${name}"},` +
    `"inputs":[${inputs.join()}],"outputs":[{${nameOf(output)},"facets":{${facets}}}]`;
  const event = (type: string, at: number): string =>
    `{"eventType":"${type}","eventTime":"${new Date(at).toISOString()}",${shared}}`;
  return [event('START', start), event('COMPLETE', start + RUN_MS)];
}

/** Runs whose STARTs all come before their COMPLETEs, so that one commit seldom holds a whole run. */
const RUNS_AT_ONCE = 200;

/** The estate's events from one round up to, but not including, another. */
export function* eventsOfRounds(estate: Estate, from: number, to: number): Generator<string, void> {
  const { jobs } = estate.size;
  for (let round = from; round < to; round++) {
    const start = estate.startOfRound(round);
    for (let first = 0; first < jobs; first += RUNS_AT_ONCE) {
      const runs = range(Math.min(RUNS_AT_ONCE, jobs - first)).map((index) =>
        runEvents(estate.versionOf(first + index, round), start),
      );
      for (const [started] of runs) yield started;
      for (const [, completed] of runs) yield completed;
    }
  }
}
