// What Kustomize may do to a manifest. It is never built: this only says what cannot be relied on.
import { posix } from 'node:path';
import { APPLICATION, applicationSpecOf } from '../../core/manifest/argocd';
import { groupBy } from '../../core/manifest/collections';
import { type Json, type JsonMap, listAt, mapAt, textAt } from '../../core/manifest/json';
import { realPathOf, type Resource } from '../../core/manifest/resource';
import { foldersAbove } from '../sources/paths';
import { sourcesOf } from '../sources/source';
import { type ToolFiles } from './tool-files';

const FLUX_KUSTOMIZATION = 'Kustomization.kustomize.toolkit.fluxcd.io';
const INCLUDES = ['resources', 'bases', 'components'];
const PATCHES = ['patches', 'patchesStrategicMerge', 'patchesJson6902'];
const TOOL_INPUTS = [...PATCHES, 'transformers', 'generators', 'validators', 'configurations', 'replacements', 'crds'];
const BASE_FOLDER = /\/_?(bases?|components?|templates?)(\/|$)/;

/** A kustomization file, or the same settings in the Application or Flux Kustomization that builds a folder. */
interface Layer {
  readonly folder?: string;
  readonly settings: JsonMap;
}

export class Kustomize {
  private readonly toolInputs = new Set<string>();
  /** The layers that list a file or a folder. */
  private readonly users = new Map<string, Layer[]>();
  private readonly layersAbove = new Map<string, Layer[]>();
  private readonly inFiles: Map<string, Resource[]>;

  constructor(
    private readonly toolFiles: ToolFiles,
    resources: readonly Resource[],
  ) {
    this.inFiles = groupBy(resources, realPathOf);
    if (this.inFiles.size === 0) return;
    for (const [folder, settings] of toolFiles.kustomizations) {
      for (const path of pathsIn(folder, settings, INCLUDES)) this.use(path, { folder, settings });
      for (const path of pathsIn(folder, settings, TOOL_INPUTS)) this.toolInputs.add(path);
    }
    // The repository of a builder may not have been given, so its path is matched against the end of each folder's.
    const builders = groupBy(resources.flatMap(buildersIn), ({ path }) => posix.join('/', path, '.'));
    if (builders.size === 0) return;
    for (const folder of new Set([
      ...toolFiles.kustomizations.keys(),
      ...[...this.inFiles.keys()].flatMap(foldersAbove),
    ])) {
      const ends = foldersAbove(folder).map((above) => folder.slice(above.length));
      for (const builder of ends.flatMap((end) => builders.get(end) ?? [])) this.use(folder, builder);
    }
  }

  /** True for a file that configures Kustomize, such as a patch, and is not itself applied. */
  isToolInput(file: string): boolean {
    return this.toolInputs.has(file) && !this.users.has(file);
  }

  /** True for a file beside a kustomization that no kustomization lists. */
  isLeftOut(file: string): boolean {
    return !this.users.has(file) && this.toolFiles.kustomizations.has(posix.dirname(file));
  }

  /** The folders of the kustomizations that list a file. */
  listersOf(file: string): string[] {
    return (this.users.get(file) ?? []).flatMap(({ folder }) => folder ?? []);
  }

  builds(folder: string): boolean {
    return this.toolFiles.kustomizations.has(folder);
  }

  /** The files that building a folder reads as resources. */
  filesOf(folder: string): string[] {
    return this.pathsOf(folder).filter((path) => this.inFiles.has(path));
  }

  /** A folder, and all that its kustomizations include: files, folders and remote addresses. */
  private pathsOf(folder: string): string[] {
    const paths = new Set([folder]);
    for (const path of paths) {
      for (const listed of pathsIn(path, this.toolFiles.kustomizations.get(path), INCLUDES)) paths.add(listed);
    }
    return [...paths];
  }

  /** The namespaces that replace the one in a file's objects. */
  namespacesOf(file: string): string[] {
    return this.layersOf(file).flatMap(({ settings }) => textAt(settings, 'namespace') ?? []);
  }

  /** The names that an object may have once it is built, besides its own. */
  otherNamesOf(file: string, name: string): string[] {
    const names = new Set([name]);
    for (const { settings } of this.layersOf(file)) {
      const [prefix = '', suffix = ''] = [textAt(settings, 'namePrefix'), textAt(settings, 'nameSuffix')];
      for (const known of [...names].slice(0, 16)) names.add(prefix + known + suffix);
    }
    return [...names].slice(1);
  }

