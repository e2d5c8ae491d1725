import {
  APP_PROJECT,
  APPLICATION,
  DEFAULT_PROJECT,
  HUB,
  HUB_SERVER,
  normalizeServer,
  secretField,
  secretTypeOf,
} from '../manifest/argocd';
import { groupBy } from '../manifest/collections';
import type { Resource } from '../manifest/resource';

/** Something that the fleet relies on but does not create. */
export type External =
  | { readonly type: 'cluster'; readonly name: string; readonly server?: string }
  | { readonly type: 'project'; readonly name: string }
  | { readonly type: 'repository'; readonly name: string; readonly url: string };

export interface KnownCluster {
  readonly name: string;
  /** Unknown for a cluster that was declared by name alone. */
  readonly server?: string;
  readonly secret?: Resource;
}

/** An index of a whole fleet: its objects, the clusters and projects that Argo CD knows, and who owns what. */
export class Fleet {
  /** The objects on the cluster that runs Argo CD. It does not see those of other clusters. */
  readonly hubResources: readonly Resource[];
  readonly clusters: readonly KnownCluster[];
  readonly clusterNames: ReadonlySet<string>;
  readonly clusterServers: ReadonlySet<string | undefined>;
  readonly projectNames: ReadonlySet<string>;

  private readonly applications: Map<string, Resource[]>;
  private readonly folders: Map<string, Resource[]>;

  constructor(
    readonly resources: readonly Resource[],
    readonly externals: readonly External[] = [],
  ) {
    this.hubResources = resources.filter(({ folder }) => folder.cluster === HUB);
    this.clusters = [
      { name: HUB, server: HUB_SERVER },
      ...externals.filter((external) => external.type === 'cluster'),
      ...this.hubResources.filter((resource) => secretTypeOf(resource) === 'cluster').map(clusterOf),
    ];
    this.clusterNames = new Set(this.clusters.map(({ name }) => name));
    this.clusterServers = new Set(this.clusters.map(({ server }) => server && normalizeServer(server)));
    this.projectNames = new Set([
      DEFAULT_PROJECT,
      ...externals.filter(({ type }) => type === 'project').map(({ name }) => name),
      ...this.hubResources.filter(({ groupKind }) => groupKind === APP_PROJECT).map(({ ref }) => ref.name),
    ]);
    this.applications = groupBy(this.hubResources, ({ groupKind, ref }) =>
      groupKind === APPLICATION ? `${ref.namespace ?? ''}/${ref.name}` : undefined,
    );
    this.folders = groupBy(resources, ({ folder }) => folder.path);
  }

  /** The Application that syncs an object, and prunes it when it leaves Git. */
  ownerOf({ folder: { owner } }: Resource): Resource | undefined {
    return owner && this.applications.get(`${owner.namespace ?? ''}/${owner.name}`)?.[0];
  }

  inFolder(path: string): readonly Resource[] {
    return this.folders.get(path) ?? [];
  }
}

function clusterOf(secret: Resource): KnownCluster {
  return { name: secretField(secret.object, 'name') ?? '', server: secretField(secret.object, 'server'), secret };
}
