import type { Json } from '../../manifest/json';
import type { YamlDocument } from './document';
import type * as Documents from './documents';

export type { YamlDocument };
export { lineAt, YamlError, YamlLimitError } from './errors';

export interface ParsedText {
  readonly text: string;
  readonly documents: readonly YamlDocument[];
}

/**
 * The first document of a text, as kubectl, Helm and Argo CD read it; null if there is none.
 * @throws YamlError
 */
export function parseYamlValue(text: string): Json {
  return documentsIn(text, { most: 1 })[0]?.value ?? null;
}

/**
 * Every document of a text that is not empty.
 * @param allowsTabs For a file that Kustomize will judge, whose reader allows tabs between comments.
 * @throws YamlError
 */
export function parseYamlDocuments(text: string, { allowsTabs = false } = {}): YamlDocument[] {
  // kubectl splits a file into lines first, and ends the last one too.
  const ended = /[\r\n]$/.test(text) ? text : `${text}\n`;
  return documentsIn(ended, { decodesJson: true, allowsTabs }).filter(({ value }) => value !== null);
}

function documentsIn(text: string, options: Documents.ReadOptions): YamlDocument[] {
  // Synthesis seldom reads YAML, so the parser loads on first use.
  // eslint-disable-next-line @typescript-eslint/no-require-imports, @typescript-eslint/no-unsafe-assignment
  const { readDocuments }: typeof Documents = require('./documents');
  return readDocuments(text, options);
}
