// Updates that the API server turns down, so that the sync fails.
import { annotationOf, HOOK } from '../../core/manifest/argocd';
import { groupBy } from '../../core/manifest/collections';
import { isMap, type JsonMap, listAt, type Path, pointerTo, textAt } from '../../core/manifest/json';
import { isSynthesized, type Resource } from '../../core/manifest/resource';
import type { Fleet } from '../../model/fleet/fleet';
import { FRAGMENTS } from '../../model/fleet/fragments';
import { applyMethodOf, hasOwnSyncOption, hasSyncOption, isHook } from '../../model/fleet/sync';
import { kubeVersionOf } from '../../model/fleet/versions';
import { refusedChanges } from '../../model/kubernetes/refusals';
import { doubted, type Refusal } from '../../model/kubernetes/update';
import type { Remark } from './change';

const NAMED_FIELDS = 3;
const RECREATE = 'Force=true,Replace=true in its sync-options annotation';

const WAYS_ROUND = new Map([
  [
    'StatefulSet',
    'Undo that, or run kubectl delete --cascade=orphan on it after the merge, which keeps its pods and volumes. Existing claims do not change.',
  ],
  [
    'PersistentVolumeClaim',
    'Undo that, or add a claim of another name and copy the data. Deleting this one can delete its data.',
  ],
  ['PersistentVolume', 'Undo that, or add a volume of another name. Deleting this one can delete its data.'],
  ['CustomResourceDefinition', 'Undo that. Deleting the CRD deletes every object of its kind.'],
  ['Job', `Give it a new name, make it a hook, or have it run again with ${RECREATE}.`],
]);

/** What the API server refuses of an update, sent as its Application sends it. */
export function refusalsOf(old: Resource, current: Resource, fleet: Fleet): Refusal[] {
  // A hook is made anew, and Argo CD never applies what it is told to skip.
  if (isHook(current) || annotationOf(current.object, HOOK) === 'Skip') return [];
  const owner = fleet.ownerOf(current);
  const method = applyMethodOf(owner, current, old);
  // Before it applies a binding, Argo CD runs `kubectl auth reconcile`, which makes it again if its role has changed.
  const isForKubectl = isSynthesized(current) && !owner;
  if (current.groupKind.endsWith('.rbac.authorization.k8s.io') && method !== 'replace' && !isForKubectl) return [];
  const objectsOf = (groupKind: string): JsonMap[] =>
    fleet
      .ofKind(groupKind)
      .flatMap(({ folder, object }) => (folder.cluster === current.folder.cluster ? [object] : []));
  const { minor, isKnown } = kubeVersionOf(fleet.versions, current.folder.cluster);
  const refusals = refusedChanges(old.object, current.object, {
    method,
    objectsOf,
    minor: isKnown ? minor : undefined,
  });
  if (refusals.length === 0) return [];

  const rules = respectedRules(owner, current);
  const pointers = rules.flatMap((rule) => listAt(rule, 'jsonPointers').flatMap((pointer) => textAt(pointer) ?? []));
  const sent = refusals.filter(
    ({ path }) => !pointers.some((pointer) => `${pointerTo(path)}/`.startsWith(`${pointer}/`)),
  );
  const fragment = fleet.fragmentOf(current);
  if (fragment) return doubted(sent, `the cluster gets something else, since ${FRAGMENTS[fragment]}`);
  const mayBeIgnored = rules.some((rule) => rule.jqPathExpressions ?? rule.managedFieldsManagers);
  return doubted(sent, mayBeIgnored && "its Application's ignoreDifferences covers that");
}

/** With `Force=true` the object is made again instead, which is for `forceRemarks` to say. */
export function refusalRemarks(old: Resource, current: Resource, refusals: readonly Refusal[], fleet: Fleet): Remark[] {
  if (refusals.length === 0) return [];
  const isForced = [old, current].some((resource) => hasOwnSyncOption(resource, 'Force=true'));
  // kubectl cannot force a server-side apply.
  if (isForced && applyMethodOf(fleet.ownerOf(current), current, old) !== 'server-side') return [];
  return [...groupBy(refusals, ({ reason, unless }) => `${reason} ${unless ?? ''}`).values()].map((group) => {
    const [{ reason, unless, isUnlikely, fix }] = group;
    const outcome = unless
      ? `The sync fails unless ${unless}.`
      : 'The API server will refuse the update, and the sync fails.';
    const wayRound =
      fix ??
      WAYS_ROUND.get(current.ref.kind) ??
      `Undo that, give it a new name, or have it deleted and made again with ${RECREATE}.`;
    const fields = describeFields(group);
    if (isUnlikely) return { text: `The API server refuses the change of ${fields} unless ${unless ?? ''}.` };
    return { text: `${fields} ${reason}. ${outcome} ${wayRound}`, dangerous: true };
  });
}

export function describeFields(refusals: readonly Pick<Refusal, 'path'>[]): string {
  const more = refusals.length > NAMED_FIELDS ? ` and ${refusals.length - NAMED_FIELDS} more` : '';
  return (
    refusals
      .slice(0, NAMED_FIELDS)
      .map(({ path }) => describePath(path))
      .join(', ') + more
  );
}

function describePath(path: Path): string {
  const steps = path.map((step) =>
    typeof step === 'string' && /^\w+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return steps.join('').slice(1);
}

/** With `RespectIgnoreDifferences=true`, a sync sends the live value of each field that these rules ignore. */
function respectedRules(owner: Resource | undefined, { ref, groupKind }: Resource): JsonMap[] {
  if (!hasSyncOption(owner?.object.spec, 'RespectIgnoreDifferences=true')) return [];
  const group = groupKind.slice(ref.kind.length + 1);
  return listAt(owner?.object, 'spec', 'ignoreDifferences')
    .filter(isMap)
    .filter(
      (rule) =>
        [group, '*'].includes(textAt(rule, 'group') ?? '') && [ref.kind, '*'].includes(textAt(rule, 'kind') ?? ''),
    )
    .filter(
      ({ name, namespace }) =>
        (!name || name === ref.name) && (!namespace || !ref.namespace || namespace === ref.namespace),
    );
}
