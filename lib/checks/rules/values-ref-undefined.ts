import { finalSpecOf, isTemplated, sourcesOf } from '../../manifest/argocd';
import { listAt, textAt } from '../../manifest/json';
import { quote } from '../../manifest/suggest';
import type { Rule } from '../rule';

// Argo CD also expands its build environment at the start of a path.
const REFERENCE = /^\$(?!ARGOCD_|KUBE_)([\w-]+)\//;

export const valuesRefUndefined: Rule = {
  id: 'values-ref-undefined',
  severity: 'error',
  summary: 'A values file starts with `$name/`, and no other source has that `ref`.',
  check(fleet, report) {
    for (const resource of fleet.resources) {
      const spec = finalSpecOf(resource);
      const sources = spec ? sourcesOf(spec) : [];
      // A lone source's ref is not read.
      const refs = sources.length > 1 ? sources.flatMap(({ value }) => textAt(value, 'ref') ?? []) : [];
      if (refs.some((ref) => isTemplated(resource, ref))) continue;

      for (const { value, path } of sources) {
        listAt(value, 'helm', 'valueFiles').forEach((file, index) => {
          const ref = REFERENCE.exec(textAt(file) ?? '')?.[1];
          if (ref === undefined || refs.includes(ref)) return;
          report(resource, {
            path: [...path, 'helm', 'valueFiles', index],
            message: `The file is in ${quote(`$${ref}`)}, but no other source has the ref ${quote(ref)}.`,
            fix: 'List the source of that file in sources, beside the chart.',
          });
        });
      }
    }
  },
  cases: [],
};
