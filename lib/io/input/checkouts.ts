// Which repository the input itself lies in.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unique } from '../../core/manifest/collections';
import type { Checkouts } from '../../model/sources/checkout';
import { cleanPath } from '../../model/sources/paths';
import { checkoutsOf, finderOf, findersFor, type RepoOption, type RepositoryFinder } from '../git/checkouts';
import { Git } from '../git/git';
import { Repository } from '../git/repository';
import { pathBelow, workingTree } from '../git/working-tree';
import { type Input, recordedBranches } from './index';

/** Those of `--repo`, and then the Git checkouts that the input lies in. */
export function checkoutsFor(input: Input, options: readonly RepoOption[], env: NodeJS.ProcessEnv): Checkouts {
  const branches = recordedBranches(input);
  const target = { branches, synced: branches };
  let own: RepositoryFinder[] | undefined;
  // Many runs ask for no checkout, and so never start Git.
  const byOwn: RepositoryFinder = (url) => {
    own ??= repositoriesAround(input, env).map((git) =>
      finderOf(new Repository(workingTree(git.top), git, target), urlsOf(git.top, git, input)),
    );
    return own.map((find) => find(url)).find(Boolean);
  };
  const [byUrl, forAny] = findersFor(options, (folder) => Repository.in(folder, target));
  return checkoutsOf([byUrl, (url) => forAny(url) ?? byOwn(url)]);
}

/**
 * A repository is known by its remotes, and by the record of an output that lies in it where Argo CD will look. One
 * that is published to another repository does not.
 */
export function urlsOf(top: string, git: Git, { outputs }: Input): string[] {
  const recorded = outputs.flatMap(({ root, record: { repository } }) => {
    const isInPlace = repository && (pathBelow(top, root) || '.') === cleanPath(repository.path ?? '');
    return isInPlace ? repository.url : [];
  });
  return [...git.remoteUrls(), ...recorded];
}

function repositoriesAround({ folders, realPaths }: Input, env: NodeJS.ProcessEnv): Git[] {
  const all = new Set([...folders, ...[...realPaths.values()].map((file) => dirname(file))]);
  const starts = [...all].filter((folder) => !all.has(dirname(folder)) || dirname(folder) === folder);
  // Git need not be installed for input that is in no checkout.
  return unique(starts.flatMap((folder) => topAbove(folder) ?? [])).flatMap((top) => Git.around(top, env) ?? []);
}

export function topAbove(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : topAbove(dirname(folder));
}
