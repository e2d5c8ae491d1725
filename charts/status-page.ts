import { Chart } from 'cdk8s';
import { Application, type ICluster, Manifest, Sync } from 'cdk8s-gitops';
import * as kplus from 'cdk8s-plus-30';
import type { Construct } from 'constructs';
import { AUTOMATED } from './conventions';

const NAME = 'status-page';
const IMAGE = 'registry.example.com/platform/status-page:1.4.0';

/** A workload written with cdk8s-plus. Its database is migrated before each sync. */
export function addStatusPage(scope: Construct, cluster: ICluster): void {
  const chart = new Chart(scope, 'status-page-workload', { namespace: NAME });
  new Manifest(chart, NAME, { apiVersion: 'v1', kind: 'Namespace' });

  const migration = new kplus.Job(chart, 'migrate', {
    metadata: { name: 'migrate' },
    containers: [{ image: IMAGE, args: ['migrate'] }],
  });
  Sync.hook(migration, 'PreSync', { deletePolicy: 'BeforeHookCreation' });

  const server = new kplus.Deployment(chart, 'server', {
    metadata: { name: NAME },
    containers: [{ image: IMAGE, portNumber: 8080 }],
  });
  server.exposeViaService({ name: NAME });

  new Application(scope, NAME, {
    project: 'default',
    source: chart,
    destination: { cluster, namespace: NAME },
    syncPolicy: AUTOMATED,
    cascade: true,
  });
}
