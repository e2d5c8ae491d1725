import { annotationOf, APPLICATION_SET, applicationSpecOf } from '../../core/manifest/argocd';
import { mapAt, textAt } from '../../core/manifest/json';
import { realPathOf, type Resource } from '../../core/manifest/resource';
import { foldersAbove } from '../sources/paths';
import { sourcesOf } from '../sources/source';
import type { Kustomize } from './kustomize';
import { type ToolFiles } from './tool-files';

/** Why a manifest is not what a cluster will receive, in words that end a finding. */
export const FRAGMENTS = {
  patch: 'it configures Kustomize and is not applied',
  base: 'Kustomize may change the manifest',
  unlisted: 'no kustomization lists the file',
  template: 'the manifest is a template',
  encrypted: 'the manifest is encrypted',
  plugin: 'a plugin renders the manifest',
} as const;

export type Fragment = keyof typeof FRAGMENTS;

// Go and Jinja templates, shell and Kustomize variables, the Vault plugin, SOPS, and blanks left for a person or sed.
const VARIABLE =
  /\{[{%]|\$[{(]|\$[A-Z_]{2}|<[\w:][^<>]*>|^ENC\[|__[A-Z][A-Z_]*__|%[A-Z_]{2,}%|@[A-Z_]{2,}@|#[A-Z_]{2,}#/;

export const NAMED_AS_PATCH = /(\/patches\/[^/]+|[/._-]patch(es)?([._-][^/]*)?\.\w+)$/;

/** True for text that something is meant to replace before it is applied. */
export function holdsVariable(text: string): boolean {
  return VARIABLE.test(text);
}

/** True for a manifest that only configures a tool, such as a patch. It never reaches a cluster. */
export function isPatch(resource: Resource, kustomize: Kustomize): boolean {
  const file = realPathOf(resource);
  return file !== undefined && (kustomize.isToolInput(file) || isLocal(resource));
}

/** What the file and its surroundings show. Whether a plugin renders it depends on its owner. */
export function fragmentInFile(resource: Resource, toolFiles: ToolFiles, kustomize: Kustomize): Fragment | undefined {
  const file = realPathOf(resource);
  if (file === undefined) return undefined;
  if (isPatch(resource, kustomize)) return 'patch';
  if (textAt(resource.object, 'sops', 'mac') !== undefined) return 'encrypted';
  if (isTemplate(resource, file, toolFiles)) return 'template';
  if (kustomize.isLeftOut(file)) return 'unlisted';
  // The kustomization of a patch may not have been given.
  if (NAMED_AS_PATCH.test(file) && kustomize.listersOf(file).length === 0 && !isWhole(resource)) return 'unlisted';
  return kustomize.mayChange(file, resource) ? 'base' : undefined;
}

/** True for what has the shape of an object but only configures a tool. */
function isLocal({ object, ref }: Resource): boolean {
  return (
    /^(builtin$|kustomize\.config\.k8s\.io\/)/.test(ref.apiVersion) ||
    annotationOf(object, 'config.kubernetes.io/local-config') === 'true' ||
    annotationOf(object, 'config.kubernetes.io/function') !== undefined ||
    '$patch' in object ||
    '$patch' in mapAt(object, 'spec')
  );
}

function isTemplate({ object, groupKind }: Resource, file: string, toolFiles: ToolFiles): boolean {
  const isInChart = (folder: string): boolean =>
    toolFiles.charts.has(folder) && file.startsWith(`${folder}/templates/`);
  if (foldersAbove(file).some(isInChart) || toolFiles.isYtt(file)) return true;
  // A set has braces of its own.
  const tag = groupKind === APPLICATION_SET ? /\{\{[^}]*(\.Values|cookiecutter)\./ : /\{\{/;
  return /\/(templates?|skeleton)\/[^/]+$/.test(file) && tag.test(JSON.stringify(object));
}

function isWhole(resource: Resource): boolean {
  const spec = applicationSpecOf(resource);
  const { project, destination } = mapAt(spec?.value);
  return Boolean(spec && project && destination && sourcesOf(spec).length > 0);
}
