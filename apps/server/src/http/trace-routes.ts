import type { Express, Request, Response } from 'express';
import type { Place } from '#ingest';
import { VarveError } from '#model';
import { acceptSpans, convert, type Encoding, encodingOf, JSON_ENCODING } from '#traces';
import { logFor } from '../observe/requests.js';
import type { Services } from '../services.js';
import { readBytes } from './body.js';
import { recordRejects } from './record-rejects.js';
import { answerTo } from './respond.js';
import { INTAKE_PATHS } from './routes.js';
import { senderOf } from './sender.js';

const PLACE: Place = { transport: 'HTTP', route: INTAKE_PATHS.traces };
const REASONS_TOLD = 3;
/** By HTTP status. Any other is INVALID_ARGUMENT. */
const GRPC_CODES: Partial<Record<number, number>> = { 401: 16, 403: 7, 500: 13, 503: 14 };
const INVALID_ARGUMENT = 3;

/** OTLP over HTTP. Like all intake it asks the gate alone, so it stands before the check that takes a session. */
export function addTraceRoutes(app: Express, services: Services): void {
  app.post(INTAKE_PATHS.traces, async (request: Request, response: Response) => {
    const encoding = await encodingOf(request.headers['content-type']);
    const { contentType, failure } = encoding ?? JSON_ENCODING;
    try {
      const answer = await take(services, request, encoding);
      response.writeHead(200, { 'content-type': contentType }).end(answer);
    } catch (error) {
      const { status, headers, refusal } = answerTo(error, logFor(services.log, response));
      response
        .writeHead(status, { 'content-type': contentType, ...headers })
        .end(failure(GRPC_CODES[status] ?? INVALID_ARGUMENT, refusal.message));
    }
  });
}

async function take(
  services: Services,
  request: Request,
  encoding: Encoding | null,
): Promise<Uint8Array | string> {
  const { intake, metrics, settings } = services;
  const sender = await senderOf(services, request, INTAKE_PATHS.traces);
  let runs = 0;
  try {
    if (!encoding) {
      const message = 'the Content-Type must be application/x-protobuf or application/json';
      throw new VarveError('UNSUPPORTED_ENCODING', message);
    }
    const conversion = convert(encoding.read(await readBytes(request, settings.maxBodyBytes)));
    runs = conversion.runs.length;
    const { accepted, refused } = await acceptSpans(intake, conversion, sender);
    metrics.noteSpans({ accepted, refused: refused.length, ignored: conversion.ignored });
    await recordRejects(
      services,
      refused.map((one) => ({ ...one, place: PLACE, sender })),
    );
    const told = [
      ...refused.slice(0, REASONS_TOLD).map(({ reason }) => reason),
      conversion.warning ?? [],
    ].flat();
    return told.length === 0 ? encoding.success : encoding.partialSuccess(refused.length, told.join('; '));
  } catch (error) {
    // No body is kept: its secrets cannot be told from the rest, and a replay takes events alone.
    if (error instanceof VarveError && error.code !== 'UNAVAILABLE')
      await recordRejects(services, [{ place: PLACE, sender, reason: error.message, body: null }]);
    else metrics.noteSpans({ deferred: runs });
    throw error;
  }
}
