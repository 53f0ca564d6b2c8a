import { namedNode } from '#model';
import { REVISIONS_FACET, SPAN_FACET, type SpanDataset, spanRunId } from '#openlineage';
import { formatInstant, type Instant } from '#time';
import { type Attributes, attributesOf } from './attributes.js';
import type { Scope, Span } from './messages.js';
import { refusal, type SpanLineage } from './span-lineage.js';

const PRODUCER = 'urn:varve:otlp';
const SPEC = 'https://openlineage.io/spec';
const STATUS_ERROR = 2;
/** The start of 2251, from which no instant is taken. */
const LAST_NANOSECOND = BigInt(Date.UTC(2251, 0)) * 1_000_000n;

export interface ReceivedSpan {
  readonly span: Span;
  readonly attributes: Attributes;
  readonly resource: Attributes;
  readonly scope: Scope;
}

function facet(schema: string, body: object): object {
  return { _producer: PRODUCER, _schemaURL: `${SPEC}/${schema}`, ...body };
}

/** The START of the span's run, and its COMPLETE or FAIL, which keeps the whole span. */
export function eventsOf(received: ReceivedSpan, lineage: SpanLineage): [start: string, end: string] {
  const { span } = received;
  const runId = spanRunId(idIn(span, 'traceId', 32), idIn(span, 'spanId', 16));
  const [began, ended] = [timeIn(span, 'startTimeUnixNano'), timeIn(span, 'endTimeUnixNano')];
  if (ended < began) throw refusal('it ends before it starts');
  const jobType = facet('facets/2-0-3/JobTypeJobFacet.json', {
    processingType: 'BATCH',
    integration: 'OPENTELEMETRY',
    jobType: lineage.transformation ?? 'SPAN',
  });
  // Both name the datasets, so that a producer's limits take or refuse the two together.
  const shared = {
    job: { ...lineage.job, facets: { jobType } },
    inputs: lineage.inputs.map((dataset) => datasetOf(dataset, 'Input')),
    outputs: lineage.outputs.map((dataset) => datasetOf(dataset, 'Output')),
    producer: PRODUCER,
    schemaURL: `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`,
  };
  const event = (eventType: string, at: Instant, facets: object): string =>
    JSON.stringify({ eventType, eventTime: formatInstant(at), run: { runId, facets }, ...shared });
  const failed = span.status?.code === STATUS_ERROR;
  return [
    event('START', began, {}),
    event(failed ? 'FAIL' : 'COMPLETE', ended, {
      [SPAN_FACET]: facet('2-0-2/OpenLineage.json#/$defs/RunFacet', evidenceOf(received, lineage)),
      ...(failed && { errorMessage: errorOf(received) }),
    }),
  ];
}

/** In one form for both encodings, so that a span that is sent again either way is a duplicate. */
function evidenceOf({ span, attributes, resource, scope }: ReceivedSpan, lineage: SpanLineage): object {
  return {
    traceId: span.traceId,
    spanId: span.spanId,
    parentSpanId: /[^0]/.test(span.parentSpanId ?? '') ? span.parentSpanId : undefined,
    traceState: span.traceState || undefined,
    name: span.name ?? '',
    kind: span.kind ?? 0,
    startTimeUnixNano: span.startTimeUnixNano,
    endTimeUnixNano: span.endTimeUnixNano,
    status: { code: span.status?.code ?? 0, message: span.status?.message ?? '' },
    transformation: lineage.transformation,
    attributes,
    events: (span.events ?? []).map((event) => ({
      timeUnixNano: event.timeUnixNano ?? '0',
      name: event.name ?? '',
      attributes: attributesOf(event),
    })),
    links: (span.links ?? []).map((link) => ({
      traceId: link.traceId ?? '',
      spanId: link.spanId ?? '',
      attributes: attributesOf(link),
    })),
    scope: { name: scope.name ?? '', version: scope.version ?? '', attributes: attributesOf(scope) },
    resource,
  };
}

function errorOf({ span, resource }: ReceivedSpan): object {
  const exception = attributesOf(span.events?.findLast(({ name }) => name === 'exception'));
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  return facet('facets/1-0-1/ErrorMessageRunFacet.json', {
    message: span.status?.message || (text(exception['exception.message']) ?? 'The span ended in an error'),
    programmingLanguage: text(resource['telemetry.sdk.language']) ?? 'unknown',
    stackTrace: text(exception['exception.stacktrace']),
  });
}

function datasetOf({ revisions, ...given }: SpanDataset, side: 'Input' | 'Output'): object {
  // The keys by which journeys find a revision are made from the name as the event has it.
  const { namespace, name } = namedNode('DATASET', given);
  const [datasetVersion] = revisions;
  if (datasetVersion === undefined) return { namespace, name };
  if (revisions.length === 1) {
    const version = facet('facets/1-0-1/DatasetVersionDatasetFacet.json', { datasetVersion });
    return { namespace, name, facets: { version } };
  }
  const several = facet(`2-0-2/OpenLineage.json#/$defs/${side}DatasetFacet`, { revisions });
  return { namespace, name, [`${side.toLowerCase()}Facets`]: { [REVISIONS_FACET]: several } };
}

function idIn(span: Span, key: 'traceId' | 'spanId', digits: number): string {
  const id = span[key] ?? '';
  if (id.length === digits && /^[0-9a-f]+$/.test(id) && /[^0]/.test(id)) return id;
  throw refusal(`${key} must be ${digits} hex digits, not all zero`);
}

function timeIn(span: Span, key: 'startTimeUnixNano' | 'endTimeUnixNano'): Instant {
  const nanoseconds = BigInt(span[key] ?? 0);
  if (nanoseconds > 0n && nanoseconds < LAST_NANOSECOND) return Number(nanoseconds / 1000n);
  throw refusal(`${key} must be a time from 1970 to 2250`);
}
