import express, { type Express, type NextFunction, type Request, type Response } from 'express';
import { messageOf, VarveError } from '#model';
import type { Services } from '../services.js';
import { readBody } from './body.js';
import { servePages } from './pages.js';
import { sendError } from './respond.js';
import { authorizeRoute, isOpen, routeOf } from './routes.js';

/** What stands before Nest's routes: the pages, which hold no data, and the credential check for all else. */
export function frontDoor({ gate, guardsEverything, settings, log }: Services): Express {
  const app = express().disable('x-powered-by').disable('etag');
  if (guardsEverything) {
    app.use(async (request, _response, next) => {
      await gate(request);
      next();
    });
  }

  servePages(app);
  app.use(async (request, response, next) => {
    const route = routeOf(request.method, request.path);
    if (!isOpen(route)) {
      const caller = await gate(request);
      authorizeRoute(caller, route);
      response.locals.principal = caller;
    }
    next();
  });

  app.post('/graphql', async (request, _response, next) => {
    request.body = parseJson(await readBody(request, settings.maxBodyBytes));
    next();
  });
  app.use((error: unknown, request: Request, response: Response, next: NextFunction) => {
    if (response.headersSent) next(error);
    else sendError(response, error, log, request.path === '/graphql');
  });
  return app;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new VarveError('BAD_USER_INPUT', `malformed JSON: ${messageOf(error)}`);
  }
}
