import { isEqual } from '../../core/compare/equal';
import { refOf } from '../../core/manifest/identity';
import type { Resource } from '../../core/manifest/resource';
import { expandSets, type Expansion } from '../../model/expand';
import { clusterSecretOf } from '../../model/expand/clusters';
import type { Fleet } from '../../model/fleet/fleet';
import { type Generated, isGenerated } from '../../model/fleet/generated';
import { cascades, isAutomated, waveOf } from '../../model/fleet/sync';
import type { DeletionOutcome } from './deletion-outcome';
import type { ObjectMatches } from './object-matches';
import { selectionOf } from './selection';
import { mayDelete, mayUpdate, policyOf } from './set-policy';

/** What a set generates at one moment of the change. */
interface Moment {
  readonly set: Resource;
  /** Undefined if they cannot all be known. */
  readonly names?: ReadonlySet<string>;
  /** The same, while the clusters that leave are still there. */
  readonly namesWithRemoved: () => ReadonlySet<string> | undefined;
}

interface Clusters {
  readonly before: readonly Resource[];
  /** After automated syncs finish. */
  readonly after: readonly Resource[];
  readonly removed: readonly Resource[];
  /** The new or changed ones of `after`. */
  readonly changed: readonly Resource[];
  /** True if `after` is what Git holds. */
  readonly followGit: boolean;
}

const RACE =
  'Its set and what the set selects change together. If one arrives first, the set deletes it and then makes it ' +
  'again. Merge in steps, so that it is selected at every moment.';

const POLICY_RACE =
  'Its set no longer generates it, and changes its policy at the same time. Either policy may apply, so merge in steps.';

/**
 * What becomes of generated Applications. A set reads the cluster and not Git, so this expands it as the cluster will
 * hold it, and also halfway, where only the set or only what it selects has changed.
 */
export class Regeneration {
  private readonly moments = new Map<Resource, readonly Moment[]>();
  private readonly expansions: ReadonlyMap<Resource, Expansion>;
  private readonly finalized = new Map<Resource, ReadonlySet<string>>();
  private knownClusters?: Clusters;

  constructor(
    private readonly matches: ObjectMatches,
    private readonly outcomeOfDeclared: (resource: Resource) => DeletionOutcome | undefined,
  ) {
    this.expansions = new Map(matches.after.fleet.expansions.map((expansion) => [expansion.set, expansion]));
  }

  outcomeOf(application: Generated): DeletionOutcome | undefined {
    const { matches } = this;
    const ofSet = this.outcomeOfDeclared(application.set);
    // Kubernetes collects a deleted set's Applications before the set's policy can save them.
    if (ofSet && ofSet.deleted !== false) return { deleted: ofSet.deleted, why: 'It goes with its set.' };

    const set = matches.successorOf(application.set);
    const successor = matches.successorOf(application);
    const stays = successor !== undefined && isGenerated(successor) && successor.set === set;
    const [last, ...halfway] = this.momentsOf(application.set);
    const lacks = ({ names }: Moment): boolean => names?.has(application.ref.name) === false;
    const deleting = [last, ...halfway].filter(
      (moment): moment is Moment => moment !== undefined && lacks(moment) && mayDelete(moment.set, matches.after),
    );
    if (deleting.length > 0) {
      if (this.losesCluster(application, deleting))
        return { deleted: true, why: 'Its cluster goes.', losesCluster: true };
      const gainsFinalizer = last && this.gainsFinalizer(application, last.set);
      const isOvertaken = gainsFinalizer || (deleting[0] !== last && last && lacks(last));
      const why = deleting[0] === last ? 'Its set no longer generates it.' : RACE;
      return { deleted: true, why: isOvertaken ? POLICY_RACE : why, gainsFinalizer };
    }
    if (stays || !last) return undefined;
    if (lacks(last)) return { deleted: false, why: `It stays, because of the policy ${this.policyOf(last.set)}.` };
    if (!last.names) return { deleted: null, why: 'What its set will generate on the cluster cannot be known.' };
    const cause = last.set === set ? 'the cluster Secrets that its set selects stay' : 'its set stays';
    return { deleted: false, why: `It stays as long as ${cause} unchanged on the hub. Then it is deleted.` };
  }

  private policyOf(set: Resource): string {
    return policyOf(set, this.matches.after);
  }

