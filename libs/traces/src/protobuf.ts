import { isUtf8 } from 'node:buffer';
import protobuf from 'protobufjs/minimal.js';
import { messageOf, VarveError } from '#model';
import { Budget } from './budget.js';
import { isMessage, type MessageName, MESSAGES, type Scalar, type TraceRequest } from './messages.js';

const [VARINT, FIXED_64, DELIMITED] = [0, 1, 2];

const bytesIn = (reader: protobuf.Reader): Buffer => reader.bytes() as Buffer;
const bigintOf = ({ low, high }: protobuf.Long): bigint => (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);

function textIn(reader: protobuf.Reader): string {
  const bytes = bytesIn(reader);
  if (!isUtf8(bytes)) throw new Error('a string is not valid UTF-8');
  return bytes.toString();
}

const SCALARS: Record<Scalar, readonly [wireType: number, read: (reader: protobuf.Reader) => unknown]> = {
  string: [DELIMITED, textIn],
  id: [DELIMITED, (reader) => bytesIn(reader).toString('hex')],
  bytes: [DELIMITED, (reader) => bytesIn(reader).toString('base64')],
  bool: [VARINT, (reader) => reader.bool()],
  enum: [VARINT, (reader) => reader.int32()],
  int64: [VARINT, (reader) => String(BigInt.asIntN(64, bigintOf(reader.int64())))],
  fixed64: [FIXED_64, (reader) => String(bigintOf(reader.fixed64()))],
  double: [FIXED_64, (reader) => reader.double()],
};

/** Reads field by field, since a generated decoder cannot be stopped at a limit. */
export function readProtobuf(body: Buffer): TraceRequest {
  const reader = protobuf.Reader.create(body);
  const budget = new Budget();
  const read = (name: MessageName, end: number, depth: number): Record<string, unknown> => {
    budget.spend(depth);
    if (end > body.length) throw new Error(`a ${name} is longer than the body`);
    const message: Record<string, unknown> = {};
    while (reader.pos < end) {
      const tag = reader.uint32();
      const [number, wireType] = [tag >>> 3, tag & 7];
      if (number === 0) throw new Error('a field has the number 0');
      const field = MESSAGES[name][number];
      if (!field) {
        reader.skipType(wireType);
        continue;
      }
      const [key, type, repeated] = field;
      if (wireType !== (isMessage(type) ? DELIMITED : SCALARS[type][0]))
        throw new Error(`${name}.${key} has the wire type ${wireType}`);
      const value = isMessage(type)
        ? read(type, reader.uint32() + reader.pos, depth + 1)
        : SCALARS[type][1](reader);
      if (repeated) ((message[key] ??= []) as unknown[]).push(value);
      else message[key] = value;
    }
    if (reader.pos > end) throw new Error(`a field runs past the end of its ${name}`);
    return message;
  };
  try {
    return read('Request', body.length, 0);
  } catch (error) {
    if (error instanceof VarveError) throw error;
    throw new VarveError('BAD_USER_INPUT', `malformed protobuf at byte ${reader.pos}: ${messageOf(error)}`);
  }
}

const tagOf = (number: number, wireType: number): number => (number << 3) | wireType;

/** An ExportTraceServiceResponse with a partial success. */
export function writePartialSuccess(rejectedSpans: number, errorMessage: string): Uint8Array {
  const writer = protobuf.Writer.create().uint32(tagOf(1, DELIMITED)).fork();
  writer.uint32(tagOf(1, VARINT)).int64(rejectedSpans).uint32(tagOf(2, DELIMITED)).string(errorMessage);
  return writer.ldelim().finish();
}

/** A google.rpc.Status. */
export function writeStatus(code: number, message: string): Uint8Array {
  const writer = protobuf.Writer.create();
  return writer.uint32(tagOf(1, VARINT)).int32(code).uint32(tagOf(2, DELIMITED)).string(message).finish();
}
