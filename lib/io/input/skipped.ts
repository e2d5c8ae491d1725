// What was not read or not understood, and whether it was meant to be deployed.
import { existsSync } from 'node:fs';
import { basename, posix, resolve, sep } from 'node:path';
import type { Severity } from '../../core/manifest/finding';
import { parseJson } from '../../core/manifest/json';
import { slipIn } from '../../core/manifest/json-slips';
import { looksLikeManifest, type OtherDocument } from '../../core/yaml/manifests';
import { lineAt, type YamlError } from '../../core/yaml/reader';
import { MOST_DIRECTORY_BYTES } from '../../model/render/directory';
import { foldersAbove } from '../../model/sources/paths';
import { kustomizationIn } from '../files/kustomization';

/** A file, or one document of it, whose objects are not in the input. */
export interface SkippedFile {
  readonly file: string;
  readonly line: number;
  /**
   * - `unreadable`: it cannot be opened, is not YAML, or has conflict markers.
   * - `missing`: a record lists it, and it is gone or holds nothing. Argo CD prunes what it held.
   * - `mistyped`: the document is no object. Argo CD may pass over the file, and then prunes what it held.
   * - `ignored`: it tells Argo CD to pass over it.
   * - `unrendered`: it is Jsonnet.
   * - `empty`: standard input or a pipe gave no manifest.
   */
  readonly cause: 'unreadable' | 'missing' | 'mistyped' | 'ignored' | 'unrendered' | 'empty';
  /** An error if it was meant as a manifest. A warning if it may be a template, a patch or other data. */
  readonly severity: Severity;
  readonly reason: string;
  readonly fix: string;
  /** True for a template of a Helm chart, which need not be YAML. */
  readonly isTemplate?: true;
}

export interface SourceFile {
  /** The name for messages. */
  readonly file: string;
  readonly text: string;
  /** True if a record lists it, so that it can be nothing but manifests. */
  readonly isRecorded: boolean;
  /** True for standard input and pipes, which a tool has rendered already. */
  readonly isStream: boolean;
}

export const SYNTHESIZE_AGAIN = 'Synthesize again.';
const SKIP_MARKER = '+argocd:skip-file-rendering';
const HELM_TEMPLATE = {
  line: 1,
  severity: 'warning',
  reason: 'It is a template of a Helm chart.',
  fix: 'Give the Application that deploys the chart.',
  isTemplate: true,
} as const;

export function conflictIn({ file, text, isRecorded }: SourceFile): SkippedFile | undefined {
  const start = text.search(/^(<{7}|>{7})( |\r?$)/m);
  if (start < 0) return undefined;
  const fix = isRecorded ? SYNTHESIZE_AGAIN : 'Resolve the conflict.';
  const reason = 'It has the markers of a merge conflict.';
  return { file, line: lineAt(text, start), cause: 'unreadable', severity: 'error', reason, fix };
}

export function notYaml(source: SourceFile, { line, message }: YamlError): SkippedFile {
  const { file, text, isRecorded } = source;
  if (isHelmTemplate(source)) return conflictIn(source) ?? { file, cause: 'unreadable', ...HELM_TEMPLATE };
  const isError = isRecorded || (looksLikeManifest(text) && !isTemplate(text) && !isOtherData(source));
  const fix = isRecorded ? SYNTHESIZE_AGAIN : isError ? 'Mend it.' : 'If it is a template, pipe in what it renders.';
  const reason = `This is not YAML. ${message}`;
  return (
    conflictIn(source) ?? { file, line, cause: 'unreadable', severity: isError ? 'error' : 'warning', reason, fix }
  );
}

/** A folder may hold large data beside its manifests, such as a map or a dump. Undefined for any other file. */
export function largeData({ file, text, isRecorded, isStream }: SourceFile): SkippedFile | undefined {
  if (isRecorded || isStream || !/\.json$/i.test(file) || startsLikeManifest(text)) return undefined;
  const reason = 'It is very large or deep, and does not look like a manifest.';
  return { file, line: 1, cause: 'unreadable', severity: 'warning', reason, fix: 'If it is one, split it.' };
}

/** A schema or a dump may have an `apiVersion` further in. */
function startsLikeManifest(json: string): boolean {
  const [, key = 'kind'] = /^[\s[]*\{\s*"([^"]*)"/.exec(json) ?? [];
  return /^(apiVersion|kind|metadata|spec|data|items)$/i.test(key) && /\bapiVersion"?\s*:/i.test(json);
}

