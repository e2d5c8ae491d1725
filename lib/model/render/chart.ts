// What a chart says of itself and of the charts that it depends on.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { isMap, type Json, type JsonMap, listAt, mapAt, textAt } from '../../core/manifest/json';
import { YamlError } from '../../core/yaml/reader';
import { failure } from '../sources/errors';
import { kindAt, type Place } from './paths';

export interface Dependency {
  readonly name: string;
  readonly version: string;
  readonly repository: string;
}

export function metadataOf(chart: Place): { name: string; version: string } {
  const metadata = mapIn(chart, 'Chart.yaml');
  return { name: scalarText(metadata?.name), version: scalarText(metadata?.version) };
}

/**
 * What `helm dependency build` would fetch, at the versions of the lock file. Argo CD runs it only if a dependency is
 * missing from `charts/`, and then it fetches them all.
 * @param files The chart's files, from its folder.
 */
export function dependenciesToBuild(chart: Place, files: readonly string[]): Dependency[] {
  const declared = listAt(mapIn(chart, 'requirements.yaml') ?? mapIn(chart, 'Chart.yaml'), 'dependencies');
  const present = files
    .filter((file) => /^charts\/[^/_.][^/]*\/Chart\.yaml$/.test(file))
    .map((file) => metadataOf({ ...chart, path: posix.join(chart.path, posix.dirname(file)) }).name);
  const isPresent = ({ name }: Dependency): boolean =>
    present.includes(name) || files.some((file) => isArchiveOf(name, file));
  if (declared.map(dependencyOf).every(isPresent)) return [];

  const lock = mapIn(chart, 'Chart.lock');
  if (lock && !declared.some((each) => isAlias(dependencyOf(each).repository))) requireInSync(declared, lock);
  const locked = lock ?? mapIn(chart, 'requirements.lock');
  return (locked ? listAt(locked, 'dependencies') : declared).map(dependencyOf).filter(({ repository }) => repository);
}

export function isArchiveOf(name: string, file: string): boolean {
  return file.startsWith(`charts/${name}`) && /^(-v?\d[^/]*)?\.tgz$/.test(file.slice(`charts/${name}`.length));
}

/** True for `@name` and `alias:name`, which name a repository that Argo CD has a Secret for. */
export function isAlias(repository: string): boolean {
  return /^(@|alias:)/.test(repository);
}

function dependencyOf(entry: Json): Dependency {
  const { name, version, repository } = mapAt(entry);
  return { name: scalarText(name), version: scalarText(version), repository: scalarText(repository) };
}

/** Helm's `HashReq`: the digest of both lists, as Go writes them in JSON. */
function requireInSync(declared: readonly Json[], lock: JsonMap): void {
  const sorted = (value: Json): Json =>
    isMap(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  const fields = (entry: Json): unknown => {
    const { name, version, repository } = dependencyOf(entry);
    const list = (key: string): Json[] | undefined => (listAt(entry, key).length > 0 ? listAt(entry, key) : undefined);
    return {
      name,
      version: version || undefined,
      repository,
      condition: textAt(entry, 'condition') || undefined,
      tags: list('tags'),
      enabled: mapAt(entry).enabled === true || undefined,
      'import-values': list('import-values')?.map(sorted),
      alias: textAt(entry, 'alias') || undefined,
    };
  };
  const json = JSON.stringify([declared.map(fields), listAt(lock, 'dependencies').map(fields)]).replace(
    /[<>&]/g,
    (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
  );
  if (lock.digest === `sha256:${createHash('sha256').update(json).digest('hex')}`) return;
  throw failure(
    ['path'],
    'the lock file (Chart.lock) is out of sync with the dependencies file (Chart.yaml)',
    'Run helm dependency update, and commit Chart.lock.',
  );
}

/** An empty file counts as missing, as in Helm. So does one that is not YAML, and Helm says what is wrong with it. */
function mapIn({ checkout, path }: Place, name: string): JsonMap | undefined {
  const file = posix.join(path, name);
  try {
    const value = kindAt(checkout, file) === 'file' ? checkout.readYaml(file) : null;
    return value === null ? undefined : mapAt(value);
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

export function scalarText(value: Json | undefined): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}
