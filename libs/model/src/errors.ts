export type ErrorCode =
  | 'BAD_USER_INPUT'
  | 'NOT_FOUND'
  | 'AMBIGUOUS_NAME'
  | 'INVALID_MODEL'
  | 'CORRECTION_REQUIRED'
  | 'CONFLICT'
  | 'TOO_LARGE'
  | 'UNSUPPORTED_ENCODING'
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'TOO_MANY_FAILURES'
  | 'UNAVAILABLE'
  | 'STORE_LOCKED'
  | 'STORE_INCOMPATIBLE';

/** A refusal that the user can act on. Anything else that is thrown is a fault of Varve's. */
export class VarveError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Readonly<Record<string, unknown>> = {},
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'message' in error
    ? String(error.message)
    : String(error);
}

/** The code of a system, driver or Varve error. */
export function codeOf(error: unknown): string | undefined {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : undefined;
}