/** What is wrong with a text that is YAML, and that has `manifests` objects beside `others`. */
export function faultsIn(source: SourceFile, manifests: number, others: readonly OtherDocument[]): SkippedFile[] {
  const { file, text, isRecorded, isStream } = source;
  // Argo CD refuses a file that has anything else beside an object.
  const faulty = others.filter(({ isMistyped }) => isMistyped || isRecorded || manifests > 0);
  if (faulty.length > 0) {
    if (isHelmTemplate(source)) return [{ file, cause: 'mistyped', ...HELM_TEMPLATE }];
    const severity = !isRecorded && isOtherData(source) ? 'warning' : 'error';
    return faulty.map(({ line, reason, fix }) => {
      return { file, line, cause: 'mistyped', severity, reason, fix: isRecorded ? SYNTHESIZE_AGAIN : fix };
    });
  }
  const notJson = jsonFaultIn(source, manifests);
  if (notJson) return [notJson];
  const whole = { file, line: 1, severity: 'error', reason: 'It holds no manifest.' } as const;
  if (manifests === 0 && isRecorded) return [{ ...whole, cause: 'missing', fix: SYNTHESIZE_AGAIN }];
  if (manifests === 0 && isStream) return [{ ...whole, cause: 'empty', fix: 'Check the command that writes it.' }];
  if (manifests === 0 || isStream || !text.includes(SKIP_MARKER) || (!isRecorded && isReadByTool(file))) return [];
  return [
    {
      file,
      line: lineAt(text, text.indexOf(SKIP_MARKER)),
      cause: 'ignored',
      severity: isRecorded ? 'error' : 'warning',
      reason: `Argo CD passes over a file that holds ${SKIP_MARKER}.`,
      fix: 'Remove those words if it is to be deployed.',
    },
  ];
}

/** YAML takes a last comma, and reads a comment above the object as something else. Argo CD refuses both in JSON. */
function jsonFaultIn(source: SourceFile, manifests: number): SkippedFile | undefined {
  const { file, text } = source;
  // Argo CD syncs no larger file, and a dump is not worth parsing twice.
  const isSuspect = (): boolean => (manifests > 0 ? text.length <= MOST_DIRECTORY_BYTES : looksLikeManifest(text));
  if (!/\.json$/i.test(file) || !isSuspect() || parseJson(text) !== undefined) return undefined;
  const severity = isTemplate(text) || isOtherData(source) ? 'warning' : 'error';
  if (manifests > 0 && (severity === 'warning' || isKustomized(file))) return undefined;
  return { file, line: 1, cause: 'unreadable', severity, reason: `This is not JSON${slipIn(text)}.`, fix: 'Mend it.' };
}

function isHelmTemplate({ file, text, isRecorded, isStream }: SourceFile): boolean {
  if (isRecorded || isStream || !text.includes('{{')) return false;
  return isBelow(file, (folder, path) => path.startsWith('templates/') && isChart(folder));
}

/** An ApplicationSet has braces of its own, and they are often what lacks quotes. */
function isTemplate(text: string): boolean {
  return /^\s*\{[{%]|\.Values\b/m.test(text) || (/\{[{%]|<%/.test(text) && !/^kind: *ApplicationSet/m.test(text));
}

/** True for what Helm or Kustomize reads in its own way, and for what Argo CD is told to pass over. */
function isOtherData({ file, text, isStream }: SourceFile): boolean {
  if (isStream) return false;
  if (text.includes(SKIP_MARKER) || /(^|\s)#@[ a-z]/.test(text)) return true;
  if (/(^|[._-])values[._-]|^kustomization\./i.test(basename(file))) return true;
  // A kustomization names patches, values and the files of generators outside its `resources`.
  return isBelow(file, (folder, path) => {
    const settings = JSON.stringify({ ...kustomizationIn(folder), resources: undefined });
    return isChart(folder) || ['"', '"./', '='].some((start) => settings.includes(`${start}${path}"`));
  });
}

/** Only a source of plain YAML honours the marker. */
function isReadByTool(file: string): boolean {
  return isBelow(file, isChart) || isKustomized(file);
}

export function isKustomized(file: string): boolean {
  return isBelow(file, (folder, path) => JSON.stringify(kustomizationIn(folder) ?? {}).includes(path));
}

function isBelow(file: string, test: (folder: string, pathFromThere: string) => boolean): boolean {
  const path = resolve(file).replaceAll(sep, '/');
  return foldersAbove(path).some((folder) => test(folder, posix.relative(folder, path)));
}

function isChart(folder: string): boolean {
  return existsSync(`${folder}/Chart.yaml`);
}
