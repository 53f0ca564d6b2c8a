import { codeOf, messageOf, VarveError } from '#model';

export const READ_ONLY = '25006';

/** SQLSTATE classes: connection, resources, lock time-out, operator intervention, system error, read-only. */
export function isTransient(error: unknown): boolean {
  return /^(08|53|55P03|57|58|25006)/.test(codeOf(error) ?? '');
}

export function unavailable(cause: unknown): VarveError {
  const busy = codeOf(cause) === '55P03';
  const reason = busy ? 'other writers are holding it' : messageOf(cause) || codeOf(cause);
  return new VarveError('UNAVAILABLE', `The database is not available: ${reason ?? 'no connection'}`, {
    busy,
  });
}
