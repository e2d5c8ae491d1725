import type { ErrorCode } from 'yaml';

/** Far above real use, and low enough that reading stays within seconds and a few hundred megabytes. */
export const YAML_LIMITS = {
  /** Scalars, indicators, line breaks and runs of spaces in a document that the quick reader leaves to the full one. */
  tokens: 1_000_000,
  /** Documents in one file. */
  documents: 200_000,
  /** Scalars, lists and maps in one file. */
  values: 5_000_000,
  /** Values that aliases repeat in one file. A long string counts once for each 100 characters. */
  aliased: 1_000_000,
  depth: 200,
} as const;

/** Text that cannot be read as YAML. The message never quotes the text, which may hold a secret. */
export class YamlError extends Error {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** Text that may be valid, but is past one of `YAML_LIMITS`. */
export class YamlLimitError extends YamlError {
  constructor(limit: keyof typeof YAML_LIMITS, line: number) {
    const most = YAML_LIMITS[limit].toLocaleString('en');
    const messages = {
      tokens: `A document with tags, repeated keys, faults or too many aliases is past the limit of ${most} tokens. Split it into several documents.`,
      documents: `The file is past the limit of ${most} documents. Split it into several files.`,
      values: `The file is past the limit of ${most} values. Split it into several files.`,
      aliased: `Aliases repeat more than the limit of ${most} values. Use fewer aliases inside anchors.`,
      depth: `Values are nested deeper than the limit of ${most} levels. Flatten them.`,
    };
    super(messages[limit], line);
  }
}

/** Ends the quick reader's work on a text that it might not read as Go does. */
export function leaveToFullReader(): never {
  throw new Error('The full reader must read this.');
}

export const TAB = 'The line is indented with a tab. Use spaces.';
export const BARE_TAG = 'A text that starts with ! is taken for a tag. Put it in quotes.';
const MISALIGNED = 'The line is not indented like its neighbours, or a value that contains ": " lacks quotes.';

const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'A double-quoted string has an unknown escape. Double the backslash, or use single quotes.',
  BAD_INDENT: 'The indentation is wrong, or a bracket is not closed.',
  BAD_SCALAR_START: 'A value starts with a reserved character. Put it in quotes.',
  BLOCK_AS_IMPLICIT_KEY: MISALIGNED,
  MISSING_CHAR: 'A quote, bracket, comma, colon or dash is missing.',
  MULTILINE_IMPLICIT_KEY: 'A key lacks its colon, or the line is not indented like its neighbours.',
  TAB_AS_INDENT: TAB,
  UNEXPECTED_TOKEN: 'Something unexpected follows a value. Check the indentation and the quotes.',
};

/** What comes along with text that is copied, and is hard to see or to tell from the parser's code. */
const CAUSES_IN_LINE: readonly (readonly [RegExp, string])[] = [
  [/^```/, 'The line is a code fence of Markdown. Remove it, and the one that closes it.'],
  [/^ *\u00a0|[:-]\u00a0/, 'The line has a no-break space. Type an ordinary space in its place.'],
  [/^\s*\/\//, 'The line is a comment that starts with //, which neither YAML nor JSON has. Remove it.'],
  [/[[,:] *![^\s!'"]*[\]}]/, BARE_TAG],
];

/** The parser's own messages quote the text, so only their codes are used. */
export function describeSyntaxError(code: ErrorCode, line: string): string {
  const [, cause = CAUSES[code]] = CAUSES_IN_LINE.find(([pattern]) => pattern.test(line)) ?? [];
  return cause ?? `The syntax is wrong (${code.toLowerCase().replaceAll('_', ' ')}).`;
}
