import { isMap, type JsonMap } from '../../core/manifest/json';
import type { Keys } from './suspects';

/** The nulls that may remove a default of the chart. One in a list cannot, since a list replaces the default whole. */
export function nullsIn(values: JsonMap): Keys[] {
  const found: Keys[] = [];
  for (const key in values) {
    const value = values[key];
    if (value === null) found.push([key]);
    else if (isMap(value)) for (const keys of nullsIn(value)) found.push([key, ...keys]);
  }
  return found;
}
