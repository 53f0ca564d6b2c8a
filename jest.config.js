import { readdirSync } from 'node:fs';

const common = {
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^#server$': '<rootDir>/apps/server/src/index.ts',
    '^#demo$': '<rootDir>/examples/bank/index.ts',
    [`^#(${readdirSync('libs').join('|')})$`]: '<rootDir>/libs/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  modulePathIgnorePatterns: ['<rootDir>/dist'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
        },
      },
    ],
  },
};

const onStore = (store, files) => ({
  ...common,
  displayName: store,
  testMatch: [`${store}/**/*`, ...files].map((file) => `<rootDir>/test/${file}.test.ts`),
  globals: { STORE: store },
  setupFiles: ['<rootDir>/test/support/load-once.js'],
});

/** Both stores take the same SQL, so a server repeats just the tests of writing, locking and upkeep, unless told. */
const ON_A_SERVER = process.env.TEST_ALL_ON_POSTGRES
  ? ['{api,cli}/**/*']
  : [
      'api/{ledger,intake,lineage,two-times,review,rejects,sessions,verification,erasure,erasure-of-secrets,citations,marquez}',
      'api/{monitoring/*,consolidation/runs}',
      'cli/{backup,releases}',
    ];

export default {
  testTimeout: 120_000,
  maxWorkers: 2,
  workerIdleMemoryLimit: '1GB',
  globalSetup: '<rootDir>/test/support/global-setup.js',
  projects: [
    { ...common, displayName: 'unit', testMatch: ['<rootDir>/test/unit/**/*.test.ts'] },
    onStore('embedded', ['{api,cli}/**/*']),
    // Each test makes a database of its own there.
    ...(process.env.TEST_DATABASE_URL ? [onStore('postgres', ON_A_SERVER)] : []),
  ],
};
