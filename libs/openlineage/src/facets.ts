import type { z } from 'zod';
import type { Name } from '#model';
import type { DATASET_FACETS, JOB_FACETS, RUN_FACETS } from './facet-schemas.js';
import { describeIssue, FIRST_FAULT, isObject } from './issues.js';

type Schemas = Readonly<Record<string, z.ZodType>>;

/** The well-formed standard facets of one entity. Null marks one that is `_deleted`. */
export type Facets<S extends Schemas> = { [K in keyof S]?: z.infer<S[K]> | null };

export type RunFacets = Facets<typeof RUN_FACETS>;
/** Those that a statement is made from. */
export type StatedRunFacets = Pick<RunFacets, 'parent' | 'parentRun' | 'extractionError'>;
export type JobFacets = Facets<typeof JOB_FACETS>;

/** The standard facets of a dataset that change from run to run, and are no part of a statement. */
export const PER_RUN_FACETS = ['version', 'dataQualityMetrics', 'dataQualityAssertions'] as const;

export interface SentDataset extends Name {
  readonly facets: Omit<Facets<typeof DATASET_FACETS>, (typeof PER_RUN_FACETS)[number]>;
  /** Of all its facets, custom and malformed ones too. */
  readonly facetKeys: readonly string[];
  /** The fields of an output whose column lineage had a source that is no dataset. */
  readonly untraced?: readonly string[];
}

export function facetKeysOf(sent: unknown): string[] {
  return isObject(sent) ? Object.keys(sent).filter((key) => sent[key] !== null) : [];
}

const MAX_WARNINGS = 20;

/** A malformed facet is left out and added to the warnings. It stays in the stored event. */
export function readFacets<S extends Schemas>(
  sent: unknown,
  schemas: S,
  path: string,
  warnings: string[],
): Facets<S> {
  const facets: Record<string, unknown> = {};
  const warn = (problem: string): void => {
    if (warnings.length < MAX_WARNINGS) warnings.push(`${problem}; the facet is kept but not used`);
  };
  if (!isObject(sent)) {
    if (sent != null) warn(`${path} must be an object`);
    return {};
  }
  for (const [key, facet] of Object.entries(sent)) {
    if (facet === null) continue;
    const schema = Object.hasOwn(schemas, key) ? schemas[key] : undefined;
    if (!isObject(facet)) warn(`${path}.${key.slice(0, 100)} must be an object`);
    else if (!schema) continue;
    else if (facet._deleted === true) facets[key] = null;
    else {
      const result = schema.safeParse(facet, FIRST_FAULT);
      if (result.success) facets[key] = result.data;
      else warn(describeIssue(result.error, facet, `${path}.${key}`));
    }
  }
  return facets as Facets<S>;
}
