import { z } from 'zod';
import { BLIND_SPOT_ID, BLIND_SPOT_KINDS } from '#model';
import { expectedOfDataset, expectedOfJob } from './expectation-schema.js';
import { control, definitions, governed } from './governance-schema.js';
import { date, dated, id, list, name, text } from './schema-parts.js';

const handle = text
  .regex(/^[^.]+$/, { error: 'cannot hold a dot, which separates a handle from a field' })
  .describe('A handle for this entry, known in this file only.');
const reference = z.union([text, z.strictObject({ namespace: name, name })]);
const datasetUse = z.union([text, z.strictObject({ dataset: reference, ...dated })]);
const fieldReference = z.union([text, z.strictObject({ dataset: reference, field: text.nullish() })]);

const blindSpotId = text.regex(BLIND_SPOT_ID, {
  error: 'must be the id of a blind spot, as "varve check" prints it, such as bs-0123456789ab',
});
const blindSpot = z.strictObject({
  id: blindSpotId.nullish().describe('It follows from the kind and the description unless given.'),
  kind: z.enum(BLIND_SPOT_KINDS).nullish().describe('not-understood unless given.'),
  description: text,
  ...dated,
});
const acceptance = z.strictObject({
  blindSpot: blindSpotId,
  by: id.describe('The person who accepts it.'),
  reason: text,
  ...dated,
});

const node = {
  id: handle.nullish(),
  namespace: name,
  name,
  type: text.nullish().describe('Such as table, file-feed, report, mainframe-job or manual-process.'),
  system: text.nullish().describe('The system that it belongs to; its namespace unless given.'),
  description: text.nullish(),
  origin: z.boolean().nullish().describe('Data is captured here, so having no source is no gap.'),
  retired: z
    .union([date, z.strictObject({ validFrom: date, validTo: dated.validTo })])
    .nullish()
    .describe('The first day on which its edges no longer hold, whichever source claims them.'),
  control: control.nullish(),
  blindSpots: list(blindSpot).describe('What may change its data, and is not in the lineage.'),
  accepts: list(acceptance).describe('Its blind spots that a person has decided to live with.'),
  ...governed,
  ...dated,
};

const bytes = z.union([z.int().min(0), text.regex(/^\d{1,9}$/, { error: 'must be a whole number' })]);

const field = z.strictObject({
  name: text,
  type: text.nullish(),
  offset: bytes.nullish().describe('Where it starts in a fixed record, in bytes from 0.'),
  length: bytes.nullish().describe('In bytes.'),
  description: text.nullish(),
  ...governed,
  ...dated,
});

const dataset = z.strictObject({
  ...node,
  ...expectedOfDataset,
  fields: list(z.union([text, field])),
  sameAs: list(datasetUse).describe('Other names of this same dataset.'),
  renamedFrom: list(
    z.strictObject({
      dataset: reference,
      validFrom: date.describe('The day of the rename.'),
      validTo: dated.validTo,
    }),
  ).describe(
    'Its earlier names. From each date, their owners, terms and policies are its own, and the names are free.',
  ),
});

const mapping = z.strictObject({
  from: z
    .union([fieldReference, z.array(fieldReference.nullable()).min(1)])
    .describe('A handle, a dot, then the field.'),
  to: fieldReference.describe('The same; or a handle alone, where direct is false and all of it is meant.'),
  rule: text.nullish(),
  subtype: text.nullish().describe("OpenLineage's word, such as IDENTITY, AGGREGATION, FILTER or JOIN."),
  direct: z.boolean().nullish().describe('False where the sources only filter, join or sort.'),
  masking: z.boolean().nullish().describe('True where the value is hashed or otherwise obscured.'),
  ...dated,
});

const calculation = z.strictObject({
  to: fieldReference.describe('The field that is computed; or a handle alone, for what picks its rows.'),
  expression: text,
  ...dated,
});

const job = z.strictObject({
  ...node,
  ...expectedOfJob,
  inputs: list(datasetUse),
  outputs: list(datasetUse),
  mappings: list(mapping),
  calculations: list(calculation).describe('How the job computes fields, or picks rows, in any notation.'),
  coarse: list(z.strictObject({ from: reference, to: fieldReference, ...dated })).describe(
    'Where the mappings are not all: a dataset, and the field or whole dataset that any of it may feed.',
  ),
  provisional: z.boolean().nullish().describe("This entry's edges are a guess."),
  runs: z
    .enum(['accumulate', 'replace'])
    .nullish()
    .describe(
      'With accumulate, the default, an execution replaces only the edges into the outputs that it writes. With replace, it ends each whole flow that shares an output with it or reads the same inputs.',
    ),
});

const suppression = z.strictObject({
  from: reference.nullish(),
  to: reference.nullish(),
  via: reference.nullish().describe('The job; any job unless given.'),
  untilSeen: z
    .boolean()
    .nullish()
    .describe('Hides only what runs have shown, and only until a run shows the edge again.'),
  alias: z.tuple([reference, reference]).nullish().describe('Two names that are not one dataset.'),
  reason: text,
  ...dated,
});

const pattern = name.nullish().describe('A pattern, in which * stands for any text.');
const letterCase = z.enum(['lower', 'upper']).nullish();
const stamps = z.enum(['dates', 'partitions', 'periods']);
const namingRule = z.strictObject({
  kind: z.enum(['dataset', 'job']).nullish().describe('Both unless given.'),
  namespace: pattern,
  name: pattern,
  toNamespace: pattern,
  toName: pattern,
  strip: z.union([text.pipe(stamps), z.array(stamps)]).nullish(),
  case: letterCase,
  fieldCase: letterCase,
});

export const modelSchema = z
  .strictObject({
    $schema: text.nullish(),
    model: id.describe('The source of these claims.'),
    validFrom: date.describe("This file replaces the model's claims from this day on."),
    validTo: date.nullish().describe('The last day of all of the model.'),
    reason: text.nullish().describe('Why; it goes into the commit.'),
    ...definitions,
    datasets: list(dataset),
    jobs: list(job),
    suppress: list(suppression).describe('Edges and aliases that some source claims wrongly.'),
    naming: list(namingRule).describe('Map the spellings that events use to one name, for all time.'),
  })
  .meta({ title: 'Varve model file' });

export type ModelDocument = z.infer<typeof modelSchema>;
export type Entries<Section extends keyof typeof definitions> = NonNullable<
  NonNullable<ModelDocument[Section]>[number]
>;
export type DatasetEntry = z.infer<typeof dataset>;
export type JobEntry = z.infer<typeof job>;
export type MappingEntry = z.infer<typeof mapping>;
export type Reference = z.infer<typeof reference>;
export type DatasetUse = z.infer<typeof datasetUse>;
export type FieldReference = z.infer<typeof fieldReference>;
export type Governed = Pick<DatasetEntry, keyof typeof governed>;
export type Dated = Pick<DatasetEntry, keyof typeof dated>;

export function modelJsonSchema(): object {
  return z.toJSONSchema(modelSchema, { target: 'draft-7', reused: 'ref', io: 'input' });
}
