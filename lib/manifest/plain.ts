import type { Report } from './finding';
import { isList, isPlainObject, type Json, type JsonMap, type Path } from './json';
import { isToken, WRITTEN_AS } from './token';

/** Returns what to write in a value's place, or the value itself. */
export type Resolve = (value: unknown, path: Path) => unknown;

/**
 * Copies a value as plain data, with tokens replaced by what they stand for. Only `undefined` fields are left out:
 * whatever else JSON cannot hold is reported.
 */
export function toPlain(root: unknown, report: Report, base: Path = [], resolve?: Resolve): Json | undefined {
  const path = [...base];
  const ancestors: unknown[] = [];

  function refuse(message: string, fix: string): null {
    report({ path: [...path], message, fix });
    return null;
  }

  function copy(given: unknown): Json | undefined {
    const value = resolve ? resolve(given, path) : given;
    if (typeof value === 'string') return copyText(value);
    if (value === undefined || value === null || typeof value === 'boolean') return value;
    if (typeof value === 'number') {
      return Number.isFinite(value) ? value : refuse(`JSON has no ${value}.`, 'Give a finite number.');
    }
    if (isToken(value)) return copy(value[WRITTEN_AS]);
    if (!isList(value) && !isPlainObject(value)) {
      const type = typeof value === 'object' ? value.constructor.name : typeof value;
      return refuse(
        `A value of type ${type} cannot be written as YAML.`,
        'Give a string, number, boolean, list or map.',
      );
    }
    if (ancestors.includes(value)) return refuse('This value contains itself.', 'Break the cycle.');

    ancestors.push(value);
    const copied = isList(value) ? Array.from(value, copyItem) : copyMap(value);
    ancestors.pop();
    return copied;
  }

  function copyText(text: string): string | null {
    return text.isWellFormed()
      ? text
      : refuse('The text has half of a surrogate pair.', 'Cut text between characters.');
  }

  function copyItem(item: unknown, index: number): Json {
    path.push(index);
    const copied = copy(item);
    if (copied === undefined) refuse('A list has an undefined item.', 'Filter it out, or write null.');
    path.pop();
    return copied ?? null;
  }

  function copyMap(map: Record<string, unknown>): JsonMap {
    const copied: JsonMap = {};
    for (const key of Object.keys(map)) {
      path.push(key);
      const value = copyText(key) === null ? undefined : copy(map[key]);
      path.pop();
      if (value === undefined) continue;
      // Assigning to `__proto__` would set the prototype.
      if (key === '__proto__') Object.defineProperty(copied, key, { value, enumerable: true, writable: true });
      else copied[key] = value;
    }
    return copied;
  }

  return copy(root);
}
