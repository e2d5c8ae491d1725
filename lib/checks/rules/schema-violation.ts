import { holdsVariable } from '../../fleet/fragments';
import { valueAt } from '../../manifest/json';
import type { Rule } from '../rule';
import { application, SOURCE } from '../samples';
import { schemaProblems } from '../schema';
import { hasSyncOption } from '../sync';

export const schemaViolation: Rule = {
  id: 'schema-violation',
  severity: 'error',
  summary: 'An Argo CD object has an unknown field, lacks a required one, or has a value of the wrong type.',
  check(fleet, report) {
    for (const resource of fleet.declared) {
      const { groupKind, object } = resource;
      const fragment = fleet.fragmentOf(resource);
      if (fragment === 'encrypted') continue;
      const serverSide = hasSyncOption(fleet.ownerOf(resource)?.object.spec, 'ServerSideApply=true');
      for (const problem of schemaProblems(groupKind, object, serverSide && fleet.isSynthesized(resource))) {
        // What a fragment lacks is added later, and a key can be a variable too.
        if (fragment && valueAt(object, ...problem.path) === undefined) continue;
        if (fleet.isSynthesized(resource) || !holdsVariable(String(problem.path.at(-1)))) report(resource, problem);
      }
    }
  },
  cases: [
    {
      field: '/spec/syncPolicy/automated/selfheal',
      fleet: (bad) => [application({ syncPolicy: { automated: bad ? { selfheal: true } : { selfHeal: '${HEAL}' } } })],
    },
    {
      field: '/spec/source/helm/parameters',
      fleet: (bad) => [application({ source: { ...SOURCE, helm: { parameters: bad ? 'password=hunter2' : [] } } })],
    },
    {
      field: '/spec/source/targetRevision',
      fleet: (bad) => [application({ source: { ...SOURCE, targetRevision: bad ? 1.1 : '1.10' } })],
    },
  ],
};
