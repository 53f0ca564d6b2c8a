import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import addFormats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { PUBLIC } from './shared.js';

const read = (...path: string[]) => JSON.parse(readFileSync(join(PUBLIC, 'spec', ...path), 'utf8'));

/** Checks events against the spec's own schemas, each standard facet against the one for its place. */
export function specValidator() {
  const ajv = new Ajv2020({ strict: false });
  addFormats(ajv);
  const core = read('OpenLineage.json');
  ajv.addSchema(core);
  const facetSchemas = new Map<string, string>();
  for (const schema of readdirSync(join(PUBLIC, 'spec/facets')).map((file) => read('facets', file))) {
    ajv.addSchema(schema);
    for (const [name, definition] of Object.entries<{ allOf?: { $ref?: string }[] }>(schema.$defs)) {
      const place = definition.allOf?.[0].$ref?.split('/').at(-1);
      facetSchemas.set(`${place} ${Object.keys(schema.properties)[0]}`, `${schema.$id}#/$defs/${name}`);
    }
  }
  return (event): string[] => {
    const check = (id: string | undefined, value: unknown) =>
      id && !ajv.validate(id, value) ? [ajv.errorsText()] : [];
    const datasets = [...(event.inputs ?? []), ...(event.outputs ?? []), event.dataset];
    const places = [
      ['RunFacet', event.run?.facets],
      ['JobFacet', event.job?.facets],
      ...datasets.map((dataset) => ['DatasetFacet', dataset?.facets]),
      ...(event.inputs ?? []).map((input) => ['InputDatasetFacet', input.inputFacets]),
      ...(event.outputs ?? []).map((output) => ['OutputDatasetFacet', output.outputFacets]),
    ];
    return [
      ...check(core.$id, event),
      ...places.flatMap(([place, facets]) =>
        Object.entries(facets ?? {}).flatMap(([key, value]) =>
          check(facetSchemas.get(`${place} ${key}`), value),
        ),
      ),
    ];
  };
}
