import all from './jest.config.js';

const onEmbedded = all.projects.find((project) => project.displayName === 'embedded');

export default {
  ...onEmbedded,
  displayName: 'browser',
  testMatch: ['<rootDir>/test/browser/**/*.test.ts'],
  testTimeout: 120_000,
  maxWorkers: 2,
  globalSetup: '<rootDir>/test/browser/global-setup.js',
};
