import { holdsVariable } from '../../fleet/fragments';
import { valueAt } from '../../manifest/json';
import { metadataProblems } from '../metadata';
import type { Rule } from '../rule';
import { application, applicationSet } from '../samples';

const KNOWN_GROUP =
  /^(v1$|(apps|batch|autoscaling|policy|argoproj\.io|(?!.*\bconfig\.|kubeadm|audit)[\w.]+\.(k8s|fluxcd)\.io)\/)/;

export const metadataInvalid: Rule = {
  id: 'metadata-invalid',
  severity: 'error',
  summary: 'A name, namespace, label or annotation is not one that Kubernetes accepts.',
  check(fleet, report) {
    for (const resource of fleet.objects) {
      const isSynthesized = fleet.isSynthesized(resource);
      // Many tools have a configuration file with an apiVersion and a kind, and metadata of their own design.
      const isKnown = isSynthesized || KNOWN_GROUP.test(resource.ref.apiVersion);
      if (!isKnown || (!isSynthesized && !resource.object.metadata && !resource.groupKind.endsWith('argoproj.io')))
        continue;
      for (const problem of metadataProblems(resource.groupKind, resource.object)) {
        const isNull = valueAt(resource.object, ...problem.path) === null;
        const isLoose = (isNull && problem.path.length > 2) || problem.path.some((key) => holdsVariable(String(key)));
        if (isSynthesized || !isLoose) report(resource, problem);
      }
    }
  },
  cases: [
    { field: '/metadata/labels/a', fleet: (bad) => [application({}, { labels: { a: bad ? 'two words' : '${A}' } })] },
    {
      field: '/spec/template/metadata/name',
      fleet: (bad) => [applicationSet({ generators: [{ list: { elements: [{ name: bad ? 'A_b' : 'a' }] } }] })],
    },
  ],
};
