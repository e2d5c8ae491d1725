import { sourcesOf } from '../../manifest/argocd';
import { valueAt } from '../../manifest/json';
import type { Rule } from '../rule';
import { application, SOURCE } from '../samples';
import { hasOptions } from '../used-sources';

const TOOLS = ['kustomize', 'helm', 'directory', 'plugin'];

export const sourceToolsConflict: Rule = {
  id: 'source-tools-conflict',
  severity: 'error',
  summary: 'One source names more than one of `helm`, `kustomize`, `directory` and `plugin`.',
  check(fleet, report) {
    for (const spec of fleet.specs) {
      for (const { value, path } of sourcesOf(spec)) {
        // The controller removes a block without settings, unless it is a plugin's.
        const tools = TOOLS.filter((tool) =>
          tool === 'plugin' ? valueAt(value, tool) : hasOptions(valueAt(value, tool)),
        );
        if (tools.length < 2) continue;
        report(spec.resource, {
          path: [...path, ...tools.slice(-1)],
          message: `The source has ${tools.join(' and ')}, so Argo CD fails with "multiple application sources defined".`,
          fix: 'Keep one. A plugin takes its settings from plugin.env or plugin.parameters.',
        });
      }
    }
  },
  cases: [
    {
      field: '/spec/source/plugin',
      fleet: (bad) => [
        application({ source: { ...SOURCE, helm: { releaseName: bad ? 'a' : '' }, plugin: { name: 'a' } } }),
      ],
    },
  ],
};
