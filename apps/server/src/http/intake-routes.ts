import type { IncomingMessage, ServerResponse } from 'node:http';
import type { BatchReceipt } from '#ingest';
import { splitBatch } from '#openlineage';
import type { Services } from '../services.js';
import { readBody } from './body.js';
import { sendError, sendJson } from './respond.js';

const ROUTE = /^\/api\/v1\/lineage(\/batch)?\/?(?:\?|$)/;

/**
 * Answers the request if it is for intake, and tells whether it was. These routes stay clear of Nest and Express,
 * whose work on a request would cost as much as storing its event.
 */
export function handleIntake(
  services: Services,
  request: IncomingMessage,
  response: ServerResponse,
): boolean {
  const match = request.method === 'POST' ? ROUTE.exec(request.url ?? '') : null;
  if (!match) return false;
  take(services, request, response, match[1] !== undefined).catch((error: unknown) => {
    sendError(response, error, services.log);
  });
  return true;
}

async function take(
  services: Services,
  request: IncomingMessage,
  response: ServerResponse,
  isBatch: boolean,
): Promise<void> {
  const { gate, intake, settings } = services;
  const sender = await gate(request.headers);
  const text = await readBody(request, settings.maxBodyBytes);
  if (isBatch) {
    sendJson(response, 200, reportOf(await intake.acceptAll(splitBatch(text), sender)));
  } else {
    const { commit, duplicate, warnings } = await intake.accept(text, sender);
    sendJson(response, 201, { commit: String(commit), duplicate, warnings });
  }
}

/** The spec's report, with the commit, the duplicates and the warnings added. */
function reportOf({ commit, accepted, duplicates, failures, warnings }: BatchReceipt): object {
  const retriable = failures.filter((failure) => failure.retriable).length;
  return {
    status: failures.length === 0 ? 'success' : 'partial_success',
    summary: {
      received: accepted + failures.length,
      successful: accepted,
      failed: failures.length,
      retriable,
      non_retriable: failures.length - retriable,
    },
    failed_events: failures,
    commit: commit === null ? null : String(commit),
    duplicates,
    warnings,
  };
}
