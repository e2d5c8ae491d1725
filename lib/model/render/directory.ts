import { type JsonMap, parseJson, valueAt } from '../../core/manifest/json';
import { slipIn } from '../../core/manifest/json-slips';
import type { ParsedText } from '../../core/yaml/reader';
import { failure } from '../sources/errors';
import { pathFrom } from '../sources/paths';
import { directoryReads } from '../sources/source-type';
import { decode, faultOf, holdsObject, isObject, type RenderedObject, unpacked } from './objects';
import { inWalkOrder, kindAt, type Place, realPathIn, requireSubmodulesAt } from './paths';

const SKIP_MARKER = '+argocd:skip-file-rendering';
/** The repo server's default for `--max-combined-directory-manifests-size`. */
export const MOST_DIRECTORY_BYTES = 10_000_000;

export interface DirectoryFile extends Partial<ParsedText> {
  readonly path: string;
  readonly text: string;
}

/**
 * The files that a directory source reads, in Argo CD's order.
 * @param parsed Files that have been read already, by their real paths.
 */
export function directoryFilesOf(
  source: JsonMap,
  { checkout, path }: Place,
  parsed?: ReadonlyMap<string, ParsedText>,
): DirectoryFile[] {
  const folder = realPathIn(checkout, path);
  // Argo CD's walk does not enter a folder that is a link.
  if (checkout.holds(path)) return [];
  if (valueAt(source, 'directory', 'recurse') === true) requireSubmodulesAt(checkout, folder);
  const paths = checkout
    .contentsOf(folder)
    .filter((file) => directoryReads(source, pathFrom(folder, file)) && kindAt(checkout, file) === 'file');
  let bytes = 0;
  return inWalkOrder(paths).flatMap((file) => {
    const { text = checkout.read(file), documents } = parsed?.get(`${checkout.root}/${file}`) ?? {};
    if (text.includes(SKIP_MARKER)) return [];
    if (!file.endsWith('.jsonnet') && (bytes += Buffer.byteLength(text)) > MOST_DIRECTORY_BYTES) {
      const fix = 'The limit is 10 MB. Split the folder, or leave out what is no manifest with directory.exclude.';
      throw failure(['path'], `exceeded max combined manifest file size, at "${file}"`, fix);
    }
    return { path: file, text, documents };
  });
}

/** The files that a directory source would read, were it not for the capitals in their extension. */
export function miscasedFilesOf(source: JsonMap, { checkout, path }: Place): string[] {
  const folder = realPathIn(checkout, path);
  return checkout.contentsOf(folder).filter((file) => {
    const mended = file.replace(/\.\w+$/, (extension) => extension.toLowerCase());
    return mended !== file && directoryReads(source, pathFrom(folder, mended));
  });
}

/** The objects in a YAML or JSON file. YAML that does not look like a manifest is passed over. */
export function objectsInFile({ path, text, documents: parsed }: DirectoryFile): RenderedObject[] {
  const refuse = (cause: string): never => {
    throw failure(
      ['path'],
      `Failed to unmarshal "${path}": ${cause}`,
      'Mend the file, move it, or leave it out with directory.exclude.',
    );
  };
  if (path.endsWith('.json')) {
    const value = parseJson(text);
    if (value === undefined) refuse(`it is not one JSON value${slipIn(text)}`);
    if (!isObject(value)) refuse(faultOf(value));
  }
  const { documents, fault } = parsed?.every(holdsObject) ? { documents: parsed, fault: undefined } : decode(text);
  const looksLikeManifest = ['apiVersion:', 'kind:', 'metadata:'].every((key) => text.includes(key));
  if (fault !== undefined && (documents.length > 0 || looksLikeManifest || path.endsWith('.json'))) refuse(fault);
  return documents.flatMap(({ value, line, lineOf, rounded }) =>
    unpacked({ object: value, file: path, line, lineOf, rounded }),
  );
}
