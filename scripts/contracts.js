// Writes the GraphQL schema and the model file's JSON Schema from the code, or with --check compares them.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { modelJsonSchema } from '#modeling';
import { printGraphqlSchema } from '#server';

const contracts = {
  'schema.graphql': await printGraphqlSchema(),
  'model.schema.json': `${JSON.stringify(modelJsonSchema(), null, 2)}\n`,
};

for (const [path, text] of Object.entries(contracts)) {
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (!existsSync(path) || readFileSync(path, 'utf8') !== text) {
    console.error(`${path} is out of date. Run: npm run contracts`);
    process.exitCode = 1;
  }
}
