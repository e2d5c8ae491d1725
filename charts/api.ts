import { Application, type ICluster, Repository, ValuesSource } from 'cdk8s-gitops';
import type { Construct } from 'constructs';

/** A chart from an OCI registry, with its values file in another repository. */
export function addApi(scope: Construct, cluster: ICluster): void {
  const charts = new Repository(scope, 'charts', { type: 'helm', url: 'registry.example.com:10025/charts' });
  const settings = new Repository(scope, 'helm-values', { url: 'git@git.example.com:platform/helm-values.git' });
  const values = new ValuesSource({ repoURL: settings, targetRevision: 'main' });

  new Application(scope, 'api', {
    project: 'default',
    sources: [
      {
        repoURL: charts,
        chart: 'api-chart',
        targetRevision: '0.6.5',
        helm: { valueFiles: [values.file('api/values.yaml')] },
      },
      values,
    ],
    destination: { cluster, namespace: 'api' },
  });
}
