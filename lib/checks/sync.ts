// How an Application syncs and deletes, for the rules about waves and removal.
import { annotationOf, CASCADE_FINALIZER, splitList, SYNC_OPTIONS, SYNC_WAVE } from '../manifest/argocd';
import { type Json, listAt, textAt, valueAt } from '../manifest/json';
import type { Resource } from '../manifest/resource';

export function waveOf({ object }: Resource): number {
  return Number(annotationOf(object, SYNC_WAVE)) || 0;
}

/** True if deleting the Application, or a template of one, deletes what it deployed. */
export function cascades(application: Json | undefined): boolean {
  return listAt(application, 'metadata', 'finalizers').some((name) => textAt(name)?.startsWith(CASCADE_FINALIZER));
}

export function hasSyncOption(spec: Json | undefined, option: string): boolean {
  return listAt(spec, 'syncPolicy', 'syncOptions').includes(option);
}

/** True if the object's own annotation stops that kind of removal, or has it wait for a person. */
export function isGuarded({ object }: Resource, removal: 'Prune' | 'Delete'): boolean {
  const options = splitList(annotationOf(object, SYNC_OPTIONS));
  return options.includes(`${removal}=false`) || options.includes(`${removal}=confirm`);
}

/** True if the Application removes what leaves Git, with no human step. */
export function prunes({ object: { spec } }: Resource): boolean {
  return (
    valueAt(spec, 'syncPolicy', 'automated', 'prune') === true &&
    valueAt(spec, 'syncPolicy', 'automated', 'enabled') !== false &&
    !hasSyncOption(spec, 'Prune=false') &&
    !hasSyncOption(spec, 'Prune=confirm')
  );
}
