import { CST } from 'yaml';
import { YamlError } from './errors';
import { GoLexer } from './lexer';

const SURROGATE = /\\u[dD][89a-fA-F]/;

/**
 * JSON may write an emoji as two escapes, as Python does by default. go-yaml refuses those, and our parsers do not.
 * @throws YamlError
 */
export function refuseSurrogates(text: string): void {
  if (!SURROGATE.test(text)) return;
  let [line, previous] = [1, ''];
  for (const lexeme of new GoLexer().lex(text)) {
    const isQuoted = lexeme.startsWith('"') && previous !== CST.SCALAR;
    if (isQuoted && SURROGATE.test(lexeme.replaceAll('\\\\', ''))) {
      throw new YamlError('An escape from \\ud800 to \\udfff is half a character. Write the character itself.', line);
    }
    line += lexeme.split('\n').length - 1;
    previous = lexeme;
  }
}
