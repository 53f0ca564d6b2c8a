// OpenLineage 2-0-2 and its standard facets to the letter, for a producer's own CI. Intake is far more lenient.
import { z } from 'zod';
import { describeIssues, isObject } from './issues.js';

const text = z.string();
const int = z.number().refine(Number.isInteger, { error: 'must be a whole number' });
const uri = text.regex(/^[a-z][a-z0-9+.-]*:(?:[\w\-.~:/?#[\]@!$&'()*+,;=]|%[0-9a-f]{2})+$/i, {
  error: 'must be a URI',
});
const uuid = text.regex(/^(urn:uuid:)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i, {
  error: 'must be a UUID',
});
const dateTime = text
  .toUpperCase()
  .pipe(z.iso.datetime({ offset: true, error: 'must be an RFC 3339 time with a zone' }));
const anyObject = z.object({});

type Shape = Record<string, z.ZodType>;
const optional = (shape: Shape): Shape =>
  Object.fromEntries(Object.entries(shape).map(([key, type]) => [key, type.optional()]));
const object = (required: Shape, others: Shape = {}): z.ZodObject =>
  z.object({ ...required, ...optional(others) });
const list = (required: Shape, others?: Shape): z.ZodType => z.array(object(required, others));
const texts = (keys: string): Shape => Object.fromEntries(keys.split(' ').map((key) => [key, text]));
const named = texts('namespace name');

const transformations = list({ type: text }, { ...texts('subtype description'), masking: z.boolean() });
const inputFields = list({ ...named, field: text }, { transformations });
const ofJob = (others: Shape): z.ZodType =>
  object({ type: z.literal('JOB') }, { ...named, runId: uuid, ...others }).refine(
    (job) => (job.name === undefined) === (job.namespace === undefined),
    { error: 'must have both a namespace and a name, or neither' },
  );
const ofDataset = (others: Shape): z.ZodType => object({ ...named, type: z.literal('DATASET') }, others);
const inputs = z.array(z.union([ofDataset({ field: text, transformations }), ofJob({ transformations })]));
const sources = { inputs, fields: z.record(text, object({ inputs })) };

const schemaFields: z.ZodType = z.lazy(() =>
  list({ name: text }, { ...texts('type description'), ordinal_position: int, fields: schemaFields }),
);
const operand = z.union([
  object({ type: z.literal('field'), field: text }),
  object({ type: z.literal('literal'), value: text }),
]);
const condition: z.ZodType = z.lazy(() =>
  z.union([
    object({ type: z.literal('location'), locations: z.array(text) }),
    object({
      type: z.literal('partition'),
      partitions: list({ dimensions: anyObject }, { identifier: text }),
    }),
    object({ type: z.literal('binary'), left: condition, right: condition, operator: text }),
    object({ type: z.literal('compare'), left: operand, right: operand, comparison: text }),
  ]),
);

const number = z.number();
const statistics = object({}, { rowCount: int, size: int, fileCount: int });
const columnMetrics = z.record(
  text,
  object(
    {},
    {
      nullCount: int,
      distinctCount: int,
      sum: number,
      count: number,
      min: number,
      max: number,
      quantiles: z.record(text, number),
    },
  ),
);
const dataQualityMetrics = object(
  { columnMetrics },
  { rowCount: int, bytes: int, fileCount: int, lastUpdated: dateTime },
);
const testDetails = {
  ...texts('severity description expected actual content contentType'),
  params: anyObject,
};
const dataQualityAssertions = object({
  assertions: list(
    { assertion: text, success: z.boolean() },
    { ...texts('column name status'), ...testDetails },
  ),
});
const documentation = object({ description: text }, { contentType: text });
const ownership = object({}, { owners: list({ name: text }, { type: text }) });
const tagsWith = (keys: string): z.ZodType => object({}, { tags: list(texts('key value'), texts(keys)) });
const anyFacet = object({ _producer: uri, _schemaURL: uri });
const copied = { facets: z.record(text, anyFacet) };
const ancestor = { run: object({ runId: uuid }, copied), job: object(named, copied) };
const dependencies = list(
  { job: object(named) },
  { run: object({ runId: uuid }), ...texts('dependency_type sequence_trigger_rule status_trigger_rule') },
);

const RUN: Shape = {
  parent: object(ancestor, { root: object(ancestor) }),
  nominalTime: object({ nominalStartTime: dateTime }, { nominalEndTime: dateTime }),
  jobDependencies: object({}, { upstream: dependencies, downstream: dependencies, trigger_rule: text }),
  errorMessage: object(texts('message programmingLanguage'), { stackTrace: text }),
  extractionError: object({
    totalTasks: int,
    failedTasks: int,
    errors: list({ errorMessage: text }, { ...texts('stackTrace task'), taskNumber: int }),
  }),
  externalQuery: object(texts('externalQueryId source')),
  processing_engine: object({ version: text }, texts('name openlineageAdapterVersion')),
  environmentVariables: object({ environmentVariables: list(texts('name value')) }),
  executionParameters: object(
    {},
    { parameters: z.array(object({ key: text }, texts('name description value')).strict()) },
  ),
  tags: tagsWith('source'),
  test: object({ tests: list(texts('name status'), { type: text, ...testDetails }) }),
};
const JOB: Shape = {
  parent: object({ job: ancestor.job }, { root: object({ job: ancestor.job }) }),
  jobType: object(texts('processingType integration'), {
    jobType: text,
    emissionPattern: object(texts('eventTrigger eventContentMode'), { windowDuration: int.min(1) }),
  }),
  lineage: object({ entries: z.array(z.union([ofDataset(sources), ofJob({ inputs })])) }),
  sql: object({ query: text }, { dialect: text }),
  sourceCode: object(texts('language sourceCode')),
  sourceCodeLocation: object(
    { type: text, url: uri },
    texts('repoUrl path version tag branch pullRequestNumber'),
  ),
  documentation,
  ownership,
  tags: tagsWith('source'),
};
const DATASET: Shape = {
  schema: object({}, { fields: schemaFields }),
  symlinks: object({}, { identifiers: list({ ...named, type: text }) }),
  columnLineage: object(
    {
      fields: z.record(text, object({ inputFields }, texts('transformationType transformationDescription'))),
    },
    { dataset: inputFields },
  ),
  lineage: object({}, sources),
  lifecycleStateChange: object(
    { lifecycleStateChange: z.enum(['ALTER', 'CREATE', 'DROP', 'OVERWRITE', 'RENAME', 'TRUNCATE']) },
    { previousIdentifier: object(named) },
  ),
  version: object({ datasetVersion: text }),
  datasetType: object({ datasetType: text }, { subType: text }),
  catalog: object(texts('framework type name'), {
    ...texts('metadataUri warehouseUri source'),
    catalogProperties: z.record(text, text),
  }),
  hierarchy: object({ hierarchy: list(texts('type name')) }),
  dataSource: object({}, { name: text, uri }),
  storage: object({ storageLayer: text }, { fileFormat: text }),
  documentation,
  ownership,
  tags: tagsWith('source field'),
  dataQualityMetrics,
};
const INPUT: Shape = {
  inputStatistics: statistics,
  dataQualityMetrics,
  dataQualityAssertions,
  subset: object({ inputCondition: condition }),
};
const OUTPUT: Shape = { outputStatistics: statistics, subset: object({ outputCondition: condition }) };

function facets(standard: Shape, deletable = false): z.ZodType {
  const base = deletable ? anyFacet.extend({ _deleted: z.boolean().optional() }) : anyFacet;
  return z.record(text, z.unknown()).superRefine((all, context) => {
    for (const [key, facet] of Object.entries(all)) {
      const body =
        Object.hasOwn(standard, key) && isObject(facet) && facet._deleted !== true
          ? standard[key]
          : undefined;
      const issues = [base, body].flatMap((schema) => schema?.safeParse(facet).error?.issues ?? []);
      for (const issue of issues) context.addIssue({ ...issue, path: [key, ...issue.path] });
    }
  });
}

const dataset = (others: Shape = {}): z.ZodType =>
  object(named, { facets: facets(DATASET, true), ...others });
const base = { eventTime: dateTime, producer: uri, schemaURL: uri };
const job = object(named, { facets: facets(JOB, true) });
const datasets = {
  inputs: z.array(dataset({ inputFacets: facets(INPUT) })),
  outputs: z.array(dataset({ outputFacets: facets(OUTPUT) })),
};
const EVENTS = {
  run: object(
    { ...base, job, run: object({ runId: uuid }, { facets: facets(RUN) }) },
    { ...datasets, eventType: z.enum(['START', 'RUNNING', 'COMPLETE', 'ABORT', 'FAIL', 'OTHER']) },
  ),
  job: object({ ...base, job }, datasets),
  dataset: object({ ...base, dataset: dataset() }),
};

/** Every way in which an event departs from the spec, each by its path. */
export function departuresFromSpec(event: unknown): string[] {
  const has = (key: string): boolean => isObject(event) && key in event;
  const schema = EVENTS[has('run') ? 'run' : has('dataset') && !has('job') ? 'dataset' : 'job'];
  return describeIssues(schema.safeParse(event).error?.issues ?? [], event);
}
