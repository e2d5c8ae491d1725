import { existsSync, statSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { type JsonMap, listAt, textAt } from '../../core/manifest/json';
import { realPathOf } from '../../core/manifest/resource';
import { Fleet, type FleetOptions } from '../../model/fleet/fleet';
import { type ToolFiles } from '../../model/fleet/tool-files';
import type { Versions } from '../../model/fleet/versions';
import { foldersAbove } from '../../model/sources/paths';
import { kustomizationIn } from '../files/kustomization';
import { readText } from '../files/read-text';
import type { Input } from './index';
import { versionsIn } from './versions';

/** Indexes what `loadInput` read, with what the files around it say: `fleetOf(input, { checkouts })`. */
export function fleetOf(
  input: Input,
  options: Pick<FleetOptions & Versions, 'checkouts' | 'complete' | 'kubeVersion'> = {},
): Fleet {
  const versions = { ...versionsIn(input), kubeVersion: options.kubeVersion };
  return new Fleet(input.resources, {
    ...options,
    versions,
    externals: input.externals,
    toolFiles: toolFilesAround(input),
  });
}

function toolFilesAround({ resources, folders, skipped, parsed }: Input): ToolFiles {
  const files = new Set(resources.flatMap((resource) => realPathOf(resource) ?? []));
  const given = [...files, ...folders.map((folder) => `${folder.replaceAll(sep, '/')}/`)];
  const around = files.size === 0 ? [] : [...new Set(given.flatMap(foldersAbove))];
  const kustomizations = kustomizationsIn(around);
  const ytt = new Map<string, boolean>();
  const isYtt = (file: string): boolean => /(^|\s)#@[ a-z]/.test(parsed.get(file)?.text ?? textOf(file) ?? '');
  return {
    kustomizations,
    charts: new Set(around.filter((folder) => existsSync(`${folder}/Chart.yaml`))),
    mayHide: (text) =>
      JSON.stringify([...kustomizations.values()]).includes(text) ||
      skipped.some(({ file }) => textOf(file)?.includes(text) ?? true),
    isYtt: (file) => ytt.get(file) ?? ytt.set(file, isYtt(file)).get(file) === true,
  };
}

/** A pipe cannot be read twice. */
function textOf(file: string): string | undefined {
  try {
    return statSync(file).isFile() ? readText(file) : undefined;
  } catch {
    return undefined;
  }
}

/** Those in the folders, and the components that they use from elsewhere. */
function kustomizationsIn(start: readonly string[]): Map<string, JsonMap> {
  const kustomizations = new Map<string, JsonMap>();
  const folders = new Set(start);
  for (const folder of folders) {
    const settings = kustomizationIn(folder);
    if (!settings) continue;
    kustomizations.set(folder, settings);
    for (const path of listAt(settings, 'components')) folders.add(posix.join(folder, textAt(path) ?? '', '.'));
  }
  return kustomizations;
}
