// Which sources Argo CD reads from an Application's spec, and which of them yield manifests.
import { type Field, isMap, type Json, type JsonMap, type Path, textAt, valueAt } from '../../core/manifest/json';
import type { Resource } from '../../core/manifest/resource';
import { cleanPath } from './paths';

export interface Source {
  readonly value: JsonMap;
  readonly path: Path;
}

/** An Application's spec, or the one in a set's template. It may bring its sources, which many rules ask for. */
export interface SpecField extends Field {
  readonly sources?: readonly Source[];
}

const SPEC = ['spec'];

export function specOf({ object }: Resource): SpecField {
  return { value: object.spec, path: SPEC };
}

/** A hydrator's dry source, whose rendering is what gets synced; or else `sources` if it has any; or else `source`. */
export function sourcesOf({ value: spec, path, sources: known }: SpecField): readonly Source[] {
  if (known) return known;
  if (!isMap(spec)) return [];
  const at = (value: Json | undefined, ...field: Path): Source[] =>
    isMap(value) ? [{ value, path: path.concat(field) }] : [];
  const { source, sources, sourceHydrator } = spec;
  if (sourceHydrator) return at(valueAt(sourceHydrator, 'drySource'), 'sourceHydrator', 'drySource');
  if (!Array.isArray(sources) || sources.length === 0) return at(source, 'source');
  return sources.flatMap((value, index) => at(value, 'sources', index));
}

/** Without those that only lend their files through a `ref`. */
export function manifestSourcesOf(spec: SpecField): Source[] {
  return sourcesOf(spec).filter(({ value }) => Boolean(value.path) || Boolean(value.chart));
}

export function repoUrlOf(source: JsonMap): string {
  return textAt(source, 'repoURL') ?? '';
}

export function revisionOf(source: JsonMap): string {
  return textAt(source, 'targetRevision') || 'HEAD';
}

/** From the top of its repository, which is `.`. */
export function folderOf(source: JsonMap): string {
  return source.chart ? '.' : cleanPath(textAt(source, 'path') ?? '');
}

/** False for a chart of a Helm repository, and for an OCI artifact. */
export function isFromGit(source: JsonMap): boolean {
  return !source.chart && !repoUrlOf(source).startsWith('oci://');
}

/** True if a block such as a source's `helm` sets anything. Argo CD removes one that does not. */
export function hasOptions(block: Json | undefined): boolean {
  const isSet = (value: Json): boolean =>
    typeof value === 'object' && value ? Object.keys(value).length > 0 : !!value;
  return isMap(block) && Object.values(block).some(isSet);
}
