import { z } from 'zod';
import { type EventType, MAX_NAME_LENGTH, messageOf, type Statement, VarveError } from '#model';
import { type Instant, parseInstant } from '#time';
import { withoutCteSources } from './ctes.js';
import { DATASET_FACETS, INPUT_FACETS, JOB_FACETS, OUTPUT_FACETS, RUN_FACETS } from './facet-schemas.js';
import { facetKeysOf, readFacets, type RunFacets, type SentDataset } from './facets.js';
import { eventFingerprint } from './fingerprint.js';
import { gistOf } from './gist.js';
import { describeIssue, isObject } from './issues.js';
import { elementsOf, hasMoreItemsThan, nestsDeeperThan } from './json-text.js';
import { maskSecrets } from './secrets/json.js';
import { spanKeysOf } from './spans.js';
import { sqlWorkOf, type SqlWork } from './sql-work.js';
import { datasetStatement, jobStatement } from './statement.js';

export const MAX_NESTING = 500;
/** A parsed value takes twenty times the memory of its shortest text. Real events spend 15 bytes or more on one. */
const MAX_VALUES = 3_000_000;
export const MAX_DATASETS = 10_000;
export const MAX_BATCH_EVENTS = 100_000;

export interface LineageEvent {
  readonly at: Instant;
  readonly type: EventType;
  /** Null for a JobEvent or a DatasetEvent. */
  readonly runId: string | null;
  readonly parentRunId: string | null;
  readonly statement: Statement;
  /** As received, but for masked secrets. */
  readonly text: string;
  /** The same for a resent event, however it is laid out. */
  readonly fingerprint: string;
  readonly warnings: readonly string[];
  /** Where the event has SQL that may say more than its facets do. */
  readonly sql?: SqlWork;
  /** Where it holds a span: the key of its trace, then those of its revisions. */
  readonly spanKeys: readonly string[] | undefined;
}

const name = z.string().max(MAX_NAME_LENGTH);
const facets = z.unknown().optional();
// All that lack a name would become one node, and join lineage that has nothing in common.
const named = { namespace: name, name: name.min(1) };
const dataset = z.object({ ...named, facets, inputFacets: facets, outputFacets: facets });
const datasets = z.array(dataset).nullish();
const jobEvent = z.object({
  eventTime: z.string(),
  job: z.object({ ...named, facets }),
  inputs: datasets,
  outputs: datasets,
});
const runEvent = jobEvent.extend({
  eventType: z
    .string()
    .toUpperCase()
    .pipe(z.enum(['START', 'RUNNING', 'COMPLETE', 'ABORT', 'FAIL', 'OTHER']))
    .nullish(),
  run: z.object({ runId: name.min(1), facets }),
});
const datasetEvent = z.object({ eventTime: z.string(), dataset });
const runHeader = runEvent.pick({ eventTime: true, eventType: true, run: true });

/** An event's JSON, with its secrets masked. */
export interface ParsedEvent extends Pick<LineageEvent, 'text' | 'fingerprint'> {
  readonly sent: Record<string, unknown>;
}

/** Reads an event of any kind, or refuses it with the field at fault. */
export function readEvent(received: string): LineageEvent {
  return readParsed(parseEvent(received));
}

export function parseEvent(received: string): ParsedEvent {
  const sent = parseJson(received, MAX_NESTING);
  if (!isObject(sent)) {
    const hint = Array.isArray(sent) ? '; send a list to /api/v1/lineage/batch' : '';
    throw refusal(`an event must be a JSON object${hint}`);
  }
  const text = maskSecrets(received.trim(), sent);
  return { sent, text, fingerprint: eventFingerprint(text, text === received.trim() ? sent : undefined) };
}

export function readParsed({ sent, text, fingerprint }: ParsedEvent): LineageEvent {
  const warnings: string[] = [];
  // The kind is told by shape, since `schemaURL` is often absent or wrong.
  const read = sent.job == null && sent.dataset != null ? readDatasetEvent : readJobOrRunEvent;
  return { ...read(sent, warnings), text, warnings, fingerprint, spanKeys: spanKeysOf(sent) };
}

/**
 * All of a run event but its statement. Where an event with the same gist was read with no warning, this one would
 * be too, and would make the same statement. Null for any other kind, and for one with a fault in what changes.
 */
export function skim({
  sent,
  text,
  fingerprint,
}: ParsedEvent): { event: Omit<LineageEvent, 'statement'>; gist: string } | null {
  const { data } = runHeader.safeParse(sent);
  if (!data) return null;
  const warnings: string[] = [];
  const run = readFacets(data.run.facets, RUN_FACETS, '', warnings);
  const gist = warnings.length === 0 ? gistOf(sent, run) : null;
  if (gist === null) return null;
  const [at, type] = [readTime(data.eventTime), data.eventType ?? 'OTHER'];
  return {
    event: {
      at,
      type,
      runId: data.run.runId,
      parentRunId: parentIn(run),
      text,
      spanKeys: spanKeysOf(sent),
      fingerprint,
      warnings,
    },
    gist,
  };
}

