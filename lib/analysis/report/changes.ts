// The report that `diff` and `drift` share: objects in sections, each with remarks and fields.
import { groupBy } from '../../core/manifest/collections';
import type { Json } from '../../core/manifest/json';
import { quote } from '../../core/manifest/suggest';
import { printable } from './printable';

export interface ChangeReport {
  /** One sentence. It and the titles are our own words: Markdown shows them outside code, so no user's text goes there. */
  readonly summary: string;
  /** The most important first, because Markdown gives its room in this order. Empty ones are left out. */
  readonly sections: readonly Section[];
}

export interface Section {
  readonly title: string;
  readonly entries: readonly Entry[];
}

/** Added, removed, changed and unknown. */
export type Mark = '+' | '-' | '~' | '?';

export interface Entry {
  readonly mark: Mark;
  readonly subject: string;
  readonly remarks?: readonly string[];
  readonly fields?: readonly FieldChange[];
  /** Long values, long texts and long lists of fields are cut, and what is left out is counted. */
  readonly isAbridged?: boolean;
}

/** Its values are masked already. */
export interface FieldChange {
  readonly path: string;
  readonly key?: string;
  readonly before?: Json;
  readonly after?: Json;
  /** Why text and Markdown leave it out. */
  readonly folded?: 'version label' | 'checksum' | 'random' | 'CRD schema change';
  readonly remarks?: readonly string[];
}

/** Entries with the same details, which a set's Applications often have, are shown together. Each string is one line. */
export interface Block {
  readonly subjects: readonly string[];
  readonly details: readonly string[];
}

const LONGEST_INLINE = 100;
/** What an abridged entry shows: characters of a value, lines of a text, and lines in all. */
const ABRIDGED = { value: 160, text: 12, lines: 25 };

export function blocksOf(entries: readonly Entry[]): Block[] {
  const blocks = entries.map(({ mark, subject, remarks = [], fields = [], isAbridged = false }) => {
    const lines = fields.flatMap((field) => linesOf(field, isAbridged));
    return {
      subject: printable(`${mark} ${subject}`),
      details: [
        ...remarks.map((remark) => `    ${remark}`),
        ...(isAbridged ? firstOf(lines, ABRIDGED.lines) : lines),
      ].map(printable),
      // Entries that differ only in what is cut are not alike.
      key: JSON.stringify([remarks, isAbridged ? fields : lines]),
    };
  });
  // Above a block with details, an entry that has none would seem to share them.
  blocks.sort((a, b) => Number(a.details.length === 0) - Number(b.details.length === 0));
  return [...groupBy(blocks, ({ key }) => key).values()].map((group) => ({
    subjects: group.map(({ subject }) => subject),
    details: group[0].details,
  }));
}

/** @param paint Colours a line, whose first character is its mark. */
export function formatText({ summary, sections }: ChangeReport, paint = (line: string): string => line): string {
  const parts = sections.flatMap(({ title, entries }) => {
    if (entries.length === 0) return [];
    const blocks = blocksOf(entries).map(({ subjects, details }) => [...subjects, ...details].map(paint).join('\n'));
    return `${title} (${entries.length})\n${blocks.join('\n')}`;
  });
  return [...parts, summary].join('\n\n');
}

function linesOf({ path, key, before, after, remarks = [] }: FieldChange, isAbridged: boolean): string[] {
  const name = `    ${path}${key === undefined ? '' : ` (${key})`}`;
  const more = remarks.map((remark) => `      ${remark}`);
  const changed = (old: string[], current: string[]): string[] => {
    const lines = changedLines(old, current, isAbridged);
    return [`${name}:`, ...(isAbridged ? firstOf(lines, ABRIDGED.text) : lines), ...more];
  };
  if (typeof before === 'string' && typeof after === 'string' && before !== after && /\n./.test(before + after)) {
    return changed(before.split('\n'), after.split('\n'));
  }
  const show = (value: Json | undefined): string => (value === undefined ? '(none)' : quote(value));
  const [from, to] = [show(before), show(after)];
  if (from === to) return [`${name}: a masked value changed`, ...more];
  // Side by side, a long old value would push the new one out of sight.
  if (from.length > LONGEST_INLINE && after !== undefined) return changed([from], [to]);
  return [`${name}: ${isAbridged ? `${excerpt(from)} -> ${excerpt(to)}` : `${from} -> ${to}`}`, ...more];
}

function firstOf(lines: readonly string[], most: number): readonly string[] {
  if (lines.length <= most + 1) return lines;
  return [...lines.slice(0, most), `    ... and ${lines.length - most} more lines. The JSON format has them.`];
}

/** Of a long line, the part where it starts to differ from another. */
function excerpt(line: string, other = ''): string {
  if (Math.max(line.length, other.length) <= ABRIDGED.value) return line;
  let same = 0;
  while (same < line.length && line[same] === other[same]) same++;
  const start = same < ABRIDGED.value / 2 ? 0 : same - ABRIDGED.value / 4;
  const end = start + ABRIDGED.value;
  return `${start > 0 ? '...' : ''}${line.slice(start, end).toWellFormed()}${end < line.length ? '...' : ''}`;
}

/** The lines that differ. It splits both texts at a line that each has once, as the patience diff does. */
function changedLines(before: readonly string[], after: readonly string[], isAbridged: boolean): string[] {
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  const [old, current] = [before.slice(start, before.length - end), after.slice(start, after.length - end)];

  const placesIn = (lines: string[]): Map<string, number[]> => groupBy(lines.keys(), (index) => lines[index]);
  const places = placesIn(current);
  const anchors = [...placesIn(old)].filter(([line, { length }]) => length === 1 && places.get(line)?.length === 1);
  const anchor = anchors[anchors.length >> 1]?.[0];
  if (anchor === undefined) {
    const marked = (mark: Mark, lines: string[], others: string[]): string[] =>
      lines.map((line, index) => `${mark}     | ${isAbridged ? excerpt(line, others[index]) : line}`);
    return [...marked('-', old, current), ...marked('+', current, old)];
  }
  const [from, to] = [old.indexOf(anchor), current.indexOf(anchor)];
  return [
    ...changedLines(old.slice(0, from), current.slice(0, to), isAbridged),
    ...changedLines(old.slice(from + 1), current.slice(to + 1), isAbridged),
  ];
}
