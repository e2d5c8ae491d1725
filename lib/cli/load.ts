/**
 * Loads a module when a command runs, so that --help and the other commands do not pay for it. The path is relative to
 * this file, and the type comes from `import type * as`. Unlike `import()`, this starts no ES module loader.
 */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters
export const load: <Module>(path: `../${string}`) => Module = require;
