import { posix } from 'node:path';
import { chartValuesIn, type Settings, settingsIn } from '../../analysis/checks/settings';
import {
  APP_PROJECT,
  DEFAULT_NAMESPACE,
  DEFAULT_PROJECT,
  HUB,
  secretField,
  secretTypeOf,
  splitList,
} from '../../core/manifest/argocd';
import { groupBy, unique } from '../../core/manifest/collections';
import { type Json, type JsonMap, textAt, valueAt } from '../../core/manifest/json';
import { realPathOf, type Resource } from '../../core/manifest/resource';
import { folderNameOf } from '../../model/fleet/clusters';
import type { Fleet } from '../../model/fleet/fleet';
import { type KubeVersion, kubeVersionOf } from '../../model/fleet/versions';
import { CRD } from '../../model/kubernetes/crds';
import { scalarText } from '../../model/render/chart';
import { apiVersionsOf, withKinds } from '../../model/render/kubernetes';
import type { Place } from '../../model/render/paths';
import { type DiscoverRule, discoverRulesIn, discoverRulesInValues } from '../../model/render/plugins';
import type { Target } from '../../model/render/variables';
import type { Checkout, Checkouts } from '../../model/sources/checkout';
import { foldersAbove } from '../../model/sources/paths';
import { repositoryKey } from '../../model/sources/repository-url';
import { folderOf, isFromGit, repoUrlOf, revisionOf } from '../../model/sources/source';
import { workingTree } from '../git/working-tree';
import type { Output } from '../output/outputs';
import type { Facts } from './facts';

const ARGO_CD_APIS = withKinds('argoproj.io/v1alpha1', ['AppProject', 'Application', 'ApplicationSet']);
const outputTrees = new WeakMap<Output['record'], Checkout>();

/** The Argo CD that renders a fleet: its settings and its clusters, as far as they change a render. */
export class ArgoCdInstance {
  readonly checkouts: Checkouts;
  readonly parsed: Facts['parsed'];
  /** The URL of each repository that Argo CD has a Secret for, by its name. */
  readonly helmRepositories: ReadonlyMap<string, string>;
  readonly valueFileSchemes: readonly string[];
  readonly discoverRules: readonly DiscoverRule[];
  /** Argo CD has Helm 4 since 3.5. */
  readonly helmMajor: number;
  readonly tracksByLabel: boolean;
  /** Equal for two fleets whose settings render alike. */
  readonly key: string;
  private readonly settings: readonly Settings[];
  private readonly apiVersions = new Map<string, readonly string[]>();
  private readonly definitions: Map<string, Resource[]>;
  private readonly namespace: string | undefined;

  constructor(
    private readonly fleet: Fleet,
    private readonly facts: Facts,
  ) {
    this.checkouts = fleet.checkouts;
    this.parsed = facts.parsed;
    const all = settingsIn(fleet).filter(({ resource }) => resource.folder.cluster === HUB);
    const rendered = all.filter(({ resource }) => resource.provenance.type === 'render' && !resource.object.spec);
    this.settings = rendered.length > 0 ? rendered : all;
    this.definitions = groupBy(
      [...this.declaredDefinitions(), ...(facts.definitions ?? [])],
      ({ folder }) => folder.cluster,
    );
    this.helmRepositories = new Map(
      fleet.hubSecrets
        .filter((secret) => secretTypeOf(secret) === 'repository')
        .map(({ object }) => [secretField(object, 'name') ?? '', secretField(object, 'url') ?? '']),
    );
    const schemes = this.values('helm.valuesFileSchemes');
    this.valueFileSchemes = schemes.length > 0 ? schemes.flatMap(splitList) : ['https', 'http'];
    const versions = all.map(({ resource }) =>
      textAt(resource.object, 'metadata', 'labels', 'app.kubernetes.io/version'),
    );
    this.helmMajor = versions.some((version = '') => /^v?(3\.([5-9]|\d\d)|[4-9])\b/.test(version)) ? 4 : 3;
    this.namespace = argoCdNamespaceOf(fleet, this.settings);
    this.discoverRules = [
      ...fleet.resources.filter(({ folder }) => folder.cluster === HUB).flatMap(discoverRulesIn),
      ...chartValuesIn(fleet, 'argo-cd').flatMap(({ values }) => discoverRulesInValues(values)),
      ...(facts.discoverRules ?? []),
    ];
    this.tracksByLabel = this.values('application.resourceTrackingMethod').includes('label');
    const tools = (['helm', 'kustomize', 'jsonnet'] as const).map((tool) => this.enables(tool));
    this.key = JSON.stringify([
      this.buildOptions,
      this.valueFileSchemes,
      tools,
      this.discoverRules,
      this.tracksByLabel,
    ]);
  }

  enables(tool: 'helm' | 'kustomize' | 'jsonnet'): boolean {
    const values = this.values(`${tool}.enable`);
    return values.length === 0 || values.some((value) => value !== 'false');
  }

