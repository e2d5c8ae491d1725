import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { HUB } from '../../core/manifest/argocd';
import { InputError } from '../../core/manifest/input-error';
import { type Provenance, type Resource, resourceOf, SYNTHESIS } from '../../core/manifest/resource';
import { sortDocuments } from '../../core/yaml/manifests';
import { type ParsedText, parseYamlDocuments, YamlError, YamlLimitError } from '../../core/yaml/reader';
import type { External } from '../../model/fleet/fleet';
import { MOST_DIRECTORY_BYTES } from '../../model/render/directory';
import { FileTooLarge, readText, systemErrorOf } from '../files/read-text';
import { type Output, OutputFinder } from '../output/outputs';
import { RECORD_FILE } from '../output/record';
import {
  conflictIn,
  faultsIn,
  isKustomized,
  largeData,
  notYaml,
  type SkippedFile,
  type SourceFile,
  SYNTHESIZE_AGAIN,
} from './skipped';

/** The `file` in the origin of what `-` supplies. */
const STANDARD_INPUT = '<stdin>';

const MANIFEST_FILE = /\.(ya?ml|json)$/i;
const SYNTHESIZED_FILE = /[\\/]\d-[^\\/]*\.yaml$/;
const SKIPPED_FOLDERS = new Set(['.git', 'node_modules']);

const JSONNET = {
  line: 1,
  cause: 'unrendered',
  severity: 'warning',
  reason: 'Jsonnet is not run.',
  fix: 'Pipe in what it renders.',
} as const;
const MISSING = {
  line: 1,
  cause: 'missing',
  severity: 'error',
  reason: 'The record lists this file, but it is missing.',
  fix: SYNTHESIZE_AGAIN,
} as const;

export interface Input {
  /** Outside a recorded folder, a resource's folder is that of its file, on the hub, with no owner. */
  readonly resources: readonly Resource[];
  /** What the records declare to exist elsewhere. */
  readonly externals: readonly External[];
  /** The synthesized outputs that the input lies in or contains. Each record names its repository. */
  readonly outputs: readonly Output[];
  /** What was not read or not understood. Unless this is empty, `resources` may not be all that is deployed. */
  readonly skipped: readonly SkippedFile[];
  /** The real path of each folder that was searched. */
  readonly folders: readonly string[];
  /** The real path of each file that was read, by the name in its origin. Standard input and pipes have none. */
  readonly realPaths: ReadonlyMap<string, string>;
  /** The files that hold manifests, by their real paths with forward slashes, so that none is parsed twice. */
  readonly parsed: ReadonlyMap<string, ParsedText>;
}

export interface InputOptions {
  /** Called after each file, with the number read so far. */
  readonly onProgress?: (files: number) => void;
  /** Another input, such as the old side of a diff. A file that it has too shares its objects. */
  readonly similar?: Input;
}

/**
 * Reads the manifests in files, in folders and all below them, and for `-` on standard input.
 * @throws InputError for a named path that is missing or not YAML, a file past a limit, or an unfinished output.
 */
export function loadInput(paths: readonly string[], options: InputOptions = {}): Input {
  return new Loader(options).load(paths);
}

/** The branches that the input's outputs are synced from. */
export function recordedBranches({ outputs }: Input): string[] {
  return outputs.flatMap(({ record }) => record.repository?.revision ?? []);
}

class Loader {
  private readonly resources: Resource[] = [];
  private readonly skipped: SkippedFile[] = [];
  private readonly outputs = new OutputFinder();
  private readonly seen = new Set<string>();
  private readonly links: string[] = [];
  /** The name that each searched folder was given, by its real path. */
  private readonly folders = new Map<string, string>();
  private readonly realPaths = new Map<string, string>();
  private readonly parsed = new Map<string, ParsedText>();
  private readonly similar: ReadonlyMap<string, ParsedText>;
  private files = 0;

  constructor(private readonly options: InputOptions) {
    this.similar = new Map([...(options.similar?.parsed.values() ?? [])].map((each) => [each.text, each]));
  }

