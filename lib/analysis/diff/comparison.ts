import { fingerprintOf, isEqual } from '../../core/compare/equal';
import { annotationOf, APPLICATION, APPLICATION_SET, SYNC_OPTIONS } from '../../core/manifest/argocd';
import { groupBy } from '../../core/manifest/collections';
import { type JsonMap, mapAt, valueAt } from '../../core/manifest/json';
import type { Resource } from '../../core/manifest/resource';
import { quote } from '../../core/manifest/suggest';
import type { Masker } from '../../core/secrets/mask';
import { isGenerated } from '../../model/fleet/generated';
import { prunes } from '../../model/fleet/sync';
import type { FieldChange } from '../report/changes';
import { type Change, type Remark, verdictOf } from './change';
import { forceRemarks, hookRemarks, lostKeyRemarks, randomizedRemarks } from './data-loss';
import { deleteHookRemarks } from './delete-hooks';
import type { DeletionOutcome } from './deletion-outcome';
import { destinationRemarks } from './destinations';
import { authored, fieldChanges } from './fields';
import { fluxRemarks } from './flux';
import { invalidValueRemarks } from './invalid-values';
import { identityOf, type ObjectMatches } from './object-matches';
import { Prerequisites } from './prerequisites';
import { refusalRemarks, refusalsOf } from './refusals';
import { type Removals } from './removals';
import { renderRemarks } from './renders';
import { droppedFieldRemarks, withFolding } from './routine';
import { servedVersionRemarks } from './served-versions';
import { mayUpdate, policyOf } from './set-policy';
import { holdersOf, type Side } from './side';
import { type SourceChanges } from './source-changes';
import type { Unknowns } from './unknowns';
import { waitingRemarks } from './waiting';
import { Workloads } from './workloads';

const UNREADABLE = 'Its file can no longer be read. Argo CD either prunes it, or syncs nothing from that folder.';
const DIGITS = { text: 'A whole number from 2^53 up is written otherwise. Compare its last digits in the files.' };
const CONDITIONAL = { text: 'The chart makes it only if the cluster has a CRD that it asks for.' };
const KUSTOMIZE = { text: 'It configures Kustomize. To see the effect, compare what kustomize build gives.' };

/** Makes the entry of each object that differs, from what the other files of this folder know about it. */
export class Comparison {
  private readonly workloads: Workloads;
  private readonly prerequisites: Prerequisites;
  private readonly addedByPurpose: ReadonlyMap<string, readonly Resource[]>;
  private readonly repeated: ReadonlySet<string>;
  private editedOwners?: ReadonlySet<Resource>;

  constructor(
    private readonly matches: ObjectMatches,
    private readonly removals: Removals,
    private readonly sources: SourceChanges,
    private readonly unknowns: Unknowns,
    private readonly masker: Masker,
  ) {
    this.workloads = new Workloads(this.removals);
    this.prerequisites = new Prerequisites(this.removals);
    this.addedByPurpose = groupBy(matches.removed.length > 0 ? matches.added : [], purposeOf);
    this.repeated = new Set([...repeatedIn(matches.before), ...repeatedIn(matches.after)]);
  }

  changes(): Change[] {
    const { added, removed, kept, before, after } = this.matches;
    return [
      ...removed
        .filter((resource) => !this.unknowns.hides(resource) && !this.isUntouched(resource))
        .map((resource) => this.deletion(resource)),
      ...removed
        .filter((resource) => !isGenerated(resource) && this.matches.isUnreadable(resource))
        .map((resource) => this.change('update', resource, before, [this.unreadableRemark(resource)])),
      ...[...kept].flatMap(([old, current]) => this.update(old, current) ?? []),
      ...added.map((resource) =>
        this.change('create', resource, after, [
          ...(resource.groupKind === APPLICATION ? renderRemarks(undefined, resource, this.matches) : []),
          ...invalidValueRemarks(undefined, resource, this.matches),
        ]),
      ),
    ];
  }

  /** True for a rendered object that is missing only because its Application has left Git, and goes on syncing. */
  private isUntouched(resource: Resource): boolean {
    return resource.provenance.type === 'render' && this.removals.outcomeOf(resource) === undefined;
  }

