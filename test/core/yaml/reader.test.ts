import { valueAt } from '../../../lib/core/manifest/json';
import { manifestsIn } from '../../../lib/core/yaml/manifests';
import { parseYamlDocuments, parseYamlValue, YamlError, YamlLimitError } from '../../../lib/core/yaml/reader';
import { GO_READS, GO_REFUSES } from './go-cases';

function failureOf(text: string): YamlError {
  try {
    parseYamlDocuments(text);
  } catch (error) {
    if (error instanceof YamlError) return error;
    throw error;
  }
  throw new Error('The text was accepted.');
}

// test/e2e/expand-differential.test.ts asks kubectl about these and more.
test.each([
  ['[yes, Off, y, yEs, ~, ""]', [true, false, true, 'yEs', null, '']],
  ['[0755, 0o17, 08, 0x1F, -0b11, 1_000, 1.10, .5, 1e3]', [493, 15, 8, 31, -3, 1000, 1.1, 0.5, 1000]],
  ['[2001-01-01, 12:30, 1.2.3, 1e999, "1", !!str 1, !own 1]', ['2001-01-01', '12:30', '1.2.3', '1e999', '1', '1', '1']],
  ['{on: 1, 0755: 2, 1.10: 3, 1000000.0: 4}', { true: 1, 493: 2, '1.1': 3, '1e+06': 4 }],
  ['a: 1\na: 2', { a: 2 }],
  [
    '- &a {x: 1, z: 1}\n- {x: 0, <<: [*a, {x: 2, w: 2}], z: 3}',
    [
      { x: 1, z: 1 },
      { x: 1, w: 2, z: 3 },
    ],
  ],
  ['a:\n  b: [\n  1,\n2]\n  c: "x\n  y"#z', { a: { b: [1, 2], c: 'x y' } }],
  ['a: |\r\n  x\r\n  y\r\n', { a: 'x\ny\n' }],
  ['a: |\n  x', { a: 'x' }],
  ['{\n\t"a": "\\U0001f600"\n}', { a: '😀' }],
  ['- \\ud83d\n- "\\\\ud83d" # "\\ud83d"\n- |-\n  "\\ud83d"', ['\\ud83d', '\\ud83d', '"\\ud83d"']],
  ['1\n---\n[', 1],
  ['{"a": 1}\n\t\n', { a: 1 }],
  ['{"a"\n  :1}', { a: 1 }],
  ['a: 1\n---\n\tb: 1', { a: 1 }],
  ['# nothing', null],
  ['', null],
])('reads %j as Go does', (text, value) => {
  expect(parseYamlValue(text)).toEqual(value);
});

test('only a manifest in JSON may write a character as two escapes', () => {
  const json = '{\n\t"a": "\\ud83d\\ude00"\n}';
  expect(parseYamlDocuments(json)[0]?.value).toEqual({ a: '😀' });
  expect(() => parseYamlValue(json)).toThrow('half a character');
  expect(failureOf(`---\n${json}`)).toMatchObject({ line: 3, message: expect.stringContaining('half a character') });
});

test('__proto__ is a key like any other', () => {
  expect(JSON.stringify(parseYamlValue('__proto__: {a: 1}'))).toBe('{"__proto__":{"a":1}}');
});

test('a file without a last line break reads like one with it', () => {
  expect(parseYamlDocuments('a: |\n  x')[0]?.value).toEqual({ a: 'x\n' });
});

test('documents and their fields know their lines', () => {
  const documents = parseYamlDocuments('# top\na: 1\n---\n--- # note\n\n\ufeffb/c:\n  - x\n  - d: 1\n    e: 2\n---\n');
  expect(documents.map(({ line }) => line)).toEqual([2, 6]);
  const pointers = ['', '/b~1c/0', '/b~1c/1/e', '/b~1c/1/missing/deep'];
  expect(pointers.map((pointer) => documents[1]?.lineOf(pointer))).toEqual([6, 7, 9, 8]);
});

test('lists are unpacked, and other documents are left out', () => {
  const text = `a: 1
---
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Secret}
  - apiVersion: v1
    kind: ConfigMapList
    items:
      - metadata:
          name: a
---
{apiVersion: example.com/v1, kind: AllowList}`;
  const found = manifestsIn(text).map(({ object, line, lineOf }) => [object.kind, line, lineOf('/metadata/name')]);
  expect(found).toEqual([
    ['Secret', 6, 6],
    ['ConfigMap', 10, 11],
    ['AllowList', 13, 13],
  ]);
});

