import type { Json, JsonMap } from './json';
import { blockText, inlineText, numberText } from './yaml-scalars';

const LEADING_KEYS = new Map(['apiVersion', 'kind', 'name', 'namespace', 'metadata'].map((key, rank) => [key, rank]));

// YAML allows an implicit key 1024 characters, which Go's reader counts in bytes.
const LONGEST_IMPLICIT_KEY = 250;

/** Returns the YAML to write for a string, or undefined to have it written as it is. */
export type TextWriter = (text: string) => string | undefined;

/**
 * Block-style YAML that every reader parses back to `value`: no anchors, multi-line text as blocks,
 * and keys in an order that does not depend on the order in which they were set.
 */
export function writeYaml(value: JsonMap, writeText?: TextWriter): string {
  let yaml = '';

  function writeMap(map: JsonMap, keys: string[], indent: string, firstIndent: string): void {
    let start = firstIndent;
    for (const key of keys.sort(compareKeys)) {
      const custom = writeText?.(key);
      const written = custom ?? inlineText(key);
      const implicit = custom !== undefined || written.length <= LONGEST_IMPLICIT_KEY;
      yaml += implicit ? `${start}${written}:` : `${start}? ${written}\n${indent}:`;
      writeValue(map[key] ?? null, `${indent}  `, `\n${indent}  `);
      start = indent;
    }
  }

  function writeList(list: Json[], indent: string, firstIndent: string): void {
    let start = firstIndent;
    for (const item of list) {
      yaml += `${start}-`;
      writeValue(item, `${indent}  `, ' ');
      start = indent;
    }
  }

  /** Continues a line after its `key:` or `-`. A collection's first entry is preceded by `lead`. */
  function writeValue(value: Json, indent: string, lead: string): void {
    if (typeof value === 'string') yaml += ` ${writeText?.(value) ?? blockText(value, indent) ?? inlineText(value)}\n`;
    else if (typeof value === 'number') yaml += ` ${numberText(value)}\n`;
    else if (typeof value === 'boolean' || value === null) yaml += ` ${String(value)}\n`;
    else if (Array.isArray(value)) {
      if (value.length > 0) writeList(value, indent, lead);
      else yaml += ' []\n';
    } else {
      const keys = Object.keys(value);
      if (keys.length > 0) writeMap(value, keys, indent, lead);
      else yaml += ' {}\n';
    }
  }

  writeMap(value, Object.keys(value), '', '');
  return yaml || '{}\n';
}

function compareKeys(a: string, b: string): number {
  const byRank = (LEADING_KEYS.get(a) ?? LEADING_KEYS.size) - (LEADING_KEYS.get(b) ?? LEADING_KEYS.size);
  return byRank || (a < b ? -1 : 1);
}
