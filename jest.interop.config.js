import base from './jest.config.js';

const embedded = base.projects.find((project) => project.displayName === 'embedded');

export default {
  ...embedded,
  displayName: 'interop',
  testMatch: ['<rootDir>/test/interop/**/*.test.ts'],
  globalSetup: base.globalSetup,
  maxWorkers: 1,
  // A first run installs each producer within its test.
  testTimeout: 900_000,
};
