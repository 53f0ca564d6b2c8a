import {
  type Aspect,
  type AspectValues,
  byText,
  canonicalName,
  type Fact,
  type NodeId,
  type SchemaField,
  type Withdrawal,
} from '#model';
import type { SentField } from './facet-schemas.js';
import type { JobFacets, SentDataset, StatedRunFacets } from './facets.js';
import { isLocalToJob } from './local-names.js';
import type { Names } from './names.js';

type Said = Fact | Withdrawal;

export function jobFacts(job: NodeId, facets: JobFacets, run: StatedRunFacets | null, names: Names): Said[] {
  const parent = (run?.parent ?? run?.parentRun)?.job ?? facets.parent?.job;
  const parentId = parent && names.job(parent);
  const parents: Fact[] =
    parentId && parentId !== job
      ? [{ subject: job, aspect: 'parent', key: '', value: { job: parentId } }]
      : [];
  return [...commonFacts(job, '', facets), ...parents];
}

/** What a job says as a reader is kept apart from what it says as a writer, so neither undoes the other. */
export function datasetFacts(dataset: SentDataset, key: 'read' | 'written', names: Names): Said[] {
  const subject = names.dataset(dataset);
  const { schema, datasetType, symlinks } = dataset.facets;
  const shared = (symlinks?.identifiers ?? []).filter((identifier) => !isLocalToJob(identifier));
  const aliases = shared.flatMap((identifier): Fact[] => {
    const node = names.dataset(identifier);
    const type = identifier.type?.toUpperCase();
    const table = type === 'TABLE' ? node : type === 'LOCATION' ? subject : undefined;
    const secondary = type === 'ALTERNATE_PATH';
    return node === subject
      ? []
      : [
          {
            subject,
            aspect: 'alias',
            key: node,
            value: { node, ...(table && { table }), ...(secondary && { secondary }) },
          },
        ];
  });
  return [
    ...commonFacts(subject, key, dataset.facets),
    // Producers send an empty schema when they do not know it.
    ...say(subject, 'schema', key, schema, ({ fields }) =>
      fields?.length ? { fields: flatten(fields, ''), yields: true as const } : null,
    ),
    ...say(subject, 'type', key, datasetType, (facet) => ({ type: facet.datasetType.toLowerCase() })),
    ...(symlinks === null ? [{ subject, aspect: 'alias' as const, value: null }] : aliases),
  ];
}

function commonFacts(
  subject: NodeId,
  key: string,
  facets: Pick<JobFacets, 'documentation' | 'ownership' | 'tags'>,
): Said[] {
  return [
    ...say(subject, 'description', key, facets.documentation, ({ description }) =>
      description === '' ? null : { description },
    ),
    ...say(subject, 'contacts', key, facets.ownership, ({ owners }) => ({
      contacts: (owners ?? [])
        .map(({ name, type }) => ({ handle: name, ...(type && { role: type }) }))
        .sort((a, b) => byText(a.handle, b.handle)),
    })),
    ...say(subject, 'tags', key, facets.tags, ({ tags }) => ({
      tags: (tags ?? [])
        .map((tag) => ({
          key: tag.key,
          value: tag.value,
          ...(tag.field && { field: canonicalName(tag.field) }),
        }))
        .sort((a, b) => byText(a.key, b.key) || byText(a.value, b.value)),
    })),
  ];
}

/** An absent facet says nothing, and a deleted one withdraws its aspect. */
function say<A extends Aspect, F>(
  subject: NodeId,
  aspect: A,
  key: string,
  facet: F | null | undefined,
  valueOf: (facet: F) => AspectValues[A] | null,
): Said[] {
  if (facet === null) return [{ subject, aspect, value: null }];
  const value = facet === undefined ? null : valueOf(facet);
  return value === null ? [] : [{ subject, aspect, key, value } as Fact];
}

function flatten(fields: readonly SentField[], prefix: string): SchemaField[] {
  return fields.flatMap(({ name, type, description, fields: nested }) => [
    { name: prefix + canonicalName(name), ...(type && { type }), ...(description && { description }) },
    ...flatten(nested ?? [], `${prefix}${canonicalName(name)}.`),
  ]);
}