  private deletion(resource: Resource, cause: Remark[] = []): Change {
    const { before } = this.matches;
    const outcome = before.fleet.fragmentOf(resource) === 'patch' ? undefined : this.removals.outcomeOf(resource);
    const renamed = this.addedByPurpose.get(purposeOf(resource) ?? '')?.[0];
    const rename = renamed && {
      text: `It looks renamed to ${quote(renamed.ref.name)}, which to Argo CD is a new object.`,
    };
    const remarks = [...cause, ...(rename ? [rename] : []), ...(outcome ? this.consequences(resource, outcome) : [])];
    const { contents } = this.removals;
    // It may read the new files before it goes, or stay and go on reading them.
    const readsOn =
      resource.groupKind === APPLICATION &&
      !verdictOf(remarks).cascades &&
      !contents.isRendered(resource) &&
      contents.hasFolders(resource, 'after');
    if (readsOn) remarks.push(...this.sources.remarksOn(resource, resource));
    const change = this.change('delete', resource, before, remarks);
    return outcome?.deleted === false && !outcome.isWaiting ? { ...change, stays: true } : change;
  }

  private update(old: Resource, current: Resource): Change | undefined {
    const { after } = this.matches;
    const outcome = this.removals.outcomeOf(old);
    // The entry of a deleted Application says what becomes of its workloads.
    const isWorkload = old.groupKind !== APPLICATION && old.groupKind !== APPLICATION_SET;
    if (outcome?.isWaiting) return this.change('delete', old, this.matches.before, this.consequences(old, outcome));
    const isDeleted = outcome !== undefined && outcome.deleted !== false && !(isWorkload && outcome.byCascade);
    if (isDeleted && this.removals.isAbandoned(old))
      return this.deletion(old, [{ text: 'Its file stays, but no Application syncs it any more.' }]);

    const fields = isEqual(old.object, current.object) ? [] : this.fieldsOf(old, current);
    const frozenSet = isGenerated(current) && !mayUpdate(current.set, after) ? current.set : undefined;
    const remarks = [
      ...(isWorkload && !isDeleted ? [] : this.moveRemarks(old, current)),
      ...(isDeleted ? [...this.consequences(old, outcome), { text: 'It is then made again.' }] : []),
      ...(old.groupKind === APPLICATION ? this.applicationRemarks(old, frozenSet ? old : current) : []),
      ...(old.groupKind === APPLICATION_SET ? this.unknowns.remarksOn(old, current) : []),
      ...(isDeleted ? [] : this.dataRemarks(old, current, fields.length > 0)),
      ...(fields.length > 0 && !frozenSet ? invalidValueRemarks(old, current, this.matches) : []),
      ...randomizedRemarks(old, current, fields, this.matches),
      ...droppedFieldRemarks(fields),
      ...servedVersionRemarks(old, current, after.fleet),
      ...fluxRemarks(old, current, after.fleet),
      ...(fields.length === 0 && old.rounded?.toSorted().join() !== current.rounded?.toSorted().join() ? [DIGITS] : []),
      ...this.prerequisites.onUpdate(old, current),
    ];
    if (fields.length === 0 && remarks.length === 0) return undefined;
    if (frozenSet && fields.length > 0) {
      remarks.push({ text: `Its set does not apply updates, because of the policy ${policyOf(frozenSet, after)}.` });
    }
    return this.change('update', current, after, remarks, fields);
  }

  private fieldsOf(old: Resource, current: Resource): FieldChange[] {
    const fields = fieldChanges(authored(old.object), authored(current.object), this.masker);
    if (current.provenance.type !== 'render') return fields;
    // To spell out the namespace that an object gets anyway changes nothing.
    const isRespelt = old.provenance.type === 'render' && old.ref.namespace === current.ref.namespace;
    const real = isRespelt ? fields.filter(({ path }) => path !== '/metadata/namespace') : fields;
    return withFolding(real, old, current, this.matches);
  }

  private applicationRemarks(old: Resource, live: Resource): Remark[] {
    const { removals, matches } = this;
    const onSources = this.sources.remarksOn(old, live);
    const isSaid = matches.before.renderings?.get(old)?.error && verdictOf(onSources).dangerous;
    return [
      ...(isEqual(old.object, live.object) ? [] : destinationRemarks(old, live, removals)),
      ...(live === old ? [] : renderRemarks(old, live, matches)),
      ...onSources,
      ...(isSaid ? [] : waitingRemarks(old, live, matches, removals.contents)),
    ];
  }

