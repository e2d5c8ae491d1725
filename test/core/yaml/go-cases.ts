// Where go-yaml departs from the YAML specification, or from the JavaScript readers.

/** A text, and the value of its key `a`. */
export const GO_READS: [string, unknown][] = [
  ['a: [cat, -]', ['cat', '-']],
  ['a: {b: -}', { b: '-' }],
  ['?\n  a\n: b', 'b'],
  ['a: |\n  all:\n  \t-rm x\n  \t\n  \t# y', 'all:\n\t-rm x\n\t\n\t# y\n'],
  ['a: {? b\n  : 1}', { b: 1 }],
  ['a: [http:, ftp:]', ['http:', 'ftp:']],
  ['a: {b:, c: 1, "d":2}', { 'b:': null, c: 1, d: 2 }],
  ['a: |2\n   x\n    \nb: 1', ' x\n  \n'],
  ['a: |2\n  \tx', '\tx\n'],
  ['a: x\n \t\nb: 1', 'x'],
  ['a:\t[\n\t1,\n\t\n]', [1]],
  ['a: {9007199254740993: x}', { '9007199254740993': 'x' }],
  ['b: &b {c: 1, d: 1}\na: {c: 0, <<: *b, d: 2}', { c: 1, d: 2 }],
  ['b: &b {c: 1}\na:\n  !!merge <<: *b', { c: 1 }],
  ['a: {"<<": {c: 1}}', { '<<': { c: 1 } }],
  ['a: [!main, dev]', ['dev']],
  ['a: {b\n  c}', { 'b c': null }],
  ['a:\n- ? b\n  : c', [{ b: 'c' }]],
];

/** A text, and the cause that we give. */
export const GO_REFUSES: [string, string][] = [
  ['a: [https://example.com/?b]', 'has a ?'],
  ['a: [--listen, :8080]', 'starts with a colon'],
  ['a: {b:[1]}', 'comma'],
  ['a: &b.c 1', 'name of an anchor'],
  ['a: 1\n\t\nb: 2', 'tab'],
  ['a:\n  b: "c"\n\t# note\n  d: e', 'tab'],
  ['a:\n-\tb', 'tab'],
  ['a:\n  \tb', 'tab'],
  ['a:\n  b: {\n\tc: true\n\t}', 'tab'],
  ['a: |\n  b\n\t\n  c', 'tab'],
  ['a: |\n  \tb', 'tab'],
  ['b: 1\na\n  : 1', 'different lines'],
  ['a: {b\n  : 1}', 'different lines'],
  ['a: {"b"\n  : 1}', 'different lines'],
  ['a: {\n  b\n  c: 1\n}', 'comma that is missing'],
  ['a: {"b\n  c": 1}', 'different lines'],
  ['a: {&b\n  c: 1}', 'different lines'],
  ['a:\n  ? b\n   : 1', 'different lines'],
  ['a: [dev, !main]', 'starts with !'],
  ['a: {b: !c}', 'starts with !'],
  ['a: !pa#s x', 'starts with !'],
];
