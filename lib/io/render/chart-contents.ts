// What must be known of a chart's files before Helm runs, those of the archives in it included.
import { gunzipSync } from 'node:zlib';
import { urlsInSchema } from '../../model/render/schema-refs';
import { Unresolved } from '../../model/sources/errors';
import { type ChartOutline, outlineOf, randomCallsIn } from '../../model/values/chart';
import { filesInArchive } from '../files/archive';
import { decodeText } from '../files/read-text';
import { bytesOf, type Stage } from './stage';

/** Helm's own limit for an unpacked chart. */
const MOST_BYTES = 100 * 2 ** 20;
const QUESTION = /\.APIVersions\.Has\s+(?:"([\w./-]+)")?/g;
const QUOTED_API = /(?<=")[a-z\d-]+(?:\.[a-z\d-]+)+\/v\d\w*(?:\/\w+)?(?=")/g;

export interface ChartContents {
  /** What its schemas refer to. */
  readonly schemaUrls: readonly string[];
  /** `named` if it only asks whether the cluster has an API. */
  readonly readsApiVersions: 'none' | 'named' | 'all';
  /** Its words that could be an API group. */
  readonly groups: ReadonlySet<string>;
  /** What it gives to `APIVersions.Has`. If that is a variable, each API version that its templates have in quotes. */
  readonly askedApiVersions: readonly string[];
  readonly randomCalls: readonly string[];
}

export function contentsOf(stage: Stage): ChartContents {
  const [schemaUrls, groups, random] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const [reads, asked, quoted] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const [name, bytes] of unpacked(stage)) {
    if (name.endsWith('values.schema.json')) {
      for (const url of urlsInSchema(decodeText(bytes()))) schemaUrls.add(url);
    } else if (/(^|\/)templates\//.test(name) || !/(^|\/)crds\/|\.md$/.test(name)) {
      const text = bytes().toString('latin1');
      for (const [, has] of text.matchAll(/\.APIVersions\b(\.Has\b)?/g)) reads.add(has ? 'named' : 'all');
      for (const [, version = ''] of text.matchAll(QUESTION)) asked.add(version);
      if (name.includes('templates/')) for (const version of text.match(QUOTED_API) ?? []) quoted.add(version);
      // `$` is the whole context, the capabilities included.
      if (/(toYaml|toJson|toPrettyJson) (\$?\.Capabilities\b(?!\.)|\$(?![\w.]))/.test(text)) reads.add('all');
      for (const group of groupsIn(text)) groups.add(group);
      for (const call of randomCallsIn(text)) random.add(call);
    }
  }
  if (asked.delete('')) for (const version of quoted) asked.add(version);
  const readsApiVersions = reads.has('all') ? 'all' : reads.has('named') ? 'named' : 'none';
  return {
    schemaUrls: [...schemaUrls],
    readsApiVersions,
    groups,
    askedApiVersions: [...asked],
    randomCalls: [...random],
  };
}

export function outlineIn(stage: Stage): ChartOutline {
  return outlineOf(new Map([...unpacked(stage)].map(([name, bytes]) => [name, () => decodeText(bytes())])));
}

/** The files of a chart by their paths, with those of each archive in its place. */
function unpacked(stage: Stage): Map<string, () => Buffer> {
  const files = new Map<string, () => Buffer>();
  let budget = MOST_BYTES;
  const visit = (name: string, bytes: () => Buffer): void => {
    if (!name.endsWith('.tgz')) {
      files.set(name, bytes);
      return;
    }
    const archive = unzipped(name, bytes(), budget);
    budget -= archive.length;
    for (const [path, content] of filesInArchive(archive)) {
      visit(`${name.slice(0, -'.tgz'.length)}/${path.replace(/^[^/]*\//, '')}`, () => content);
    }
  };
  for (const [name, content] of stage.files) visit(name, () => bytesOf(content));
  return files;
}

/**
 * The API versions of CRDs that a chart can tell from absent ones. Leaving out the others spares it a new render each
 * time that the fleet gains a CRD.
 */
export function apiVersionsSeenBy(contents: ChartContents, values: Stage, all: readonly string[]): readonly string[] {
  if (all.length === 0) return all;
  const given = contentsOf(values);
  const reads = [contents.readsApiVersions, given.readsApiVersions];
  if (!reads.includes('all') && !reads.includes('named')) return [];
  const isNamed = (group = ''): boolean => contents.groups.has(group) || given.groups.has(group);
  return reads.includes('all') ? all : all.filter((version) => isNamed(version.split('/')[0]));
}

function groupsIn(text: string): string[] {
  return text.match(/(?<![a-z\d.-])[a-z\d-]+(?:\.[a-z\d-]+)+/g) ?? [];
}

function unzipped(name: string, bytes: Buffer, most: number): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: Math.max(most, 1) });
  } catch {
    throw new Unresolved(
      `The chart's archive ${name} is damaged, is a Git LFS pointer, or is past the limit of 100 MiB.`,
    );
  }
}
