import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { codeOf, type ErrorCode, messageOf, VarveError } from '#model';
import { Calendar } from '#time';

interface Answer {
  readonly code?: ErrorCode;
  readonly message?: string;
  readonly data?: unknown;
  readonly errors?: readonly { message: string; extensions?: { code?: ErrorCode } }[];
}

/** A client of one server. It uses `node:http`, since `fetch` refuses some ports and gives up on long work. */
export class Api {
  constructor(
    private readonly url: string,
    private readonly key: string | null,
  ) {}

  async graphql<Data>(query: string, variables: object = {}): Promise<Data> {
    return (await this.post<Answer>('/graphql', JSON.stringify({ query, variables }))).data as Data;
  }

  /** The server's, so that a day is shown as the day that it would be read as. */
  async calendar(): Promise<Calendar> {
    const { store } = await this.graphql<{ store: { timeZone: string } }>('{ store { timeZone } }');
    return new Calendar(store.timeZone);
  }

  /** Throws the server's refusal as it would have been thrown there. */
  async post<Result>(path: string, body: string): Promise<Result> {
    const { status, text } = await this.send(path, body).catch((error: unknown) => {
      throw new VarveError(
        'UNAVAILABLE',
        `Cannot reach ${new URL(this.url).origin}: ${messageOf(error) || (codeOf(error) ?? '')}`,
      );
    });
    const answer = parseAnswer(text);
    const [error] = answer?.errors ?? [];
    if (answer && status < 300 && !error) return answer as Result;
    const code = error?.extensions?.code ?? answer?.code ?? CODES[status] ?? 'BAD_USER_INPUT';
    const message =
      error?.message ?? answer?.message ?? `The server answered ${status} in a form that is not Varve's.`;
    const hint = code === 'UNAUTHENTICATED' ? ' Set VARVE_API_KEY to a key of this server.' : '';
    throw new VarveError(code, message + hint, error?.extensions);
  }

  private send(path: string, body: string): Promise<{ status: number; text: string }> {
    const url = this.url.replace(/\/+$/, '') + path;
    const headers = {
      'content-type': 'application/json',
      ...(this.key && { authorization: `Bearer ${this.key}` }),
    };
    return new Promise((resolve, reject) => {
      const request = (url.startsWith('https:') ? httpsRequest : httpRequest)(url, {
        method: 'POST',
        headers,
      });
      request.on('error', reject).on('response', (response) => {
        readText(response).then((text) => resolve({ status: response.statusCode ?? 0, text }), reject);
      });
      request.end(body);
    });
  }
}

/** For answers from a proxy. */
const CODES: Readonly<Record<number, ErrorCode>> = {
  413: 'TOO_LARGE',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
  504: 'UNAVAILABLE',
};

function parseAnswer(text: string): Answer | null {
  try {
    return JSON.parse(text) as Answer | null;
  } catch {
    return null;
  }
}
