// Helm values and configuration files are often YAML or JSON inside a string, and often a template of it.
import { isAlias, isMap, isNode, isScalar, isSeq, type Scalar } from 'yaml';
import { type Json, type JsonMap, parseJson, type Path, setKey } from '../manifest/json';
import { YAML_LIMITS, YamlLimitError } from '../yaml/reader/errors';
import { readQuickly } from '../yaml/reader/quick';
import { readFaultyDocuments } from '../yaml/reader/syntax';
import type { Span } from './spans';

const ACTION = /\{\{(?:[^{}]|\{[^{}]*\})*\}\}|\{%[^{}]*%\}/g;
const BLANK = '\u00b7';

export interface Document {
  /** A list of the text's documents. */
  readonly value: Json;
  readonly spanAt: (path: Path) => Span | undefined;
}

/**
 * As much as can be read of a text, with the place of each value. Faults are passed over, as the text may be no YAML.
 * Undefined past the reader's limits.
 */
export function readDocument(text: string): Document | undefined {
  const spans = new Map<string, Span>();
  const anchors = new Map<string, unknown>();
  let aliased = 0;

  function read(node: unknown, path: Path, isAliased = false): Json {
    if (isAlias(node)) return read(anchors.get(node.source), path, true);
    if (isAliased && (aliased += path.length) > YAML_LIMITS.aliased) throw new YamlLimitError('aliased', 1);
    if (path.length > YAML_LIMITS.depth) throw new YamlLimitError('depth', 1);
    if (isNode(node) && node.anchor && !isAliased) anchors.set(node.anchor, node);
    if (isSeq(node)) return node.items.map((item, index) => read(item, [...path, index], isAliased));
    if (isMap(node)) {
      const map: JsonMap = {};
      for (const [index, { key, value }] of node.items.entries()) {
        const name = isScalar(key) ? String(key.value) : '';
        // Both branches of a condition may give the key.
        const free = Object.hasOwn(map, name) ? `${name} ${index}` : name;
        setKey(map, free, read(value, [...path, free], isAliased));
      }
      return map;
    }
    if (!isScalar(node) || !node.range) return null;
    const span = contentOf(node, text.slice(node.range[0], node.range[1]), node.range[0]);
    spans.set(JSON.stringify(path), span);
    return String(node.value).includes(BLANK) ? text.slice(...span) : String(node.value);
  }

  try {
    const documents = readFaultyDocuments(withoutActions(text));
    const value = documents.map(({ contents }, index) => (isScalar(contents) ? null : read(contents, [index])));
    return { value, spanAt: (path) => spans.get(JSON.stringify(path)) };
  } catch (error) {
    if (error instanceof YamlLimitError) return undefined;
    throw error;
  }
}

/** All that a JSON text holds, without the places. Undefined for other text, and where a repeated key hides a value. */
export function readJson(text: string): Json | undefined {
  const isJson = text.length < YAML_LIMITS.values && parseJson(text) !== undefined;
  return isJson ? readQuickly(`${text}\n`)?.[0]?.value : undefined;
}

/** A text of the same length in which an action is a word, or nothing where it has a line to itself. */
function withoutActions(text: string): string {
  return text
    .replace(ACTION, (action) => BLANK.repeat(action.length))
    .replace(/^[ \t\u00b7]+$/gm, (line) => ' '.repeat(line.length));
}

/** Without its quotes, or the header of its block. */
function contentOf({ type }: Scalar, source: string, start: number): Span {
  if (type === 'QUOTE_DOUBLE' || type === 'QUOTE_SINGLE') return [start + 1, start + source.length - 1];
  const header = type === 'PLAIN' ? '' : (/^.*\s*/.exec(source)?.[0] ?? '');
  return [start + header.length, start + source.trimEnd().length];
}
