import { APPLICATION_SET, HUB_SERVER, normalizeServer, SECRET_TYPE } from '../../../core/manifest/argocd';
import { type Json, listAt, mapAt, type Path, textAt } from '../../../core/manifest/json';
import type { Resource } from '../../../core/manifest/resource';
import { meets, requirementsOf } from '../../../core/manifest/selector';
import { quote } from '../../../core/manifest/suggest';
import { clusterSecretOf } from '../../../model/expand/clusters';
import type { Fleet } from '../../../model/fleet/fleet';
import { prunes, waveOf } from '../../../model/fleet/sync';
import { withDoubt } from '../doubt';
import type { Rule } from '../rule';
import { assessesApplications, settingsIn } from '../settings';

const EFFECT =
  'On a new hub, it then syncs its Applications without that cluster, and they prune what they had for it.';

/** The parameters of a clusters generator that no two clusters share. */
const CLUSTER_KEYS = ['name', 'nameNormalized', 'server'];

interface ShapingGenerator {
  readonly path: Path;
  readonly selector?: Json;
  /** It only overrides rows that are missing along with their cluster. The hub has a row without a Secret too. */
  readonly isHubOnly: boolean;
}

export const setPrecedesCluster: Rule = {
  id: 'set-precedes-cluster',
  severity: 'error',
  summary: 'A set that prunes puts clusters into one Application, and a rebuilt hub may get the set before them.',
  check(fleet, report) {
    for (const set of fleet.ofKind(APPLICATION_SET)) {
      const generators = shapingGeneratorsIn(set.object.spec, ['spec']);
      if (generators.length === 0 || !mayPrune(set)) continue;
      for (const generator of generators) {
        const { path, isHubOnly } = generator;
        const late = fleet.hubResources.find((secret) => shapes(generator, secret) && !precedes(secret, set, fleet));
        const external = isHubOnly ? undefined : fleet.externals.find(({ type }) => type === 'cluster');
        if (late) {
          const message = `Nothing makes the set wait for the cluster in ${quote(late.ref.name)}. ${EFFECT}`;
          const fix = "Put the set in the cluster's root, or below it, in a later wave than the cluster.";
          report(
            set,
            withDoubt({ path, message, fix }, !fleet.complete && 'the cluster may be created some other way first'),
          );
        } else if (external) {
          const message = `Nothing makes the set wait for ${quote(external.name)}, which is not in Git. ${EFFECT}`;
          const fix = 'Declare it as a Cluster in the root of the set.';
          report(set, withDoubt({ path, message, fix }, 'its labels are not known'));
        }
      }
    }
  },
};

/** The clusters generators where a missing cluster changes an Application, and does not merely leave one out. */
function shapingGeneratorsIn(parent: Json | undefined, at: Path, overridden: readonly Json[] = []): ShapingGenerator[] {
  return listAt(parent, 'generators').flatMap((entry, index) => {
    const { clusters, matrix, merge } = mapAt(entry);
    const path = [...at, 'generators', index];
    const merges = at.at(-1) === 'merge' && index > 0 ? [...overridden, mapAt(parent)] : overridden;
    const { flatList, selector } = mapAt(clusters);
    const isHubOnly = flatList !== true && merges.every(hasRowsByCluster);
    const isShaping = clusters && (flatList === true || merges.length > 0);
    return [
      ...(isShaping ? [{ path: [...path, 'clusters'], selector, isHubOnly }] : []),
      ...shapingGeneratorsIn(matrix, [...path, 'matrix'], merges),
      ...shapingGeneratorsIn(merge, [...path, 'merge'], merges),
    ];
  });
}

/** True for a merge whose first generator lists the clusters, and whose keys tell them apart. */
function hasRowsByCluster(merge: Json): boolean {
  const [base] = listAt(merge, 'generators');
  const keys = listAt(merge, 'mergeKeys');
  return (
    CLUSTER_KEYS.some((key) => keys.includes(key)) &&
    [base, ...listAt(base, 'matrix', 'generators')].some((each) => mapAt(each).clusters)
  );
}

function mayPrune(set: Resource): boolean {
  const patch = textAt(set.object, 'spec', 'templatePatch') ?? '';
  return prunes({ ...set, object: mapAt(set.object, 'spec', 'template') }) || /\bprune\b/.test(patch);
}

function shapes({ selector, isHubOnly }: ShapingGenerator, secret: Resource): boolean {
  const { labels, fields } = clusterSecretOf(secret) ?? {};
  if (isHubOnly && fields && normalizeServer(fields.server) !== HUB_SERVER) return false;
  return (
    !!labels && requirementsOf(selector).every((each) => each.key === SECRET_TYPE || meets(each, labels[each.key]))
  );
}

/** True if the nearest root above both gets past the Secret before it turns to the set. */
function precedes(secret: Resource, set: Resource, fleet: Fleet): boolean {
  const [ofSecret, ofSet] = [lineageOf(secret, fleet), lineageOf(set, fleet)];
  // What no root syncs is applied by hand, before the roots.
  if (ofSecret.length === 1) return true;
  const depth = ofSecret.findIndex((each) => ofSet.includes(each));
  const [root, first] = [ofSecret[depth], ofSecret[depth - 1]];
  const second = root && ofSet[ofSet.indexOf(root) - 1];
  if (!first || !second || waveOf(first) >= waveOf(second)) return false;
  // An output shows Argo CD's settings only if it manages itself, and `waves-without-health` covers the rest.
  return first === secret || settingsIn(fleet).every(assessesApplications);
}

/** The resource, its owner, and so on upwards. */
function lineageOf(resource: Resource, fleet: Fleet): Resource[] {
  const lineage = new Set([resource]);
  for (const each of lineage) lineage.add(fleet.ownerOf(each) ?? each);
  return [...lineage];
}
