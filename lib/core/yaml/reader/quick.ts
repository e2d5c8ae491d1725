// js-yaml is several times faster than `yaml`, and builds no syntax tree. It reads what is ordinary, as nearly all is.
import { FAILSAFE_SCHEMA, loadAll, type State, Type } from 'js-yaml';
import { isMap, type Json, listAt } from '../../manifest/json';
import { mayBeRounded } from '../../manifest/numbers';
import { Aliases, merge, MERGE_KEY } from './aliases';
import type { YamlDocument } from './document';
import { leaveToFullReader, YAML_LIMITS, YamlLimitError } from './errors';
import { lineFinder } from './lines';
import { NOT_BARE_IN_BRACKETS, plainScalar } from './scalars';

const GO_SCALAR = new Type('!go', { kind: 'scalar', construct: plainScalar });
const SCHEMA = FAILSAFE_SCHEMA.extend({ implicit: [GO_SCALAR] });

/** Directives, ends of documents, and anything beside a separator. */
const UNUSUAL = /^(?:%|\.\.\.|---(?! *$| +#)| *\t[ \t]*---)/m;
/** Between two nodes, this starts a pair in brackets. Inside a node it is text, such as SQL. */
const EXPLICIT_PAIR = /[[,]\s*\?\s/;
const COLON = / *:|\s*:\s/y;
/** js-yaml lets a key or an item follow a quote or a bracket that began on an earlier line. */
const RUNS_ON = /(?<=["'\]}])[ \t]*[^\s,\]}#]/y;
const LONGEST_KEY = 1000;
const IN_ITEM = /^\/items\/(\d+)(\/.*|)$/s;

/** What a listener can see, though the declarations of js-yaml leave it out. */
interface Node extends State {
  readonly result: Json;
  readonly anchor?: string | null;
  readonly tag?: string | null;
}

interface Span {
  readonly start: number;
  end: number;
  readonly line: number;
  /** How many nodes it has before a colon, and how many others. */
  keys: number;
  values: number;
  /** Where its last key starts, if that is `status`. */
  status?: number;
}

/** Undefined for a text that only the full reader reads as Go does, or refuses. */
export function readQuickly(text: string): YamlDocument[] | undefined {
  // js-yaml supplies the line break that a block lacks at the very end.
  if (UNUSUAL.test(text) || (!text.endsWith('\n') && /[|>]/.test(text))) return undefined;
  const listener = new Listener(text);
  try {
    loadAll(text, null, {
      schema: SCHEMA,
      listener: (event, node) => (event === 'open' ? listener.enter(node) : listener.leave(node)),
    });
    return listener.documents;
  } catch (error) {
    if (error instanceof YamlLimitError) throw error;
    return undefined;
  }
}

/** Gathers the documents, and throws at the first node that is not ordinary. */
class Listener {
  readonly documents: YamlDocument[] = [];
  private readonly open: Span[] = [];
  /** Where those maps are that may be the items of a List. */
  private readonly objects = new Map<Json, Span>();
  private readonly aliases: Aliases;
  private rounded?: string[];
  private last?: Json;
  /** Where the last bare text ends that Go refuses inside brackets. */
  private lastUnfitForBrackets = -1;
  private values = 0;
  private readonly mayHavePair: boolean;
  /** Where the last node started or ended. */
  private passed = 0;

  constructor(private readonly text: string) {
    this.aliases = new Aliases(text);
    this.mayHavePair = EXPLICIT_PAIR.test(text);
  }

  enter({ position, line }: Node): void {
    if (this.mayHavePair && EXPLICIT_PAIR.test(this.text.slice(this.passed, position))) leaveToFullReader();
    this.passed = position;
    this.open.push({ start: position, end: position, line: line + 1, keys: 0, values: 0, status: undefined });
  }

  leave(node: Node): void {
    const { result, anchor, tag, position, line } = node;
    const span = this.open.pop() ?? leaveToFullReader();
    const parent = this.open.at(-1);
    if (tag !== null && tag !== '?' && tag !== '!go') leaveToFullReader();
    RUNS_ON.lastIndex = COLON.lastIndex = span.end = this.passed = position;
    if (line >= span.line && RUNS_ON.test(this.text)) leaveToFullReader();
    const isKey = COLON.test(this.text);
    if (isKey) this.key(node, span);
    // js-yaml wraps a node in another where it has first taken it for a key.
    else if (span.values === 0 || result !== this.last) this.value(node, span);
    if (anchor && (!parent || mayBeRounded(result))) leaveToFullReader();
    if (anchor) this.aliases.addAnchor(span.start, result);
    if (tag === '!go' && typeof result === 'string' && NOT_BARE_IN_BRACKETS.test(result))
      this.lastUnfitForBrackets = position;
    this.last = result;
    if (!parent) this.document(result, span);
    else if (!isKey) parent.values++;
    else [parent.keys, parent.status] = [parent.keys + 1, result === 'status' ? span.start : undefined];
  }

  private key({ result, anchor, tag, kind, line }: Node, span: Span): void {
    if (anchor || !kind || !isOrdinaryKey(result)) leaveToFullReader();
    // kubectl writes a long key after a question mark, and folds it.
    const isLong = line >= span.line || span.end - span.start > LONGEST_KEY;
    if (isLong && !/\? ?$/.test(this.text.slice(Math.max(span.start - 2, 0), span.start))) leaveToFullReader();
    const isBare = tag === '!go';
    // To Go, a colon before a comma or a bracket is part of the word.
    if (isBare && /[,[\]{}]/.test(this.text.charAt(COLON.lastIndex))) leaveToFullReader();
    if (result === MERGE_KEY && !isBare) leaveToFullReader();
  }

  private value({ result: value, kind }: Node, span: Span): void {
    const { start, end, line, keys, values } = span;
    if (++this.values > YAML_LIMITS.values) throw new YamlLimitError('values', line);
    if (!kind && value !== null) {
      // Go merges a list that is written out, but not an alias of one.
      if (Array.isArray(value) && this.last === MERGE_KEY) leaveToFullReader();
      this.aliases.addAlias(start, value, this.open.length);
      this.objects.delete(value);
      return;
    }
    if (this.lastUnfitForBrackets > start && kind !== 'scalar' && /[\]}]/.test(this.text.charAt(end - 1)))
      leaveToFullReader();
    // A key without a colon was not judged, and js-yaml misplaces what follows a dash without a value.
    if (keys !== (isMap(value) ? Object.keys(value).length : 0)) leaveToFullReader();
    if (Array.isArray(value) && values !== value.length) leaveToFullReader();
    if (typeof value === 'number' && !Number.isFinite(value)) leaveToFullReader();
    if (mayBeRounded(value)) (this.rounded ??= []).push(this.text.slice(start, end).replace(/#.*/g, '').trim());
    if (isMap(value) && MERGE_KEY in value) merge(value);
    if (isMap(value) && value.metadata) this.objects.set(value, span);
  }

  private document(value: Json, span: Span): void {
    if (typeof value !== 'object') leaveToFullReader();
    if (this.documents.length === YAML_LIMITS.documents) throw new YamlLimitError('documents', span.line);
    const items = listAt(value, 'items').map((item) => this.objects.get(item));
    const lineOf = items.length > 0 ? listFinder(this.text, span, items) : finderIn(this.text, span);
    this.documents.push({ value, line: span.line, lineOf, rounded: this.rounded });
    this.rounded = undefined;
    this.objects.clear();
  }
}

/** Go writes a float in its own way, and refuses null and collections. */
function isOrdinaryKey(key: Json): boolean {
  if (typeof key === 'number') return Number.isInteger(key) && key > 0 && key < 1e6;
  return typeof key !== 'object';
}

/** A List may hold a whole cluster, so only the item that is asked for is parsed again, without its long status. */
function listFinder(text: string, list: Span, items: readonly (Span | undefined)[]): YamlDocument['lineOf'] {
  const [inList, inItems] = [
    finderIn(text, list),
    items.map((item) => item && finderIn(text, { ...item, end: item.status ?? item.end })),
  ];
  return (pointer) => {
    const [, index, rest = ''] = IN_ITEM.exec(pointer) ?? [];
    return inItems[Number(index)]?.(rest) ?? inList(pointer);
  };
}

function finderIn(text: string, { start, end, line }: Span): YamlDocument['lineOf'] {
  let find: YamlDocument['lineOf'] | undefined;
  return (pointer) => {
    if (pointer === '') return line;
    const column = text[start] === '{' ? 0 : start - text.lastIndexOf('\n', start) - 1;
    return (find ??= lineFinder(' '.repeat(column) + text.slice(start, end), line))(pointer);
  };
}
