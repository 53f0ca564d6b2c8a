import express, { type Express, type Response } from 'express';
import { packagePath } from '#folder';

const APP_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' blob:; connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";
/** Its editor writes styles into the page. */
const GRAPHIQL_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self' data:; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

function guard(response: Response, policy: string, path: string): void {
  response.set({
    'content-security-policy': policy,
    'x-content-type-options': 'nosniff',
    'cross-origin-opener-policy': 'same-origin',
    // An address holds the names of datasets.
    'referrer-policy': 'same-origin',
    // The name of an asset changes with its content.
    'cache-control': path.endsWith('.html') ? 'no-cache' : 'public, max-age=31536000, immutable',
  });
}

/** The web app and GraphiQL. They hold no data, so they ask for no credential. */
export function servePages(app: Express): void {
  app.get('/', (_request, response) => response.redirect('/app/'));
  app.get('/graphql', (request, response, next) => {
    if (request.headers.accept?.includes('text/html')) response.redirect('/graphiql/');
    else next();
  });
  for (const [name, policy] of Object.entries({ app: APP_POLICY, graphiql: GRAPHIQL_POLICY })) {
    const setHeaders = (response: Response, path: string): void => guard(response, policy, path);
    app.use(`/${name}`, express.static(packagePath('dist/web', name), { setHeaders }));
  }
  // Every view of the app is an address, and all of them are the one page.
  app.use('/app', (request, response, next) => {
    if (request.method !== 'GET' && request.method !== 'HEAD') next();
    else if (request.path.startsWith('/assets/')) response.sendStatus(404);
    else {
      guard(response, APP_POLICY, 'index.html');
      response.sendFile('index.html', { root: packagePath('dist/web/app') });
    }
  });
}
