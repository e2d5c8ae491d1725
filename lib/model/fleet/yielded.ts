// What renders add to a fleet: the objects that tell Argo CD what else to do.
import { fingerprintOf } from '../../core/compare/equal';
import { groupBy } from '../../core/manifest/collections';
import { isSynthesized, realPathOf, type Resource } from '../../core/manifest/resource';
import { foldersAbove } from '../sources/paths';
import { configuresArgoCd } from './configuration';
import type { Fleet } from './fleet';
import type { Rendering } from './rendering';

/**
 * The manifests of a fleet, with those that its renders yield. Each appears once: as it was given if it is deployed
 * as it is written, and else as Helm or Kustomize makes it.
 * @param realPaths The real path of each file that was read, by the name in its origin.
 */
export function withYielded(
  given: Fleet,
  renderings: readonly Rendering[],
  realPaths: ReadonlyMap<string, string>,
): Resource[] {
  const own = given.declared.filter(configuresArgoCd);
  const fileOf = ({ origin }: Resource): string | undefined =>
    'file' in origin ? realPaths.get(origin.file)?.replaceAll('\\', '/') : undefined;
  const inFiles = groupBy(own, fileOf);
  const byName = groupBy(own, nameOf);
  const [kept, replaced] = [new Set<Resource>(), new Set(own.filter(readByTool(given, renderings)))];
  const added = new Map<string, Resource>();

  for (const { objects, sources } of renderings) {
    for (const resource of objects.filter(configuresArgoCd)) {
      const { provenance, object, folder } = resource;
      if (provenance.type !== 'render') continue;
      const type = sources.find(({ index }) => index === provenance.source)?.type;
      const isPlain = type === 'directory' || type === 'plugin';
      const namesakes = byName.get(nameOf(resource))?.filter((other) => mayBeSame(other, resource)) ?? [];
      const originals = [
        ...(isPlain
          ? (inFiles.get(provenance.path ?? '') ?? []).filter((each) => nameOf(each) === nameOf(resource))
          : []),
        ...namesakes.filter(
          (other) => isSynthesized(other) || (isPlain && !provenance.path && !given.fragmentOf(other)),
        ),
      ];
      for (const original of originals) kept.add(original);
      if (originals.length > 0) continue;
      if (!isPlain) for (const namesake of namesakes) replaced.add(namesake);
      const key = `${folder.cluster} ${namespaceOf(resource) ?? ''} ${fingerprintOf(object)}`;
      if (!added.has(key)) added.set(key, resource);
    }
  }
  const written = new Set([...kept].map(({ object }) => fingerprintOf(object)));
  return [
    ...given.resources.filter((resource) => kept.has(resource) || !replaced.has(resource)),
    ...[...added.values()].filter(({ object }) => !written.has(fingerprintOf(object))),
  ];
}

/** True for a chart's template, or a kustomization's resource, whose rendered form is known. */
function readByTool(given: Fleet, renderings: readonly Rendering[]): (resource: Resource) => boolean {
  const sources = renderings.flatMap(({ sources }) => sources);
  const foldersOf = (tool: string): string[] => [
    ...new Set(sources.flatMap(({ type, folder }) => (type === tool && folder !== undefined ? folder : []))),
  ];
  const built = new Set(foldersOf('kustomize').flatMap((folder) => given.kustomize.filesOf(folder)));
  const templates = new Set(foldersOf('helm').flatMap((folder) => [`${folder}/templates`, `${folder}/charts`]));
  return (resource) => {
    const file = realPathOf(resource);
    return file !== undefined && (built.has(file) || foldersAbove(file).some((folder) => templates.has(folder)));
  };
}

function nameOf({ groupKind, ref }: Resource): string {
  return `${groupKind} ${ref.name}`;
}

function namespaceOf({ ref, folder }: Resource): string | undefined {
  return ref.namespace ?? folder.namespace;
}

function mayBeSame(given: Resource, rendered: Resource): boolean {
  const [one, other] = [namespaceOf(given), namespaceOf(rendered)];
  return given.folder.cluster === rendered.folder.cluster && (!one || !other || one === other);
}
