// What decides which Applications a set generates, for the sets that cannot be expanded.
import { type Difference, differencesOf } from '../../core/compare/differences';
import { applicationSpecOf, SECRET_TYPE } from '../../core/manifest/argocd';
import { type Json, type JsonMap, listAt, mapAt, textAt, valueAt } from '../../core/manifest/json';
import type { Resource } from '../../core/manifest/resource';
import { meets, type Requirement, requirementsOf } from '../../core/manifest/selector';
import { type ClusterSecret, clusterSecretOf } from '../../model/expand/clusters';
import { fileMatcher, folderMatcher } from '../../model/sources/pathspec';
import { repoUrlOf, sourcesOf, specOf } from '../../model/sources/source';
import { generatorsOfType } from './generators';
import type { ObjectMatches } from './object-matches';
import { changedEntries, type SourceChanges } from './source-changes';

/** A cluster that changes or goes. */
export interface ClusterEdit {
  readonly secret: Resource;
  readonly before: ClusterSecret;
  /** The labels, annotations and fields that change. Undefined if it goes. */
  readonly keys?: readonly string[];
}

/** The parts of a set that decide which Applications exist. */
export function selectionOf({ object }: Resource): Json {
  return [['generators'], ['template', 'metadata', 'name']].map((path) => valueAt(object, 'spec', ...path) ?? null);
}

/** False if its generators stay the same, or only select more. A merge's new row may replace a name. */
export function mayNarrow(old: Resource, current: Resource): boolean {
  const generatorsOf = ({ object }: Resource): JsonMap => ({ generators: listAt(object, 'spec', 'generators') });
  const isNarrowing = ({ before, after }: Difference): boolean => {
    const path = before ?? after ?? [];
    if (path.join('/').includes('/clusters/selector')) return narrowsClusters(old, current);
    return before !== undefined || !(path.length === 2 || (path.at(-2) === 'elements' && !path.includes('merge')));
  };
  return differencesOf(generatorsOf(old), generatorsOf(current)).some(isNarrowing);
}

/** True if some cluster, whatever its labels, could match the old set and not the new one. */
export function narrowsClusters(old: Resource, current: Resource): boolean {
  const [before, after] = [clusterRequirementsIn(old.object.spec), clusterRequirementsIn(current.object.spec)];
  return before.some((given) => !after.some((asked) => asked.every((each) => follows(each, given))));
}

/** For each clusters generator: its own selector, and those that filter its rows afterwards. */
function clusterRequirementsIn(parent: Json | undefined, outer: Requirement[] = []): Requirement[][] {
  return listAt(parent, 'generators').flatMap((entry) => {
    const { clusters, matrix, merge, selector } = mapAt(entry);
    const filters = [...outer, ...requirementsOf(selector)];
    const own = clusters ? [[...requirementsOf(valueAt(clusters, 'selector')), ...filters]] : [];
    return [...own, ...[matrix, merge].flatMap((nested) => clusterRequirementsIn(nested, filters))];
  });
}

/** A label matters only by being absent, one of the values that are named, or any other. */
function follows(asked: Requirement, given: readonly Requirement[]): boolean {
  const relevant = given.filter(({ key }) => key === asked.key);
  const values = [undefined, '\n', ...[asked, ...relevant].flatMap((each) => each.values)];
  return values.every((value) => meets(asked, value) || !relevant.every((each) => meets(each, value)));
}

/** The files that a set's Git generators may read and that change, and the folders that they lose. */
export function changedGeneratorFiles({ object }: Resource, sources: SourceChanges): string[] {
  return generatorsOfType('git', object.spec).flatMap((options) => {
    const source = { repoURL: repoUrlOf(options), targetRevision: textAt(options, 'revision') ?? '' };
    const [before, after] = [sources.checkoutFor(source, 'before'), sources.checkoutFor(source, 'after')];
    if (!before || !after) return [];
    const matchers = (key: string, matcherOf: typeof fileMatcher): ((path: string) => boolean)[] =>
      listAt(options, key).map((item) => {
        const pattern = (textAt(item, 'path') ?? '').replace(/\{\{.*\}\}/, '\0');
        return pattern.includes('\0') ? fileMatcher(pattern.replace('\0', '*')) : matcherOf(pattern);
      });
    const [folders, files] = [matchers('directories', folderMatcher), matchers('files', fileMatcher)];
    const changed = files.length > 0 ? changedEntries(before, after, '.', '.') : [];
    return [
      ...before.folders().filter((path) => !after.hasFolder(path) && folders.some((matches) => matches(path))),
      ...changed.filter((path) => before.hasFile(path) && files.some((matches) => matches(path))),
    ];
  });
}

export function clusterEditsIn(matches: ObjectMatches): ClusterEdit[] {
  return matches.before.fleet.hubResources.flatMap((secret) => {
    const before = clusterSecretOf(secret);
    if (!before || matches.isUnreadable(secret)) return [];
    const successor = matches.successorOf(secret);
    const after = successor && clusterSecretOf(successor);
    if (!after) return { secret, before };
    const keys = (['labels', 'annotations', 'fields'] as const).flatMap((part) =>
      differencesOf({ ...before[part] }, { ...after[part] }).map((each) => String((each.before ?? each.after)?.[0])),
    );
    return keys.length > 0 ? { secret, before, keys } : [];
  });
}

/** True if the set selected the cluster, and it goes or changes in something that the selection mentions. */
export function dependsOn(set: Resource, { before: { labels }, keys }: ClusterEdit): boolean {
  const selects = (selector: Json | undefined): boolean =>
    requirementsOf(selector).every((each) => !labels || each.key === SECRET_TYPE || meets(each, labels[each.key]));
  // A parameter may choose the Applications, or what they deploy.
  const isMentioned = (key: string): boolean =>
    JSON.stringify([
      selectionOf(set),
      sourcesOf(applicationSpecOf(set) ?? specOf(set)).map(({ value }) => value),
      textAt(set.object, 'spec', 'templatePatch'),
    ]).includes(key);
  const selectors = generatorsOfType('clusters', set.object.spec).map(({ selector }) => selector);
  return selectors.some(selects) && (keys?.some(isMentioned) ?? true);
}