  load(paths: readonly string[]): Input {
    for (const path of paths) this.named(path);
    // Links come last, so that a file is known by its own name. Following one may add more.
    for (const link of this.links) this.linked(link);
    const outputs = this.outputs.found;
    for (const output of outputs) {
      this.unseenFilesOf(output);
      this.skip(this.emptiedRecordOf(output));
    }
    const externals = outputs.flatMap(({ record }) => record.externals);
    const { resources, skipped, folders, realPaths, parsed } = this;
    return { resources, externals, outputs, skipped, folders: [...folders.keys()], realPaths, parsed };
  }

  private named(path: string): void {
    const name = path === '-' ? STANDARD_INPUT : path;
    const refusal = this.refusalOf(name, () => {
      const stats = path === '-' ? undefined : statSync(path);
      if (stats?.isDirectory()) this.folder(path, realpathSync.native(path));
      else if (stats?.isFile()) this.file(path, realpathSync.native(path));
      else if (this.isNew(name)) {
        this.add({ file: name, text: readText(stats ? path : 0, name), isRecorded: false, isStream: true });
      }
    });
    // A folder that was given earlier may have passed over this very file.
    const names = [name, join(path)];
    const failure = refusal ?? this.skipped.find(({ file, cause }) => cause === 'unreadable' && names.includes(file));
    if (!failure) return;
    throw new InputError(`${name}${failure.line > 0 ? `:${failure.line}` : ''}: ${failure.reason} ${failure.fix}`);
  }

