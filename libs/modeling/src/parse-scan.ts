import { z } from 'zod';
import {
  MAX_NAME_LENGTH,
  MAX_SCAN_CHARACTERS,
  messageOf,
  scanIsTooLarge,
  SOURCE_COMMIT,
  VarveError,
} from '#model';
import type { ModelSource } from './parse.js';
import { formatPath, type Path } from './problems.js';

const file = z.strictObject({
  fileName: z.string().min(1).max(MAX_NAME_LENGTH),
  digest: z.string().regex(/^[0-9a-f]{64}$/),
  sourceCommit: z.string().regex(SOURCE_COMMIT).optional(),
});
const scanSchema = z.strictObject({
  data: z.unknown(),
  citing: z.strictObject({
    files: z.array(file),
    lines: z.record(z.string(), z.array(z.tuple([z.int32().min(0), z.int32().min(1)]))),
  }),
});

/** Reads what `varve scan` sends: a model, and the file and line of each of its parts. */
export function parseScan(text: string): ModelSource {
  if (text.length > MAX_SCAN_CHARACTERS) throw scanIsTooLarge();
  const { data: scan, error } = scanSchema.safeParse(jsonOf(text));
  if (error) throw malformed((error.issues[0]?.path ?? []) as Path, error.issues[0]?.message ?? '');
  for (const [path, lines] of Object.entries(scan.citing.lines)) {
    if (lines.some(([index]) => index >= scan.citing.files.length))
      throw malformed(['citing', 'lines', path], 'it cites a file that is not listed');
  }
  return scan;
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw malformed([], messageOf(error));
  }
}

const malformed = (path: Path, message: string): VarveError =>
  new VarveError('BAD_USER_INPUT', `${formatPath(['scan', ...path])}: ${message}`);
