import type { Request } from 'express';
import type { Caller } from '#access';
import { VarveError } from '#model';
import type { Services } from '../services.js';
import { APP_HEADER, Site } from './site.js';

/** The secret of the request's session. A bearer credential goes before it. */
export function sessionOf({ sessions, settings }: Services, request: Request): string | undefined {
  const { authorization = '', cookie } = request.headers;
  if (!sessions || !cookie || /^\s*Bearer\b/i.test(authorization)) return undefined;
  return new Site(request, settings.publicUrl).cookie('session');
}

/** As the gate, but it also takes a session. Intake asks the gate alone. */
export async function identify(services: Services, request: Request): Promise<Caller> {
  const { gate, sessions, settings } = services;
  const secret = sessionOf(services, request);
  if (!sessions || secret === undefined) return gate(request);
  new Site(request, settings.publicUrl).requireApp();
  return sessions.callerOf(secret);
}

/** Tabs share the cookie, and one that still shows the last user must not act as the next. */
export function requireShownUser(services: Services, request: Request, caller: Caller): void {
  const shown = request.get(APP_HEADER);
  if (shown === undefined || sessionOf(services, request) === undefined) return;
  if (shown !== encodeURIComponent(caller.name))
    throw new VarveError('UNAUTHENTICATED', 'Someone else has since signed in with this browser.');
}
