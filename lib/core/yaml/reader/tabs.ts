// go-yaml refuses a tab wherever a key could start, even on a line without a value. Neither JavaScript reader does.
import { CST } from 'yaml';
import { GoLexer } from './lexer';

type Lexeme = CST.TokenType | 'bare' | 'block' | null;

const BEFORE_KEY: readonly Lexeme[] = ['doc-mode', 'newline', 'block', 'seq-item-ind', 'explicit-key-ind'];
const BRACKETS = new Map<Lexeme, number>([
  ['flow-map-start', 1],
  ['flow-seq-start', 1],
  ['flow-map-end', -1],
  ['flow-seq-end', -1],
]);

/** The offset of the first such tab. */
export function strayTabIn(text: string, onlyFirstDocument: boolean): number | undefined {
  if (!text.includes('\t') || !/^[ ?-]*\t/m.test(text)) return undefined;
  const lexer = new GoLexer();
  let [offset, depth, leastIndent, hasText, isBareOpen] = [0, 0, 0, false, false];
  let [last, end, header]: [Lexeme, number, string | undefined] = [null, 0, undefined];
  for (const lexeme of lexer.lex(text)) {
    const type: Lexeme = last !== 'scalar' ? CST.tokenType(lexeme) : header === undefined ? 'bare' : 'block';
    if (type === 'doc-start' && hasText && onlyFirstDocument) break;
    if (depth === 0 && type !== 'space' && type !== 'newline') leastIndent = lexer.leastIndent;

    if (type === 'block') {
      const tab = tabInBlock(lexeme, header ?? '', leastIndent);
      if (tab >= 0) return offset + tab;
      header = undefined;
    } else if (type === 'space' && lexeme.includes('\t') && BEFORE_KEY.includes(last)) {
      const tab = offset + lexeme.indexOf('\t');
      // After a text without quotes, Go is still looking for its next line, which may hold tabs once it is indented.
      if (isBareOpen ? tab - end < leastIndent : depth === 0) return tab;
    }

    if (type !== 'scalar' && type !== 'doc-mode' && type !== 'flow-error-end') offset += lexeme.length;
    if (type === 'space') continue;
    if (type === 'block-scalar-header') header = lexeme;
    if (type !== 'newline') isBareOpen = type === 'bare';
    hasText ||= type === 'map-value-ind' || type === 'scalar';
    [last, end, depth] = [type, offset, depth + (BRACKETS.get(type) ?? 0)];
  }
  return undefined;
}

/** Unless the header gives it, the first line sets the indentation, and so cannot go on with a tab. */
function tabInBlock(block: string, header: string, indent: number): number {
  if (!/\d/.test(header) && /^[ \n]*\t/.test(block)) return block.indexOf('\t');
  return [...block.matchAll(/^ *\t/gm)].find(([start]) => start.length <= indent)?.index ?? -1;
}
