import { listAt } from '../../manifest/json';
import type { Rule } from '../rule';
import { schemaProblems } from '../schema';

export const schemaViolation: Rule = {
  id: 'schema-violation',
  severity: 'error',
  summary: 'An Argo CD object has an unknown field, lacks a required one, or has a value of the wrong type.',
  check(fleet, report) {
    for (const resource of fleet.resources) {
      const ownerOptions = listAt(fleet.ownerOf(resource)?.object, 'spec', 'syncPolicy', 'syncOptions');
      const serverSide = ownerOptions.includes('ServerSideApply=true');
      for (const problem of schemaProblems(resource.groupKind, resource.object, serverSide)) report(resource, problem);
    }
  },
  cases: [],
};
