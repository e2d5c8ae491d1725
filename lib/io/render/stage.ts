import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { type Place, realPathIn } from '../../model/render/paths';
import { Unresolved } from '../../model/sources/errors';
import { decodeText, systemErrorOf } from '../files/read-text';
import { lastingScratch } from '../files/scratch';

export type Content = Place | string;

/**
 * The files that a tool is given. It runs on a copy of them, so it cannot change the checkout, sees nothing that Git
 * ignores, and has no input that the digest leaves out.
 */
export class Stage {
  readonly files = new Map<string, Content>();
  private readonly links = new Map<string, string>();
  private readonly folders = new Set<string>();

  add(path: string, content: Content): void {
    const isText = typeof content === 'string';
    this.files.set(path, isText ? content : { ...content, path: realPathIn(content.checkout, content.path) });
  }

  /** What is staged already stays. */
  addAll(folder: string, other: Stage): void {
    for (const [name, content] of other.files) {
      const path = posix.join(folder, name);
      if (!this.files.has(path)) this.files.set(path, content);
    }
  }

  addFolder(path: string): void {
    this.folders.add(path);
  }

  /** Both paths start at the top of the stage. */
  addLink(path: string, target: string): void {
    this.links.set(path, posix.relative(posix.dirname(`/${path}`), `/${target}`) || '.');
  }

  digest(): string {
    const files = [...this.files].map(([path, content]) =>
      typeof content === 'string' ? [path, 'text', content] : [path, content.checkout.digestOf(content.path)],
    );
    return digestOf([files, [...this.links], [...this.folders]]);
  }

  /** Writes the files into a new folder, which lasts until the process ends. None of them can be executed. */
  write(): string {
    const root = mkdtempSync(join(lastingScratch(), 'stage-'));
    const parents = [...this.files.keys(), ...this.links.keys()].map((path) => dirname(path));
    try {
      for (const folder of new Set([...this.folders, ...parents])) mkdirSync(join(root, folder), { recursive: true });
      for (const [path, content] of this.files) writeFileSync(join(root, path), bytesOf(content));
      for (const [path, target] of this.links) symlinkSync(target, join(root, path));
    } catch (error) {
      const failure = systemErrorOf(error);
      throw failure ? new Unresolved(`The source cannot be copied to a temporary folder: ${failure.words}.`) : error;
    }
    return root;
  }

  /** Gives `work` a copy, and removes it afterwards. */
  async use<T>(work: (root: string) => Promise<T>): Promise<T> {
    if (this.files.size + this.folders.size === 0) return work(lastingScratch());
    const root = this.write();
    try {
      return await work(root);
    } finally {
      await rm(root, { recursive: true, force: true });
    }
  }
}

export function bytesOf(content: Content): Buffer {
  return typeof content === 'string' ? Buffer.from(content) : readFileSync(join(content.checkout.root, content.path));
}

export function textOf(content: Content = ''): string {
  return decodeText(bytesOf(content));
}

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}
