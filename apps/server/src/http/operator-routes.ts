import { setTimeout as sleep } from 'node:timers/promises';
import type { Express, Request, Response } from 'express';
import { formatInstant } from '#time';
import { readingsOf } from '../observe/readings.js';
import type { Services } from '../services.js';
import { sendJson } from './respond.js';
import { OPERATOR_PATHS } from './routes.js';

/** As long as intake waits. */
const STORE_WAIT_MS = 3000;
const UNCACHED = { 'cache-control': 'no-store' };

export function addOperatorRoutes(app: Express, services: Services): void {
  const { ledger, metrics } = services;

  // It asks nothing of the store: a restart would not bring a database back.
  app.get(OPERATOR_PATHS.live, (_request, response) => sendJson(response, 200, { status: 'ok' }, UNCACHED));

  app.get([OPERATOR_PATHS.health, OPERATOR_PATHS.ready], async (_request: Request, response: Response) => {
    const store = await Promise.race([
      ledger
        .checkWritable()
        .then(() => ledger.status())
        .catch(() => null),
      sleep(STORE_WAIT_MS, null, { ref: false }),
    ]);
    if (!store) {
      sendJson(response, 503, { status: 'unavailable' }, UNCACHED);
      return;
    }
    const last = store.lastEventReceived === null ? null : formatInstant(store.lastEventReceived);
    sendJson(response, 200, { status: 'ok', last_event_received: last }, UNCACHED);
  });

  app.get(OPERATOR_PATHS.metrics, async (_request, response) => {
    const text = await metrics.render(await readingsOf(services));
    response.writeHead(200, { 'content-type': metrics.contentType, ...UNCACHED }).end(text);
  });
}
