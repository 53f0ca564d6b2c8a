import {
  type CitedFile,
  type CitedLine,
  getOrCreate,
  groupBy,
  mustGet,
  type Name,
  sortedUnique,
  uniqueBy,
} from '#model';
import type { Citation } from './members/cards.js';
import type { Scan, ScannedDataset, ScannedEdge } from './result.js';
import { isDirect } from './steps/effect.js';

export interface ScanHeading {
  /** The name of the scan, whose earlier claims this one replaces. */
  readonly model: string;
  readonly validFrom: string;
  readonly reason?: string;
}

/** A model document, and where in the source each part of it was read. Its only source text is in its calculations. */
export interface ScanDocument {
  readonly data: object;
  readonly citing: { readonly files: CitedFile[]; readonly lines: Record<string, CitedLine[]> };
}

const keyOf = ({ namespace, name }: Name): string => JSON.stringify([namespace, name]);

export function documentOf(scan: Scan, heading: ScanHeading, sourceCommit?: string): ScanDocument {
  const citing: ScanDocument['citing'] = { files: [], lines: {} };
  const indexes = new Map<string, number>();
  const cite = (path: string, citations: readonly Citation[]): void => {
    citing.lines[path] = citations.map(({ file, line }) => [
      getOrCreate(
        indexes,
        file,
        () => citing.files.push({ fileName: file, digest: mustGet(scan.digests, file), sourceCommit }) - 1,
      ),
      line,
    ]);
  };

  const own = uniqueBy(scan.datasets, keyOf);
  const handles = new Map(own.map((dataset, index) => [keyOf(dataset), `d${index}`]));
  const handleOf = (name: Name): string => mustGet(handles, keyOf(name));
  const datasetEntry = (
    { namespace, name, type, fields, aliases, at }: ScannedDataset,
    index: number,
  ): object => {
    const path = `datasets[${index}]`;
    cite(path, [at]);
    for (const [place, field] of fields.entries()) cite(`${path}.fields[${place}]`, [field.at]);
    for (const [place, alias] of aliases.entries()) cite(`${path}.sameAs[${place}]`, [alias.at]);
    return {
      ...{ id: handleOf({ namespace, name }), namespace, name, type },
      fields: fields.map(({ at: line, ...field }) => field),
      sameAs: aliases.map((alias) => ({ dataset: { namespace, name: alias.name } })),
    };
  };

  const jobs: object[] = [];
  // An entry links all its inputs to all its outputs, so each edge has one of its own.
  const edgeEntry = ({ from, to, provisional, fields, coarse, at }: ScannedEdge): object => {
    const path = `jobs[${jobs.length}]`;
    cite(path, at);
    const [source, target] = [from && handleOf(from), to && handleOf(to)];
    const ends = {
      ...(source && { inputs: [source] }),
      ...(target && { outputs: [target] }),
      ...(provisional && { provisional }),
    };
    if (!source || !target) return ends;
    const place = (field: string | null): string => (field === null ? target : `${target}.${field}`);
    const alike = groupBy(fields, (edge) => JSON.stringify([edge.to, edge.kind, edge.rule, edge.at]));
    const mappings = [...alike.values()].flatMap(([first, ...others], index) => {
      if (!first) return [];
      cite(`${path}.mappings[${index}]`, first.at);
      const sources = [first, ...others].map((edge) => `${source}.${edge.from}`);
      return {
        from: sources,
        to: place(first.to),
        rule: first.rule,
        subtype: first.kind,
        ...(!isDirect(first.kind) && { direct: false }),
      };
    });
    return {
      ...ends,
      mappings,
      ...(coarse.length > 0 && { coarse: coarse.map((field) => ({ from: source, to: place(field) })) }),
    };
  };
  for (const [name, same] of groupBy(scan.jobs, (job) => job.name)) {
    const namespace = same[0]?.namespace;
    const members = sortedUnique(same.map(({ member }) => member));
    const description = members.join() === name ? undefined : `JCL member ${members.join(', ')}`;
    cite(
      `jobs[${jobs.length}]`,
      same.map(({ at }) => at),
    );
    const calculations = same
      .flatMap(({ formulas }) => formulas)
      .map(({ to, field, expression }) => ({
        to: field === null ? handleOf(to) : `${handleOf(to)}.${field}`,
        expression,
      }));
    jobs.push({ namespace, name, type: 'mainframe-job', calculations, description });
    for (const edge of same.flatMap(({ edges }) => edges)) jobs.push({ namespace, name, ...edgeEntry(edge) });
  }
  const datasets = own.map(datasetEntry);
  for (const { on, isOnJob, at, ...blindSpot } of scan.blindSpots) {
    const entries = isOnJob ? jobs : datasets;
    cite(`${isOnJob ? 'jobs' : 'datasets'}[${entries.length}]`, [at]);
    entries.push({ ...on, blindSpots: [blindSpot] });
  }
  return { data: { ...heading, datasets, jobs }, citing };
}
