import { z } from 'zod';
import { BLIND_SPOT_ID, BLIND_SPOT_KINDS, MAX_NAME_LENGTH } from '#model';

// The standard facets as producers really send them: null stands for absent, and formats are not checked.

const text = z.string();
const maybeText = text.nullish();
const maybeNumber = z.number().nullish();
const nameText = text.max(MAX_NAME_LENGTH);
const named = { namespace: nameText, name: nameText.min(1) };

const transformations = z
  .array(z.object({ type: text, subtype: maybeText, description: maybeText, masking: z.boolean().nullish() }))
  .nullish();
const inputField = z.object({ ...named, field: text, transformations });

const lineageEnd = z.union([
  z.object({ type: z.literal('DATASET'), ...named }),
  z.object({ type: z.literal('JOB'), namespace: nameText.nullish(), name: nameText.nullish() }),
]);
const lineageInputs = z.array(z.intersection(lineageEnd, z.object({ field: maybeText, transformations })));
const lineageSources = z.object({
  inputs: lineageInputs.nullish(),
  fields: z.record(text, z.object({ inputs: lineageInputs })).nullish(),
});

const lineageEntries = z.array(z.intersection(lineageEnd, lineageSources));

const schemaField = z.object({
  name: text,
  type: maybeText,
  description: maybeText,
  get fields() {
    return z.array(schemaField).nullish();
  },
});

const documentation = z.object({ description: text });
const ownership = z.object({ owners: z.array(z.object({ name: text, type: maybeText })).nullish() });
const tags = z.object({ tags: z.array(z.object({ key: text, value: text, field: maybeText })).nullish() });
const parent = z.object({ run: z.object({ runId: nameText.min(1) }), job: z.object(named).nullish() });
const statistics = z.object({ rowCount: maybeNumber, size: maybeNumber, fileCount: maybeNumber });
const dataQualityMetrics = z.object({
  rowCount: maybeNumber,
  bytes: maybeNumber,
  columnMetrics: z.record(text, z.object({})),
});
const dataQualityAssertions = z.object({
  assertions: z.array(z.object({ assertion: text, success: z.boolean() })),
});
const jobDependencies = z.array(z.object({ job: z.object(named) })).nullish();

export const RUN_FACETS = {
  parent,
  /** The parent facet's name in early Airflow and dbt integrations. */
  parentRun: parent,
  nominalTime: z.object({ nominalStartTime: text, nominalEndTime: maybeText }),
  jobDependencies: z.object({ upstream: jobDependencies, downstream: jobDependencies }),
  errorMessage: z.object({ message: text }),
  extractionError: z.object({ failedTasks: maybeNumber, errors: z.array(z.unknown()).nullish() }),
  externalQuery: z.object({ externalQueryId: text, source: text }),
  processing_engine: z.object({ version: text }),
  environmentVariables: z.object({ environmentVariables: z.array(z.object({ name: text, value: text })) }),
  executionParameters: z.object({ parameters: z.array(z.object({ key: text })).nullish() }),
  tags,
  test: z.object({ tests: z.array(z.object({ name: text, status: text })) }),
};

export const JOB_FACETS = {
  parent: z.object({ job: z.object(named) }),
  jobType: z.object({ processingType: text, integration: maybeText, jobType: maybeText }),
  lineage: z.object({ entries: lineageEntries }),
  /** What `varve scan` has to say that the `lineage` facet cannot. */
  varve_scan: z.object({
    edges: z.array(
      z.object({
        from: z.object(named).nullish(),
        to: z.object(named).nullish(),
        provisional: z.boolean(),
        coarse: z.array(text.nullable()),
      }),
    ),
    guesses: lineageEntries.nullish(),
    blindSpots: z
      .array(
        z.object({
          /** It is on the job where this is missing. */
          dataset: z.object(named).nullish(),
          id: text.regex(BLIND_SPOT_ID),
          kind: z.enum(BLIND_SPOT_KINDS),
          description: text,
        }),
      )
      .nullish(),
  }),
  sql: z.object({ query: text, dialect: maybeText }),
  sourceCode: z.object({ language: text, sourceCode: text }),
  sourceCodeLocation: z.object({ type: text, url: text }),
  documentation,
  ownership,
  tags,
};

export const DATASET_FACETS = {
  schema: z.object({ fields: z.array(schemaField).nullish() }),
  symlinks: z.object({ identifiers: z.array(z.object({ ...named, type: maybeText })).nullish() }),
  columnLineage: z.object({
    fields: z
      .record(
        text,
        z.object({
          inputFields: z.array(inputField),
          transformationType: maybeText,
          transformationDescription: maybeText,
        }),
      )
      .nullish(),
    dataset: z.array(inputField).nullish(),
  }),
  lineage: lineageSources,
  lifecycleStateChange: z.object({
    lifecycleStateChange: text,
    previousIdentifier: z.object(named).nullish(),
  }),
  version: z.object({ datasetVersion: text }),
  datasetType: z.object({ datasetType: text }),
  catalog: z.object({ framework: text, type: text, name: text }),
  hierarchy: z.object({ hierarchy: z.array(z.object({ type: text, name: text })) }),
  dataSource: z.object({ name: maybeText, uri: maybeText }),
  storage: z.object({ storageLayer: text }),
  documentation,
  ownership,
  tags,
  dataQualityMetrics,
  dataQualityAssertions,
};

export const INPUT_FACETS = { inputStatistics: statistics, dataQualityMetrics, dataQualityAssertions };
export const OUTPUT_FACETS = { outputStatistics: statistics };

export type SentField = z.infer<typeof schemaField>;
export type SentTransformations = z.infer<typeof transformations>;
export type LineageEnd = z.infer<typeof lineageEnd>;
export type LineageSources = z.infer<typeof lineageSources>;
