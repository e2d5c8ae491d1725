const JSON_SLIPS = {
  'a code fence of Markdown': /^```/m,
  'a comment': /\/[/*]|#/,
  'a comma after the last item': /,\s*[}\]]/,
  'NaN or Infinity': /\b(NaN|Infinity)\b/,
};

/** The end of a sentence that says why a text is not JSON, if that is known. The parser's message would quote the text. */
export function slipIn(json: string): string {
  const bare = json.replace(/"(?:[^"\\\n]|\\.)*"/g, '""');
  for (const [slip, pattern] of Object.entries(JSON_SLIPS)) {
    const at = bare.search(pattern);
    if (at >= 0) return `, since line ${bare.slice(0, at).split('\n').length} has ${slip}`;
  }
  return json.trim() === '' ? ', since it is empty' : '';
}
