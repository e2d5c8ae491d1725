import { posix } from 'node:path';
import type { Json, JsonMap } from '../../core/manifest/json';
import { lineAt, parseYamlValue, YamlError } from '../../core/yaml/reader';
import { cleanPath, foldersAbove } from './paths';
import { candidatesFor, fileMatcher, normalizePathspec } from './pathspec';
import { isFromGit, repoUrlOf, revisionOf } from './source';

/**
 * The checkout of a repository at a revision, or undefined if that is not at hand. With no revision it is the tree that
 * was given, which stands for the branch that is being changed.
 */
export type Checkouts = (url: string, revision?: string) => Checkout | undefined;

/** `broken` is a link to nothing or to a folder. `outside` is a link that leaves the repository. */
export type LinkFault = 'broken' | 'outside';

export interface Link {
  /** What it finally leads to, if that is inside the repository. */
  readonly target?: string;
  readonly fault?: LinkFault;
}

export interface Tree {
  /** Files and links. */
  readonly files: readonly string[];
  readonly links?: ReadonlyMap<string, Link>;
  /** The commit of each submodule, by its path. */
  readonly submodules?: ReadonlyMap<string, string>;
  /** The paths inside submodules. Their folders count, but `git ls-files` does not list their files. */
  readonly submoduleFiles?: readonly string[];
}

/** Where a checkout gets its content. */
export interface TreeReader {
  /** The real path of its top, with forward slashes. */
  readonly root: string;
  list(): Tree;
  read(path: string): string;
  digest(path: string): string;
  isUtf8?(path: string): boolean;
  commit?(): string | undefined;
}

/** A repository at one revision, as Argo CD's repo server sees it. Paths start at its top, with forward slashes. */
export class Checkout {
  readonly root: string;
  private readonly matches = new Map<string, readonly string[]>();
  private readonly digests = new Map<string, string>();
  private readonly lazy: { tree?: Tree; files?: Set<string>; sorted?: string[]; folders?: Set<string> } = {};
  private visibleFolders?: string[];
  private readonly more: { commit?: { id?: string }; contents?: string[]; inSubmodules?: Set<string> } = {};

  constructor(private readonly reader: TreeReader) {
    this.root = reader.root;
  }

  /** What a directory generator chooses from, sorted: no hidden folder, nothing inside one, and no link. */
  folders(): readonly string[] {
    return (this.visibleFolders ??= [...this.allFolders].filter((folder) => !/(^|\/)\./.test(folder)).sort());
  }

  /** The sorted files that a Git pathspec matches, as a file generator finds them by default. `.` gives all. */
  glob(pathspec: string): readonly string[] {
    const sorted = (this.lazy.sorted ??= this.tree.files.toSorted());
    const files =
      this.matches.get(pathspec) ?? candidatesFor(normalizePathspec(pathspec), sorted).filter(fileMatcher(pathspec));
    this.matches.set(pathspec, files);
    return files;
  }

