import {
  canonicalName,
  type Edges,
  type FieldLink,
  isDataset,
  type Link,
  mergeFieldLinks,
  type Name,
  type NodeId,
  type Transformation,
  unique,
} from '#model';
import type { LineageEnd, LineageSources, SentTransformations } from './facet-schemas.js';
import type { Names } from './names.js';
import type { JobFacets, SentDataset } from './facets.js';
import type { ColumnSources } from './sources.js';

/** The field edges of a `columnLineage` facet, in its old form or its new one. */
export function columnLinks(output: SentDataset, names: Names, sources: ColumnSources): FieldLink[] {
  const { columnLineage } = output.facets;
  if (!columnLineage) return [];
  const to = names.dataset(output);
  const link = (
    input: Name & { field: string },
    into: string | null,
    how: SentTransformations,
  ): FieldLink => {
    const { dataset, field } = sources.resolve(input, input.field);
    const stated = fieldLink(names.dataset(dataset), field, to, into, how);
    // A producer that has no schema passes the star of `SELECT *` on as a field's name.
    return field === '*' ? { ...stated, coarse: [into === '*' ? null : into] } : stated;
  };
  const perField = Object.entries(columnLineage.fields ?? {}).flatMap(([field, entry]) => {
    const { transformationType: type, transformationDescription: description } = entry;
    const masking = type?.toUpperCase() === 'MASKED';
    const direct = type?.toUpperCase() !== 'INDIRECT';
    const subtype = masking || /^(IN)?DIRECT$/i.test(type ?? '') ? null : type;
    const oldForm = [{ type: direct ? 'DIRECT' : 'INDIRECT', subtype, description, masking }];
    const into = sources.resolve(output, field).field;
    return entry.inputFields.map((input) => {
      const how = input.transformations?.length ? input.transformations : oldForm;
      return link(input, into, how);
    });
  });
  const wide = (columnLineage.dataset ?? []).map((input) => link(input, null, input.transformations));
  // What lies behind a source that is no dataset may be any field of any input.
  const coarse = (output.untraced ?? []).map((field) => sources.resolve(output, field).field);
  const links = [...perField, ...wide];
  const read = coarse.length > 0 ? unique(links.map(({ from }) => from)) : [];
  return [...links, ...read.map((from) => ({ from, to, mappings: [], coarse }))];
}

/** The edges of a `lineage` facet. `job` is the event's own, which a DatasetEvent lacks. */
export function exactEdges(
  entries: readonly (LineageEnd & LineageSources)[],
  job: NodeId | null,
  names: Names,
): Edges {
  const idOf = ({ type, namespace, name }: LineageEnd): NodeId | null => {
    if (namespace == null || name == null) return job;
    return type === 'DATASET' ? names.dataset({ namespace, name }) : names.job({ namespace, name });
  };
  const links: Link[] = [];
  const fields: FieldLink[] = [];
  for (const entry of entries) {
    const to = idOf(entry);
    if (to === null) continue;
    const sources = [
      ...(entry.inputs ?? []).map((input) => ({ input, field: null })),
      ...Object.entries(entry.fields ?? {}).flatMap(([field, { inputs }]) =>
        inputs.map((input) => ({ input, field })),
      ),
    ];
    const from: NodeId[] = [];
    for (const { input, field } of sources) {
      const source = idOf(input);
      if (source === null) continue;
      from.push(source);
      if (input.field != null && isDataset(source) && isDataset(to)) {
        fields.push(fieldLink(source, input.field, to, field, input.transformations));
      }
    }
    // A target with no source is still written by the job.
    if (from.length === 0 && job !== null && to !== job) from.push(job);
    links.push({ from, to: [to] });
  }
  return { links, fields: mergeFieldLinks(fields) };
}

/** A scan's sure or provisional edges, with its marks on the fields that it could not follow. */
export function withCoarse(
  edges: Edges,
  scan: JobFacets['varve_scan'],
  provisional: boolean,
  names: Names,
): Edges {
  const marks = (scan?.edges ?? []).flatMap(({ from, to, coarse, provisional: own }) =>
    from && to && own === provisional && coarse.length > 0
      ? { from: names.dataset(from), to: names.dataset(to), mappings: [], coarse }
      : [],
  );
  return marks.length > 0 ? { ...edges, fields: mergeFieldLinks([...edges.fields, ...marks]) } : edges;
}

function fieldLink(
  from: NodeId,
  fromField: string,
  to: NodeId,
  toField: string | null,
  sent: SentTransformations,
): FieldLink {
  // With nothing said, a column's source gives it its value, and a source of the whole dataset only shapes it.
  const how = sent?.length ? sent.map(transformationOf) : [{ direct: toField !== null }];
  return {
    from,
    to,
    mappings: [{ from: canonicalName(fromField), to: toField && canonicalName(toField), how }],
  };
}

const DATE_LITERAL = /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?|\b20\d\d[01]\d[0-3]\d\b/g;

function transformationOf(sent: NonNullable<SentTransformations>[number]): Transformation {
  return {
    direct: sent.type.toUpperCase() !== 'INDIRECT',
    ...(sent.subtype && { subtype: sent.subtype }),
    ...(sent.masking && { masking: true }),
    // A run's date in an expression would make each run a new version of the flow.
    ...(sent.description && { description: sent.description.replace(DATE_LITERAL, '<date>') }),
  };
}
