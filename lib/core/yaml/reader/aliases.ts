// For the quick reader. js-yaml lets an alias share its anchor's value, and takes `<<` for a key like any other.
import { isMap, type Json, type JsonMap, setKey } from '../../manifest/json';
import { leaveToFullReader, YAML_LIMITS } from './errors';

export const MERGE_KEY = '<<';

/** What Go allows in a name, after any comments. */
const NAME = /(?:[ \n]|#.*\n)*[&*]([\w-]+)(?![^ \n,\]}])/y;

/** The anchors and aliases of one text. It gives up at the limits, which the full reader then names. */
export class Aliases {
  private readonly anchors = new Map<string, { start: number; value: Json }>();
  private repeated = 0;

  constructor(private readonly text: string) {}

  addAnchor(start: number, value: Json): void {
    const name = this.nameAt(start);
    // Of two anchors of one name, one inside the other, js-yaml takes the outer and Go the inner.
    if (typeof value === 'object' && (this.anchors.get(name)?.start ?? -1) > start) leaveToFullReader();
    this.anchors.set(name, { start, value });
  }

  addAlias(start: number, value: Json, depth: number): void {
    // js-yaml loses an anchor that stands on the line above a block of text.
    if (this.anchors.get(this.nameAt(start))?.value !== value) leaveToFullReader();
    this.count(value, depth);
  }

  private nameAt(start: number): string {
    NAME.lastIndex = start;
    return NAME.exec(this.text)?.[1] ?? leaveToFullReader();
  }

  private count(value: Json, depth: number): void {
    this.repeated += 1 + (typeof value === 'string' ? value.length / 100 : 0);
    if (this.repeated > YAML_LIMITS.aliased || depth > YAML_LIMITS.depth) leaveToFullReader();
    if (typeof value !== 'object' || value === null) return;
    for (const [key, child] of Object.entries(value)) {
      this.repeated += Math.floor(key.length / 100);
      this.count(child, depth + 1);
    }
  }
}

/** Puts in place of `<<` what it names. As in Go, that replaces the keys before it, and the first of a list wins. */
export function merge(map: JsonMap): void {
  const entries = Object.entries(map).flatMap(([key, value]): [string, Json][] => {
    // JavaScript lists such a key first, so it is not known on which side of the merge it stood.
    if (/^\d+$/.test(key)) leaveToFullReader();
    if (key !== MERGE_KEY) return [[key, value]];
    const sources = Array.isArray(value) ? value.toReversed() : [value];
    return sources.flatMap((source) => Object.entries(isMap(source) ? source : leaveToFullReader()));
  });
  for (const key of Object.keys(map)) Reflect.deleteProperty(map, key);
  for (const [key, value] of entries) setKey(map, key, value);
}
