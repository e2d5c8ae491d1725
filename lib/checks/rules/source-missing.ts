import { finalSpecOf, sourcesOf } from '../../manifest/argocd';
import { isMap } from '../../manifest/json';
import type { Rule } from '../rule';

export const sourceMissing: Rule = {
  id: 'source-missing',
  severity: 'error',
  summary: 'An Application has nothing to deploy.',
  check(fleet, report) {
    for (const resource of fleet.resources) {
      const spec = finalSpecOf(resource);
      if (!spec || !isMap(spec.value) || spec.value.sourceHydrator || sourcesOf(spec).length > 0) continue;
      report(resource, {
        path: [...spec.path, 'source'],
        message: 'There is no source.',
        fix: 'Set source, sources or sourceHydrator.',
      });
    }
  },
  cases: [],
};
