import type { IConstruct } from 'constructs';
import type { Fleet } from '../fleet/fleet';
import {
  APP_PROJECT,
  APPLICATION,
  applicationSpecOf,
  HUB,
  secretField,
  secretTypeOf,
  sourcesOf,
} from '../manifest/argocd';
import { textAt, textsContaining } from '../manifest/json';
import type { Resource } from '../manifest/resource';
import { folderAt } from '../synth/layout';

/** What kubectl applies to a new hub: the top roots, and whatever is declared inside the `ArgoCd`. */
export const BOOTSTRAP = folderAt(HUB, 'bootstrap');

const installations = new WeakMap<IConstruct, IConstruct>();

/** Notes the app's `ArgoCd`. Returns the one that it had already, if any. */
export function registerArgoCd(argocd: IConstruct): IConstruct | undefined {
  const earlier = installations.get(argocd.node.root);
  if (!earlier) installations.set(argocd.node.root, argocd);
  return earlier;
}

export function hasArgoCd(construct: IConstruct): boolean {
  return installations.has(construct.node.root);
}

/** The projects and repository Secrets that a root manages, but that a top root needs before its first sync. */
export function bootstrapPrerequisites(fleet: Fleet): Resource[] {
  const specs = fleet
    .inFolder(BOOTSTRAP.path)
    .flatMap((root) => (root.groupKind === APPLICATION ? (applicationSpecOf(root) ?? []) : []));
  const projects = new Set(specs.map(({ value }) => textAt(value, 'project')));
  const urls = specs.flatMap(sourcesOf).map(({ value }) => comparable(textAt(value, 'repoURL')));

  function isNeeded(resource: Resource): boolean {
    if (resource.groupKind === APP_PROJECT) return projects.has(resource.ref.name);
    const type = secretTypeOf(resource);
    if (type !== 'repository' && type !== 'repo-creds') return false;
    // Applied by kubectl, a placeholder would replace a working credential.
    if (textsContaining(resource.object, '<path:').length > 0) return false;
    const url = comparable(secretField(resource.object, 'url'));
    return urls.some((needed) => (type === 'repository' ? needed === url : needed.startsWith(url)));
  }

  return fleet.hubResources.filter((resource) => resource.folder.path !== BOOTSTRAP.path && isNeeded(resource));
}

/** Argo CD compares Git URLs without case and without `.git`. */
function comparable(url = ''): string {
  return url.toLowerCase().replace(/\.git$/, '');
}
