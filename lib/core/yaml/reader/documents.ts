import { isCollection, isMap, isNode, isScalar, LineCounter, type ParsedNode, visit } from 'yaml';
import type { YamlDocument } from './document';
import { describeSyntaxError, lineAt, TAB, YamlError, YamlLimitError } from './errors';
import { lineFinder } from './lines';
import { readQuickly } from './quick';
import { refuseSurrogates } from './surrogates';
import { syntaxTrees, withoutEnvironment } from './syntax';
import { strayTabIn } from './tabs';
import { ValueReader } from './values';

// eslint-disable-next-line no-control-regex -- These are the characters that YAML forbids.
const CONTROL = /[\0-\x08\x0b\x0c\x0e-\x1f]/;
/** Kubernetes looks for separators in lines that end with LF, and reads only the first document between two. */
const SEPARATOR_BY_CR = /\r---(?!\S)|(?<![^\n])---(?: [^\r\n]*)?\r+(?![\r\n]|$)/;
const LONE_CR =
  'A line beside this --- ends with CR alone, so kubectl and Argo CD miss a document. Save the file with LF or CRLF.';

export interface ReadOptions {
  /** How many documents are wanted. A fault after them does not count. */
  readonly most?: number;
  /** True if Go would give JSON to its JSON decoder, and not to go-yaml. */
  readonly decodesJson?: boolean;
  readonly allowsTabs?: boolean;
}

/** The documents of a text, empty ones included. */
export function readDocuments(raw: string, options: ReadOptions): YamlDocument[] {
  const text = raw.replace(/\r\n?/g, '\n').replace(/^\ufeff/gm, '');
  const control = text.search(CONTROL);
  if (control >= 0) {
    throw faultAt(text, control, 'The text has a control character. Remove it, or save the file as UTF-8.');
  }
  const separator = options.most === 1 ? -1 : raw.search(SEPARATOR_BY_CR);
  if (separator >= 0) throw faultAt(raw, separator + 1, LONE_CR);
  let documents: YamlDocument[];
  try {
    documents = readQuickly(text) ?? readFully(text, options.most);
  } catch (error) {
    // The lexer may name a better cause, but is too slow for a text that is past a limit.
    if (!(error instanceof YamlLimitError)) refuseAsGo(text, options);
    throw error;
  }
  refuseAsGo(text, options);
  return documents;
}

/** What go-yaml refuses, and both of our parsers let pass. */
function refuseAsGo(text: string, { most, decodesJson, allowsTabs }: ReadOptions): void {
  const isJson = startsLikeJson(text);
  const tab = allowsTabs || isJson ? undefined : strayTabIn(text, most === 1);
  if (tab !== undefined) throw faultAt(text, tab, TAB);
  if (!(isJson && decodesJson)) refuseSurrogates(text);
}

function faultAt(text: string, offset: number, cause: string): YamlError {
  return new YamlError(cause, lineAt(text, offset));
}

export function readFully(text: string, most = Infinity): YamlDocument[] {
  return withoutEnvironment(() => {
    const documents: YamlDocument[] = [];
    for (const document of documentsIn(text)) if (documents.push(document) === most) break;
    return documents;
  });
}

function startsLikeJson(text: string): boolean {
  return /^\s*[{[]/.test(text);
}

function* documentsIn(text: string): Generator<YamlDocument> {
  const lines = new LineCounter();
  const lineOfOffset = (offset: number): number => lines.linePos(offset).line;
  const reader = new ValueReader(text, lineOfOffset, startsLikeJson(text));
  let start = 0;
  for (const { contents, errors, range } of syntaxTrees(text, lines)) {
    // go-yaml lets a comment follow a quote or a bracket without a space.
    const error = errors.find(({ message }) => !message.startsWith('Comments must be separated'));
    if (error) {
      const line = lineOfOffset(startOfFault(contents, error.pos[0]));
      throw new YamlError(
        describeSyntaxError(error.code, text.slice(...lines.lineStarts.slice(line - 1, line + 1))),
        line,
      );
    }
    const line = lineOfOffset(contents?.range[0] ?? start);
    const lineOf = lineFinder(text.slice(start, range[2]), lineOfOffset(start));
    const [, kind] = isMap(contents) ? contents.items.filter(({ key }) => isScalar(key) && key.source === 'kind') : [];
    const value = reader.document(contents);
    yield { value, line, lineOf, rounded: reader.rounded, secondKind: kind && lineOfOffset(kind.key.range[0]) };
    start = range[2];
  }
}

/** A quote or bracket that is never closed is noticed where the document ends, but is best looked for where it opens. */
function startOfFault(contents: ParsedNode | null, offset: number): number {
  let start = offset;
  visit(contents, (_key, node) => {
    const opens = isScalar(node) ? node.type?.startsWith('QUOTE') : isCollection(node) && node.flow;
    if (opens && isNode(node) && node.range?.[1] === offset) start = node.range[0];
  });
  return start;
}
