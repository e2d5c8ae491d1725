import { groupBy } from '../../manifest/collections';
import { isList, isPlainObject } from '../../manifest/json';
import { isToken } from '../../manifest/token';

/** `scalar` is a mix of the first three. `data` is a map, a list or null, in some row at least. */
export type ValueType = 'string' | 'number' | 'boolean' | 'scalar' | 'data';

/** What is known at run time about a parameter across all rows. It mirrors the compiler's view, for unchecked code. */
export interface Shape {
  readonly type: ValueType;
  readonly keys: ReadonlyMap<string, { readonly shape: Shape; readonly always: boolean }>;
  readonly item?: Shape;
}

/** The shape of no rows at all, against which any template is right. */
export const NO_ROWS: Shape = { type: 'string', keys: new Map() };

export function leaf(type: ValueType): Shape {
  return { type, keys: new Map() };
}

/** `known` may know better than the value's JavaScript type, as it does for a parameter. */
export function shapeOf(value: unknown, known?: (value: unknown) => Shape | undefined): Shape {
  const given = known?.(value);
  if (given) return given;
  if (isToken(value)) return leaf('string');
  if (isList(value)) return { ...leaf('data'), item: eitherOf(value.map((item) => shapeOf(item, known))) };
  if (isPlainObject(value)) {
    const entries = Object.entries(value).filter(([, child]) => child !== undefined);
    return {
      type: 'data',
      keys: new Map(entries.map(([key, child]) => [key, { shape: shapeOf(child, known), always: true }])),
    };
  }
  const type = typeof value;
  if (type === 'string' || type === 'number' || type === 'boolean') return leaf(type);
  return leaf(value === null ? 'data' : 'scalar');
}

/** A row that may have any one of these shapes. */
export function eitherOf(shapes: readonly Shape[]): Shape {
  const rows = shapes.filter((shape) => shape !== NO_ROWS);
  const [first] = rows;
  if (!first || rows.length === 1) return first ?? NO_ROWS;

  const entries = groupBy(
    rows.flatMap(({ keys }) => [...keys]),
    ([key]) => key,
  );
  const keys = [...entries].map(([key, group]) => {
    const always = group.length === rows.length && group.every(([, entry]) => entry.always);
    return [key, { shape: eitherOf(group.map(([, entry]) => entry.shape)), always }] as const;
  });
  const types = new Set(rows.map(({ type }) => type));
  const items = rows.flatMap(({ item }) => item ?? []);
  return {
    type: types.size === 1 ? first.type : types.has('data') ? 'data' : 'scalar',
    keys: new Map(keys),
    item: items.length === rows.length ? eitherOf(items) : undefined,
  };
}

/** Two rows merged key by key, as a matrix merges them. Where both have a value, `winner`'s stands. */
export function bothOf(winner: Shape, other: Shape): Shape {
  if (winner === NO_ROWS || other === NO_ROWS) return NO_ROWS;
  const keys = new Map(other.keys);
  for (const [key, entry] of winner.keys) {
    const rival = other.keys.get(key);
    if (!rival) keys.set(key, entry);
    else {
      const outcomes = [
        bothOf(entry.shape, rival.shape),
        ...(entry.always ? [] : [rival.shape]),
        ...(rival.always ? [] : [entry.shape]),
      ];
      keys.set(key, { shape: eitherOf(outcomes), always: entry.always || rival.always });
    }
  }
  return winner.type === 'data' ? { ...winner, keys } : winner;
}

export function suppliedKeys(shape: Shape): string[] {
  return [...shape.keys].filter(([, { always }]) => always).map(([key]) => key);
}
