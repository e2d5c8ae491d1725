import { metadataProblems } from '../metadata';
import type { Rule } from '../rule';

export const metadataInvalid: Rule = {
  id: 'metadata-invalid',
  severity: 'error',
  summary: 'A name, namespace, label or annotation is not one that Kubernetes accepts.',
  check(fleet, report) {
    for (const resource of fleet.resources) {
      for (const problem of metadataProblems(resource.groupKind, resource.object)) report(resource, problem);
    }
  },
  cases: [],
};
