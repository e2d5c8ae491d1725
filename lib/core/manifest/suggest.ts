import { distance } from 'fastest-levenshtein';
import type { Json } from './json';

/** The candidate that `word` is most likely a misspelling of, if any is close. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(word.normalize('NFKC').toLowerCase(), candidate.toLowerCase());
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best;
}

/** A fix that leads with the likely spelling, when there is one. */
export function didYouMean(word: string, candidates: Iterable<string>, otherwise: string): string {
  const suggestion = closest(word, candidates);
  return suggestion === undefined ? otherwise : `Did you mean ${quote(suggestion)}? ${otherwise}`;
}

/** Quotes users' text for a message, so that it stays on one line and a no-break space shows. */
export function quote(text: Json): string {
  return JSON.stringify(text).replaceAll('\u00a0', '\\u00a0');
}