  private dataRemarks(old: Resource, current: Resource, isEdited: boolean): Remark[] {
    if (!isEdited && annotationOf(current.object, SYNC_OPTIONS) === undefined) return [];
    const { fleet } = this.matches.after;
    if (fleet.fragmentOf(current) === 'patch') return [];
    const owners = fleet.ownersOf(current);
    const refusals = isEdited ? refusalsOf(old, current, fleet) : [];
    const forced = forceRemarks(old, current, owners, isEdited, refusals);
    const isSynced = isEdited || (forced.length > 0 && owners.some((owner) => this.hasEditedChild(owner)));
    const refused = refusalRemarks(old, current, refusals, fleet);
    return isSynced ? [...refused, ...lostKeyRemarks(old, current), ...hookRemarks(old, current), ...forced] : [];
  }

  private hasEditedChild(owner: Resource): boolean {
    const { added, removed, kept, before, after } = this.matches;
    this.editedOwners ??= new Set([
      ...[
        ...added,
        ...[...kept].flatMap(([old, current]) => (isEqual(old.object, current.object) ? [] : current)),
      ].flatMap((child) => after.fleet.ownersOf(child)),
      ...removed.flatMap((child) => before.fleet.ownersOf(child)).flatMap((old) => this.matches.successorOf(old) ?? []),
    ]);
    return this.editedOwners.has(owner);
  }

  private unreadableRemark(resource: Resource): Remark {
    const owners = this.matches.before.fleet.ownersOf(resource);
    return { text: UNREADABLE, cascades: owners.length === 0 || owners.some(prunes) ? null : false };
  }

  private moveRemarks(old: Resource, current: Resource): Remark[] {
    const [from, to] = [holdersOf(old, this.matches.before), holdersOf(current, this.matches.after)];
    const successors = new Set(from.map((holder) => this.matches.successorOf(holder)));
    if (!from[0] || !to[0] || to.some((holder) => successors.has(holder))) return [];
    const describe = ({ ref }: Resource): string => `${ref.kind} ${quote(ref.name)}`;
    return [{ text: `It moves from ${describe(from[0])} to ${describe(to[0])}.` }];
  }

  private consequences(resource: Resource, outcome: DeletionOutcome): Remark[] {
    if (outcome.isWaiting) {
      const { dangerous } = verdictOf(this.consequences(resource, { ...outcome, deleted: true, isWaiting: false }));
      return [{ text: outcome.why, dangerous }];
    }
    const workloads = this.workloads.remarkOn(resource, outcome);
    return [
      { text: outcome.why },
      ...(workloads ? [workloads] : []),
      ...deleteHookRemarks(resource, outcome, this.removals),
      ...this.prerequisites.onRemoval(resource, outcome),
    ];
  }

  private change(
    action: Change['action'],
    resource: Resource,
    side: Side,
    remarks: readonly Remark[],
    fields: Change['fields'] = [],
  ): Change {
    const { object, ref, groupKind, folder } = resource;
    const isRepeated = resource.provenance.type !== 'render' && this.repeated.has(identityOf(resource));
    const isPatch = side.fleet.fragmentOf(resource) === 'patch';
    const isConditional = side.conditional?.has(object) && (action !== 'update' || remarks.length > 0);
    return {
      action,
      ...ref,
      cluster: folder.cluster,
      destination: groupKind === APPLICATION ? this.masker.object(mapAt(object, 'spec', 'destination')) : undefined,
      application: side.fleet.ownerOf(resource)?.ref.name,
      generatedBy: isGenerated(resource) ? resource.set.ref.name : undefined,
      file: isPatch || !ref.name || isRepeated ? side.fileOf(resource) : undefined,
      ...verdictOf([...remarks, ...(isPatch ? [KUSTOMIZE] : []), ...(isConditional ? [CONDITIONAL] : [])]),
      fields,
    };
  }
}

/** What stays the same when an Application, a set or a chart's object is only renamed. */
function purposeOf({ object, groupKind, folder, provenance }: Resource): string | undefined {
  const field = (...path: string[]): JsonMap[string] => valueAt(object, 'spec', ...path) ?? null;
  if (groupKind === APPLICATION_SET) return fingerprintOf([field('generators'), field('template', 'spec')]);
  if (groupKind !== APPLICATION)
    return provenance.type === 'render' && provenance.template
      ? `${folder.path} ${groupKind} ${provenance.template}`
      : undefined;
  // The folder of a chart in the output, and so its source, is named after its Application.
  const source = field('source', 'path') === null || !folder.owner ? field('source') : field('source', 'repoURL');
  return fingerprintOf([field('destination'), source, field('sources'), field('sourceHydrator')]);
}

function repeatedIn({ fleet }: Side): string[] {
  const groups = groupBy(fleet.resources, (resource) => identityOf(resource));
  return [...groups].filter(([, group]) => group.length > 1).map(([identity]) => identity);
}
