import express, { type Express, type NextFunction, type Request, type Response } from 'express';
import { packagePath } from '#folder';
import { messageOf, VarveError } from '#model';
import type { Services } from '../services.js';
import { readBody } from './body.js';
import { sendError } from './respond.js';

const PAGE_HEADERS = {
  'content-security-policy':
    "default-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self' data:; img-src 'self' data:; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
};

/** What stands before Nest's routes: the pages, which hold no data, and the credential check for all else. */
export function frontDoor({ gate, guardsEverything, settings, log }: Services): Express {
  const app = express().disable('x-powered-by').disable('etag');
  const admit = async (request: Request, response: Response, next: NextFunction): Promise<void> => {
    response.locals.principal = await gate(request.headers);
    next();
  };
  if (guardsEverything) app.use(admit);

  app.get(['/', '/graphql'], (request, response, next) => {
    if (request.path === '/' || request.headers.accept?.includes('text/html'))
      response.redirect('/graphiql/');
    else next();
  });
  app.use(
    '/graphiql',
    express.static(packagePath('dist/web'), { setHeaders: (response) => response.set(PAGE_HEADERS) }),
  );
  app.use((request, response, next) =>
    request.path === '/health' ? next() : admit(request, response, next),
  );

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
