import * as http from 'node:http';
import * as https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { check } from './check.js';

interface Reply {
  readonly status: number;
  readonly text: string;
}

const SILENCE_MS = 120_000;
const RETRY = { times: 5, afterMs: 1000 };

export const excerpt = (text: string): string => text.slice(0, 500);

/** Kept-alive connections to one server. */
export class Connections {
  /** Requests that were answered 503 and sent again. Their wait counts in the figures. */
  retries = 0;
  private readonly protocol: typeof http | typeof https;
  private readonly agent: http.Agent;

  constructor(
    private readonly url: string,
    private readonly key: string | undefined,
    private readonly signal: AbortSignal,
  ) {
    this.protocol = url.startsWith('https:') ? https : http;
    // With a time-out of its own, the agent drops an idle connection before the server does.
    this.agent = new this.protocol.Agent({ keepAlive: true, timeout: SILENCE_MS });
    // One listener for all requests, which costs less than one each.
    signal.addEventListener('abort', this.close);
  }

  /** A POST, or with no body a GET. Gives the text of a 2xx. */
  async ask(path: string, body?: string): Promise<string> {
    for (let attempt = 0; ; attempt++) {
      this.signal.throwIfAborted();
      const { status, text } = await this.exchange(path, body);
      if (status >= 200 && status < 300) return text;
      check(status === 503 && attempt < RETRY.times, `${path} answered ${status}: ${excerpt(text)}`);
      this.retries++;
      await sleep(RETRY.afterMs);
    }
  }

  readonly close = (): void => {
    this.signal.removeEventListener('abort', this.close);
    this.agent.destroy();
  };

  private exchange(path: string, body: string | undefined): Promise<Reply> {
    const headers = {
      ...(this.key && { authorization: `Bearer ${this.key}` }),
      'content-type': 'application/json',
    };
    const options = { method: body === undefined ? 'GET' : 'POST', agent: this.agent, headers };
    return new Promise((resolve, reject) => {
      const outgoing = this.protocol.request(this.url + path, options, (response) => {
        const chunks: Buffer[] = [];
        response
          .on('data', (chunk: Buffer) => chunks.push(chunk))
          .on('end', () =>
            resolve({ status: response.statusCode ?? 0, text: Buffer.concat(chunks).toString() }),
          )
          .on('error', reject);
      });
      // A socket that is used again would keep the shorter time-out that it had while idle.
      outgoing
        .setTimeout(SILENCE_MS)
        .on('timeout', () => outgoing.destroy(new Error(`${path} was silent for ${SILENCE_MS / 1000} s.`)))
        .on('error', reject)
        .end(body);
    });
  }
}
