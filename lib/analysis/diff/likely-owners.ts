import { groupBy } from '../../core/manifest/collections';
import { valueAt } from '../../core/manifest/json';
import { realPathOf, type Resource } from '../../core/manifest/resource';
import { prunes } from '../../model/fleet/sync';
import { givenCheckoutOf } from '../../model/sources/checkout';
import { foldersAbove } from '../../model/sources/paths';
import { folderOf, isFromGit, manifestSourcesOf, specOf } from '../../model/sources/source';
import type { Side } from './side';

/** The pruning Applications that have no checkout, but whose path is the end of the folder that a manifest lies in. */
export class LikelyOwners {
  private readonly byPath: ReadonlyMap<string, readonly { application: Resource; recurses: boolean }[]>;

  constructor(side: Side) {
    const readers = side.fleet.applications.filter(prunes).flatMap((application) =>
      manifestSourcesOf(specOf(application))
        .filter(({ value }) => isFromGit(value) && !givenCheckoutOf(value, side.fleet.checkouts))
        .map(({ value }) => ({
          application,
          path: folderOf(value).replace(/^\.$/, ''),
          recurses: valueAt(value, 'directory', 'recurse') === true,
        })),
    );
    this.byPath = groupBy(readers, ({ path }) => `/${path}`);
  }

  of(resource: Resource): Resource[] {
    return foldersAbove(realPathOf(resource) ?? '').flatMap((folder, depth) =>
      ['', ...foldersAbove(folder)]
        .flatMap((above) => this.byPath.get(folder.slice(above.length)) ?? [])
        .filter(({ recurses }) => recurses || depth === 0)
        .map(({ application }) => application),
    );
  }
}
