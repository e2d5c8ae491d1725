import { finalSpecOf, isTemplated, normalizeServer } from '../../manifest/argocd';
import { textAt } from '../../manifest/json';
import { didYouMean, quote } from '../../manifest/suggest';
import { withoutUserInfo } from '../../secrets/detect';
import type { Rule } from '../rule';

export const clusterUndefined: Rule = {
  id: 'cluster-undefined',
  severity: 'error',
  summary: 'A destination names a cluster that is not declared.',
  check(fleet, report) {
    // A cluster that was declared by name alone may have any address.
    const knowsEveryServer = !fleet.clusterServers.has(undefined);

    for (const resource of fleet.hubResources) {
      const spec = finalSpecOf(resource);
      if (!spec) continue;
      const name = textAt(spec.value, 'destination', 'name');
      const server = textAt(spec.value, 'destination', 'server');

      if (name && !isTemplated(resource, name) && !fleet.clusterNames.has(name)) {
        const declare = `Add a Cluster, or declare one that exists elsewhere: Cluster.fromName(app, ${quote(name)}).`;
        report(resource, {
          path: [...spec.path, 'destination', 'name'],
          message: `No cluster is called ${quote(name)}.`,
          fix: didYouMean(name, fleet.clusterNames, declare),
        });
      }
      if (
        server &&
        !isTemplated(resource, server) &&
        knowsEveryServer &&
        !fleet.clusterServers.has(normalizeServer(server))
      ) {
        report(resource, {
          path: [...spec.path, 'destination', 'server'],
          message: `No cluster has the address ${quote(withoutUserInfo(server))}.`,
          fix: 'Add a Cluster, or declare one that exists elsewhere: Cluster.fromName(app, name, { server }).',
        });
      }
    }
  },
  cases: [],
};
