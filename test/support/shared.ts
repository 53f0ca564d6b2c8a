import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** The public OpenLineage samples, which are kept beside the checkout and not in it. */
export const PUBLIC = resolve('../shared/openlineage/public');

export const describeWithPublicFiles = existsSync(PUBLIC) ? describe : describe.skip;
