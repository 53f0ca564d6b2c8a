import type { TypedDocumentString } from '../generated/graphql.js';

/** A refusal of the server's, or the failure to reach it. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly code: string,
    readonly details: Readonly<Record<string, unknown>> = {},
  ) {
    super(message);
  }
}

interface Answer {
  readonly data?: unknown;
  readonly errors?: readonly { message: string; extensions?: { code?: string } }[];
  readonly code?: string;
  readonly message?: string;
}

/** Any call to this server. An answer that is no success is thrown. */
export async function send(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(path, init).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new ApiError('The server cannot be reached.', 'UNAVAILABLE');
  });
  if (response.ok) return response;
  const answer = (await response.json().catch(() => ({}))) as Answer;
  throw refusalIn(answer) ?? new ApiError(`The server answered ${response.status}.`, 'UNAVAILABLE');
}

export async function request<Data, Variables>(
  document: TypedDocumentString<Data, Variables>,
  variables: Variables,
  signal?: AbortSignal,
): Promise<Data> {
  const body = JSON.stringify({ query: document.toString(), variables });
  const response = await send('/graphql', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
    signal,
  });
  const answer = (await response.json()) as Answer;
  // Part of an answer could pass for all of it.
  const refusal = refusalIn(answer);
  if (refusal) throw refusal;
  return answer.data as Data;
}

function refusalIn({ errors: [error] = [], code, message }: Answer): ApiError | null {
  if (error)
    return new ApiError(error.message, error.extensions?.code ?? 'INTERNAL_SERVER_ERROR', error.extensions);
  return code !== undefined && message !== undefined ? new ApiError(message, code) : null;
}
