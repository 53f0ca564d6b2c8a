import { join } from 'node:path';

const here = (path) => join(import.meta.dirname, path);

/** The mode `graphiql` bundles that page, and any other the app. */
export default ({ mode }) => {
  const name = mode === 'graphiql' ? 'graphiql' : 'app';
  return {
    root: here(name === 'app' ? '.' : name),
    base: `/${name}/`,
    worker: { format: 'es' },
    build: {
      outDir: here(`../../dist/web/${name}`),
      emptyOutDir: true,
      // The content security policy allows no inlined font or image.
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 2000,
    },
  };
};
