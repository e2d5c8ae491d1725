import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { InputError } from '../../core/manifest/input-error';
import { Checkout, type Link, type Tree } from '../../model/sources/checkout';
import { readText, systemErrorOf } from '../files/read-text';
import { Git } from './git';

/**
 * A folder as Argo CD would see it if everything in it were committed, but for what Git ignores.
 * @param exported The tree that the folder was exported from, which alone knows its submodules.
 */
export function workingTree(
  folder: string,
  exported?: { readonly git: Git; readonly tree: string; readonly name?: string },
): Checkout {
  const root = realpathSync.native(folder);
  const git = existsSync(join(root, '.git')) ? new Git(root, process.env) : undefined;
  const submodules = (): Map<string, string> | undefined => {
    const file = join(root, '.gitmodules');
    if (!existsSync(file)) return undefined;
    const paths = [...readText(file).matchAll(/^[ \t]*path *= *(.+)/gm)].map(([, path = '']) => path.trim());
    return (exported?.git ?? git)?.submodules(exported?.tree) ?? new Map(paths.map((path) => [path, '']));
  };
  return new Checkout({
    root: root.replaceAll(sep, '/'),
    list: () => refusingUnreadable(folder, () => ({ ...listTree(root, git), submodules: submodules() })),
    commit: () => (exported ? exported.git.commitOf(exported.name ?? exported.tree) : git?.commitOf('HEAD')),
    read: (path) => refusingUnreadable(join(folder, path), () => readText(join(root, path))),
    isUtf8: (path) => isUtf8(readFileSync(join(root, path))),
    digest: (path) =>
      refusingUnreadable(join(folder, path), () =>
        createHash('sha256')
          .update(readFileSync(join(root, path)))
          .digest('hex'),
      ),
  });
}

/** The path of a file or folder below `top`, with forward slashes. Undefined if it is missing, or lies elsewhere. */
export function pathBelow(top: string, path: string): string | undefined {
  const inside = existsSync(path) ? relative(top, realpathSync.native(path)) : '..';
  return inside.split(sep)[0] === '..' || isAbsolute(inside) ? undefined : inside.replaceAll(sep, '/');
}

function listTree(root: string, git: Git | undefined): Tree {
  const ignored = new Set(git?.ignoredPaths());
  const files: string[] = [];
  const submoduleFiles: string[] = [];
  const links = new Map<string, Link>();
  const visit = (folder: string, outer: string[]): void => {
    const entries = readdirSync(join(root, folder), { withFileTypes: true });
    const found = folder !== '' && entries.some(({ name }) => name === '.git') ? submoduleFiles : outer;
    for (const entry of entries) {
      const path = `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`;
      if (entry.name === '.git' || ignored.has(path)) continue;
      if (entry.isDirectory()) visit(path, found);
      else if (entry.isFile() || entry.isSymbolicLink()) found.push(path);
      if (entry.isSymbolicLink()) links.set(path, linkAt(root, join(root, path)));
    }
  };
  visit('', files);
  return { files, links, submoduleFiles };
}

/** Argo CD judges a link by its text, whether or not anything is there, and refuses every absolute one. */
export function leavesByItsText(root: string, link: string): boolean {
  const target = readlinkSync(link);
  return isAbsolute(target) || join(relative(root, dirname(link)), target).split(sep)[0] === '..';
}

function linkAt(root: string, link: string): Link {
  if (leavesByItsText(root, link)) return { fault: 'outside' };
  if (!existsSync(link)) return { fault: 'broken' };
  const target = pathBelow(root, link);
  if (target === undefined) return { fault: 'outside' };
  return statSync(link).isFile() ? { target } : { target: target || '.', fault: 'broken' };
}

function refusingUnreadable<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const failure = systemErrorOf(error);
    throw failure ? new InputError(`${name}: It cannot be read: ${failure.words}. Check its permissions.`) : error;
  }
}
