import { ApplicationSet, Generators } from 'cdk8s-gitops';
import type { Construct } from 'constructs';
import type { Clusters } from './clusters';
import { APPS } from './conventions';

/** A folder and a zone per cluster. Removing a row, or the set, leaves the workload in place. */
export function addExternalDns(scope: Construct, { preprod, prod }: Clusters): void {
  new ApplicationSet(scope, 'external-dns', {
    generators: [
      Generators.list([
        { cluster: preprod, zone: 'internal' },
        { cluster: prod, zone: 'public' },
      ]),
    ],
    template: (p) => ({
      metadata: { name: `${p.cluster}-external-dns`, labels: { zone: p.zone } },
      spec: {
        project: 'default',
        source: { ...APPS, path: `external-dns/${p.cluster}` },
        destination: { name: p.cluster, namespace: 'external-dns' },
      },
    }),
    syncPolicy: { applicationsSync: 'create-update', preserveResourcesOnDeletion: true },
  });
}
