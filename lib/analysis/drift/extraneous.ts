// Finds the objects that an Application tracks but no longer renders, after Argo CD's controller/state.go.
import { mapConcurrently } from '../../core/concurrently';
import { annotationOf, splitList } from '../../core/manifest/argocd';
import { groupBy, unique } from '../../core/manifest/collections';
import { groupKindOf, type ObjectRef } from '../../core/manifest/identity';
import { type JsonMap, listAt, textAt, valueAt } from '../../core/manifest/json';
import { type Resource, resourceOf } from '../../core/manifest/resource';
import type { Rendering } from '../../model/fleet/rendering';
import { guardOf, hasSyncOption, isHook, prunes } from '../../model/fleet/sync';
import { CRD } from '../../model/kubernetes/crds';
import { counted } from '../report/printable';
import type { ArgoCdConfig } from './argocd-cm';
import { ApiError, type Cluster } from './cluster';
import type { ServedKind } from './discovery';
import { groupOf } from './ignore';
import type { ObjectDrift, Unresolved } from './model';
import { TRACKING_ID } from './tracking';

export interface Tracker {
  /** It must be complete. */
  readonly rendering: Rendering;
  /** The Application's name in tracking annotations and labels. */
  readonly instanceName: string;
}

export async function extraneousOn(
  cluster: Cluster,
  kinds: readonly ServedKind[],
  trackers: readonly Tracker[],
  config: ArgoCdConfig,
): Promise<{ extraneous: ObjectDrift[]; unresolved: Unresolved[] }> {
  const [first] = trackers;
  if (!first) return { extraneous: [], unresolved: [] };
  const byName = groupBy(trackers, ({ instanceName }) => instanceName);
  const rendered = new Set(trackers.flatMap(keysOf));
  const refused: { kind: string; message: string }[] = [];

  const extraneousOf = async (type: ServedKind): Promise<ObjectDrift[]> => {
    const found: ObjectDrift[] = [];
    try {
      for await (const metadata of cluster.metadataOf(type)) {
        const object = { ...type, metadata };
        const name = trackerOf(object, config) ?? '';
        const application = name === '' ? undefined : byName.get(name)?.[0].rendering.application;
        const live = application && resourceOf(object, application);
        if (!live || rendered.has(keyOf(name, live.ref)) || isSpared(live, application)) continue;
        const isPruned = prunes(application) && guardOf('Prune', application, live) === undefined;
        found.push({
          ...live.ref,
          application: application.ref.name,
          missing: false,
          extraneous: { isPruned },
          fields: [],
        });
      }
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      refused.push({ kind: type.kind, message: error.message });
    }
    return found;
  };
  const preferred = [...groupBy(kinds, groupKindOf)].flatMap(([name, [type]]) => (name === CRD ? [] : type));
  const extraneous = (await mapConcurrently(preferred, extraneousOf)).flat();

  const [refusal] = refused.sort((a, b) => a.kind.localeCompare(b.kind));
  if (!refusal) return { extraneous, unresolved: [] };
  const others = trackers.length > 1 ? `, like ${counted(trackers.length - 1, 'other Application')},` : '';
  const reason = `It${others} may track objects that it no longer renders: ${counted(refused.length, 'kind')} could not be listed. ${refusal.message}`;
  return { extraneous, unresolved: [{ object: first.rendering.application.ref, reason }] };
}

/** An annotation that a controller has copied to another object does not count. */
export function trackerOf(object: JsonMap & ServedKind, config: ArgoCdConfig): string | undefined {
  const { metadata, kind } = object;
  if (config.tracksByLabel) return textAt(metadata, 'labels', config.instanceLabel);
  if ((annotationOf(object, 'argocd.argoproj.io/installation-id') ?? '') !== config.installationId) return undefined;
  const [, application, type, namespace, name] =
    /^([^:]+):([^:]+):([^/]*)\/(.*)$/.exec(annotationOf(object, TRACKING_ID) ?? '') ?? [];
  const isOwn =
    type === `${groupOf(object)}/${kind}` &&
    name === textAt(metadata, 'name') &&
    [undefined, namespace].includes(textAt(metadata, 'namespace'));
  return isOwn ? application : undefined;
}

/** Each object counts with and without its namespace, since only the server knows the scope of its kind. */
function keysOf({ instanceName, rendering }: Tracker): string[] {
  return rendering.objects.flatMap(({ ref, folder }) =>
    unique([ref.namespace || folder.namespace || 'default', undefined]).map((namespace) =>
      keyOf(instanceName, { ...ref, namespace }),
    ),
  );
}

function keyOf(instanceName: string, ref: ObjectRef): string {
  return [instanceName, groupKindOf(ref), ref.namespace, ref.name].join(' ');
}

function isSpared(live: Resource, { object: { spec } }: Resource): boolean {
  const isManagedNamespace =
    live.groupKind === 'Namespace' &&
    live.ref.name === textAt(spec, 'destination', 'namespace') &&
    hasSyncOption(spec, 'CreateNamespace=true') &&
    Boolean(valueAt(spec, 'syncPolicy', 'managedNamespaceMetadata'));
  return (
    isManagedNamespace ||
    isHook(live) ||
    listAt(live.object, 'metadata', 'ownerReferences').length > 0 ||
    splitList(annotationOf(live.object, 'argocd.argoproj.io/compare-options')).includes('IgnoreExtraneous')
  );
}
