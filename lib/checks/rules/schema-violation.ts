import type { Rule } from '../rule';
import { schemaProblems } from '../schema';

export const schemaViolation: Rule = {
  id: 'schema-violation',
  severity: 'error',
  summary: 'An Argo CD object has an unknown field, lacks a required one, or has a value of the wrong type.',
  check(fleet, report) {
    for (const resource of fleet.resources) {
      for (const problem of schemaProblems(resource.groupKind, resource.object)) report(resource, problem);
    }
  },
};
