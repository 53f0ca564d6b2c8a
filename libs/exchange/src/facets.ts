import type { Name, Transformation } from '#model';

export const PRODUCER = 'urn:varve';
const SPEC = 'https://openlineage.io/spec';

export const eventSchema = (kind: 'JobEvent' | 'DatasetEvent'): string =>
  `${SPEC}/2-0-2/OpenLineage.json#/$defs/${kind}`;

const VERSIONS = {
  ColumnLineageDatasetFacet: '1-2-0',
  DatasetTypeDatasetFacet: '1-0-1',
  DocumentationDatasetFacet: '1-1-0',
  DocumentationJobFacet: '1-1-0',
  JobTypeJobFacet: '2-0-4',
  LineageDatasetFacet: '1-0-0',
  LineageJobFacet: '1-0-0',
  OwnershipDatasetFacet: '1-0-1',
  OwnershipJobFacet: '1-0-1',
  SchemaDatasetFacet: '1-2-0',
  SymlinksDatasetFacet: '1-0-1',
  TagsDatasetFacet: '1-0-0',
  TagsJobFacet: '1-0-0',
};

export function facet(schema: keyof typeof VERSIONS, body: object): object {
  const file = schema.startsWith('Lineage') ? 'LineageFacet' : schema;
  return {
    _producer: PRODUCER,
    _schemaURL: `${SPEC}/facets/${VERSIONS[schema]}/${file}.json#/$defs/${schema}`,
    ...body,
  };
}

export const nameOf = ({ namespace, name }: Name): Name => ({ namespace, name });

export function transformationsOf(how: readonly Transformation[]): object[] {
  return how.map(({ direct, subtype, description, masking }) => ({
    type: direct ? 'DIRECT' : 'INDIRECT',
    subtype,
    description,
    masking: masking ?? false,
  }));
}
