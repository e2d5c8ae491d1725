import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import {
  type Checkout,
  checkoutOf,
  type Checkouts,
  checkoutsOf,
  type LinkFault,
  repositoryKey,
  type Tree,
} from '../expand/checkout';
import { InputError } from '../manifest/input-error';
import { withoutUserInfo } from '../secrets/detect';
import { readText, systemErrorOf } from './read-text';

/**
 * The checkouts that `--repo [URL=]DIR` options name.
 * @throws InputError if a folder is missing, or two are given for one repository.
 */
export function openCheckouts(options: readonly string[]): Checkouts {
  const folders = new Map<string | undefined, string>();
  return checkoutsOf(
    options.map((option) => {
      const { url, folder } = parseRepoOption(option);
      const checkout = workingTree(folder);
      const [key, real] = [url && repositoryKey(url), realpathSync.native(folder)];
      if ((folders.get(key) ?? real) !== real) {
        const which = url ? withoutUserInfo(url) : 'every repository';
        throw new InputError(`Two folders are given for ${which}. Give each as --repo URL=DIR, with a URL of its own.`);
      }
      folders.set(key, real);
      return { url, checkout };
    }),
  );
}

/** A folder's name may hold `=` too, so what comes before it is a URL only if no such folder exists. */
export function parseRepoOption(option: string): { url?: string; folder: string } {
  const equals = option.indexOf('=');
  if (equals <= 0 || existsSync(option)) return { folder: option };
  return { url: option.slice(0, equals), folder: option.slice(equals + 1) };
}

/** A folder as Argo CD would see it if everything in it were committed, but for what Git ignores. */
export function workingTree(folder: string): Checkout {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) {
    throw new InputError(
      `"${withoutUserInfo(folder)}" is not a folder. Give a checkout as --repo DIR or --repo URL=DIR.`,
    );
  }
  const root = realpathSync.native(folder);
  return checkoutOf(
    () => refusingUnreadable(folder, () => listTree(root)),
    (path) => refusingUnreadable(join(folder, path), () => readText(join(root, path))),
  );
}

function listTree(root: string): Tree {
  const ignored = ignoredPaths(root);
  const files: string[] = [];
  const submoduleFiles: string[] = [];
  const linkFaults = new Map<string, LinkFault>();
  const visit = (folder: string, outer: string[]): void => {
    const entries = readdirSync(join(root, folder), { withFileTypes: true });
    const found = folder !== '' && entries.some(({ name }) => name === '.git') ? submoduleFiles : outer;
    for (const entry of entries) {
      const path = `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`;
      if (entry.name === '.git' || ignored.has(path)) continue;
      if (entry.isDirectory()) visit(path, found);
      else if (entry.isFile() || entry.isSymbolicLink()) found.push(path);
      const fault = entry.isSymbolicLink() ? faultOfLink(root, path) : undefined;
      if (fault) linkFaults.set(path, fault);
    }
  };
  visit('', files);
  return { files, linkFaults, submoduleFiles };
}

/** Folders end in a slash. A folder that is not the top of a Git working tree ignores nothing. */
function ignoredPaths(root: string): Set<string> {
  if (!existsSync(join(root, '.git'))) return new Set();
  const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  // Inside a Git hook, the environment names another repository and its index.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const { status, stdout, stderr, error } = spawnSync('git', list, {
    cwd: root,
    env,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status === 0) return new Set(stdout.split('\0'));
  throw new InputError(`${root}: Git cannot say which files it ignores: ${error?.message ?? stderr.trim()}`);
}

function faultOfLink(root: string, path: string): LinkFault | undefined {
  const link = join(root, path);
  if (!existsSync(link)) return 'broken';
  const target = relative(root, realpathSync.native(link));
  if (target.split(sep)[0] === '..' || isAbsolute(target)) return 'outside';
  return statSync(link).isFile() ? undefined : 'broken';
}

function refusingUnreadable<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const failure = systemErrorOf(error);
    throw failure ? new InputError(`${name}: It cannot be read: ${failure.words}. Check its permissions.`) : error;
  }
}
