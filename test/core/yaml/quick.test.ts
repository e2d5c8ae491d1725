import fc from 'fast-check';
import { stringify } from 'yaml';
import { manifestsIn } from '../../../lib/core/yaml/manifests';
import type { YamlDocument } from '../../../lib/core/yaml/reader';
import { readFully } from '../../../lib/core/yaml/reader/documents';
import { readQuickly } from '../../../lib/core/yaml/reader/quick';

const POINTERS = ['', '/a', '/a/1', '/b', '/items', '/items/1', '/items/1/metadata/name', '/missing'];

/** As text, in which the order of keys counts. */
const described = (documents: YamlDocument[] | undefined) =>
  JSON.stringify(
    documents
      ?.filter(({ value }) => value !== null)
      .map(({ value, line, lineOf, rounded }) => [value, line, POINTERS.map(lineOf), rounded]),
  );

test.each([
  'a: [yes, "yes", 0o17, 017, 1_000, 1e3, ~, 2001-01-01, 1:30, =]\non: off\n8080: x\nempty:\n',
  'a: |-\n  x\n\n   y\nb: >\n  p\n  q\nc: |+\n  z\n\n---\n# Only a comment\n---\n\n__proto__: {a: 1}\n',
  'a:\n- 9007199254740993 # comment\n-\n  b: 1\n"1.50": a\n"null": b\n"k:{a,b}": c\n? long\n: d\n',
  '# top\nitems:\n- metadata: {}\n- kind: A\n  metadata:\n    name: a\n',
  '{"items": [{"metadata": {}}, {"metadata":\n{"name": "a"},\n"status": {}}]}',
  '{\n\t"items": [{"metadata": {}},\n\t\t{"metadata":\n{"name": "a"}}]\n}',
  'a: &x {b: 1, c: &y [2]}\nd: *x\ne:\n- *y\n- &y text\n- *y\n',
  'x: &x {p: 1, q: 1}\nb: &b\n  q: 2\n  r: 2\na:\n  p: 0\n  <<: [*x, *b]\n  r: 3\n---\n<<: {a: 1}\n',
  'a: LIMIT ?, ?\nb: |\n  [? x], ?\nc: "a, ? b"\n',
  'a:\n  ? a long key\n    that is folded\n  : 1\n  ? "and one\n    in quotes"\n  : 2\n',
  'items:\n- &a\n  metadata: {name: a}\n- *a\n',
])('reads %j as the full reader does', (text) => expect(described(readQuickly(text))).toBe(described(readFully(text))));

test.each([
  'a: &x [*x]',
  'a: &x {b: &x 1}\nc: *x',
  'a: &x\n  |\n  text\nb: *x\n',
  'a: &x [{b: 1}]\n<<: *x',
  '&x a: 1',
  'a: &x 1\n*x : 2',
  '"<<": {a: 1}',
  '<<: {1: a}\n1: b',
  'a: 1\na: 2',
  'a: {{ b }}',
  'a: [b: {{ c }}]',
  '[a]: b',
  'null: 1',
  '1.50: a',
  'a: .inf',
  'a: !!binary YQ==',
  '--- a: b',
  '- - a\n  -\n- b',
  'a:\n  b: "c\n" d: e',
  'a: |\n  x',
])('leaves %j to the full reader', (text) => expect(readQuickly(text)).toBeUndefined());

test('never reads a text differently, even with a typo in it', () => {
  const written = fc.jsonValue().map((a) => stringify({ a, b: [[a]] }, { version: '1.1' }));
  const typo = fc.constantFrom(
    '',
    '\n',
    ' ',
    '\t',
    '"',
    "'",
    '- ',
    ': ',
    '{',
    '[',
    ' #',
    '|',
    '?',
    '*a1 ',
    '&a1 ',
    '<<: ',
  );
  fc.assert(
    fc.property(written, fc.nat(), typo, (clean, place, inserted) => {
      const at = place % clean.length;
      const text = clean.slice(0, at) + inserted + clean.slice(at);
      const quick = readQuickly(text);
      if (quick) expect(described(quick)).toBe(described(readFully(text)));
    }),
    { numRuns: 300, seed: 1 },
  );
});

test('a List may be past the limit on tokens, also with an alias and a Makefile, and its items know their lines', () => {
  const item = `- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: a\n  status: [${'1, '.repeat(1000)}]\n`;
  const end = 'kind: List\nversion: *v\nmake: |\n  all:\n  \t-rm a\n';
  const last = manifestsIn(`apiVersion: &v v1\nitems:\n${item.repeat(300)}${end}`)[299];
  expect([last?.line, last?.lineOf('/metadata/name')]).toEqual([1498, 1501]);
});
