import { groupBy } from '../../manifest/collections';
import { describeRef, isClusterScoped } from '../../manifest/identity';
import { describeOrigin, type Resource } from '../../manifest/resource';
import type { Rule } from '../rule';

export const objectDuplicate: Rule = {
  id: 'object-duplicate',
  severity: 'error',
  summary: 'Two manifests describe the same object on the same cluster.',
  check(fleet, report) {
    for (const [first, ...others] of groupBy(fleet.resources, identityOf).values()) {
      for (const other of others) {
        const where = `${describeOrigin(first.origin)}, in ${first.folder.path}`;
        report(other, {
          path: ['metadata', 'name'],
          message: `${describeRef(other.ref)} is already declared by ${where}.`,
          fix: 'Remove one of the two, or give it another name or namespace.',
        });
      }
    }
  },
  cases: [],
};

function identityOf({ folder, groupKind, ref }: Resource): string | undefined {
  if (!ref.name) return undefined;
  // An object without a namespace, in a folder without an owner, goes wherever that folder is applied.
  const namespace = isClusterScoped(groupKind) ? '' : (ref.namespace ?? folder.namespace ?? `?${folder.path}`);
  return `${folder.cluster}/${groupKind}/${namespace}/${ref.name}`;
}
