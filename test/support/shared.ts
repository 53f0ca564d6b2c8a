import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** The public OpenLineage samples, which are kept beside the checkout and not in it. */
export const PUBLIC = resolve('../shared/openlineage/public');

export const describeWithPublicFiles = existsSync(PUBLIC) ? describe : describe.skip;

/** The public RFC 6962 proof vectors, likewise. */
export const MERKLE = resolve('../shared/merkle');

export const describeWithMerkleVectors = existsSync(MERKLE) ? describe : describe.skip;
