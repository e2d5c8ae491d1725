import { type JsonMap, textAt, valueAt } from '../../core/manifest/json';
import type { Checkout } from './checkout';
import { globMatches } from './glob';
import { folderOf, hasOptions } from './source';

export type SourceType = 'directory' | 'helm' | 'kustomize' | 'plugin';

export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The tool that Argo CD renders a source with: the one that has options, or else the one that its files are for. */
export function sourceTypeOf(source: JsonMap, checkout: Checkout | undefined): SourceType {
  if (valueAt(source, 'plugin')) return 'plugin';
  const explicit = (['kustomize', 'helm', 'directory'] as const).find((type) => hasOptions(source[type]));
  if (explicit) return explicit;
  const has = (name: string): boolean => checkout?.hasFile(`${folderOf(source)}/${name}`) ?? false;
  if (KUSTOMIZATION_FILES.some(has)) return 'kustomize';
  return source.chart || has('Chart.yaml') ? 'helm' : 'directory';
}

/** True if a directory source reads the file at this path below its folder. */
export function directoryReads(source: JsonMap, path: string): boolean {
  if (!/\.(ya?ml|json|jsonnet)$/.test(path)) return false;
  if (valueAt(source, 'directory', 'recurse') !== true && path.includes('/')) return false;
  const [include, exclude = ''] = ['include', 'exclude'].map((key) => textAt(source, 'directory', key));
  return (!include || globMatches(include, path)) && !globMatches(exclude, path);
}