  /** The changed set may still generate it for a moment, from the old commit or the old clusters. */
  private gainsFinalizer(application: Generated, live: Resource): boolean {
    const { before, after } = this.matches;
    if (cascades(application.object) || isEqual(application.set.object, live.object) || !mayUpdate(live, after)) {
      return false;
    }
    let names = this.finalized.get(live);
    if (!names) {
      const early = expandSets([live, ...this.clusters.before], before.fleet)[0]?.applications ?? [];
      names = new Set(early.filter(({ object }) => cascades(object)).map(({ object }) => refOf(object).name));
      this.finalized.set(live, names);
    }
    return names.has(application.ref.name);
  }

  /** The controller drops the finalizer of an Application whose cluster it no longer knows. */
  private losesCluster(application: Generated, moments: readonly Moment[]): boolean {
    const { before, after } = this.matches;
    return (
      before.fleet.clusters.of(application) !== undefined &&
      after.fleet.clusters.of(application) === undefined &&
      moments.every(({ namesWithRemoved }) => namesWithRemoved()?.has(application.ref.name))
    );
  }

  /** The last one first. */
  private momentsOf(old: Resource): readonly Moment[] {
    const known = this.moments.get(old);
    if (known) return known;
    const { before, after, changed } = this.clusters;
    const successor = this.matches.successorOf(old);
    const live = successor && this.isApplied(successor) ? successor : old;
    const moments = [this.moment(live, after)];
    if (!isEqual(selectionOf(old), selectionOf(live)) || this.policyOf(old) !== this.policyOf(live)) {
      moments.push(this.moment(old, after));
      const isLate = (cluster: Resource): boolean => !arrivesFirst(cluster, live, this.matches.after.fleet);
      if (changed.some(isLate)) moments.push(this.moment(live, before, []));
    }
    this.moments.set(old, moments);
    return moments;
  }

  private moment(set: Resource, clusters: readonly Resource[], removed = this.clusters.removed): Moment {
    const { fleet } = this.matches.after;
    const namesIn = (expansion: Expansion | undefined): Set<string> | undefined =>
      expansion?.complete ? new Set(expansion.applications.map(({ object }) => refOf(object).name)) : undefined;
    const asInGit = this.clusters.followGit && clusters === this.clusters.after ? this.expansions.get(set) : undefined;
    let withRemoved: Set<string> | undefined;
    return {
      set,
      names: namesIn(asInGit ?? expandSets([set, ...clusters], fleet)[0]),
      namesWithRemoved: () => (withRemoved ??= namesIn(expandSets([set, ...clusters, ...removed], fleet)[0])),
    };
  }

  private get clusters(): Clusters {
    if (this.knownClusters) return this.knownClusters;
    const { matches } = this;
    const [before, inGit] = [clustersIn(matches.before.fleet), clustersIn(matches.after.fleet)];
    const live = new Set(inGit.filter((cluster) => this.isApplied(cluster)));
    const changed = new Set(live);
    const removed: Resource[] = [];
    for (const old of before) {
      const successor = matches.successorOf(old);
      if (successor && isEqual(old.object, successor.object)) {
        live.add(successor);
        changed.delete(successor);
      } else if (successor ? !this.isApplied(successor) : this.outlives(old)) {
        live.add(old);
      } else if (!successor || !live.has(successor)) {
        removed.push(old);
      }
    }
    const followGit = live.size === inGit.length && inGit.every((cluster) => live.has(cluster));
    return (this.knownClusters = { before, after: [...live], removed, changed: [...changed], followGit });
  }

  private outlives(removed: Resource): boolean {
    const outcome = this.outcomeOfDeclared(removed);
    return outcome === undefined || outcome.deleted === false;
  }

  /** What no Application in the input syncs is taken to be applied. An owner's old spec may read the commit first. */
  private isApplied(resource: Resource): boolean {
    const { matches } = this;
    const owners = matches.after.fleet.ownersOf(resource);
    const specs = owners.flatMap((owner) => [owner, matches.predecessorOf(owner) ?? owner]);
    return owners.length === 0 || specs.some(isAutomated);
  }
}

function clustersIn({ hubResources }: Fleet): Resource[] {
  return hubResources.filter(clusterSecretOf);
}

/** Within a wave, Argo CD applies Secrets before custom resources. */
function arrivesFirst(cluster: Resource, set: Resource, fleet: Fleet): boolean {
  return (
    cluster.groupKind === 'Secret' && fleet.ownerOf(cluster) === fleet.ownerOf(set) && waveOf(cluster) <= waveOf(set)
  );
}
