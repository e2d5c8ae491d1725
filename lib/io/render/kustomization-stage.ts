import { posix } from 'node:path';
import { isMap, type Json, type JsonMap, listAt, mapAt, textAt } from '../../core/manifest/json';
import { maskUrl } from '../../core/secrets/urls';
import { parseYamlDocuments, YamlError } from '../../core/yaml/reader';
import { writeYaml } from '../../core/yaml/writer';
import { readsMachine } from '../../model/render/helm';
import {
  filesNamedBy,
  isHttp,
  keysOf,
  mapsAt,
  PLUGIN_FIELDS,
  type Reference,
  referencesAt,
  remoteBaseOf,
  RESOURCE_FIELDS,
} from '../../model/render/kustomization';
import type { BuildOptions } from '../../model/render/kustomize';
import { joinInside, kindAt, type Place, realPathIn, refuseLinksOutside } from '../../model/render/paths';
import type { Checkout } from '../../model/sources/checkout';
import { RenderFailure, Unresolved } from '../../model/sources/errors';
import { foldersAbove } from '../../model/sources/paths';
import { KUSTOMIZATION_FILES } from '../../model/sources/source-type';
import { stageOf } from './charts';
import type { Job } from './job';
import { digestOf, Stage } from './stage';

const MOST_REPOSITORIES = 100;
const CHART_FIELDS = ['name', 'version', 'repo', 'releaseName', 'nameTemplate'];
/** What a kustomization of plugin configurations may do. Anything else could change the paths in them. */
const KEEPS_PATHS = /^(apiVersion|kind|metadata|resources|bases|namespace|namePrefix|nameSuffix|commonLabels)$/;

/**
 * Stages a kustomization with all that it reads. What is remote is fetched and put beside it, so that Kustomize needs
 * no network, and what lies outside the repository is refused, whatever the load restrictor allows.
 */
export class KustomizationStage {
  readonly stage = new Stage();
  /** The charts that Kustomize will give to Helm. */
  readonly charts: { readonly folder: string; readonly files: Stage }[] = [];
  /** A kustomization reads a file that is not below it. */
  leavesRoot = false;
  private readonly tops = new Map<Checkout, string>();
  private readonly missing: Place[] = [];
  private readonly visited = new Set<string>();

  /** @param options Undefined if the input does not say how Argo CD builds. */
  constructor(
    private readonly job: Job,
    private readonly options: BuildOptions | undefined,
  ) {}

  /** Where a file or folder of a repository lies in the stage. */
  pathOf({ checkout, path }: Place): string {
    const top = this.tops.get(checkout) ?? `repository-${this.tops.size}`;
    if (this.tops.set(checkout, top).size > MOST_REPOSITORIES) {
      throw new Unresolved(`The kustomization is past the limit of ${MOST_REPOSITORIES} remote bases.`);
    }
    return posix.join(top, path);
  }

  /**
   * @param user For a kustomization of plugin configurations: the one that uses them, at which their paths start.
   * @param patches Those of the Application, which Argo CD appends.
   */
  async addKustomization(root: Place, user?: Place, patches: readonly Json[] = []): Promise<void> {
    const key = `${user ? this.pathOf(user) : ''} ${this.pathOf(root)}`;
    if (this.visited.size === this.visited.add(key).size) return;
    this.stage.addFolder(this.pathOf(root));
    for (const name of KUSTOMIZATION_FILES) {
      if (kindAt(root.checkout, posix.join(root.path, name)) !== 'file') continue;
      await this.rewrite(this.follow(root, name), async ([settings]) => {
        if (!settings) return;
        if (patches.length > 0) settings.patches = [...listAt(settings, 'patches'), ...structuredClone(patches)];
        if (user && !Object.keys(settings).every((field) => KEEPS_PATHS.test(field))) {
          throw new Unresolved(`${root.path} changes the configuration of plugins. List their files as they are.`);
        }
        await this.addNamedBy(settings, root, user);
      });
    }
  }

