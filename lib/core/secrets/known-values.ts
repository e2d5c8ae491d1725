import { type Span, spansOf } from './spans';
import { decodedText } from './values';

/** A shorter secret turns up inside other words by chance, so it counts only as a word of its own. */
const SHORTEST_INSIDE_A_WORD = 8;
/** A longer one is looked for in pieces, which bounds the work at each place of a text. */
const PIECE = 64;
const BASE64 = /[A-Za-z\d+/]{8,}={0,2}/g;

/** Finds any number of secrets in one pass over a text: as they are, or encoded for JSON, YAML, a URL or in base64. */
export class KnownValues {
  private readonly pieces: ReadonlySet<string>;
  private readonly lengthsByStart = new Map<number, Set<number>>();
  private readonly width: number = 4;

  constructor(secrets: Iterable<string>) {
    this.pieces = new Set([...new Set(secrets)].flatMap(formsOf).flatMap(piecesOf));
    for (const { length } of this.pieces) this.width = Math.min(this.width, length);
    for (const piece of this.pieces) {
      const start = this.codeOfStart(piece, 0);
      this.lengthsByStart.set(start, (this.lengthsByStart.get(start) ?? new Set<number>()).add(piece.length));
    }
  }

  get isEmpty(): boolean {
    return this.pieces.size === 0;
  }

  spansIn(text: string): Span[] {
    if (this.isEmpty) return [];
    return [...this.plainSpans(text), ...encodedSpans(text, (decoded) => this.plainSpans(decoded).length > 0)];
  }

  private plainSpans(text: string): Span[] {
    const spans: Span[] = [];
    for (let start = 0; start + this.width <= text.length; start++) {
      const lengths = this.lengthsByStart.get(this.codeOfStart(text, start));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        if (end > text.length || !this.pieces.has(text.slice(start, end))) continue;
        const isInWord = /[\w-]/.test(text.charAt(start - 1) + text.charAt(end));
        if (length >= SHORTEST_INSIDE_A_WORD || !isInWord) spans.push([start, end]);
      }
    }
    return spans;
  }

  /** A small number for the characters at a place, which is quicker to look up than a slice. */
  private codeOfStart(text: string, index: number): number {
    let code = 0;
    for (let offset = 0; offset < this.width; offset++) code = (code << 7) | (text.charCodeAt(index + offset) & 0x7f);
    return code;
  }
}

/** The words in base64 whose text holds a secret. */
export function encodedSpans(text: string, holdsSecret: (decoded: string) => boolean): Span[] {
  return spansOf(BASE64, text).filter((span) => {
    const word = text.slice(...span);
    const decoded = /[A-Z]/.test(word) ? decodedText(word) : undefined;
    return decoded !== undefined && holdsSecret(decoded);
  });
}

function formsOf(secret: string): string[] {
  const text = secret.trim();
  // The round trip mends a lone surrogate, which cannot be encoded.
  const inUrl = encodeURIComponent(Buffer.from(text).toString());
  return text === '' ? [] : [...new Set([text, JSON.stringify(text).slice(1, -1), text.replaceAll("'", "''"), inUrl])];
}

function piecesOf(form: string): string[] {
  return Array.from({ length: Math.ceil(form.length / PIECE) }, (_, index) =>
    form.slice(0, (index + 1) * PIECE).slice(-PIECE),
  );
}