  /** True if the object may be patched or renamed, or looks like a base whose overlays were not given. */
  mayChange(file: string, resource: Resource): boolean {
    return this.layersOf(file).some(
      (layer) => (layer.folder !== undefined && this.isLoneBase(layer.folder)) || this.changes(layer, resource),
    );
  }

  /** True for a kustomization that looks like a base or a component, and that nothing which was given includes. */
  isLoneBase(folder: string): boolean {
    const isComponent = this.toolFiles.kustomizations.get(folder)?.kind === 'Component';
    return !this.users.has(folder) && (isComponent || BASE_FOLDER.test(`/${folder.split('/').slice(-2).join('/')}`));
  }

  private changes({ folder = '', settings }: Layer, { ref }: Resource): boolean {
    if (settings.namePrefix || settings.nameSuffix) return true;
    if (['transformers', 'replacements'].some((key) => listAt(settings, key).length > 0)) return true;
    if (!folder && listAt(settings, 'components').length > 0) return true;
    return PATCHES.flatMap((key) => listAt(settings, key)).some((patch) => {
      const { kind, name } = mapAt(patch, 'target');
      if (kind ?? name) return mayMatch(kind, ref.kind) && mayMatch(name, ref.name);
      const text = textAt(patch) ?? textAt(patch, 'patch') ?? textAt(patch, 'path') ?? '';
      if (/kind"?:/.test(text)) return text.includes(ref.kind);
      const targets = this.inFiles.get(posix.join(folder, text));
      return targets?.some((target) => target.ref.kind === ref.kind && target.ref.name === ref.name) ?? true;
    });
  }

  /** Every layer that a file passes through, innermost first, with the components of each. */
  private layersOf(file: string): Layer[] {
    if (this.users.size === 0) return [];
    const known = this.layersAbove.get(file);
    if (known) return known;
    // Flux writes a kustomization for a folder that has none.
    const implied = this.users.has(file)
      ? []
      : foldersAbove(file).filter((path) => !this.toolFiles.kustomizations.has(path));
    const paths = new Set([file, ...implied]);
    const layers: Layer[] = [];
    for (const path of paths) {
      for (const layer of this.users.get(path) ?? []) {
        layers.push(layer, ...this.componentsOf(layer));
        if (layer.folder !== undefined) paths.add(layer.folder);
      }
    }
    this.layersAbove.set(file, layers);
    return layers;
  }

  private componentsOf({ folder = '', settings }: Layer): Layer[] {
    const folders = new Set(folder ? pathsIn(folder, settings, ['components']) : []);
    const layers: Layer[] = [];
    for (const path of folders) {
      // One that was not given may do anything.
      const component = this.toolFiles.kustomizations.get(path) ?? { transformers: [path] };
      layers.push({ folder: path, settings: component });
      for (const inner of pathsIn(path, component, ['components'])) folders.add(inner);
    }
    return layers;
  }

  private use(path: string, layer: Layer): void {
    const layers = this.users.get(path);
    if (layers) layers.push(layer);
    else this.users.set(path, [layer]);
  }
}

function pathsIn(folder: string, settings: JsonMap | undefined, keys: readonly string[]): string[] {
  const entries = keys.flatMap((key) => listAt(settings, key));
  return entries
    .flatMap((entry) => textAt(entry) ?? textAt(entry, 'path') ?? [])
    .map((path) => posix.join(folder, path, '.'));
}

function buildersIn(resource: Resource): (Layer & { readonly path: string })[] {
  if (resource.groupKind === FLUX_KUSTOMIZATION) {
    const spec = mapAt(resource.object, 'spec');
    return [{ path: textAt(spec, 'path') ?? '', settings: { ...spec, namespace: spec.targetNamespace ?? null } }];
  }
  const spec = resource.groupKind === APPLICATION ? applicationSpecOf(resource) : undefined;
  return (spec ? sourcesOf(spec) : [])
    .filter(({ value }) => mapAt(value).kustomize)
    .map(({ value }) => ({ path: textAt(value, 'path') ?? '', settings: mapAt(value, 'kustomize') }));
}

/** A target's kind and name are regular expressions. Any but a plain word is taken to match. */
function mayMatch(pattern: Json | undefined, text: string): boolean {
  return typeof pattern !== 'string' || pattern === text || !/^[\w-]+$/.test(pattern);
}
