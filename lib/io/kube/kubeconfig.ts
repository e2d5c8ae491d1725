import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { type Document, isAlias, isMap, isScalar, isSeq, type Node, parseDocument, visit, YAMLSeq } from 'yaml';
import { unique } from '../../core/manifest/collections';
import { type Json, type JsonMap, listAt, mapAt, parseJson, textAt } from '../../core/manifest/json';
import { describeSyntaxError } from '../../core/yaml/reader/errors';
import { readText } from '../files/read-text';

export type EntryKind = 'cluster' | 'user' | 'context';

/** The files that kubectl reads, in its order. */
export function kubeconfigPaths(explicit: string | undefined, env: NodeJS.ProcessEnv): [string, ...string[]] {
  if (explicit) return [explicit];
  const [first, ...rest] = unique(env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? []);
  return first === undefined ? [join(env.HOME ?? homedir(), '.kube', 'config')] : [first, ...rest];
}

/** A kubeconfig that is edited in place. `kubectl config set` would need each key on its command line. */
export class KubeconfigFile {
  private readonly original: string | undefined;
  private readonly document: Document;

  constructor(readonly path: string) {
    this.original = this.read();
    // With every scalar read as text, each is written back as it was, whatever it means to kubectl.
    this.document = parseDocument(this.original ?? '', { schema: 'failsafe' });
    const [error] = this.document.errors;
    // The parser's message quotes the line, which may hold a key.
    if (error) {
      const line = error.linePos?.[0].line ?? 1;
      const cause = describeSyntaxError(error.code, this.original?.split('\n')[line - 1] ?? '');
      this.refuse(`:${line}: This is not valid YAML. ${cause}`);
    }
    const { contents } = this.document;
    if (contents === null || (isScalar(contents) && contents.value === '')) {
      this.document.contents = this.document.createNode({ apiVersion: 'v1', kind: 'Config' });
    } else if (!isMap(contents) || ![undefined, '', 'Config'].some((kind) => contents.get('kind') === kind)) {
      this.refuse(': This is not a kubeconfig, whose kind is "Config".');
    }
  }

  get exists(): boolean {
    return this.original !== undefined;
  }

  get isPrivate(): boolean {
    return (statSync(this.path).mode & 0o044) === 0;
  }

  entry(kind: EntryKind, name: string): JsonMap | undefined {
    const found = this.entries(kind).find((entry) => textAt(entry, 'name') === name);
    return found === undefined ? undefined : mapAt(found, kind);
  }

  /** Adds an entry, or sets these fields of an existing one and keeps its others. */
  set(kind: EntryKind, name: string, fields: JsonMap): void {
    const known: unknown = this.document.get(`${kind}s`);
    if (isAlias(known)) this.refuse(`: The list of ${kind}s is an alias, so adding to it would change another list.`);
    // kubectl writes an empty list as null.
    const list = isSeq(known) && known.items.length > 0 ? known : new YAMLSeq();
    this.document.set(`${kind}s`, list);
    const index = this.entries(kind).findIndex((entry) => textAt(entry, 'name') === name);
    if (index < 0) list.add(this.quoted({ name, [kind]: fields }));
    else for (const [key, value] of Object.entries(fields)) list.setIn([index, kind, key], this.quoted(value));
  }

  /** Replaces the file in one step, under the lock that kubectl takes. A link stays a link. */
  save(): void {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    const target = this.exists ? realpathSync(this.path) : this.path;
    const [lock, staged] = [`${this.path}.lock`, `${target}.${process.pid}.new`];
    if (existsSync(lock)) throw new Error(`${this.path} is locked. If no kubectl is changing it, remove ${lock}.`);
    writeFileSync(lock, '', { flag: 'wx' });
    try {
      if (this.read() !== this.original) throw new Error(`${this.path} changed meanwhile. Run the command again.`);
      writeFileSync(staged, this.text(), { flag: 'wx', mode: this.exists ? statSync(target).mode & 0o777 : 0o600 });
      renameSync(staged, target);
    } finally {
      for (const file of [staged, lock]) rmSync(file, { force: true });
    }
  }

  private text(): string {
    const yaml = this.document.toString({ lineWidth: 0, indentSeq: false });
    // A JSON file stays one. Read with the usual schema, its true and null come back as they were.
    return parseJson(this.original ?? '') ? `${JSON.stringify(parseDocument(yaml).toJS(), null, 2)}\n` : yaml;
  }

  private entries(kind: EntryKind): Json[] {
    const toJson: () => Json = this.document.toJS.bind(this.document);
    return listAt(toJson(), `${kind}s`);
  }

  /** A cluster may be named `no` or `123`. */
  private quoted(value: Json): Node {
    const node = this.document.createNode(value, { aliasDuplicateObjects: false });
    visit(node, {
      Scalar: (key, scalar) => {
        if (key !== 'key') scalar.type = 'QUOTE_DOUBLE';
      },
    });
    return node;
  }

  private read(): string | undefined {
    if (!existsSync(this.path)) return undefined;
    if (!statSync(this.path).isFile()) this.refuse(': This is not a file.');
    const text = readText(this.path).replace(/\r\n?/g, '\n');
    return text.includes('\uFFFD') ? this.refuse(': This is not UTF-8 text.') : text;
  }

  private refuse(cause: string): never {
    throw new Error(`${this.path}${cause} Mend it, or name another file with --kubeconfig.`);
  }
}
