import {
  isAlias,
  isCollection,
  isMap as isYamlMap,
  isScalar,
  isSeq,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { isMap, type Json, type JsonMap, setKey } from '../../manifest/json';
import { mayBeRounded } from '../../manifest/numbers';
import { BARE_TAG, YAML_LIMITS, YamlError, YamlLimitError } from './errors';
import { keyText, NOT_BARE_IN_BRACKETS, plainScalar, taggedScalar, type YamlScalar } from './scalars';

const NOT_IN_TAG = /[^\w;/?:@&=+$,.!~*'()[\]%-]/;
const COLON = /(?:\s*\n( *)|[ \t]*):/y;
/** These look back from a key, past its anchor and its tag. */
const QUESTION_MARK = /(?<=^(.*)\?\s+(?:[&!]\S*\s+)*)/my;
const PROPERTY_ABOVE = /(?<=[&!]\S*[ \t]*\n\s*(?:[&!]\S* +)?)/y;

interface Anchor {
  /** Undefined until the anchored node ends. */
  value?: Json;
  size: number;
  height: number;
}

/** Turns the syntax trees of one file into JSON, as sigs.k8s.io/yaml does. An alias shares its anchor's value. */
export class ValueReader {
  /** The numbers of the last document that may have lost digits, as they were written. */
  rounded?: string[];
  private readonly anchors = new Map<string, Anchor>();
  private values = 0;
  private aliased = 0;
  private size = 0;
  private deepest = 0;
  private bracketsEnd = 0;

  constructor(
    private readonly text: string,
    private readonly lineAt: (offset: number) => number,
    private readonly isJson: boolean,
  ) {}

  document(contents: ParsedNode | null): Json {
    this.anchors.clear();
    this.rounded = undefined;
    return this.read(contents, 0);
  }

  private read(node: ParsedNode | null, depth: number): Json {
    if (node === null) return null;
    if (++this.values > YAML_LIMITS.values) throw new YamlLimitError('values', this.lineOf(node));
    if (NOT_IN_TAG.test(node.tag ?? '')) this.refuse(node, BARE_TAG);
    if (node.anchor === undefined) return this.convert(node, depth);

    const runsIntoBracket = isCollection(node) && node.flow && /[\w-]/.test(this.text.charAt(node.range[0] - 1));
    if (runsIntoBracket || !/^[\w-]+$/.test(node.anchor))
      this.refuse(
        node,
        'The name of an anchor may have only letters, digits, - and _. If & starts a text, put it in quotes.',
      );
    const anchor: Anchor = { size: 0, height: 0 };
    this.anchors.set(node.anchor, anchor);
    const { size, deepest } = this;
    this.deepest = depth;
    anchor.value = this.convert(node, depth);
    anchor.size = this.size - size;
    anchor.height = this.deepest - depth;
    this.deepest = Math.max(deepest, this.deepest);
    return anchor.value;
  }

  private convert(node: ParsedNode, depth: number): Json {
    if (isAlias(node)) return this.alias(node, node.source, depth);
    this.grow(node, isScalar(node) ? 1 + Math.floor(node.source.length / 100) : 1, depth);
    if (isCollection(node) && node.flow) this.bracketsEnd = Math.max(this.bracketsEnd, node.range[1]);
    if (isSeq(node)) return node.items.map((item) => this.read(item, depth + 1));
    if (isYamlMap(node)) return this.map(node, depth);
    const value = this.scalar(node);
    if (mayBeRounded(value)) (this.rounded ??= []).push(node.source);
    if (typeof value !== 'number' || Number.isFinite(value)) return value;
    return this.refuse(node, 'JSON has no infinite numbers and no NaN. Put the value in quotes.');
  }

  private alias(node: ParsedNode, name: string, depth: number): Json {
    const { value, size, height } =
      this.anchors.get(name) ?? this.refuse(node, 'An alias has no anchor. If * starts a text, put it in quotes.');
    if (value === undefined) return this.refuse(node, 'An anchor contains itself. Remove the alias.');
    this.aliased += size;
    if (this.aliased > YAML_LIMITS.aliased) throw new YamlLimitError('aliased', this.lineOf(node));
    this.grow(node, size, depth + height);
    return value;
  }

  /** The last of two equal keys wins, and `<<` replaces the keys before it: go-yaml v2 just assigns in order. */
  private map(node: YAMLMap.Parsed, depth: number): JsonMap {
    const map: JsonMap = {};
    for (const { key, value } of node.items) {
      if (!isMergeKey(key)) {
        setKey(map, this.key(key, depth), this.read(value, depth + 1));
        continue;
      }
      if (key.anchor !== undefined) this.read(key, depth);
      const merged = this.read(value, depth);
      for (const source of isSeq(value) && Array.isArray(merged) ? merged.toReversed() : [merged]) {
        if (!isMap(source)) return this.refuse(key, 'The merge key << takes a map, or a list of maps.');
        for (const [name, child] of Object.entries(source)) setKey(map, name, child);
      }
    }
    return map;
  }

  private key(node: ParsedNode, depth: number): string {
    const key = isScalar(node) && node.anchor === undefined ? this.scalar(node) : this.read(node, depth + 1);
    if (key === null) return this.refuse(node, 'A key is empty or null. Put it in quotes.');
    if (typeof key === 'object') {
      return this.refuse(node, 'A key is a map or a list. If {{ starts a text, put it in quotes.');
    }
    if (this.startsAboveColon(node)) {
      this.refuse(node, 'A key and its colon are on different lines. Join them, or add the comma that is missing.');
    }
    const text = keyText(key, isScalar(node) ? node.source : String(key));
    this.size += Math.floor(text.length / 100);
    return text;
  }

  private scalar(node: Scalar.Parsed): YamlScalar {
    const [start, end] = node.range;
    if (node.type === 'PLAIN' && start < this.bracketsEnd && NOT_BARE_IN_BRACKETS.test(node.source)) {
      this.refuse(node, 'A text inside brackets has a ?, or starts with a colon. Put it in quotes.');
    }
    // The parser supplies the line break that a block lacks at the very end of a text. go-yaml does not.
    const cut = end === this.text.length && node.type?.startsWith('BLOCK') && !/\n *$/.test(this.text);
    const source = cut ? node.source.replace(/\n$/, '') : node.source;
    if (node.tag === undefined) return node.type === 'PLAIN' ? plainScalar(source) : source;
    const value = taggedScalar(source, node.tag);
    return value === undefined ? this.refuse(node, 'A value is not of the type that its tag names.') : value;
  }

  private grow(node: ParsedNode, size: number, depth: number): void {
    if (depth > YAML_LIMITS.depth) throw new YamlLimitError('depth', this.lineOf(node));
    this.size += size;
    this.deepest = Math.max(this.deepest, depth);
  }

  private refuse(node: ParsedNode, message: string): never {
    throw new YamlError(message, this.lineOf(node));
  }

  /** Only JSON and a `? key` allow that. Outside brackets, the colon of the latter stands below its question mark. */
  private startsAboveColon({ range: [start, end], anchor, tag }: ParsedNode): boolean {
    COLON.lastIndex = end;
    QUESTION_MARK.lastIndex = PROPERTY_ABOVE.lastIndex = start;
    const [colon, indentation] = COLON.exec(this.text) ?? [];
    if (colon === undefined) return false;
    if (start >= this.bracketsEnd) {
      return indentation !== undefined && indentation.length !== QUESTION_MARK.exec(this.text)?.[1]?.length;
    }
    const isAbove =
      (indentation !== undefined && !this.isJson) ||
      this.text.slice(start, end).includes('\n') ||
      ((anchor ?? tag) !== undefined && PROPERTY_ABOVE.test(this.text));
    return isAbove && !QUESTION_MARK.test(this.text);
  }

  private lineOf(node: ParsedNode): number {
    return this.lineAt(node.range[0]);
  }
}

/** yq and other Go programs write it with its tag, as `!!merge <<`. */
function isMergeKey(node: ParsedNode): boolean {
  if (!isScalar(node) || node.source !== '<<') return false;
  return node.tag === undefined ? node.type === 'PLAIN' : ['!', 'tag:yaml.org,2002:merge'].includes(node.tag);
}
