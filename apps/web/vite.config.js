import { join } from 'node:path';

export default {
  root: join(import.meta.dirname, 'graphiql'),
  base: './',
  build: {
    outDir: join(import.meta.dirname, '../../dist/web'),
    emptyOutDir: true,
    chunkSizeWarningLimit: 2000,
  },
};
