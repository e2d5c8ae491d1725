// Files that change and may well be deployed, though no Application in the input is known to read them.
import { posix } from 'node:path';
import { HUB } from '../../core/manifest/argocd';
import { groupBy } from '../../core/manifest/collections';
import { isProse } from '../../model/sources/inputs';
import { foldersAbove } from '../../model/sources/paths';
import { isFromGit, sourcesOf, specOf } from '../../model/sources/source';
import { KUSTOMIZATION_FILES } from '../../model/sources/source-type';
import { type Change, OWN_API_VERSION, verdictOf } from './change';
import type { Side, Sides } from './side';
import { changedEntries, isLocated, listed } from './source-changes';

const TOOL_FILES = ['Chart.yaml', ...KUSTOMIZATION_FILES];
const UNKNOWN =
  'No Application in the input is known to read them, so it is not known what is pruned. To know, include the root that leads to it.';

/** One change for each chart, kustomization or folder. `claimed` has the real paths that Applications read. */
export function unclaimedFileChanges({ before, after }: Sides, claimed: ReadonlySet<string>): Change[] {
  const [from, to] = [before.location, after.location];
  if (!from || !to) return [];
  const sides = [new Files(before, from), new Files(after, to)];
  const files = changedEntries(from.checkout, to.checkout, from.folder, to.folder).filter(
    (file) => !isProse(file) && !sides.some((side) => claimed.has(side.onDisk(file))),
  );
  const groups = groupBy(files, (file) => sides.map((side) => side.deployedFolderOf(file)).find(Boolean));
  return [...groups].map(([name, group]) => ({
    ...{ action: 'update', apiVersion: OWN_API_VERSION, kind: 'Folder', name, cluster: HUB, fields: [] },
    ...verdictOf([{ text: `Files change: ${listed(group)}. ${UNKNOWN}`, cascades: null }]),
  }));
}

class Files {
  private readonly withManifests: ReadonlySet<string>;
  private readonly mayBeRead: boolean;

  constructor(
    private readonly side: Side,
    private readonly location: NonNullable<Side['location']>,
  ) {
    const { resources, applications } = side.fleet;
    this.withManifests = new Set(resources.map(side.fileOf));
    this.mayBeRead =
      !isLocated(side) && applications.some((each) => sourcesOf(specOf(each)).some(({ value }) => isFromGit(value)));
  }

  onDisk(file: string): string {
    return posix.join(this.location.checkout.root, this.location.folder, file);
  }

  /** Undefined for a file that no tool reads, and for plain manifests, which are compared as objects. */
  deployedFolderOf(file: string): string | undefined {
    const { checkout, folder } = this.location;
    const path = posix.join(folder, file);
    const toolFolder = [...foldersAbove(path), '.'].find((above) =>
      TOOL_FILES.some((name) => checkout.hasFile(posix.join(above, name))),
    );
    // A kustomization at the top of a repository reads only what it lists.
    if (toolFolder !== undefined && (toolFolder !== '.' || posix.dirname(path) === '.')) return toolFolder;
    const isValues = /\.(ya?ml|json)$/.test(file) && checkout.hasFile(path) && !this.withManifests.has(file);
    const isDeployed = /\.(j|lib)sonnet$/.test(file) || (isValues && this.mayBeRead) || this.isBroken(file);
    return isDeployed ? posix.dirname(path) : undefined;
  }

  /** A file that cannot be read beside manifests is likely one of them. */
  private isBroken(file: string): boolean {
    const { unreadable, fleet, fileOf } = this.side;
    return unreadable.has(file) && fleet.resources.some((each) => posix.dirname(fileOf(each)) === posix.dirname(file));
  }
}
