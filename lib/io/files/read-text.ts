import { closeSync, openSync, readSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { decode } from 'whatwg-encoding';
import { InputError } from '../../core/manifest/input-error';

export const MAX_FILE_BYTES = 256 * 2 ** 20;

export class FileTooLarge extends InputError {
  /** @param start The first of its text. */
  constructor(
    name: string,
    readonly start: string,
  ) {
    super(`${name}: The file is past the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it.`);
  }
}

const chunk = Buffer.allocUnsafe(2 ** 16);

/** UTF-16 needs its byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  return decode(bytes, 'UTF-8');
}

/** The text of a file, or of an open descriptor. `name` is for errors. */
export function readText(source: string | number, name = String(source)): string {
  const descriptor = typeof source === 'number' ? source : openSync(source, 'r');
  try {
    // A pipe has no size to ask for, so the limit is kept while reading.
    const parts: Buffer[] = [];
    for (let total = 0, count; (count = readChunk(descriptor)) > 0;) {
      if ((total += count) > MAX_FILE_BYTES) throw new FileTooLarge(name, decodeText(parts[0] ?? chunk));
      parts.push(Buffer.from(chunk.subarray(0, count)));
    }
    return decodeText(Buffer.concat(parts));
  } finally {
    if (descriptor !== source) closeSync(descriptor);
  }
}

/** Standard input may be in non-blocking mode, where "nothing yet" is an error. */
function readChunk(descriptor: number): number {
  for (;;) {
    try {
      return readSync(descriptor, chunk);
    } catch (error) {
      if (systemErrorOf(error)?.code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** The code and the plain words for a failed system call, or undefined for any other error. */
export function systemErrorOf(error: unknown): { code: string; words: string } | undefined {
  const errno = typeof error === 'object' && error !== null && 'errno' in error ? Number(error.errno) : NaN;
  const known = getSystemErrorMap().get(errno);
  return known && { code: known[0], words: known[1] };
}

/** For work whose failure only costs time. */
export function ignoringSystemErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (systemErrorOf(error)) return undefined;
    throw error;
  }
}
