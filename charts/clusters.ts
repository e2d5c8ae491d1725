import { Cluster } from 'cdk8s-gitops';
import type { Construct } from 'constructs';

export type Clusters = Readonly<Record<'hub' | 'toolsDev' | 'preprod' | 'prod', Cluster>>;

/** Git holds no credentials for these clusters: they are added to the Secrets on the hub. */
export function addClusters(scope: Construct): Clusters {
  const downstream = (name: string, environment: string): Cluster =>
    new Cluster(scope, name, { server: `https://${name}.example.com:6443`, labels: { environment } });

  return {
    hub: new Cluster(scope, 'hub', { server: Cluster.IN_CLUSTER.server, labels: { environment: 'management' } }),
    toolsDev: downstream('tools-dev', 'development'),
    preprod: downstream('preprod', 'staging'),
    prod: downstream('prod', 'production'),
  };
}
