import type { IncomingMessage } from 'node:http';
import { namespacesOf } from '#access';
import type { Sender } from '#ingest';
import { VarveError } from '#model';
import type { Services } from '../services.js';
import { authorizeRoute } from './routes.js';

/**
 * Says who is sending to an intake route, or refuses. However often a credential fails, the answer is 401, because a
 * producer's client obeys a 429 by sleeping inside its user's pipeline.
 */
export async function senderOf({ gate }: Services, request: IncomingMessage, path: string): Promise<Sender> {
  const caller = await gate(request).catch((error: unknown) => {
    const isThrottled = error instanceof VarveError && error.code === 'TOO_MANY_FAILURES';
    throw isThrottled ? new VarveError('UNAUTHENTICATED', error.message) : error;
  });
  authorizeRoute(caller, `POST ${path}`);
  return { ...caller, namespaces: namespacesOf(caller, 'PRODUCER') };
}
