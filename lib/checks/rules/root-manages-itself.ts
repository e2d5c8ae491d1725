import type { Fleet } from '../../fleet/fleet';
import { APPLICATION } from '../../manifest/argocd';
import { listAt } from '../../manifest/json';
import type { Resource } from '../../manifest/resource';
import type { Rule } from '../rule';

export const rootManagesItself: Rule = {
  id: 'root-manages-itself',
  severity: 'warning',
  summary:
    'An Application that may prune syncs the folder that holds its own manifest, directly or through its children.',
  check(fleet, report) {
    for (const resource of fleet.hubResources) {
      if (resource.groupKind !== APPLICATION || !ownersOf(fleet, resource).has(resource)) continue;
      if (listAt(resource.object, 'spec', 'syncPolicy', 'syncOptions').includes('Prune=false')) continue;
      report(resource, {
        path: ['spec', 'source'],
        message: `${resource.ref.name} manages its own manifest, so moving that file makes it prune itself.`,
        fix: 'Use an AppOfApps, which keeps the root outside its own folder.',
      });
    }
  },
  cases: [],
};

function ownersOf(fleet: Fleet, resource: Resource): Set<Resource> {
  const owners = new Set<Resource>();
  for (let owner = fleet.ownerOf(resource); owner && !owners.has(owner); owner = fleet.ownerOf(owner))
    owners.add(owner);
  return owners;
}
