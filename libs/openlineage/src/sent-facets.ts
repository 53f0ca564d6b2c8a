import { isWithin, type Name, type Statement } from '#model';
import { isObject } from './issues.js';
import { parseKeepingDigits } from './json-text.js';

export type SentFacets = Readonly<Record<string, unknown>>;

export interface SentNode extends Name {
  readonly facets: SentFacets;
  /** `inputFacets` or `outputFacets`, which belong to the run alone. */
  readonly runFacets: SentFacets;
}

/** All the facets of an event as they were sent, standard, custom and malformed alike. */
export interface SentEvent {
  readonly run: SentFacets;
  readonly job: SentNode | null;
  readonly inputs: readonly SentNode[];
  /** A DatasetEvent's dataset counts as one. */
  readonly outputs: readonly SentNode[];
}

type Body = Name & Readonly<Record<'facets' | 'inputFacets' | 'outputFacets', unknown>>;

/** These tell what a run read, and nothing of the dataset itself. */
const OF_THE_READING = ['version', 'subset', 'inputStatistics'];

/** For the text of an event that intake has accepted, less what its sender had no right to say of its inputs. */
export function facetsSentIn(text: string, { limitedTo }: Pick<Statement, 'limitedTo'>): SentEvent {
  const sent = facetsOfParsed(parseKeepingDigits(text));
  if (!limitedTo) return sent;
  const kept = (facets: SentFacets): SentFacets =>
    Object.fromEntries(Object.entries(facets).filter(([key]) => OF_THE_READING.includes(key)));
  const inputs = sent.inputs.map((input) =>
    isWithin(limitedTo, input)
      ? input
      : { ...input, facets: kept(input.facets), runFacets: kept(input.runFacets) },
  );
  return { ...sent, inputs };
}

export function facetsOfParsed(event: unknown): SentEvent {
  const { run, job, inputs, outputs, dataset } = event as Partial<
    Record<'run' | 'job' | 'dataset', Body | null> & Record<'inputs' | 'outputs', Body[] | null>
  >;
  const facetsOf = (sent: unknown): SentFacets =>
    isObject(sent) ? Object.fromEntries(Object.entries(sent).filter(([, facet]) => facet !== null)) : {};
  const nodeOf = ({ namespace, name, facets, inputFacets, outputFacets }: Body): SentNode => ({
    namespace,
    name,
    facets: facetsOf(facets),
    runFacets: { ...facetsOf(inputFacets), ...facetsOf(outputFacets) },
  });
  if (!job) return { run: {}, job: null, inputs: [], outputs: dataset ? [nodeOf(dataset)] : [] };
  return {
    run: facetsOf(run?.facets),
    job: nodeOf(job),
    inputs: (inputs ?? []).map(nodeOf),
    outputs: (outputs ?? []).map(nodeOf),
  };
}

export function isDeleted(facet: unknown): boolean {
  return isObject(facet) && facet._deleted === true;
}

/** A text property of a facet, where it has one. */
export function textIn(facet: unknown, key: string): string | null {
  return isObject(facet) && typeof facet[key] === 'string' ? facet[key] : null;
}
