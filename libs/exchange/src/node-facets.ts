import { ownersOf, policiesOf, termsOf } from '#governance';
import {
  aliasesOf,
  contactsOf,
  descriptionOf,
  fieldsOf,
  type GraphNode,
  graphNode,
  tagsOf,
  typeOf,
} from '#lineage';
import { facet, nameOf } from './facets.js';

/** The spec's own word for each of Varve's that has one. */
const DATASET_TYPES: Readonly<Record<string, string>> = {
  'file-feed': 'FILE',
  'mainframe-dataset': 'FILE',
  spreadsheet: 'FILE',
};

/** Terms and policies have no facet of their own, so they go as tags. */
async function tagsFor(node: GraphNode): Promise<object[]> {
  const [tags, terms, policies] = await Promise.all([tagsOf(node), termsOf(node), policiesOf(node)]);
  return [
    ...tags.map(({ key, value }) => ({ key, value })),
    ...terms.map(({ name }) => ({ key: 'term', value: name, source: 'VARVE' })),
    // A tag cannot tell its path or mark a doubt, so only what is attached here goes out.
    ...policies
      .filter(({ through }) => through === 'ATTACHED' || through === 'TERM')
      .map(({ policy }) => ({ key: 'policy', value: policy.name, source: 'VARVE' })),
  ].map((tag) => ({ ...tag, field: node.field ?? undefined }));
}

async function commonFacets(
  node: GraphNode,
  kind: 'Job' | 'Dataset',
  parts: readonly GraphNode[],
): Promise<Record<string, object>> {
  const [description, owners, contacts, tags] = await Promise.all([
    descriptionOf(node),
    ownersOf(node, { modeledOnly: true }),
    contactsOf(node),
    Promise.all([node, ...parts].map(tagsFor)).then((lists) => lists.flat()),
  ]);
  const named = [
    ...owners.map(({ party, role }) => ({
      name: `${party.kind === 'person' ? 'user' : 'team'}:${party.id}`,
      type: role.toUpperCase(),
    })),
    ...contacts.map(({ name, role }) => ({ name, type: role ?? undefined })),
  ];
  return {
    ...(description !== null && { documentation: facet(`Documentation${kind}Facet`, { description }) }),
    ...(named.length > 0 && { ownership: facet(`Ownership${kind}Facet`, { owners: named }) }),
    ...(tags.length > 0 && { tags: facet(`Tags${kind}Facet`, { tags }) }),
  };
}

export async function jobFacets(job: GraphNode): Promise<Record<string, object>> {
  const [common, type] = await Promise.all([commonFacets(job, 'Job', []), typeOf(job)]);
  const jobType = { processingType: 'BATCH', integration: 'VARVE', jobType: type?.toUpperCase() };
  return { ...common, ...(type !== null && { jobType: facet('JobTypeJobFacet', jobType) }) };
}

export async function schemaFacet(dataset: GraphNode): Promise<{ schema?: object }> {
  const fields = (await fieldsOf(dataset.view, dataset.ids)).map(({ name, type, description }) => ({
    name,
    type,
    description,
  }));
  return fields.length > 0 ? { schema: facet('SchemaDatasetFacet', { fields }) } : {};
}

export async function datasetFacets(dataset: GraphNode): Promise<Record<string, object>> {
  const { view, names, ids } = dataset;
  const fields = (await fieldsOf(view, ids)).map(({ name }) => graphNode(view, names, name));
  const [common, schema, type] = await Promise.all([
    commonFacets(dataset, 'Dataset', fields),
    schemaFacet(dataset),
    typeOf(dataset),
  ]);
  const identifiers = aliasesOf(dataset).map((alias) => ({
    ...nameOf(alias),
    type: alias.name.startsWith('/') ? 'LOCATION' : 'ALIAS',
  }));
  const standard = type !== null && Object.hasOwn(DATASET_TYPES, type) ? DATASET_TYPES[type] : undefined;
  const datasetType = standard
    ? { datasetType: standard, subType: type?.toUpperCase() }
    : { datasetType: type?.toUpperCase() };
  return {
    ...common,
    ...schema,
    ...(type !== null && { datasetType: facet('DatasetTypeDatasetFacet', datasetType) }),
    ...(identifiers.length > 0 && { symlinks: facet('SymlinksDatasetFacet', { identifiers }) }),
  };
}
