import type { Fleet } from '../fleet/fleet';
import type { Resource } from '../manifest/resource';

const serialized = new WeakMap<Fleet, string[]>();

/** The manifests whose JSON matches. Several rules look for rare text, and this spares each a walk of every object. */
export function mentioning(fleet: Fleet, pattern: RegExp): Resource[] {
  const texts = serialized.get(fleet) ?? fleet.resources.map(({ object }) => JSON.stringify(object));
  serialized.set(fleet, texts);
  return fleet.resources.filter((_, index) => pattern.test(texts[index] ?? ''));
}