  /** The files, links and submodules at or below a path. */
  entriesAt(path: string): string[] {
    const clean = cleanPath(path);
    const overlaps = (other: string): boolean =>
      clean === '.' || `${other}/`.startsWith(`${clean}/`) || clean.startsWith(`${other}/`);
    return [...this.glob(clean.replace(/[*?[\\]/g, '\\$&')), ...[...this.submodules.keys()].filter(overlaps)];
  }

  hasFile(path: string): boolean {
    return (this.lazy.files ??= new Set(this.tree.files)).has(cleanPath(path));
  }

  /** The files and links below a folder, sorted, with those inside submodules. */
  contentsOf(folder: string): string[] {
    const { files, submoduleFiles = [] } = this.tree;
    const sorted = (this.more.contents ??= [...files, ...submoduleFiles].sort());
    const prefix = `${folder}/`;
    return folder === '.' ? [...sorted] : candidatesFor(prefix, sorted).filter((path) => path.startsWith(prefix));
  }

  /** As `hasFile`, and also true inside a submodule. */
  holds(path: string): boolean {
    return this.hasFile(path) || (this.more.inSubmodules ??= new Set(this.tree.submoduleFiles)).has(path);
  }

  /** A submodule at, above or below a path whose files are not here. */
  absentSubmoduleAt(path: string): string | undefined {
    const overlaps = (other: string): boolean =>
      path === '.' || `${other}/`.startsWith(`${path}/`) || path.startsWith(`${other}/`);
    return [...this.submodules.keys()].find((submodule) => overlaps(submodule) && !this.hasFolder(submodule));
  }

  /** A link that leaves the repository, if there is one. */
  get linkOutside(): string | undefined {
    for (const [path, { fault }] of this.tree.links ?? []) if (fault === 'outside') return path;
    return undefined;
  }

  /** For a working tree, the commit that it starts from. */
  get commit(): string | undefined {
    return (this.more.commit ??= { id: this.reader.commit?.() }).id;
  }

  hasFolder(path: string): boolean {
    return this.allFolders.has(cleanPath(path));
  }

  /** False for a path at or below a link or a submodule, whose content is not known. */
  lacks(path: string): boolean {
    const clean = cleanPath(path);
    const isListed = (step: string): boolean => this.hasFile(step) || this.submodules.has(step);
    return !this.hasFolder(clean) && ![clean, ...foldersAbove(clean)].some(isListed);
  }

  /** Where a path leads, if it is a link or lies below one. */
  targetOf(path: string): string | undefined {
    if (!this.tree.links?.size) return undefined;
    const link = [path, ...foldersAbove(path)].find((step) => this.tree.links?.has(step));
    const target = link === undefined ? undefined : this.tree.links.get(link)?.target;
    return target && posix.join(target, path.slice(link?.length));
  }

  /** Why a file cannot be read, if it cannot. */
  faultOf(path: string): LinkFault | undefined {
    return this.tree.links?.get(path)?.fault;
  }

  /** The text of a file that has no fault. Links are followed. */
  read(path: string): string {
    return this.reader.read(path);
  }

  /**
   * The value of a file that go-yaml gets byte for byte. Only in plain manifests does Argo CD replace what is not UTF-8.
   * @throws YamlError
   */
  readYaml(path: string): Json {
    const text = this.read(path);
    const replaced = text.indexOf('\uFFFD');
    if (replaced < 0 || this.reader.isUtf8?.(path)) return parseYamlValue(text);
    throw new YamlError(
      'The text has a character in another encoding. Save the file as UTF-8.',
      lineAt(text, replaced),
    );
  }

  /** Equal for two entries if their bytes, their targets or their commits are. */
  digestOf(entry: string): string {
    const link = this.tree.links?.get(entry);
    if (link) return JSON.stringify(link);
    const digest = this.submodules.get(entry) ?? this.digests.get(entry) ?? this.reader.digest(entry);
    this.digests.set(entry, digest);
    return digest;
  }

  private get tree(): Tree {
    return (this.lazy.tree ??= this.reader.list());
  }

  private get submodules(): ReadonlyMap<string, string> {
    return this.tree.submodules ?? NO_SUBMODULES;
  }

  private get allFolders(): ReadonlySet<string> {
    const { files, submoduleFiles = [] } = this.tree;
    return (this.lazy.folders ??= new Set(['.', ...[...files, ...submoduleFiles].flatMap(foldersAbove)]));
  }
}

const NO_SUBMODULES = new Map<string, string>();

/** The checkout of the revision that a source names. */
export function checkoutOf(source: JsonMap, checkouts: Checkouts): Checkout | undefined {
  return isFromGit(source) ? checkouts(repoUrlOf(source), revisionOf(source)) : undefined;
}

/** The tree that was given for a source's repository, whichever revision the source names. */
export function givenCheckoutOf(source: JsonMap, checkouts: Checkouts): Checkout | undefined {
  return isFromGit(source) ? checkouts(repoUrlOf(source)) : undefined;
}