  private folder(path: string, real: string): void {
    if (!this.isNew(real)) return;
    this.folders.set(real, path);
    this.outputs.around(real);
    const entries = readdirSync(real, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    const [start, realStart] = [prefixOf(path), prefixOf(real)];
    for (const entry of entries.filter(({ name }) => !SKIPPED_FOLDERS.has(name))) {
      const child = start + entry.name;
      const realChild = realStart + entry.name;
      if (entry.isSymbolicLink()) this.links.push(child);
      else if (entry.isDirectory()) this.orSkip(child, () => this.folder(child, realChild));
      else if (entry.isFile() && MANIFEST_FILE.test(child)) this.orSkip(child, () => this.file(child, realChild));
      else if (child.endsWith('.jsonnet')) this.skipped.push({ file: child, ...JSONNET });
    }
  }

  private linked(path: string): void {
    const isManifest = MANIFEST_FILE.test(path);
    const refusal = this.refusalOf(path, () => {
      const stats = statSync(path);
      if (stats.isDirectory()) this.folder(path, realpathSync.native(path));
      else if (stats.isFile() && isManifest) this.file(path, realpathSync.native(path));
    });
    if (isManifest) this.skip(refusal);
  }

  private file(path: string, real: string): void {
    if (!this.isNew(real)) return;
    this.realPaths.set(path, real);
    const output = this.outputs.around(dirname(real));
    const folder = output?.folderOf(real);
    const slashed = real.replaceAll(sep, '/');
    const provenance: Provenance = folder ? SYNTHESIS : { type: 'file', path: slashed };
    const place = { provenance, folder, suppressions: output?.suppressionsOf(real) };
    const source = { file: path, isRecorded: output?.lists(real) ?? false, isStream: false };
    let text = '';
    try {
      text = readText(real, path);
      const data = text.length > MOST_DIRECTORY_BYTES ? largeData({ ...source, text }) : undefined;
      if (data) this.skip(data);
      else this.add({ ...source, text }, place, slashed);
    } catch (error) {
      // Only a limit is refused here.
      const start = error instanceof FileTooLarge ? error.start : text;
      const data = error instanceof InputError ? largeData({ ...source, text: start }) : undefined;
      if (!data) throw error;
      this.skip(data);
    }
  }

  /** The recorded files below the searched folders that the search did not read: missing ones, scripts and the record. */
  private unseenFilesOf(output: Output): void {
    for (const real of [RECORD_FILE, ...output.record.files].map((path) => output.fileAt(path))) {
      const file = this.seen.has(real) ? undefined : this.nameOf(real);
      if (file === undefined) continue;
      this.orSkip(file, () => {
        if (!existsSync(real) || !statSync(real).isFile()) this.skipped.push({ file, ...MISSING });
        else if (MANIFEST_FILE.test(real)) this.file(file, realpathSync.native(real));
        else this.skip(conflictIn({ file, text: readText(real, file), isRecorded: true, isStream: false }));
      });
    }
  }

  /** An app without objects writes a record without files too, but then no synthesized file lies beside it. */
  private emptiedRecordOf(output: Output): SkippedFile | undefined {
    const file = output.record.files.length === 0 ? this.nameOf(output.fileAt(RECORD_FILE)) : undefined;
    const isLeft = (real: string): boolean => real.startsWith(prefixOf(output.root)) && SYNTHESIZED_FILE.test(real);
    if (file === undefined || ![...this.realPaths.values()].some(isLeft)) return undefined;
    const reason = 'The record lists no file, so it is not known whether one is missing.';
    return {
      ...MISSING,
      file,
      reason,
      fix: "Restore it from Git's history, or remove the output and synthesize again.",
    };
  }

  /** Undefined if no folder above the file was searched. */
  private nameOf(real: string, folder = dirname(real)): string | undefined {
    const name = this.folders.get(folder);
    if (name !== undefined) return join(name, relative(folder, real));
    return dirname(folder) === folder ? undefined : this.nameOf(real, dirname(folder));
  }

  private add(
    source: SourceFile,
    place: Partial<Pick<Resource, 'provenance' | 'folder' | 'suppressions'>> = {},
    real?: string,
  ): void {
    const { file, text } = source;
    const { provenance = { type: 'file', path: file } } = place;
    const { folder = { path: dirname(file).replaceAll(sep, '/'), cluster: HUB }, suppressions = [] } = place;
    try {
      const allowsTabs = text.includes('\t') && !source.isStream && isKustomized(file);
      const parsed = this.similar.get(text) ?? { text, documents: parseYamlDocuments(text, { allowsTabs }) };
      const { manifests, others } = sortDocuments(parsed.documents);
      if (real !== undefined && manifests.length > 0) this.parsed.set(real, parsed);
      const faults = faultsIn(source, manifests.length, others);
      for (const fault of faults) this.skip(fault);
      const isPassedOver = faults.some(({ cause }) => cause === 'ignored' || cause === 'unreadable');
      for (const { object, line, lineOf, rounded } of isPassedOver ? [] : manifests) {
        this.resources.push(
          resourceOf(object, { origin: { file, line }, provenance, folder, suppressions, lineOf, rounded }),
        );
      }
    } catch (error) {
      if (error instanceof YamlLimitError) throw new InputError(`${file}:${error.line}: ${error.message}`);
      if (!(error instanceof YamlError)) throw error;
      this.skip(notYaml(source, error));
    }
    this.options.onProgress?.(++this.files);
  }

  private orSkip(path: string, read: () => void): void {
    this.skip(this.refusalOf(path, read));
  }

  private skip(refusal: SkippedFile | undefined): void {
    if (refusal) this.skipped.push({ ...refusal, line: Math.max(refusal.line, 1) });
  }

  /** Why `read` could not open its file or folder, if so. There is no line to name, so it is 0. */
  private refusalOf(file: string, read: () => void): SkippedFile | undefined {
    try {
      read();
      return undefined;
    } catch (error) {
      const failure = systemErrorOf(error);
      if (!failure) throw error;
      const reason = `It cannot be read: ${failure.words}.`;
      return {
        file,
        line: 0,
        cause: 'unreadable',
        severity: 'error',
        reason,
        fix: 'Check the path and its permissions.',
      };
    }
  }

  private isNew(key: string): boolean {
    return this.seen.size < this.seen.add(key).size;
  }
}

/** What `join` puts before a name in this folder. Normalizing it anew for each of thousands of names is slow. */
function prefixOf(folder: string): string {
  return join(folder, '_').slice(0, -1);
}
