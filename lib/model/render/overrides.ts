// The source that Argo CD renders: after its override files, and with the tool chosen.
import { posix } from 'node:path';
import { isMap, type Json, type JsonMap, mapAt, valueAt } from '../../core/manifest/json';
import { YamlError } from '../../core/yaml/reader';
import { failure } from '../sources/errors';
import { hasOptions } from '../sources/source';
import { KUSTOMIZATION_FILES, type SourceType } from '../sources/source-type';
import { inWalkOrder, kindAt, type Place, realPathIn } from './paths';
import { type DiscoverRule, requireUnclaimed } from './plugins';

const TOOLS = ['kustomize', 'helm', 'directory', 'plugin'] as const;
const FIXED = ['repoURL', 'path', 'chart', 'targetRevision'];
/** These only qualify another option, so Argo CD takes a block that has no other for empty. */
const QUALIFIERS = /^(forceCommon|label|commonAnnotationsEnvsubst$)/;

/** Drops empty blocks, and then merges `.argocd-source.yaml` and the Application's own override file. */
export function withOverrides(given: JsonMap, { checkout, path: folder }: Place, instanceName: string): JsonMap {
  const isEmptyBlock = (key: string): boolean =>
    ['kustomize', 'helm', 'directory'].includes(key) &&
    !hasOptions(filtered(mapAt(given, key), (option, value) => !QUALIFIERS.test(option) && !isBlank(option, value)));
  let source = filtered(given, (key) => !isEmptyBlock(key));
  for (const name of ['.argocd-source.yaml', `.argocd-source-${instanceName}.yaml`]) {
    const file = posix.join(folder, name);
    if (kindAt(checkout, file) !== 'file') continue;
    const patch = patchIn({ checkout, path: file });
    // Argo CD decodes the result over the source that it has, so a null removes nothing.
    source = merged(
      source,
      filtered(patch, (key) => !FIXED.includes(key)),
    );
  }
  return source;
}

/**
 * The tool that has a block, or else the one that the folder's last such file is for.
 * @throws Unresolved if a plugin discovers the folder first.
 */
export function toolFor(source: JsonMap, { checkout, path }: Place, rules: readonly DiscoverRule[] = []): SourceType {
  const explicit = TOOLS.filter((tool) => isMap(source[tool]));
  if (explicit.length > 1) {
    const names = explicit.map((tool) => tool.charAt(0).toUpperCase() + tool.slice(1)).join(',');
    throw failure([], `multiple application sources defined: ${names}`, 'Keep the options of one tool.');
  }
  if (explicit[0]) return explicit[0];
  requireUnclaimed({ checkout, path }, rules);
  // Argo CD's search does not enter a folder that is a link.
  if (path !== '.' && checkout.holds(posix.join(realPathIn(checkout, posix.dirname(path)), posix.basename(path)))) {
    return 'directory';
  }
  const folder = realPathIn(checkout, path);
  const names = checkout
    .contentsOf(folder)
    .filter((file) => posix.dirname(file) === folder)
    .map((file) => posix.basename(file))
    .filter((name) => name.endsWith('Chart.yaml') || KUSTOMIZATION_FILES.includes(name));
  const last = inWalkOrder(names).at(-1);
  return last === undefined ? 'directory' : last.endsWith('Chart.yaml') ? 'helm' : 'kustomize';
}

function isBlank(option: string, value: Json): boolean {
  return option === 'jsonnet' && !hasOptions(value);
}

function patchIn({ checkout, path: file }: Place): JsonMap {
  try {
    const patch = checkout.readYaml(file);
    if (isMap(patch)) return patch;
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw failure(['path'], `${file}:${error.line}: ${error.message}`, 'Mend the override file.');
  }
  throw failure(['path'], `${file} is empty, or is not a map.`, "Write it as a source's fields, or remove it.");
}

function merged(base: JsonMap, patch: JsonMap): JsonMap {
  const result = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(patch)) {
    if (value !== null) result.set(key, isMap(value) ? merged(mapAt(base, key), value) : value);
  }
  const patched = valueAt(patch, 'valuesObject');
  // These values are decoded whole, so here a null does remove.
  if (isMap(patched)) result.set('valuesObject', mergePatch(mapAt(base, 'valuesObject'), patched));
  return Object.fromEntries(result);
}

function mergePatch(base: JsonMap, patch: JsonMap): JsonMap {
  const result = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) result.delete(key);
    else result.set(key, isMap(value) ? mergePatch(mapAt(base, key), value) : value);
  }
  return Object.fromEntries(result);
}

function filtered(map: JsonMap, keeps: (key: string, value: Json) => boolean): JsonMap {
  return Object.fromEntries(Object.entries(map).filter(([key, value]) => keeps(key, value)));
}
