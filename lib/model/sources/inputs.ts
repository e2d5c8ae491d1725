// The files that rendering a source may read. In doubt a file counts, since one that is left out could change unnoticed.
import { posix } from 'node:path';
import { type Json, type JsonMap, listAt, textAt, textsIn } from '../../core/manifest/json';
import { parseYamlDocuments, YamlError } from '../../core/yaml/reader';
import type { Checkout } from './checkout';
import { helmFilesOf } from './helm-files';
import { jsonnetImportsIn } from './jsonnet-imports';
import { cleanPath, foldersAbove, pathFrom } from './paths';
import { hostAndPathOf } from './repository-url';
import { folderOf, repoUrlOf, type Source, type SpecField } from './source';
import { directoryReads, KUSTOMIZATION_FILES, sourceTypeOf } from './source-type';

/** What a source reads from one repository. Equal questions get the same set. */
export interface Input {
  /** The source itself, or one that lends it a file. */
  readonly holder: JsonMap;
  readonly checkout: Checkout;
  readonly entries: ReadonlySet<string>;
  /** Without those that count only because the source might read anything in the repository. */
  readonly named: ReadonlySet<string>;
}

type Gathered = Pick<Input, 'entries' | 'named'>;

const OVERRIDE_FILE = /^\.argocd-source(-.*)?\.yaml$/;
const KUSTOMIZE_CONFIGS = ['generators', 'transformers', 'validators'];
/** A wildcard, a build variable, or the parameter of a set that could not be expanded. */
const VARIABLE = /[*?[$]|\{\{/;

/** What the source reads from its own folder, and then each of its `helmFilesOf`. Undefined where there is no checkout. */
export function inputsOf(
  source: Source,
  spec: SpecField,
  checkoutOf: (source: JsonMap) => Checkout | undefined,
): (Input | undefined)[] {
  const input = (holder: JsonMap | undefined, key: Json, gather: (files: Gatherer) => void): Input | undefined => {
    const checkout = holder && checkoutOf(holder);
    return checkout && { holder, checkout, ...gathered(checkout, repoUrlOf(holder), key, gather) };
  };
  const { value } = source;
  const { path = '', directory = null, kustomize = null, plugin = null } = value;
  return [
    input(value, [path, directory, kustomize, plugin, Boolean(value.helm)], (files) => files.addSource(value)),
    ...helmFilesOf(source, spec).map(({ holder, file }) => input(holder, file, (files) => files.addPattern(file))),
  ];
}

/** True for a file that only people read, unless a chart or a kustomization names it. */
export function isProse(path: string): boolean {
  return path.endsWith('.md');
}

/** The plugin of Vault changes nothing but its placeholders. Any other may do anything. */
export function hasOpaquePlugin(source: JsonMap): boolean {
  return Boolean(source.plugin) && !/vault|avp/.test(textAt(source, 'plugin', 'name') ?? '');
}

const known = new WeakMap<Checkout, { answers: Map<string, Gathered>; documents: Map<string, Json[]> }>();

/** Thousands of Applications may have the same source. */
function gathered(checkout: Checkout, url: string, key: Json, gather: (files: Gatherer) => void): Gathered {
  const { answers = new Map<string, Gathered>(), documents = new Map<string, Json[]>() } = known.get(checkout) ?? {};
  known.set(checkout, { answers, documents });
  const question = JSON.stringify(key);
  let answer = answers.get(question);
  if (!answer) {
    const gatherer = new Gatherer(checkout, url, documents);
    gather(gatherer);
    answers.set(question, (answer = gatherer.finish()));
  }
  return answer;
}

class Gatherer {
  private readonly entries = new Set<string>();
  private mayReadAnything = false;
  private readonly followed = new Set<string>();

  constructor(
    private readonly checkout: Checkout,
    private readonly url: string,
    /** By file, for all the sources of a checkout, since many overlays have one base. */
    private readonly documents: Map<string, Json[]>,
  ) {}

  finish(): Gathered {
    const named = this.mayReadAnything ? new Set(this.entries) : this.entries;
    if (this.mayReadAnything) this.addUnknown('.');
    return { entries: this.entries, named };
  }

  addSource(given: JsonMap): void {
    if (hasOpaquePlugin(given)) {
      this.addUnknown('.');
      return;
    }
    if (folderOf(given).includes('{{')) {
      this.addUnknown(literalFolderOf(folderOf(given)));
      return;
    }
    const folder = this.real(folderOf(given));
    const source: JsonMap = { ...given, path: folder };
    const below = this.checkout.entriesAt(folder);
    const overrides = below.filter((path) => OVERRIDE_FILE.test(pathFrom(folder, path)));
    // An override may choose another tool, and a plugin may run any.
    if (overrides.length > 0 || source.plugin) {
      for (const settings of [source.plugin, ...overrides.flatMap((path) => this.documentsIn(path))]) {
        this.addNamed(folder, settings);
      }
      this.addUnknown(folder);
      return;
    }
    const type = sourceTypeOf(source, this.checkout);
    if (type === 'helm') {
      this.addChart(folder);
      return;
    }
    if (type === 'kustomize') {
      this.addNamed(folder, listAt(source, 'kustomize', 'components'));
      this.addNamed(folder, listAt(source, 'kustomize', 'patches'));
      this.addKustomization(folder);
      return;
    }
    const libraries = listAt(source, 'directory', 'jsonnet', 'libs').flatMap((each) => textAt(each) ?? []);
    for (const path of below) {
      const isSubmodule = !this.checkout.hasFile(path);
      if (isSubmodule || directoryReads(source, pathFrom(folder, path))) {
        if (path.endsWith('.jsonnet')) this.addJsonnet(path, [folder, ...libraries]);
        else this.add(path);
      }
    }
  }

  addPattern(pattern: string): void {
    if (!VARIABLE.test(pattern)) {
      this.add(pattern);
      return;
    }
    const ending = /[^*?\]}$/]*$/.exec(pattern.replace(/\$\w+/g, '*'))?.[0] ?? '';
    const candidates = this.checkout.entriesAt(this.real(literalFolderOf(posix.normalize(pattern))));
    for (const path of candidates) if (path.endsWith(ending) && !isProse(path)) this.add(path);
  }

  private add(path: string, keeps: (entry: string) => boolean = () => true): void {
    for (const entry of this.checkout.entriesAt(this.real(path))) {
      if (this.entries.has(entry) || !keeps(entry)) continue;
      this.entries.add(entry);
      const target = this.checkout.targetOf(entry);
      if (target !== undefined) this.add(target);
    }
  }

  /** A folder from which any tool may start, at any depth. */
  private addUnknown(folder: string): void {
    this.add(folder, (entry) => !isProse(entry));
    for (const path of this.checkout.entriesAt(folder)) {
      if (KUSTOMIZATION_FILES.includes(posix.basename(path))) this.addKustomization(posix.dirname(path));
      else if (posix.basename(path) === 'Chart.yaml') this.addChart(posix.dirname(path));
      else if (path.endsWith('.jsonnet')) this.addJsonnet(path, []);
    }
  }

  private addChart(folder: string): void {
    if (!this.isNew(`chart ${folder}`)) return;
    const entries = this.checkout.entriesAt(folder);
    const readsFiles = entries.some((path) => /(^|\/)templates\//.test(path) && this.textOf(path).includes('.Files'));
    this.add(folder, (entry) => readsFiles || !isProse(entry));
    for (const path of entries.filter((each) => /(^|\/)(Chart|requirements)\.yaml$/.test(each))) {
      for (const dependency of this.documentsIn(path).flatMap((chart) => listAt(chart, 'dependencies'))) {
        const local = /^file:\/\/(.*)/.exec(textAt(dependency, 'repository') ?? '')?.[1];
        if (local !== undefined) this.addChart(this.real(posix.join(posix.dirname(path), local)));
      }
    }
  }

  private addKustomization(folder: string): void {
    if (!this.isNew(`kustomization ${folder}`)) return;
    for (const file of KUSTOMIZATION_FILES.map((name) => posix.join(folder, name))) {
      this.add(file);
      for (const settings of this.documentsIn(file)) {
        // The configuration of a generator or a transformer names files too.
        const configs = KUSTOMIZE_CONFIGS.flatMap((key) => listAt(settings, key)).flatMap((entry) => {
          const text = textAt(entry) ?? '';
          const files = text.includes('\n') ? [] : this.checkout.entriesAt(this.real(posix.join(folder, text)));
          return [...documentsOf(text), ...files.flatMap((path) => this.documentsIn(path))];
        });
        this.addNamed(folder, [settings, ...configs]);
        if (/helmChart/i.test(JSON.stringify([settings, configs]))) this.addUnknown(posix.join(folder, 'charts'));
      }
    }
  }

  /** Whichever field names a file, its value is the path, or `key=path`. */
  private addNamed(folder: string, settings: Json | undefined): void {
    for (const { value } of textsIn(settings ?? null)) {
      if (/:|^github\.com\//.test(value) && hostAndPathOf(value).startsWith(hostAndPathOf(this.url))) {
        this.mayReadAnything = true;
      }
      for (const word of new Set([value, ...value.split(/[\s=]+/)])) {
        if (word === '' || word.length > 1024) continue;
        const path = this.real(posix.join(word.startsWith('/') ? '.' : folder, word, '.'));
        if (path === folder || this.checkout.lacks(path)) continue;
        if (KUSTOMIZATION_FILES.some((name) => this.checkout.hasFile(`${path}/${name}`))) {
          this.addKustomization(path);
        } else if (!this.checkout.hasFolder(path)) {
          this.add(path);
        } else if (word === value && this.isNew(`folder ${path}`)) {
          this.addUnknown(path);
        }
      }
    }
  }

  /** Jsonnet imports only literal paths, from beside the file or from a library. */
  private addJsonnet(file: string, libraries: readonly string[]): void {
    if (!this.isNew(`jsonnet ${file}`)) return;
    this.add(file);
    if (!jsonnetImportsIn(this.textOf(file))) this.mayReadAnything = true;
    for (const { path: name } of jsonnetImportsIn(this.textOf(file)) ?? []) {
      for (const folder of [posix.dirname(file), ...libraries]) this.addJsonnet(posix.join(folder, name), libraries);
    }
  }

  /** A link on the way counts too, since it may be pointed elsewhere. */
  private real(path: string): string {
    const clean = cleanPath(path);
    const target = this.checkout.targetOf(clean);
    if (target === undefined) return clean;
    for (const step of [clean, ...foldersAbove(clean)]) if (this.checkout.hasFile(step)) this.entries.add(step);
    return this.real(target);
  }

  private textOf(path: string): string {
    const real = this.real(path);
    return this.checkout.hasFile(real) && !this.checkout.faultOf(real) ? this.checkout.read(real) : '';
  }

  private documentsIn(path: string): Json[] {
    const file = this.real(path);
    const documents = this.documents.get(file) ?? documentsOf(this.textOf(file));
    this.documents.set(file, documents);
    return documents;
  }

  private isNew(key: string): boolean {
    return this.followed.size < this.followed.add(key).size;
  }
}

/** The folder in which all that a pattern matches lies. */
function literalFolderOf(pattern: string): string {
  return posix.dirname(`${pattern.slice(0, pattern.search(VARIABLE))}_`);
}

/** A file that is not YAML makes the tool fail before it reads another. */
function documentsOf(text: string): Json[] {
  try {
    return parseYamlDocuments(text, { allowsTabs: true }).map(({ value }) => value);
  } catch (error) {
    if (error instanceof YamlError) return [];
    throw error;
  }
}
