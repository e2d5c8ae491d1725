import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Listing } from '../io/listing';
import { readText } from '../io/read-text';
import { formatRecord, type OutputRecord, RECORD_FILE, recordedFiles } from '../io/record';
import { type OutputFile, removeIfEmpty, Transaction } from '../io/transaction';
import { unique } from '../manifest/collections';

/** What kubectl or Argo CD would read from a manifest folder. */
const MANIFEST_NAME = /\.(ya?ml|json|jsonnet)$|^Kustomization$/;

/**
 * Makes `outdir` hold `files` and their record. It deletes or replaces only what the old record lists, leaves unchanged
 * files alone, and changes nothing if it fails. Returns the manifests that it found in its folders and does not own.
 */
export function writeOutput(
  outdir: string,
  files: readonly OutputFile[],
  record: Omit<OutputRecord, 'files'>,
): string[] {
  const paths = files.map(({ path }) => path);
  const recordFile = { path: RECORD_FILE, content: formatRecord({ ...record, files: paths }) };

  if (statSync(outdir, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new Error(`The output ${outdir} is a file. Give a folder as outdir.`);
  }
  const transaction = new Transaction(outdir);
  let removals: string[];
  const disk = new Listing(outdir);
  try {
    transaction.begin();
    const owned = new Set([RECORD_FILE, ...previousFiles(disk), ...transaction.abandonedFiles()]);
    const wanted = new Set([...paths, RECORD_FILE]);
    removals = [...owned].filter((path) => !wanted.has(path) && disk.entryAt(path)?.isDirectory() === false);

    const writes = [...files, recordFile]
      .filter((file) => !disk.holds(file))
      .map((file) => ({ ...file, replaces: disk.entryAt(file.path) !== undefined }));
    refuseForeign(
      outdir,
      writes.filter(({ path, replaces }) => replaces && (!owned.has(path) || disk.entryAt(path)?.isDirectory())),
    );
    transaction.apply(writes, removals, owned);
  } catch (error) {
    transaction.rollBack();
    throw error;
  }
  transaction.commit();

  for (const folder of unique(removals.map((path) => posix.dirname(path)))) removeEmptyFolders(outdir, folder);
  const known = new Set([...paths, ...removals]);
  return record.folders
    .flatMap(({ path }) => disk.pathsIn(path))
    .filter((path) => !known.has(path) && MANIFEST_NAME.test(posix.basename(path)));
}

function previousFiles(disk: Listing): string[] {
  if (!disk.entryAt(RECORD_FILE)) return [];
  const source = join(disk.root, RECORD_FILE);
  return recordedFiles(readText(source), source);
}

function refuseForeign(outdir: string, files: readonly OutputFile[]): void {
  if (files.length === 0) return;
  const list = files.map(({ path }) => `  ${join(outdir, path)}\n`).join('');
  throw new Error(
    `Synthesis would replace files that it did not write:\n${list}` +
      `Move them away, or restore ${join(outdir, RECORD_FILE)} from Git if it was lost.`,
  );
}

function removeEmptyFolders(outdir: string, folder: string): void {
  if (folder !== '.' && removeIfEmpty(join(outdir, folder))) removeEmptyFolders(outdir, posix.dirname(folder));
}
