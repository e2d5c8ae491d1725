import type { External } from '../fleet/fleet';
import { unique } from '../manifest/collections';
import type { Folder, Suppression } from '../manifest/resource';

export const RECORD_FILE = '.cdk8s-gitops';
const FORMAT = 1;

/** What synthesis knew and plain YAML cannot say. docs/output.md gives the format. */
export interface OutputRecord {
  readonly repository?: { readonly url: string; readonly revision: string; readonly path?: string };
  readonly files: readonly string[];
  readonly folders: readonly Folder[];
  readonly externals: readonly External[];
  readonly suppressions: readonly (Suppression & { readonly file: string })[];
}

export function formatRecord({ repository, files, folders, externals, suppressions }: OutputRecord): string {
  const entries = (type: string, values: readonly unknown[]): string[] =>
    unique(values.map((value) => `${type} ${JSON.stringify(value)}\n`)).sort();
  return [
    '# Written by cdk8s-gitops. Commit this file: synthesis deletes only the files that it lists.\n',
    `format ${FORMAT}\n`,
    ...entries('elsewhere', externals),
    ...entries('file', files),
    ...entries('folder', folders),
    ...entries('repository', repository ? [repository] : []),
    ...entries('suppress', suppressions),
  ].join('');
}

// Both sides of a merge conflict name files that synthesis wrote, so the markers can be passed over.
const IGNORED_LINE = /^(#|$|([<=>|])\2{6})/;
const ENTRY = /^(format|elsewhere|file|folder|repository|suppress) +(.*)$/;

/** The files that a record lists. `source` names the record in errors. */
export function recordedFiles(text: string, source: string): string[] {
  const files: string[] = [];
  text.split('\n').forEach((rawLine, index) => {
    const refuse = (cause: string, fix = 'Restore the record from Git, or remove that line.'): never => {
      throw new Error(`${source}:${index + 1}: ${cause} ${fix}`);
    };
    const line = rawLine.trim();
    if (IGNORED_LINE.test(line)) return;
    const [, type, json = ''] = ENTRY.exec(line) ?? refuse('This is not an entry of the record.');
    if (type === 'format' && json !== String(FORMAT)) {
      refuse(`The record has format ${json}, and this version reads format ${FORMAT}.`, 'Upgrade cdk8s-gitops.');
    }
    if (type !== 'file') return;
    const file = parseText(json) ?? refuse('The file name is not a quoted string.');
    files.push(isInsideOutput(file) ? file : refuse(`${json} is not a path inside the output folder.`));
  });
  return files;
}

function parseText(json: string): string | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === 'string' ? value : undefined;
  } catch {
    return undefined;
  }
}

function isInsideOutput(file: string): boolean {
  return file.split('/').every((segment) => !/^(\.{0,2}|\.git)$|[\\:\0]/i.test(segment));
}
