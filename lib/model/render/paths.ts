// Paths in a checkout as a tool sees them: through links, and into submodules.
import { posix } from 'node:path';
import { type Json, textAt } from '../../core/manifest/json';
import type { Checkout } from '../sources/checkout';
import { failure, RenderFailure, Unresolved } from '../sources/errors';
import { globMatches } from '../sources/glob';
import { pathFrom } from '../sources/paths';

/** A file or a folder of a checkout. */
export interface Place {
  readonly checkout: Checkout;
  readonly path: string;
}

/** Links to folders can multiply a few files without end. */
const MOST_FILES = 100_000;

/** A path from a folder, as one from the top. Undefined if it is absolute or leaves the repository. */
export function joinInside(folder: string, path: string): string | undefined {
  const joined = posix.join(folder, path, '.');
  const isAbsolute = /^(\/|[a-z]:[\\/])/i.test(path);
  return isAbsolute || /^\.\.(\/|$)|(^|\/|\\)\.\.\\|\\\.\.(\/|$)/.test(joined) ? undefined : joined;
}

/** The path with no link on the way. */
export function realPathIn(checkout: Checkout, path: string): string {
  const target = checkout.targetOf(path);
  return target === undefined ? path : realPathIn(checkout, posix.join(target, '.'));
}

/** @throws Unresolved if the answer lies in a submodule that is not checked out. */
export function kindAt(checkout: Checkout, path: string): 'file' | 'folder' | undefined {
  const real = realPathIn(checkout, path);
  if (checkout.hasFolder(real)) return 'folder';
  if (checkout.holds(real)) return checkout.faultOf(real) ? undefined : 'file';
  requireSubmodulesAt(checkout, real);
  return undefined;
}

export function requireSubmodulesAt(checkout: Checkout, path: string): void {
  const submodule = checkout.absentSubmoduleAt(path);
  if (submodule === undefined) return;
  throw new Unresolved(`The submodule ${submodule} is not checked out. Run git submodule update --init --recursive.`);
}

/** The real path of each file below a folder, by its path from there. Links are followed, as Helm does. */
export function filesBelow(checkout: Checkout, folder: string): Map<string, string> {
  const files = new Map<string, string>();
  let seen = 0;
  const visit = (real: string, prefix: string, above: readonly string[]): void => {
    if (above.includes(real)) throw new RenderFailure(`The link ${posix.join(folder, prefix, '.')} leads in a circle.`);
    requireSubmodulesAt(checkout, real);
    for (const entry of checkout.contentsOf(real)) {
      if (++seen > MOST_FILES) throw new Unresolved(`${folder} is past the limit of ${MOST_FILES} files. Split it.`);
      const [name, target] = [prefix + pathFrom(real, entry), realPathIn(checkout, entry)];
      if (checkout.hasFolder(target)) visit(target, `${name}/`, [...above, real]);
      else if (kindAt(checkout, target)) files.set(name, target);
    }
  };
  visit(realPathIn(checkout, folder), '', []);
  return files;
}

/** As doublestar gives them: by name, and for `**` the files of a folder before those of the folders in it. */
export function filesMatching({ checkout, path: pattern }: Place): string[] {
  const start = posix.dirname(`${pattern.slice(0, pattern.search(/[*?[{]/))}_`);
  const glob = pattern
    .replaceAll('[^', '[!')
    .replace(/(?<=^|\/)\*\*(\/|$)|\*+/g, (_, end?: string) => (end === undefined ? '*' : end ? '{,**/}' : '**'));
  const order = (path: string): string =>
    `${posix.dirname(`./${path}`).replaceAll('/', '\x01')}\0${posix.basename(path)}`;
  return checkout
    .contentsOf(start)
    .filter((path) => globMatches(glob, path, '/') && kindAt(checkout, path) === 'file')
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

/** The folder that a source's `path` names. */
export function sourceFolderIn(checkout: Checkout, path: string): string {
  const refuse = (cause: string, fix: string): never => {
    throw failure(['path'], `${path}: app path ${cause}`, fix);
  };
  const fix = 'Give a folder, from the top of the repository.';
  const folder = joinInside('.', path) ?? refuse(path.startsWith('/') ? 'is absolute' : 'outside root', fix);
  const kind = kindAt(checkout, folder);
  if (kind === undefined) refuse('does not exist', 'Correct the path, or commit a file in that folder.');
  return kind === 'folder' ? folder : refuse('is not a directory', fix);
}

/** One such link anywhere makes Argo CD refuse the whole repository. */
export function refuseLinksOutside(checkout: Checkout): void {
  const link = checkout.linkOutside;
  if (link === undefined) return;
  throw failure(['repoURL'], `repository contains out-of-bounds symlinks. file: ${link}`, 'Remove that link.');
}

/** The order of Go's `filepath.Walk`, in which a folder's files come before those of a longer name. */
export function inWalkOrder(paths: readonly string[]): string[] {
  const keyed = paths.map((path) => ({ path, key: Buffer.from(path.replaceAll('/', '\0')) }));
  return keyed.sort((a, b) => Buffer.compare(a.key, b.key)).map(({ path }) => path);
}

export function textsOf(list: readonly Json[]): string[] {
  return list.map((item) => textAt(item) ?? '');
}
