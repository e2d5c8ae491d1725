import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { RECORD_FILE } from '../io/record';
import { UNFINISHED_MARKER } from '../io/transaction';
import { isMap, type Json, type JsonMap } from '../manifest/json';

export interface OutputDocument {
  readonly file: string;
  readonly object: JsonMap;
}

/** The manifests of a synthesized output. */
export function readManifests(dist: string): OutputDocument[] {
  const manifests = filesIn(dist).filter((path) => path.endsWith('.yaml'));
  return manifests.flatMap((path) => readDocuments(join(dist, path)));
}

/** The RKE2 cluster declarations of a synthesized output. */
export function readDeclarations(dist: string): OutputDocument[] {
  const declarations = filesIn(dist).filter((path) => /^_rke2\/[^/]+\/cluster\.declaration$/.test(path));
  return declarations.flatMap((path) => readDocuments(join(dist, path)));
}

function filesIn(dist: string): string[] {
  if (existsSync(join(dist, UNFINISHED_MARKER))) throw new Error(`${dist} is only partly written. Synthesize again.`);
  if (!existsSync(join(dist, RECORD_FILE))) {
    throw new Error(
      `${dist} is not a synthesized output: it has no ${RECORD_FILE}. Synthesize first, or name the folder with --dist.`,
    );
  }
  return readdirSync(dist, { recursive: true, encoding: 'utf8' })
    .map((path) => path.replaceAll(sep, '/'))
    .sort();
}

function readDocuments(file: string): OutputDocument[] {
  return parseAllDocuments(readFileSync(file, 'utf8')).flatMap((document) => {
    const [error] = document.errors;
    if (error) throw new Error(`${file}:${error.linePos?.[0].line ?? 1}: This is not valid YAML. Synthesize again.`);
    const toJson: () => Json = document.toJS.bind(document);
    const object = toJson();
    return isMap(object) ? [{ file, object }] : [];
  });
}
