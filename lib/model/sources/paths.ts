// Paths inside a repository: from its top, with forward slashes. A large one has many, and `posix` is slow.
import { posix } from 'node:path';

/** Normalized, and without a slash at either end. Nearly every path is like that already. */
export function cleanPath(path: string): string {
  return /(?:^|\/)\.{0,2}(?:\/|$)/.test(path) ? posix.join('.', path, '.') : path;
}

/** For a clean path below a clean folder. `posix.relative` would resolve both, which is slow. */
export function pathFrom(folder: string, path: string): string {
  return folder === '.' ? path : path.slice(folder.length + 1);
}

/** The folders above a path, nearest first. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) folders.push(path.slice(0, end));
  return folders;
}
