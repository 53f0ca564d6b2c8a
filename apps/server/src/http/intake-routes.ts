import type { IncomingMessage, ServerResponse } from 'node:http';
import type { BatchReceipt, Place } from '#ingest';
import { VarveError } from '#model';
import { splitBatch } from '#openlineage';
import type { Services } from '../services.js';
import { Share } from './body-budget.js';
import { readBody } from './body.js';
import { recordRejects } from './record-rejects.js';
import { sendError, sendJson } from './respond.js';
import { INTAKE_PATHS } from './routes.js';
import { senderOf } from './sender.js';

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
  const { intake, metrics, settings } = services;
  const place: Place = { transport: 'HTTP', route: isBatch ? INTAKE_PATHS.batch : INTAKE_PATHS.single };
  const sender = await senderOf(services, request, place.route);
  let body: string | null = null;
  let sent = 1;
  // A batch is worked on even after its sender has left.
  const share = new Share();
  try {
    body = await readBody(request, settings.maxBodyBytes, share);
    if (isBatch) {
      const texts = splitBatch(body);
      sent = texts.length;
      const receipt = await intake.acceptAll(texts, sender);
      const refused = receipt.failures
        .filter(({ retriable }) => !retriable)
        .map(({ index, reason }) => ({ place, sender, reason, body: texts[index] ?? null }));
      const deferred = receipt.failures.length - refused.length;
      metrics.noteEvents('http', { accepted: receipt.accepted, refused: refused.length, deferred });
      await recordRejects(services, refused);
      sendJson(response, 200, reportOf(receipt));
    } else {
      const { commit, duplicate, warnings } = await intake.accept(body, sender);
      metrics.noteEvents('http', { accepted: 1 });
      sendJson(response, 201, { commit: String(commit), duplicate, warnings });
    }
  } catch (error) {
    // What the sender is told to send again is no reject.
    if (error instanceof VarveError && error.code !== 'UNAVAILABLE') {
      await recordRejects(services, [{ place, sender, reason: error.message, body }]);
      metrics.noteEvents('http', { refused: sent });
    } else metrics.noteEvents('http', { deferred: sent });
    throw error;
  } finally {
    share.release();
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
