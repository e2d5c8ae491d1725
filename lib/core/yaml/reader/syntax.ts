// Drives the parser of `yaml`, within the limits.
import { Composer, type CST, type Document, Lexer, LineCounter, Parser } from 'yaml';
import { YAML_LIMITS, YamlLimitError } from './errors';
import { GoLexer } from './lexer';

/**
 * The syntax trees of a text that may be no YAML, read past its faults. Indentation ends a quote that is never closed.
 * @throws YamlLimitError
 */
export function readFaultyDocuments(text: string): Document.Parsed[] {
  const tokens = limitedTokens(text, new LineCounter(), new Lexer());
  return withoutEnvironment(() => withoutStackTraces(() => [...newComposer().compose(tokens)]));
}

/** For each token, the parser asks the system whether LOG_TOKENS is set. That is slow, and would print secrets. */
export function withoutEnvironment<T>(work: () => T): T {
  const { env } = process;
  process.env = {};
  try {
    return work();
  } finally {
    process.env = env;
  }
}

/** Scalars stay text and keys may repeat: `ValueReader` decides both, and the parser's check of keys is quadratic. */
function newComposer(): Composer {
  return new Composer({ schema: 'failsafe', uniqueKeys: false, resolveKnownTags: false });
}

export function* syntaxTrees(text: string, lines: LineCounter): Generator<Document.Parsed> {
  const composer = newComposer();
  for (const token of limitedTokens(text, lines, new GoLexer())) {
    yield* withoutStackTraces(() => [...composer.next(token)]);
    // The document is refused at its first error.
    if (token.type === 'error') break;
  }
  yield* composer.end(true, text.length);
}

/** The composer keeps an Error for every fault and unknown tag, and a million stack traces would fill the memory. */
function withoutStackTraces<T>(work: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Feeds the parser by hand, to stop before a huge document has filled the memory. */
function* limitedTokens(text: string, lines: LineCounter, lexer: Lexer): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let [count, documents] = [0, 0];
  for (const lexeme of lexer.lex(text)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === 'document') [count, documents] = [0, documents + 1];
      if (documents > YAML_LIMITS.documents) throw new YamlLimitError('documents', lines.lineStarts.length);
      yield token;
    }
    if (++count > YAML_LIMITS.tokens) throw new YamlLimitError('tokens', lines.lineStarts.length);
    if (parser.stack.length > YAML_LIMITS.depth + 2) throw new YamlLimitError('depth', lines.lineStarts.length);
  }
  yield* parser.end();
}
