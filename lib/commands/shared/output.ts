import { join } from 'node:path';
import { InputError } from '../../core/manifest/input-error';
import type { JsonMap } from '../../core/manifest/json';
import type { Resource } from '../../core/manifest/resource';
import { loadInput } from '../../io/input';
import { OutputFinder } from '../../io/output/outputs';
import { type OutputRecord, RECORD_FILE } from '../../io/output/record';
import { damaged, isDeclaration, readDeclaration } from '../../io/output/recorded-files';

export interface OutputDocument {
  readonly file: string;
  readonly object: JsonMap;
}

/** The manifests of a synthesized output. */
export function readManifests(dist: string): OutputDocument[] {
  return documentsOf(readResources(dist));
}

export function documentsOf(resources: readonly Resource[]): OutputDocument[] {
  return resources.flatMap(({ origin, object }) => ('file' in origin ? { file: origin.file, object } : []));
}

export function readResources(dist: string): readonly Resource[] {
  recordOf(dist);
  const { resources, skipped } = loadInput([join(dist, '/')]);
  // The file that cannot be read may be the very one that forbids the operation.
  const [fault] = skipped;
  if (fault) throw damaged(`${fault.file}:${fault.line}`, fault.reason);
  return resources;
}

/** The RKE2 cluster declarations that the record of a synthesized output lists. */
export function readDeclarations(dist: string): OutputDocument[] {
  const { files } = recordOf(dist);
  if (files.length === 0) throw damaged(join(dist, RECORD_FILE), 'The record lists no file.');
  return files
    .filter(isDeclaration)
    .map((path) => join(dist, path))
    .map((file) => ({ file, object: readDeclaration(file) }));
}

export function recordOf(dist: string): OutputRecord {
  const output = new OutputFinder().around(dist);
  if (output?.root === dist) return output.record;
  throw new InputError(
    `${dist} is not a synthesized output: it has no ${RECORD_FILE}. Synthesize first, or name the folder with --dist.`,
  );
}
