import type { Express, Request, Response } from 'express';
import { z } from 'zod';
import { type Caller, CodeFlow, hasRole, isLoopback, type Persona, type Sessions } from '#access';
import { VarveError } from '#model';
import { logFor } from '../observe/requests.js';
import type { Services } from '../services.js';
import { readBody } from './body.js';
import { identify, sessionOf } from './identify.js';
import { refusalOf, sendJson } from './respond.js';
import { SESSION_PATHS } from './routes.js';
import { Site } from './site.js';

const MAX_BODY_BYTES = 2 ** 16;
/** It has to fit in a cookie. */
const MAX_RETURN_LENGTH = 2500;
const FLOW_MS = 600_000;
const PROBLEM_MS = 60_000;
const HOME = '/app/';

const signInBody = z.union([z.strictObject({ key: z.string() }), z.strictObject({ persona: z.string() })]);
const beginBody = z.strictObject({ returnTo: z.string() });
const flowCookie = z.object({
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
  returnTo: z.string(),
});

/** How a browser signs in and out. */
export function addSessionRoutes(app: Express, services: Services): void {
  const { oidc, publicUrl } = services.settings;
  const flow = oidc?.client && services.sessions ? new CodeFlow(oidc.issuer, oidc.client, oidc.proxy) : null;
  const handle =
    (step: (visit: Visit) => Promise<void>) =>
    (request: Request, response: Response): Promise<void> => {
      const site = new Site(request, publicUrl);
      response.set({ 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' });
      if (request.method === 'POST') site.requireApp();
      return step(new Visit(services, flow, site, request, response));
    };
  app.get(
    SESSION_PATHS.status,
    handle((visit) => visit.status()),
  );
  app.post(
    SESSION_PATHS.signIn,
    handle((visit) => visit.signIn()),
  );
  app.post(
    SESSION_PATHS.signOut,
    handle((visit) => visit.signOut()),
  );
  app.post(
    SESSION_PATHS.provider,
    handle((visit) => visit.leaveForProvider()),
  );
  app.get(
    SESSION_PATHS.callback,
    handle((visit) => visit.returnFromProvider()),
  );
}

class Visit {
  constructor(
    private readonly services: Services,
    private readonly codeFlow: CodeFlow | null,
    private readonly site: Site,
    private readonly request: Request,
    private readonly response: Response,
  ) {}

  async status(): Promise<void> {
    const { caller, ended } = await this.whoIsHere();
    sendJson(this.response, 200, {
      user: caller?.name ?? null,
      hasSession: caller !== null && sessionOf(this.services, this.request) !== undefined,
      ended,
      problem: this.site.takeCookie(this.response, 'problem') ?? null,
      provider: this.codeFlow?.providerName ?? null,
      personas: this.personasFor(caller),
    });
  }

  async signIn(): Promise<void> {
    const body = await this.body(signInBody, 'a key or a persona');
    if ('key' in body) {
      await this.keep(
        await this.attempt((fromMemory) => this.sessions.startWithKey(body.key, { fromMemory })),
      );
    } else if (this.personasFor((await this.whoIsHere()).caller).length > 0) {
      await this.keep(await this.sessions.startAs(body.persona));
    } else throw new VarveError('FORBIDDEN', 'This server offers you no personas. Sign in with a key.');
    this.response.sendStatus(204);
  }

  async signOut(): Promise<void> {
    const secret = this.site.cookie('session');
    // The cookie stays if this fails, so that the user is not told of a sign-out that did not happen.
    if (secret !== undefined) await this.sessions.end(secret);
    this.site.takeCookie(this.response, 'session');
    this.response.sendStatus(204);
  }

  async leaveForProvider(): Promise<void> {
    const { returnTo } = await this.body(beginBody, 'returnTo');
    const { url, challenge } = await this.flow.begin(this.site.origin + SESSION_PATHS.callback);
    const held = { ...challenge, returnTo: pathInApp(returnTo) };
    this.site.setCookie(this.response, 'flow', JSON.stringify(held), FLOW_MS);
    sendJson(this.response, 200, { url });
  }

  /** A refusal goes back by cookie: in the address, any link could put words on the sign-in page. */
  async returnFromProvider(): Promise<void> {
    const answer = new URL(SESSION_PATHS.callback, this.site.origin);
    answer.search = new URL(this.request.originalUrl, answer).search;
    const held = parsed(flowCookie, this.site.cookie('flow') ?? '');
    try {
      if (held?.state !== answer.searchParams.get('state'))
        throw new VarveError(
          'UNAUTHENTICATED',
          'That sign-in took too long or did not begin here. Try again.',
        );
      this.site.takeCookie(this.response, 'flow');
      await this.keep(
        await this.attempt(async () => this.sessions.startWithToken(await this.flow.finish(answer, held))),
      );
    } catch (error) {
      this.site.setCookie(
        this.response,
        'problem',
        refusalOf(error, logFor(this.services.log, this.response)).message,
        PROBLEM_MS,
      );
    }
    this.response.redirect(303, pathInApp(held?.returnTo ?? HOME));
  }

  private async whoIsHere(): Promise<{ caller: Caller | null; ended: string | null }> {
    try {
      return { caller: await identify(this.services, this.request), ended: null };
    } catch (error) {
      if (!(error instanceof VarveError && error.code === 'UNAUTHENTICATED')) throw error;
      const hadSession = sessionOf(this.services, this.request) !== undefined;
      return { caller: null, ended: hadSession ? error.message : null };
    }
  }

  /**
   * A persona asks for no secret, so it is for someone at the demo's own machine, or who has shown its key. A foreign
   * name that resolves to loopback still shows in the Host.
   */
  private personasFor(caller: Caller | null): readonly Persona[] {
    const { sessions, isLocal } = this.services;
    const { forwarded, via, 'x-forwarded-for': forwardedFor } = this.request.headers;
    const isAtMachine =
      isLocal && isLoopback(new URL(this.site.origin).hostname) && !(forwarded ?? via ?? forwardedFor);
    const hasShownKey = caller && (caller.credential?.kind === 'PERSONA' || hasRole(caller, 'ADMINISTRATOR'));
    return sessions && (isAtMachine || hasShownKey) ? sessions.personas : [];
  }

  private attempt(start: (fromMemory: boolean) => Promise<string>): Promise<string> {
    return this.services.credentials.failures.counting(this.request.socket.remoteAddress ?? '', start);
  }

  /** Every sign-in gets a new secret, and ends the session that it replaces. */
  private async keep(secret: string): Promise<void> {
    const last = this.site.cookie('session');
    if (last !== undefined) await this.sessions.end(last);
    this.site.setCookie(this.response, 'session', secret);
  }

  private async body<T>(shape: z.ZodType<T>, wanted: string): Promise<T> {
    const body = parsed(shape, await readBody(this.request, MAX_BODY_BYTES));
    if (body) return body;
    throw new VarveError('BAD_USER_INPUT', `The body must be a JSON object with ${wanted}.`);
  }

  private get sessions(): Sessions {
    if (this.services.sessions) return this.services.sessions;
    throw new VarveError('NOT_FOUND', 'This server has no sign-in.');
  }

  private get flow(): CodeFlow {
    if (this.codeFlow) return this.codeFlow;
    throw new VarveError('NOT_FOUND', 'This server has no single sign-on (VARVE_OIDC_CLIENT_ID).');
  }
}

/** The parser's own message would quote the text, which may be a key. */
function parsed<T>(shape: z.ZodType<T>, text: string): T | undefined {
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function pathInApp(given: string): string {
  if (!given.startsWith(HOME)) return HOME;
  const { pathname, search, hash } = new URL(given, 'http://localhost');
  const path = pathname + search + hash;
  return path.startsWith(HOME) && JSON.stringify(path).length <= MAX_RETURN_LENGTH ? path : HOME;
}
