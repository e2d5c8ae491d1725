import type { KnownCluster } from '../../fleet/fleet';
import { normalizeServer } from '../../manifest/argocd';
import { groupBy } from '../../manifest/collections';
import { describeOrigin } from '../../manifest/resource';
import type { Rule } from '../rule';

const KEYS = {
  name: ({ name }: KnownCluster) => name || undefined,
  server: ({ server }: KnownCluster) => server && normalizeServer(server),
};

export const clusterDuplicate: Rule = {
  id: 'cluster-duplicate',
  severity: 'warning',
  summary: 'Two cluster Secrets share a name or an address.',
  check(fleet, report) {
    const registered = fleet.clusters.flatMap(({ secret, ...cluster }) => (secret ? [{ ...cluster, secret }] : []));
    for (const [field, keyOf] of Object.entries(KEYS)) {
      for (const [first, ...others] of groupBy(registered, keyOf).values()) {
        for (const { secret } of others) {
          report(secret, {
            path: ['stringData', field],
            message: `${describeOrigin(first.secret.origin)} has the same ${field}, so Argo CD cannot tell the two apart.`,
            fix: `Give each cluster its own ${field}.`,
          });
        }
      }
    }
  },
  cases: [],
};
