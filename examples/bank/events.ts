import { idOf, unique } from '#model';
import { formatInstant, type Instant, MINUTE } from '#time';
import type { Job, Table } from './pipeline.js';

const PRODUCER = 'https://meridian.example/lineage';
const SPEC = 'https://openlineage.io/spec';

function facet(schema: string, version: string, body: object): object {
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

/** The two events of one run of a job, under that night's run of the schedule. */
export function runEvents(job: Job, night: string, start: Instant, outcome: 'COMPLETE' | 'FAIL'): string[] {
  const inputs = unique(Object.values(job.columns).flatMap((sources) => sources.map(([table]) => table)));
  const parent = {
    run: { runId: idOf('nightly', night) },
    job: { namespace: 'airflow://meridian', name: 'nightly' },
  };
  const jobType = {
    processingType: 'BATCH',
    integration: job.engine.toUpperCase(),
    jobType: job.engine === 'dbt' ? 'MODEL' : 'SQL_JOB',
  };
  const ownership = facet('OwnershipJobFacet', '1-0-1', { owners: [{ name: 'team:treasury-analytics' }] });
  const event = (eventType: string, at: Instant, facets: object): string =>
    JSON.stringify({
      eventType,
      eventTime: formatInstant(at),
      producer: PRODUCER,
      schemaURL: `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`,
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
        },
      },
      inputs: inputs.map((table) => dataset(table)),
      outputs: [dataset(job.output, { columnLineage: columnLineage(job) })],
    });
  const error = { message: 'The input file had not arrived', programmingLanguage: 'scala' };
  const ending = outcome === 'FAIL' ? { errorMessage: facet('ErrorMessageRunFacet', '1-0-1', error) } : {};
  return [event('START', start, {}), event(outcome, start + 7 * MINUTE, ending)];
}
