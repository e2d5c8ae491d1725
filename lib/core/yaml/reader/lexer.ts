import { Lexer } from 'yaml';

type Method<T> = (this: Lexer, ...args: unknown[]) => T;
type Step = Method<Generator<string, unknown>>;

const COLON_IN_WORD = /[ \t]*:(?=[,[\]{}])/y;
const DASH_AS_WORD = /-[,\]}]/y;

/**
 * Cuts a text as go-yaml does, which real manifests rely on. The `yaml` package has no option for that, so some of its
 * lexer's private methods are wrapped. That is why package.json pins the exact version, which is bundled.
 */
export class GoLexer extends Lexer {
  /** How far the next line of the current value must be indented. */
  get leastIndent(): number {
    return Number(Reflect.get(this, 'indentNext'));
  }
}

// Without any of these, the reader would quietly misread files.
for (const name of ['indentNext', 'blockScalarKeep', 'flowLevel', 'buffer', 'pos']) {
  if (!(name in new Lexer())) throw missing(name);
}
wrap('parseFlowCollection', withoutIndentation);
wrap('parseQuotedScalar', withoutIndentation);
wrap('parseBlockScalar', withTrailingLines);
wrap('pushToIndex', withColonInWord);
wrap('charAt', withDashAsWord);
wrap('pushTag', upToSpace);

function wrap<T>(name: string, change: (method: Method<T>) => Method<T>): void {
  Reflect.set(GoLexer.prototype, name, change(methodOf(name)));
}

function methodOf<T>(name: string): Method<T> {
  const isMethod = (value: unknown): value is Method<T> => typeof value === 'function';
  const method: unknown = Reflect.get(Lexer.prototype, name);
  if (!isMethod(method)) throw missing(name);
  return method;
}

function missing(name: string): Error {
  return new Error(`The lexer of this version of yaml has no ${name}. Adapt GoLexer to it, or restore the version.`);
}

/** Indentation does not count inside brackets and quotes. */
function withoutIndentation(step: Step): Step {
  return function* () {
    const indentation: unknown = Reflect.get(this, 'indentNext');
    Reflect.set(this, 'indentNext', 0);
    const next = yield* step.call(this);
    Reflect.set(this, 'indentNext', indentation);
    return next;
  };
}

/** In a block such as `|2`, a last line of more spaces than that is content. The header still decides what is chomped. */
function withTrailingLines(step: Step): Step {
  return function () {
    Reflect.set(this, 'blockScalarKeep', true);
    return step.call(this);
  };
}

/** Inside brackets, a colon ends a bare word only before white space: `[http:, ftp:]` holds two strings. */
function withColonInWord(step: Step): Step {
  return function (end, isBare) {
    const goesOn = isBare && isInBrackets(this, COLON_IN_WORD, end);
    return step.call(this, goesOn ? COLON_IN_WORD.lastIndex : end, isBare);
  };
}

/** The dash in `[cat, -]` is a string, so the lexer is shown a letter. */
function withDashAsWord(charAt: Method<string>): Method<string> {
  return function (index) {
    const char = charAt.call(this, index);
    return char === '-' && index === 0 && isInBrackets(this, DASH_AS_WORD, Reflect.get(this, 'pos')) ? 'a' : char;
  };
}

/** Only white space ends a tag, so `[!a, b]` holds one string. */
function upToSpace(): Step {
  const pushUntil: Step = methodOf('pushUntil');
  return function () {
    return pushUntil.call(this, (char?: string) => !char || /[ \t\n]/.test(char));
  };
}

function isInBrackets(lexer: Lexer, pattern: RegExp, offset: unknown): boolean {
  pattern.lastIndex = Number(offset);
  return Reflect.get(lexer, 'flowLevel') !== 0 && pattern.test(String(Reflect.get(lexer, 'buffer')));
}
