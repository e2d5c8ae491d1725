import { finalSpecOf, isTemplated } from '../../manifest/argocd';
import { isMap, valueAt } from '../../manifest/json';
import type { Rule } from '../rule';

export const destinationInvalid: Rule = {
  id: 'destination-invalid',
  severity: 'error',
  summary: 'A destination has both a name and a server, or neither.',
  check(fleet, report) {
    for (const resource of fleet.resources) {
      const spec = finalSpecOf(resource);
      const destination = valueAt(spec?.value, 'destination');
      if (!spec || !isMap(destination)) continue;
      const given = [destination.name, destination.server].filter(Boolean);
      // A template may render one of the two as nothing.
      if (given.length === 1 || given.some((text) => typeof text === 'string' && isTemplated(resource, text))) continue;
      report(resource, {
        path: [...spec.path, 'destination'],
        message: `The destination has ${given.length > 0 ? 'both a name and a server' : 'no cluster'}.`,
        fix: 'Give exactly one of cluster, name and server.',
      });
    }
  },
  cases: [],
};
