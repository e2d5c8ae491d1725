import { posix } from 'node:path';
import { sanitizeName, stringList } from '../../../core/gotemplate';
import { unique } from '../../../core/manifest/collections';
import { isMap, type Json, type JsonMap, listAt, type Path, textAt, valueAt } from '../../../core/manifest/json';
import { maskUrl } from '../../../core/secrets/urls';
import type { Checkout } from '../../sources/checkout';
import { candidatesFor, folderMatcher, pathspecFault } from '../../sources/pathspec';
import { repoUrlOf } from '../../sources/source';
import type { Context, Generator } from '../context';
import { refuse, Unknown, yamlFault } from '../faults';
import { flatten, withValues } from '../params';
import { holdsPlaceholder } from '../placeholders';
import { rowsOf } from './list';

interface Pattern {
  readonly pattern: string;
  readonly exclude: boolean;
  readonly path: Path;
}

/** With both `directories` and `files`, Argo CD reads only the first. */
export const git: Generator = (options, path, context) => {
  const mode = ['directories', 'files'].find((key) => options[key] !== undefined);
  if (!mode)
    return refuse('generator', path, 'The Git generator has no directories and no files.', 'Give one of them.');
  const patterns = listAt(options, mode).map((item, index) => ({
    pattern: textAt(item, 'path') ?? '',
    exclude: valueAt(item, 'exclude') === true,
    path: [...path, mode, index, 'path'],
  }));
  const hidden = patterns.find(({ pattern }) => holdsPlaceholder(pattern));
  if (hidden) throw new Unknown(hidden.path, 'The path comes from a Vault placeholder.');

  const checkout = checkoutFor(options, path, context);
  const { gaps, goTemplate } = context;
  const rowOf = (content: JsonMap, folder: string, filename?: string): JsonMap[] => {
    const prefix = textAt(options, 'pathParamPrefix');
    const params = goTemplate
      ? { ...content, ...nestedPathParams(prefix, folder, filename) }
      : { ...flatten(content), ...flatPathParams(prefix, folder, filename) };
    return gaps.attempt(() => [withValues(params, options, path, context)]);
  };
  if (mode === 'directories') return matchingFolders(checkout, patterns).flatMap((folder) => rowOf({}, folder));
  return matchingFiles(checkout, patterns).flatMap(([file, at]) =>
    gaps
      .attempt(() => rowsIn(checkout, file, at))
      .flatMap((row) => rowOf(row, posix.dirname(file), posix.basename(file))),
  );
};

function checkoutFor(options: JsonMap, path: Path, { checkouts }: Context): Checkout {
  const [url, revision] = [repoUrlOf(options), textAt(options, 'revision') ?? ''];
  const checkout = checkouts?.(url, revision);
  if (checkout) return checkout;
  // An SSH user is no secret, and --repo does not match without it.
  const shown = /^ssh:\/\/[\w.-]+@[^@?]*$/i.test(url) ? url : maskUrl(url);
  throw checkouts?.(url)
    ? new Unknown(
        [...path, 'revision'],
        `The checkout of ${shown} has no revision "${revision}". Give a clone, and fetch it there.`,
      )
    : new Unknown([...path, 'repoURL'], `No checkout of ${shown} was given. Add --repo ${shown}=DIR.`);
}

function matchingFolders(checkout: Checkout, patterns: readonly Pattern[]): string[] {
  const excludes = patterns.filter(({ exclude }) => exclude).map(({ pattern }) => folderMatcher(pattern));
  const found = patterns.flatMap(({ pattern, exclude }) =>
    exclude ? [] : candidatesFor(pattern, checkout.folders()).filter(folderMatcher(pattern)),
  );
  return unique(found)
    .filter((folder) => !excludes.some((matches) => matches(folder)))
    .sort();
}

/** Each file with the field whose pattern found it. */
function matchingFiles(checkout: Checkout, patterns: readonly Pattern[]): [string, Path][] {
  const found = new Map<string, Path>();
  for (const { pattern, exclude, path } of patterns.toSorted((a, b) => Number(a.exclude) - Number(b.exclude))) {
    const fault = pathspecFault(pattern);
    if (fault === 'unsupported') throw new Unknown(path, `The pattern "${pattern}" is not supported offline.`);
    if (fault)
      refuse('generator', path, `"${pattern}" is outside the repository.`, 'Give a path relative to its root.');
    for (const file of checkout.glob(pattern)) {
      // Argo CD reads the files that it excludes, too.
      if (checkout.faultOf(file) === 'broken') {
        refuse(
          'generator',
          path,
          `${file} is a link to a folder or to nothing.`,
          'Narrow the pattern, or correct the link.',
        );
      }
      if (exclude) found.delete(file);
      else found.set(file, path);
    }
  }
  return [...found].sort(([a], [b]) => (a < b ? -1 : 1));
}

// A matrix asks for the same files once for each row of its first generator.
const parsedFiles = new WeakMap<Checkout, Map<string, Json>>();

function rowsIn(checkout: Checkout, file: string, path: Path): JsonMap[] {
  if (checkout.faultOf(file)) throw new Unknown(path, `${file} is a link that leaves the repository.`);
  const parsed = parsedFiles.get(checkout) ?? new Map<string, Json>();
  parsedFiles.set(checkout, parsed);
  let content = parsed.get(file);
  try {
    content ??= checkout.readYaml(file) ?? {};
  } catch (error) {
    throw yamlFault(error, 'generator', path, `The file ${file}`);
  }
  parsed.set(file, content);
  const fix = 'Narrow the pattern, in which * also matches "/", or exclude the file.';
  return (
    rowsOf(isMap(content) ? [content] : content) ??
    refuse('generator', path, `The file ${file} is neither a map nor a list of maps.`, fix)
  );
}

function namesOf(folder: string, filename?: string): Record<string, string> {
  const basename = posix.basename(folder);
  const names = { basename, basenameNormalized: sanitizeName(basename) };
  return filename === undefined ? names : { ...names, filename, filenameNormalized: sanitizeName(filename) };
}

function nestedPathParams(prefix: string | undefined, folder: string, filename?: string): JsonMap {
  const params = { path: { path: folder, ...namesOf(folder, filename), segments: stringList(folder.split('/')) } };
  return prefix ? { [prefix]: params } : params;
}

function flatPathParams(prefix: string | undefined, folder: string, filename?: string): JsonMap {
  const key = prefix ? `${prefix}.path` : 'path';
  const params: JsonMap = { [key]: folder };
  for (const [name, value] of Object.entries(namesOf(folder, filename))) params[`${key}.${name}`] = value;
  for (const [index, segment] of folder.split('/').entries()) params[`${key}[${index}]`] = segment;
  return params;
}
