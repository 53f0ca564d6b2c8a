import { VarveError } from './errors.js';

/** As a string in a GraphQL request, this still fits the limit of a body. */
export const MAX_SCAN_CHARACTERS = 24 * 2 ** 20;

export const SOURCE_COMMIT = /^[0-9a-f]{7,64}(-dirty)?$/;

export const scanIsTooLarge = (): VarveError =>
  new VarveError(
    'TOO_LARGE',
    "The scan's result is past the limit of 24 MB. Scan each application under a name of its own, with --jobs.",
  );