  /** Undefined if the input does not tell. With several hubs in it, an option of any counts. */
  get buildOptions(): string | undefined {
    const options = [
      // Argo CD stores the options of each `kustomize.version`, but builds with these.
      ...this.values('kustomize.buildOptions'),
      ...this.settings.flatMap(({ resource }) => textAt(resource.object, 'spec', 'kustomizeBuildOptions') ?? []),
    ];
    const isKnown =
      this.settings.length > 0 ? !this.settings.some(({ partial }) => partial) : Boolean(this.facts.settings?.length);
    return options.length > 0 || isKnown ? unique(options).join(' ') : undefined;
  }

  /** What Helm takes where it is given no namespace: that of the repo server's pod. */
  get ownNamespace(): string {
    return this.namespace ?? DEFAULT_NAMESPACE;
  }

  /** True only if the input shows all of Argo CD's settings, and they do not register this `kustomize.version`. */
  lacksKustomize(version: string): boolean {
    const isKnown =
      this.settings.length > 0 &&
      !this.settings.some(({ partial, resource }) => partial || valueAt(resource.object, 'spec', 'kustomizeVersions'));
    return isKnown && ['path', 'version'].every((key) => this.values(`kustomize.${key}.${version}`).length === 0);
  }

  /** The name that the destination has in a `Folder`. To another cluster's Argo CD, `in-cluster` is that cluster. */
  clusterOf(application: Resource, spec: Json | undefined): string {
    const destination = valueAt(spec, 'destination');
    const known = this.fleet.clusters.ofDestination(destination);
    const name = known ? folderNameOf(known) : textAt(destination, 'name') || textAt(destination, 'server') || '';
    return name === HUB ? application.folder.cluster : name;
  }

  targetOf(application: Resource, spec: Json | undefined): Target {
    const { name, namespace = application.folder.namespace } = application.ref;
    const cluster = this.clusterOf(application, spec);
    return {
      name,
      instanceName: namespace && this.namespace && namespace !== this.namespace ? `${namespace}_${name}` : name,
      namespace: textAt(spec, 'destination', 'namespace') ?? '',
      project: textAt(spec, 'project') || DEFAULT_PROJECT,
      kubeVersion: this.versionOf(cluster).version,
      customApiVersions: this.apiVersionsOn(cluster),
      ...this.facts.liveCapabilities?.(cluster, this.fleet),
    };
  }

  /** A source that names a folder of a synthesized output reads it there, wherever that will be committed. */
  recordedFolderOf(source: JsonMap): Place | undefined {
    for (const { root, record } of isFromGit(source) ? (this.facts.outputs ?? []) : []) {
      const { url = '', revision, path: top = '' } = record.repository ?? {};
      if (repositoryKey(url) !== repositoryKey(repoUrlOf(source)) || revision !== revisionOf(source)) continue;
      const path = posix.relative(posix.join('/', top), posix.join('/', folderOf(source)));
      const checkout = outputTrees.get(record) ?? workingTree(root);
      outputTrees.set(record, checkout);
      if (path !== '' && !path.startsWith('..') && checkout.hasFolder(path)) return { checkout, path };
    }
    return undefined;
  }

  versionOf(cluster: string): KubeVersion {
    return kubeVersionOf({ ...this.fleet.versions, kubeVersion: this.facts.kubeVersion }, cluster);
  }

  private apiVersionsOn(cluster: string): readonly string[] {
    const versions =
      this.apiVersions.get(cluster) ??
      unique([
        ...(cluster === HUB ? ARGO_CD_APIS : []),
        ...(this.definitions.get(cluster) ?? []).flatMap(({ object }) => apiVersionsOf(object)),
      ]).sort();
    this.apiVersions.set(cluster, versions);
    return versions;
  }

  /** A file's CRD is on the clusters of the Applications that sync it, or else on the hub. A chart's is known once it is rendered. */
  private declaredDefinitions(): Resource[] {
    const { fleet } = this;
    return fleet.ofKind(CRD).flatMap((crd) => {
      const file = realPathOf(crd);
      if (file === undefined) return crd;
      if (foldersAbove(file).some((folder) => fleet.toolFiles.charts.has(folder))) return [];
      const clusters = unique(fleet.ownersOf(crd).map((owner) => this.clusterOf(owner, owner.object.spec)));
      return clusters.length > 0 ? clusters.map((cluster) => ({ ...crd, folder: { ...crd.folder, cluster } })) : crd;
    });
  }

  private values(key: string): string[] {
    const maps = this.settings.length > 0 ? this.settings.map(({ cm }) => cm) : (this.facts.settings ?? []);
    return maps.flatMap(({ [key]: value = null }) =>
      value === null ? [] : typeof value === 'boolean' ? String(value) : scalarText(value),
    );
  }
}

/** Its settings and its projects lie there. Undefined if nothing tells, so that no Application counts as outside it. */
function argoCdNamespaceOf(fleet: Fleet, settings: readonly Settings[]): string | undefined {
  const own = [...settings.map(({ resource }) => resource), ...fleet.ofKind(APP_PROJECT)];
  const [known, ...others] = unique(own.flatMap(({ ref, folder }) => ref.namespace ?? folder.namespace ?? []));
  if (known !== undefined && others.length === 0) return known;
  return fleet.applications.some(({ ref }) => ref.namespace === DEFAULT_NAMESPACE) ? DEFAULT_NAMESPACE : undefined;
}