test.each([
  'b: "hunter2\nc: 1\n',
  'b: [hunter2,\nc: 1\n',
  'b: hunter2: x',
  'b: *hunter2',
  'b: |hunter2',
  'b: "\\hunter2"',
  'b: !!int hunter2',
  'b: !hunter2!x y',
  'b: "x" hunter2',
  'b: {{ hunter2 }}',
  'b: &hunter2 [*hunter2]',
  'b: hunter2\0',
  'b: .inf',
  '] hunter2',
])('refuses %j by its line, without quoting it', (line) => {
  const failure = failureOf(`a: 1\n${line}`);
  expect(failure).not.toBeInstanceOf(YamlLimitError);
  expect(failure.line).toBe(2);
  expect(failure.message).not.toContain('unter2');
});

test.each([
  ['```yaml\na: 1\n```\n', 1, 'code fence'],
  ['a: 1\nb:\u00a02\nc: 3\n', 2, 'no-break space'],
  ['// note\n{"a": 1}\n', 1, 'starts with //'],
])('names what was copied along with %j', (text, line, cause) => {
  expect(failureOf(text)).toMatchObject({ line, message: expect.stringContaining(cause) });
});

// kubectl is asked about these too. The tag keeps the quick reader away.
describe.each(['', 'tag: !!str a\n'])('after %j', (start) => {
  test.each(GO_READS)('reads %j as Go does', (text, value) => {
    expect(valueAt(parseYamlValue(`${start}${text}\n`), 'a')).toEqual(value);
  });

  test.each(GO_REFUSES)('refuses %j as Go does', (text, cause) => {
    expect(failureOf(start + text).message).toContain(cause);
  });
});

describe('limits', () => {
  const chain = (length: number, link: (alias: string) => string) =>
    Array.from({ length }, (_, index) => `- &a${index + 1} ${link(`*a${index}`)}`).join('\n');

  test.each([
    ['an alias bomb', `- &a0 x\n${chain(30, (alias) => `[${alias}, ${alias}]`)}`, /Aliases repeat/],
    ['a long text, often repeated', `- &a ${'x'.repeat(1e6)}\n${'- *a\n'.repeat(200)}`, /Aliases repeat/],
    ['deep brackets', '['.repeat(100_000), /nested deeper/],
    ['deep blocks', '- '.repeat(100_000), /nested deeper/],
    ['depth made of aliases', `- &a0 x\n${chain(300, (alias) => `[${alias}]`)}`, /nested deeper/],
    ['a huge document', `&a [${'1,'.repeat(400_000)}]`, /1,000,000 tokens/],
  ])('%s is refused', (_name, text, message) => {
    const failure = failureOf(text);
    expect(failure).toBeInstanceOf(YamlLimitError);
    expect(failure.message).toMatch(message);
  });

  test('many keys and many uses of one anchor are not', () => {
    const keys = Array.from({ length: 20_000 }, (_, index) => `k${index}: *a`).join('\n');
    expect(Object.keys(parseYamlValue(`a: &a {b: 1}\n${keys}`) ?? {})).toHaveLength(20_001);
  });
});

test("the parser's debugging variables print nothing, and the environment is left as it was", () => {
  const { env } = process;
  const printers = [jest.spyOn(console, 'log'), jest.spyOn(console, 'dir')];
  Object.assign(env, { LOG_TOKENS: '1', LOG_STREAM: '1' });
  try {
    expect(parseYamlDocuments('a: 1\npassword: hunter2')[0]?.lineOf('/password')).toBe(2);
    expect(() => parseYamlValue('password: [hunter2')).toThrow(YamlError);
    expect(process.env).toBe(env);
    for (const printer of printers) expect(printer).not.toHaveBeenCalled();
  } finally {
    delete env.LOG_TOKENS;
    delete env.LOG_STREAM;
    jest.restoreAllMocks();
  }
});

test.each([
  ['a: 1\r---\rb: 2\r', 2],
  ['a: 1\r---\nb: 2\n', 2],
  ['a: 1\n--- # next\rb: 2\n', 2],
  ['---\ra: 1\r', 1],
])('refuses %j, where kubectl finds no separator', (text, line) => {
  expect(failureOf(text)).toMatchObject({ line, message: expect.stringContaining('CR alone') });
});

test.each(['\r\n', '\r\r\n'])('finds a separator in lines that end with %j', (end) => {
  expect(parseYamlDocuments(['a: 1', '---', 'b: 2', ''].join(end))).toHaveLength(2);
});

test('a limit is named before a tab, which is slow to look for', () => {
  expect(failureOf(`a: 1\n\t\nb: ${'['.repeat(1000)}`)).toBeInstanceOf(YamlLimitError);
});
