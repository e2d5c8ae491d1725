import { Application, ApplicationSet, AppProject, Generators, type ICluster, Repository } from 'cdk8s-gitops';
import type { Construct } from 'constructs';
import { AUTOMATED } from './conventions';

export interface Release {
  readonly cluster: ICluster;
  readonly version: string;
  readonly replicas: number;
}

/** One chart, at the version that each cluster is pinned to, and a preview of the first release behind a load balancer. */
export function addWebServer(scope: Construct, releases: readonly [Release, ...Release[]]): void {
  const bitnami = new Repository(scope, 'bitnami', { type: 'helm', url: 'registry-1.docker.io/bitnamicharts' });
  const nginx = { repoURL: bitnami, chart: 'nginx' };

  const project = new AppProject(scope, 'web-project', {
    name: 'web-server',
    sourceRepos: [bitnami],
    destinations: [{ name: '*', namespace: 'web-*' }],
    clusterResourceWhitelist: [{ group: '', kind: 'Namespace' }],
  });

  new ApplicationSet(scope, 'web-server', {
    generators: [Generators.list(releases)],
    template: (p) => ({
      metadata: { name: `${p.cluster}-web-server` },
      spec: {
        project,
        source: {
          ...nginx,
          targetRevision: p.version,
          helm: { valuesObject: { replicaCount: p.replicas, service: { type: 'ClusterIP' } } },
        },
        destination: { name: p.cluster, namespace: 'web-server' },
        syncPolicy: AUTOMATED,
      },
    }),
  });

  const [{ cluster, version }] = releases;
  new Application(scope, 'web-preview', {
    project,
    source: {
      ...nginx,
      targetRevision: version,
      helm: { valuesObject: { replicaCount: 3, service: { type: 'LoadBalancer' } } },
    },
    destination: { cluster, namespace: 'web-preview' },
    syncPolicy: AUTOMATED,
  });
}
