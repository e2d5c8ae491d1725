// What a plugin can read, after `getApplicationRootPath` in Argo CD's repo server.
import { posix } from 'node:path';
import { annotationOf } from '../../core/manifest/argocd';
import { textAt } from '../../core/manifest/json';
import type { Resource } from '../../core/manifest/resource';
import { hasOpaquePlugin, type Input } from '../../model/sources/inputs';
import { foldersAbove } from '../../model/sources/paths';
import { folderOf } from '../../model/sources/source';
import { parametersOf } from './parameters';
import type { Sides } from './side';

const PATHS = 'argocd.argoproj.io/manifest-generate-paths';
const SWITCH = 'reposerver.plugin.use.manifest.generate.paths';

/**
 * With the switch, a plugin is sent only the folder that holds its source and the annotation's paths. The annotation
 * alone merely puts off the next render, until the cache expires.
 * @param specs The Application before and after the change, either of which may read the new commit.
 */
export function withinReach(input: Input, specs: readonly Resource[], sides: Sides): Input {
  const { holder, checkout, entries } = input;
  // Without a name, discovery chooses the plugin, and that sees the whole repository.
  if (!hasOpaquePlugin(holder) || !textAt(holder, 'plugin', 'name') || !isSwitchedOn(sides)) return input;
  const lists = specs.map(({ object }) => annotationOf(object, PATHS)?.split(';').filter(Boolean) ?? []);
  const source = folderOf(holder);
  const paths = [source, ...lists.flat().map((path) => posix.join(path.startsWith('/') ? '.' : source, path, '.'))];
  const isUnclear = (path: string): boolean => path.includes('{{') || checkout.targetOf(path) !== undefined;
  if (lists.some(({ length }) => length === 0) || paths.some(isUnclear)) return input;

  const [top] = [source, ...foldersAbove(source)]
    .filter((folder) => folder !== '.' && paths.every((path) => `${path}/`.startsWith(`${folder}/`)))
    .sort((a, b) => b.length - a.length);
  if (top === undefined) return input;
  const sent = new Set(checkout.entriesAt(top).filter((entry) => entries.has(entry)));
  return { ...input, entries: sent, named: sent };
}

function isSwitchedOn({ before, after }: Sides): boolean {
  return [before, after]
    .flatMap((side) => parametersOf(side, SWITCH))
    .every((each) => each[SWITCH] === true || each[SWITCH] === 'true');
}
