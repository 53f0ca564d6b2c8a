import type { Dispatcher } from 'undici';
import { codeOf } from '#model';
import { MILLISECOND, SECOND } from '#time';
import { type Failure, noAnswer } from './failure.js';
import type { Secrets } from './secrets-key.js';

/** A receiver that is only slow has the message already, so to give up on it early is to send that twice. */
const ANSWER_MS = 120_000;
const REFUSALS = [400, 413, 415, 422];
/** These speak of the address, the login or the load. Any other may be about one message, as a firewall's 403 is. */
const OUTAGES = [401, 405, 407, 410, 429, 503];
const BROKEN_CONNECTIONS = ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'];

export interface HttpFailure extends Failure {
  readonly status?: number;
}

/** Connections to one target, for one spell of deliveries. It follows no redirect. */
export class HttpLine {
  private dispatcher: Promise<Dispatcher> | null = null;

  constructor(
    private readonly secrets: Secrets,
    private readonly cutOff: AbortSignal,
  ) {}

  /** With no body it is a GET. Null once the receiver has taken it. */
  async send(
    body: string | null,
    headers: Readonly<Record<string, string>> = {},
  ): Promise<HttpFailure | null> {
    const timeout = AbortSignal.timeout(ANSWER_MS);
    try {
      const { origin, pathname, search, username, password } = new URL(this.secrets.url);
      const login = Buffer.from(`${decodeURIComponent(username)}:${decodeURIComponent(password)}`);
      const dispatcher = await (this.dispatcher ??= this.connect());
      const answer = await dispatcher.request({
        origin,
        path: pathname + search,
        method: body === null ? 'GET' : 'POST',
        body,
        headers: {
          'user-agent': 'Varve',
          ...(body !== null && { 'content-type': 'application/json' }),
          ...(username && { authorization: `Basic ${login.toString('base64')}` }),
          ...headers,
        },
        signal: AbortSignal.any([timeout, this.cutOff]),
      });
      await answer.body.dump().catch(() => undefined);
      return answer.statusCode < 300 ? null : failureOf(answer);
    } catch (error) {
      if (this.cutOff.aborted) return { error: 'No answer in time', kind: 'unavailable' };
      if (timeout.aborted) return { error: `No answer in ${ANSWER_MS / 1000} s`, kind: 'unclear' };
      const isBroken = BROKEN_CONNECTIONS.includes(codeOf(error) ?? '');
      return { error: noAnswer(error), kind: isBroken ? 'unclear' : 'unavailable' };
    }
  }

  async close(): Promise<void> {
    await this.dispatcher?.then((dispatcher) => dispatcher.destroy()).catch(() => undefined);
  }

  private async connect(): Promise<Dispatcher> {
    const { Agent, ProxyAgent } = await import('undici');
    return this.secrets.proxy ? new ProxyAgent(this.secrets.proxy) : new Agent();
  }
}

function failureOf({ statusCode: status, headers }: Dispatcher.ResponseData): HttpFailure {
  const error = `HTTP ${status}${status < 400 ? ': a redirect, which is not followed' : ''}`;
  if (REFUSALS.includes(status)) return { status, error, kind: 'refused' };
  const retryAfter = pauseIn(String(headers['retry-after']));
  if (retryAfter > 0) return { status, error, kind: 'unavailable', retryAfter };
  const isOutage = status < 400 || OUTAGES.includes(status);
  return { status, error, kind: isOutage ? 'unavailable' : 'unclear' };
}

/** `Retry-After` holds seconds or a date. */
function pauseIn(header: string): number {
  return /^\d+$/.test(header) ? Number(header) * SECOND : (Date.parse(header) - Date.now()) * MILLISECOND;
}
