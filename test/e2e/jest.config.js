const { dirname } = require('node:path');
const { moduleNameMapper, transform } = require('../../jest.config');

const common = {
  rootDir: dirname(require.resolve('../../package.json')),
  roots: ['<rootDir>/test/e2e'],
  moduleNameMapper,
  transform,
};

/** @type {import('jest').Config} */
module.exports = {
  maxWorkers: 1,
  testTimeout: 240_000,
  verbose: true,
  projects: [
    { ...common, displayName: 'sealed', testMatch: ['<rootDir>/test/e2e/*.test.ts'] },
    { ...common, displayName: 'online', testMatch: ['<rootDir>/test/e2e/online/*.test.ts'] },
  ],
};