  /** A file of objects, or another kustomization. */
  async addResource(reference: Reference, root: Place, user?: Place): Promise<void> {
    const base = remoteBaseOf(reference.text);
    if (base) {
      if (/^file:/i.test(base.url)) throw outside(reference.text, root);
      const { checkout } = await this.job.downloads.repository(base.url, base.revision, this.job.argoCd.checkouts);
      refuseLinksOutside(checkout);
      const folder = this.follow({ checkout, path: '.' }, base.path);
      if (kindAt(checkout, folder.path) !== 'folder') {
        throw new RenderFailure(`The remote base ${maskUrl(reference.text)} is not a folder of that repository.`);
      }
      reference.replace(posix.relative(`/${this.pathOf(root)}`, `/${this.pathOf(folder)}`));
      return this.addKustomization(folder, user);
    }
    if (isHttp(reference.text) && user) {
      throw new Unresolved(`${maskUrl(reference.text)} configures a plugin from afar. Copy it into the repository.`);
    }
    if (isHttp(reference.text)) return this.addFile(reference, root);
    const place = this.follow(root, reference.text);
    const kind = kindAt(place.checkout, place.path);
    if (kind === 'folder') return this.addKustomization(place, user);
    if (!kind) this.missing.push(place);
    await this.addFile(reference, root);
    if (kind && user) await this.rewrite(place, (plugins) => this.addPlugins(plugins, user));
  }

  /** Call it last. A kustomization or a plugin's configuration that came with a download has not been looked at. */
  refuseDownloadedResources(): void {
    const staged = [...this.stage.files.keys()];
    const found = this.missing.find((place) => staged.some((path) => `${path}/`.startsWith(`${this.pathOf(place)}/`)));
    if (found) throw new Unresolved(`${found.path} exists only after a download. Copy it into the repository.`);
  }

  private async addNamedBy(settings: JsonMap, root: Place, user?: Place): Promise<void> {
    const at = (fields: readonly string[]): Reference[] => fields.flatMap((field) => referencesAt(settings, field));
    for (const reference of at(RESOURCE_FIELDS)) await this.addResource(reference, root, user);
    for (const reference of filesNamedBy(settings, false)) await this.addFile(reference, root);
    for (const reference of at(PLUGIN_FIELDS)) {
      const inline = inlineDocumentsIn(reference.text);
      if (inline.length > 0) {
        await this.addPlugins(inline, root);
        reference.replace(inline.map((plugin) => writeYaml(plugin)).join('---\n'));
      } else await this.addResource(reference, root, root);
    }
    if (mapsAt(settings, 'helmChartInflationGenerator').length > 0) {
      throw new Unresolved(
        `${root.path} uses helmChartInflationGenerator. Run kustomize edit fix, or write helmCharts.`,
      );
    }
    for (const [index, entry] of mapsAt(settings, 'helmCharts').entries()) {
      const chart = await this.addChart(entry, mapsAt(settings, 'helmGlobals'), root);
      if (chart) this.job.onInflation?.({ settings: entry, index, root, chart });
    }
  }

  private async addPlugins(plugins: readonly JsonMap[], root: Place): Promise<void> {
    for (const plugin of plugins) {
      const kind = textAt(plugin, 'kind') ?? '';
      if (kind.endsWith('List')) await this.addPlugins(listAt(plugin, 'items').filter(isMap), root);
      else if (plugin.apiVersion !== 'builtin') {
        throw this.options && !this.options.enablesPlugins
          ? new RenderFailure(`external plugins disabled; unable to load external plugin '${kind}'`)
          : new Unresolved(`${root.path} uses the Kustomize plugin ${kind}, and plugins are never run.`);
      } else if (kind === 'HelmChartInflationGenerator') await this.addChart(plugin, [plugin], root);
      else for (const reference of filesNamedBy(plugin, true)) await this.addFile(reference, root);
    }
  }

  private async addFile(reference: Reference, root: Place): Promise<void> {
    const { text } = reference;
    if (isHttp(text)) {
      // A generator takes a file's name for its key.
      const name = posix.join(`.download-${digestOf(text).slice(0, 16)}`, /[\w-][\w.-]*$/.exec(text)?.[0] ?? 'file');
      if (kindAt(root.checkout, posix.join(root.path, posix.dirname(name)))) {
        throw new Unresolved(`${root.path} holds ${posix.dirname(name)}, which is the place of a download. Rename it.`);
      }
      this.stage.add(posix.join(this.pathOf(root), name), await this.job.downloads.file(text));
      reference.replace(name);
      return;
    }
    // An inline patch is no file, and Kustomize says which is missing.
    const file = this.follow(root, text);
    if (kindAt(file.checkout, file.path) !== 'file') return;
    if (!this.stage.files.has(this.pathOf(file))) this.stage.add(this.pathOf(file), file);
    this.leavesRoot ||= root.path !== '.' && !file.path.startsWith(`${root.path}/`);
  }

