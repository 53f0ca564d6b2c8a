import { decodeUtf8 } from '#model';
import { readJson } from './json.js';
import type { TraceRequest } from './messages.js';

/** OTLP answers in the encoding of the request. */
export interface Encoding {
  readonly contentType: string;
  readonly read: (body: Buffer) => TraceRequest;
  readonly success: Uint8Array | string;
  readonly partialSuccess: (rejectedSpans: number, errorMessage: string) => Uint8Array | string;
  /** `code` is gRPC's. */
  readonly failure: (code: number, message: string) => Uint8Array | string;
}

export const JSON_ENCODING: Encoding = {
  contentType: 'application/json',
  read: (body) => readJson(decodeUtf8(body, 'the body')),
  success: '{}',
  partialSuccess: (rejectedSpans, errorMessage) =>
    JSON.stringify({ partialSuccess: { rejectedSpans: String(rejectedSpans), errorMessage } }),
  failure: (code, message) => JSON.stringify({ code, message }),
};

const PROTOBUF = 'application/x-protobuf';

/** Null for a type that OTLP does not have. */
export async function encodingOf(contentType = ''): Promise<Encoding | null> {
  const type = contentType.split(';', 1)[0]?.trim().toLowerCase();
  if (type !== PROTOBUF) return type === JSON_ENCODING.contentType ? JSON_ENCODING : null;
  const { readProtobuf, writePartialSuccess, writeStatus } = await import('./protobuf.js');
  return {
    contentType: PROTOBUF,
    read: readProtobuf,
    success: '',
    partialSuccess: writePartialSuccess,
    failure: writeStatus,
  };
}
