import { idOf, unique } from '#model';
import { formatInstant, type Instant, MINUTE, SECOND } from '#time';
import type { Job, Table } from './pipeline.js';

const PRODUCER = 'https://meridian.example/lineage';
const SPEC = 'https://openlineage.io/spec';

export function facet(schema: string, version: string, body: object): object {
  return {
    _producer: PRODUCER,
    _schemaURL: `${SPEC}/facets/${version}/${schema}.json#/$defs/${schema}`,
    ...body,
  };
}

function dataset({ namespace, name, columns }: Table, facets: object = {}): object {
  const fields = Object.entries(columns).map(([column, type]) => ({ name: column, type }));
  const datasetType = namespace.startsWith('s3:') ? 'FILE' : 'TABLE';
  return {
    namespace,
    name,
    facets: {
      schema: facet('SchemaDatasetFacet', '1-2-0', { fields }),
      datasetType: facet('DatasetTypeDatasetFacet', '1-0-1', { datasetType }),
      ...facets,
    },
  };
}

function columnLineage({ columns }: Job): object {
  const fields = Object.entries(columns).map(([column, sources]): [string, object] => {
    const inputFields = sources.map(([{ namespace, name }, field, use]) => {
      const type = use === 'FILTER' || use === 'JOIN' ? 'INDIRECT' : 'DIRECT';
      const how = { type, subtype: use === 'HASH' ? 'TRANSFORMATION' : use, masking: use === 'HASH' };
      return { namespace, name, field, transformations: [how] };
    });
    return [column, { inputFields }];
  });
  return facet('ColumnLineageDatasetFacet', '1-2-0', { fields: Object.fromEntries(fields) });
}

/** From 0 to 1, and the same at every loading. */
const wobble = (...seed: string[]): number => parseInt(idOf(...seed).slice(0, 4), 16) / 0xffff;

export const rowsOn = (table: string, day: string): number =>
  Math.round(20_000 * (1 + 9 * wobble(table)) * (1 + 0.04 * wobble(table, day)));

export function runEvent(eventType: string, at: Instant, body: object): string {
  const schemaURL = `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`;
  return JSON.stringify({ eventType, eventTime: formatInstant(at), producer: PRODUCER, schemaURL, ...body });
}

const ERRORS = {
  spark: { message: 'The input file had not arrived', programmingLanguage: 'scala' },
  dbt: { message: 'canceling statement due to statement timeout', programmingLanguage: 'sql' },
};

/** The two events of one run of a job, under that day's or hour's run of its schedule. */
export function runEvents(
  job: Job,
  day: string,
  start: Instant,
  outcome: 'COMPLETE' | 'FAIL',
  schedule: 'nightly' | 'hourly' = 'nightly',
): string[] {
  const inputs = unique(Object.values(job.columns).flatMap((sources) => sources.map(([table]) => table)));
  const occasion = schedule === 'nightly' ? day : formatInstant(start).slice(0, 13);
  const parent = {
    run: { runId: idOf(schedule, occasion) },
    job: { namespace: 'airflow://meridian', name: schedule },
  };
  const jobType = {
    processingType: 'BATCH',
    integration: job.engine.toUpperCase(),
    jobType: job.engine === 'dbt' ? 'MODEL' : 'SQL_JOB',
  };
  const ownership = facet('OwnershipJobFacet', '1-0-1', { owners: [{ name: 'team:treasury-analytics' }] });
  // Spark tells which version it reads and that it overwrites. dbt tells neither.
  const [read, written] =
    job.engine === 'spark'
      ? [
          { version: facet('DatasetVersionDatasetFacet', '1-0-1', { datasetVersion: occasion }) },
          {
            lifecycleStateChange: facet('LifecycleStateChangeDatasetFacet', '1-0-1', {
              lifecycleStateChange: 'OVERWRITE',
            }),
          },
        ]
      : [{}, {}];
  const event = (eventType: string, at: Instant, facets: object, ofOutput: object = {}): string =>
    runEvent(eventType, at, {
      run: {
        runId: idOf(job.name, start),
        facets: { parent: facet('ParentRunFacet', '1-2-0', parent), ...facets },
      },
      job: {
        namespace: `${job.engine}://meridian`,
        name: `${job.engine}.${job.name}`,
        facets: {
          jobType: facet('JobTypeJobFacet', '2-0-4', jobType),
          ...(job.engine === 'dbt' && { ownership }),
          ...(job.sql && { sql: facet('SQLJobFacet', '1-1-0', { query: job.sql, dialect: 'postgres' }) }),
        },
      },
      inputs: inputs.map((table) => dataset(table, read)),
      outputs: [{ ...dataset(job.output, { columnLineage: columnLineage(job), ...written }), ...ofOutput }],
    });
  const end = start + 7 * MINUTE + Math.round(55 * wobble(job.name, occasion)) * SECOND;
  const rowCount = rowsOn((job.engine === 'spark' ? inputs[0] : null)?.name ?? job.name, occasion);
  const outputStatistics = facet('OutputStatisticsOutputDatasetFacet', '1-0-2', { rowCount });
  return [
    event('START', start, {}),
    outcome === 'FAIL'
      ? event(outcome, end, { errorMessage: facet('ErrorMessageRunFacet', '1-0-1', ERRORS[job.engine]) })
      : event(outcome, end, {}, { outputFacets: { outputStatistics } }),
  ];
}