  /** Kustomize pulls only a chart that is not in its `chartHome` already. */
  private async addChart(chart: JsonMap, globals: readonly JsonMap[], root: Place): Promise<Place | undefined> {
    if (this.options && !this.options.enablesHelm) return undefined;
    if (this.options?.replacesHelm)
      throw new Unresolved('Argo CD has a --helm-command of its own, which is never run.');
    const only = (maps: readonly JsonMap[], field: string): string => {
      const texts = new Set(maps.flatMap((map) => referencesAt(map, field)).map(({ text }) => text));
      // A plugin's configuration would take a number for text, and pull a chart that is not staged.
      const isText = (map: JsonMap): boolean => keysOf(map, field).every((key) => typeof (map[key] ?? '') === 'string');
      if (globals.includes(chart) && !maps.every(isText))
        throw new Unresolved(`Quote the ${field} of the chart in ${root.path}.`);
      if (texts.size > 1) throw new Unresolved(`A chart of ${root.path} has ${field} twice. Keep one.`);
      return [...texts][0] ?? '';
    };
    const [name = '', version = '', repo = '', releaseName = '', nameTemplate = ''] = CHART_FIELDS.map((field) =>
      only([chart], field),
    );
    const valueFiles = referencesAt(chart, 'additionalValuesFiles');
    const isOption = [name, releaseName].some((text) => text.startsWith('-')) || readsMachine(nameTemplate);
    if (isOption || valueFiles.some(({ text }) => !isHttp(text) && /[,"]/.test(text))) {
      throw new Unresolved(`Helm would take a field of a chart in ${root.path} for an option. Use plain names.`);
    }
    // Helm would load plugins and repositories from there.
    for (const map of globals) for (const key of keysOf(map, 'configHome')) map[key] = '';
    for (const reference of [...referencesAt(chart, 'valuesFile'), ...valueFiles]) {
      if (reference.text) await this.addFile(reference, root);
    }
    const home = only(globals, 'chartHome') || 'charts';
    const place = this.follow(root, posix.join(home, repo && version ? `${name}-${version}` : '', name));
    const isLocal = kindAt(place.checkout, place.path) === 'folder';
    if (!isLocal && !repo) throw new RenderFailure(`no repo specified for pull, no chart found at '${place.path}'`);
    const url = repo.replace(/^oci:\/\//, '');
    const source = isLocal ? place : { ...(await this.job.downloads.chart(url, name, version || '*')), path: '.' };
    const files = stageOf(source);
    this.stage.addAll(this.pathOf(place), files);
    this.charts.push({ folder: this.pathOf(place), files });
    return source;
  }

  /** The real place of a path, with the links on the way staged, since Kustomize judges a file by where they lead. */
  private follow({ checkout, path: folder }: Place, text: string): Place {
    let path = joinInside(folder, text);
    if (path === undefined) throw outside(text, { checkout, path: folder });
    for (let target; (target = checkout.targetOf(path)) !== undefined; path = posix.join(target, '.')) {
      const link: string = [path, ...foldersAbove(path)].find((step) => checkout.holds(step)) ?? path;
      this.stage.addLink(
        this.pathOf({ checkout, path: link }),
        this.pathOf({ checkout, path: realPathIn(checkout, link) }),
      );
    }
    return { checkout, path };
  }

  /** Stages a file as it is, unless `visit` changes its documents. */
  private async rewrite(file: Place, visit: (documents: JsonMap[]) => Promise<void>): Promise<void> {
    const documents = documentsIn(file);
    const before = JSON.stringify(documents);
    await visit(documents);
    const changed = JSON.stringify(documents) !== before;
    this.stage.add(this.pathOf(file), changed ? documents.map((each) => writeYaml(each)).join('---\n') : file);
  }
}

function outside(text: string, root: Place): Unresolved {
  return new Unresolved(
    `${root.path} names ${maskUrl(text)}, which is not inside the repository. Name only its files.`,
  );
}

function documentsIn({ checkout, path }: Place): JsonMap[] {
  try {
    return parseYamlDocuments(checkout.read(path), { allowsTabs: true })
      .flatMap(({ value }) => value)
      .map((value) => mapAt(value));
  } catch (error) {
    throw error instanceof YamlError ? new RenderFailure(`${path}:${error.line}: ${error.message}`) : error;
  }
}

function inlineDocumentsIn(text: string): JsonMap[] {
  try {
    return /[:{]/.test(text)
      ? parseYamlDocuments(text, { allowsTabs: true })
          .flatMap(({ value }) => value)
          .filter(isMap)
      : [];
  } catch (error) {
    if (error instanceof YamlError) return [];
    throw error;
  }
}
