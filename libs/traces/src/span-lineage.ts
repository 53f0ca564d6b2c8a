// What the `lineage.*` attributes of a span say.
import { count, type Name, unique, VarveError } from '#model';
import { MAX_DATASETS, maskName, type SpanDataset } from '#openlineage';

export const JOB_ID = 'lineage.job.id';
export const DATASET_KEYS = ['lineage.input.dataset', 'lineage.output.dataset'];

const DEFAULT_NAMESPACE = 'default';
const MAX_REVISIONS = 10_000;
const URI = /^([a-z][\w+.-]*):\/\/([^/]*)\/(.+)$/is;
/** OpenLineage names a dataset of these by an absolute path. */
const FILE_SYSTEMS = /^(?:file|hdfs|viewfs|dbfs)$/i;

/** The span's own attribute, or else its resource's. */
export type Lookup = (key: string) => unknown;

export interface SpanLineage {
  readonly job: Name;
  readonly transformation: string | undefined;
  readonly inputs: readonly SpanDataset[];
  readonly outputs: readonly SpanDataset[];
}

export function lineageIn(attribute: Lookup): SpanLineage {
  const namespace =
    single(attribute, 'lineage.job.namespace') ?? single(attribute, 'service.namespace') ?? DEFAULT_NAMESPACE;
  const name = single(attribute, JOB_ID);
  if (name === undefined) throw refusal(`${JOB_ID} is empty`);
  return {
    job: { namespace, name },
    transformation: single(attribute, 'lineage.transformation.type'),
    inputs: datasetsIn(attribute, 'lineage.input'),
    outputs: datasetsIn(attribute, 'lineage.output'),
  };
}

function datasetsIn(attribute: Lookup, side: string): SpanDataset[] {
  const given = listed(attribute, `${side}.dataset`, MAX_DATASETS);
  const revisions = listed(attribute, `${side}.revision`, MAX_REVISIONS);
  if (given.includes('')) throw refusal(`${side}.dataset has an empty name`);
  const areShared = given.length === 1 || revisions.length <= 1;
  if (!areShared && revisions.length !== given.length) {
    throw refusal(
      `${side}.revision has ${count(revisions.length, 'value')} for ${count(given.length, 'dataset')}: give one for each, or one for all`,
    );
  }
  const namespace = single(attribute, `${side}.namespace`);
  const revisionsOf = new Map(given.map((text): [string, string[]] => [text, areShared ? revisions : []]));
  if (!areShared)
    for (const [index, text] of given.entries()) revisionsOf.get(text)?.push(revisions[index] ?? '');
  return [...revisionsOf].map(([text, own]) => ({
    ...(namespace === undefined ? nameIn(text) : { namespace, name: text }),
    revisions: unique(own).filter((revision) => revision !== ''),
  }));
}

/** A URI is split where OpenLineage's conventions split it, so that spans meet other producers' datasets. */
/** A dataset's value, split as OpenLineage names it. */
export function nameIn(text: string): Name {
  // Masked first, since half of a URI would no longer be known as one.
  const [, scheme, host, path] = URI.exec(maskName(text)) ?? [];
  if (scheme === undefined || path === undefined) return { namespace: DEFAULT_NAMESPACE, name: text };
  return {
    namespace: host || scheme !== 'file' ? `${scheme}://${host ?? ''}` : scheme,
    name: FILE_SYSTEMS.test(scheme) ? `/${path}` : path,
  };
}

function listed(attribute: Lookup, key: string, limit: number): string[] {
  const values: unknown[] = [attribute(key) ?? []].flat();
  if (values.length > limit) throw refusal(`${key} is past the limit of ${limit} values`);
  return values.map((value) => textOf(value, `${key} must be text or a whole number, or a list of them`));
}

function single(attribute: Lookup, key: string): string | undefined {
  return textOf(attribute(key) ?? '', `${key} must be text`) || undefined;
}

function textOf(value: unknown, problem: string): string {
  if (typeof value === 'string' || Number.isSafeInteger(value)) return String(value);
  throw refusal(problem);
}

export const refusal = (message: string): VarveError => new VarveError('BAD_USER_INPUT', message);
