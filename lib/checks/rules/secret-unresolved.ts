import { applicationSpecOf, sourcesOf } from '../../manifest/argocd';
import { textsContaining, valueAt } from '../../manifest/json';
import type { Resource } from '../../manifest/resource';
import { vaultPlaceholderIn } from '../../secrets/detect';
import type { Rule } from '../rule';

export const secretUnresolved: Rule = {
  id: 'secret-unresolved',
  severity: 'warning',
  summary: 'A Vault placeholder is in a folder that no Application renders through a plugin.',
  check(fleet, report) {
    for (const resource of fleet.resources) {
      for (const { value, path } of textsContaining(resource.object, '<path:')) {
        const placeholder = vaultPlaceholderIn(value);
        if (placeholder === undefined || usesPlugin(fleet.ownerOf(resource))) continue;
        report(resource, {
          path,
          message: `Nothing in this fleet replaces ${placeholder}, so it would be applied as it stands.`,
          fix: 'Put this object under an AppOfApps whose plugin is argocd-vault-plugin.',
        });
      }
    }
  },
};

function usesPlugin(application: Resource | undefined): boolean {
  const spec = application && applicationSpecOf(application);
  return spec !== undefined && sourcesOf(spec).some(({ value }) => valueAt(value, 'plugin'));
}