const parentIn = (run: RunFacets | null): string | null => (run?.parent ?? run?.parentRun)?.run.runId ?? null;

/** The text of each event of a batch. Each is parsed by itself later, so only the list around them is checked here. */
export function splitBatch(received: string): string[] {
  if (!received.trimStart().startsWith('[')) {
    throw refusal('a batch must be a JSON array of events; send one event to /api/v1/lineage');
  }
  const { elements: texts, isWhole } = elementsOf(received, MAX_BATCH_EVENTS + 1);
  if (texts.length > MAX_BATCH_EVENTS) {
    throw new VarveError('TOO_LARGE', `the batch is past the limit of ${MAX_BATCH_EVENTS} events`);
  }
  if (!isWhole) parseJson(received, 10 * MAX_NESTING);
  return texts;
}

/** Why the text is not JSON that an event could be read from, or null if it is. */
export function syntaxProblemIn(text: string): string | null {
  try {
    parseJson(text, MAX_NESTING);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

type Content = Omit<LineageEvent, 'text' | 'fingerprint' | 'warnings' | 'spanKeys'>;

function readDatasetEvent(sent: Record<string, unknown>, warnings: string[]): Content {
  const event = check(datasetEvent, sent);
  const statement = datasetStatement(readDataset(event.dataset, 'dataset', warnings));
  return { at: readTime(event.eventTime), type: 'DATASET', runId: null, parentRunId: null, statement };
}

function readJobOrRunEvent(sent: Record<string, unknown>, warnings: string[]): Content {
  const lengthOf = (list: unknown): number => (Array.isArray(list) ? list.length : 0);
  if (lengthOf(sent.inputs) + lengthOf(sent.outputs) > MAX_DATASETS) {
    throw refusal(`inputs and outputs are past the limit of ${MAX_DATASETS} datasets`);
  }
  const ofRun = sent.run == null ? null : check(runEvent, sent);
  const { eventTime, job, inputs, outputs } = ofRun ?? check(jobEvent, sent);
  const run = ofRun && readFacets(ofRun.run.facets, RUN_FACETS, 'run.facets', warnings);
  const jobFacets = readFacets(job.facets, JOB_FACETS, 'job.facets', warnings);
  const read = (inputs ?? []).map((input, index) => readDataset(input, `inputs[${index}]`, warnings));
  const content = {
    job: { ...job, facets: jobFacets, facetKeys: facetKeysOf(job.facets) },
    run,
    inputs: read,
    outputs: (outputs ?? []).map((output, index) =>
      withoutCteSources(readDataset(output, `outputs[${index}]`, warnings), jobFacets.sql?.query, read),
    ),
  };
  return {
    at: readTime(eventTime),
    type: ofRun ? (ofRun.eventType ?? 'OTHER') : 'JOB',
    runId: ofRun?.run.runId ?? null,
    parentRunId: parentIn(run),
    statement: jobStatement(content),
    sql: sqlWorkOf(content.job.facets, content.inputs, content.outputs),
  };
}

function readDataset(sent: z.infer<typeof dataset>, path: string, warnings: string[]): SentDataset {
  readFacets(sent.inputFacets, INPUT_FACETS, `${path}.inputFacets`, warnings);
  readFacets(sent.outputFacets, OUTPUT_FACETS, `${path}.outputFacets`, warnings);
  const read = readFacets(sent.facets, DATASET_FACETS, `${path}.facets`, warnings);
  return { namespace: sent.namespace, name: sent.name, facets: read, facetKeys: facetKeysOf(sent.facets) };
}

/** Within the limits on nesting and values. */
export function parseJson(text: string, maxNesting = MAX_NESTING): unknown {
  if (nestsDeeperThan(text, maxNesting))
    throw refusal(`the JSON nests past the limit of ${MAX_NESTING} levels`);
  if (hasMoreItemsThan(text, MAX_VALUES)) throw refusal(`the JSON is past the limit of ${MAX_VALUES} values`);
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser quotes the text around the fault, which may be a secret.
    const cause = messageOf(error).replace(/, (?:\.\.\.)?".*$/s, '');
    throw refusal(text.trim() === '' ? 'the body is empty' : `malformed JSON: ${cause}`);
  }
}

function check<S extends z.ZodType>(schema: S, sent: unknown): z.infer<S> {
  const result = schema.safeParse(sent);
  if (!result.success) throw refusal(describeIssue(result.error, sent));
  return result.data;
}

function readTime(text: string): Instant {
  try {
    return parseInstant(text);
  } catch (error) {
    throw refusal(`eventTime ${messageOf(error)}`);
  }
}

function refusal(message: string): VarveError {
  return new VarveError('BAD_USER_INPUT', message);
}
