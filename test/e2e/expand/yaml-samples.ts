import { GO_READS, GO_REFUSES } from '../../core/yaml/go-cases';

const SCALARS =
  `y Y yes YES yEs n No on oN OFF true True tRue ~ null Null nULL 0 00 0755 0o17 0O17 08 09.5 -0755 +12 0x1F 0X1f -0x1F 0xG
  0b101 -0b11 0b2 1_000 1__0 _1 1_ 0_7 1.10 1. .5 -.5 +.5 ._5 .5_0 .5_ 1e3 1E-3 1e 1.e2 .e2 1e999 1_0.5 0x1p4 1.2.3 12:30 1:2:3.5
  2001-01-01 2001-01-01T10:00:00Z 9007199254740991 18446744073709551616 0x1FFFFFFFFFFFFFFFFF 1234567.5 0.00001 100000.0 1000000.0
  3.14159265358979 .nAn . + = -a 1,000 0e0 123e4567 12345e6`.split(/\s+/);

/** The rest of a manifest, for kubectl and our reader to agree on. */
export const YAML_SAMPLES = [
  ...[...GO_READS, ...GO_REFUSES].map(([text]) => text),
  `a:\n${SCALARS.map((text) => `- ${text}`).join('\n')}`,
  `a:\n${SCALARS.filter((text) => !/^(~|null|Null)$/.test(text))
    .map((text) => `- ${text}: 1`)
    .join('\n')}`,
  'a: [!!str 1, !!int "2", !!float 3, !!bool "yes", !!null "", !own 4, !own [1], !own {a: 1}, !!binary aGk=, !!timestamp 2001-01-01]',
  'a: !!int x',
  'a: !!set {b, c}\nd: !!omap [e: 1]',
  'a: .inf',
  '.inf: 1\n.nan: 2',
  '~: 1',
  'a: {{ b }}',
  'a: 1\na: {b: 2}\na: {c: 3}',
  'a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\nc: {x: 0, <<: [*a, *b], z: 3}\nd: {"<<": *a}\ne: {<<: {f: 1}}',
  'a: &a [{x: 1}]\nb: {<<: *a}',
  'a: {<<: 1}',
  'a: <<',
  'a: &a {b: *a}',
  'a: *b',
  'a: &a 1\nb: &a 2\nc: *a\n&k key: 1\nd: *k\n*a : 3',
  '__proto__: {a: 1}\nconstructor: 2',
  'a: |+\r\n  x\r\n\r\nb: >-\r\n  x\r\n  y\r\n\r\n   z\r\nc: "x\r\n  y"',
  'a: |2\n    x\n  y\nb: |\n\nc: >\n  # no comment\n  \tx',
  "a: \"\\x41\\u00e9\\N\\_\\e\\0\\ \"\nb: 'it''s'",
  'a: "\\d"',
  'a: "x"#comment\nb: [1]#comment\nc: x#text',
  'a:\n  b: [\n  1,\n2\n]\n  c: 3',
  'a:\n  b: {\n  "c": 1\n  }\n  d: [\n    1\n  ]',
  'a:\n  b: "x\n  y\nz"\n  c: \'x\n\n y\'\n  d: 1',
  'a:\n  - "x\n  y"\n  - [x\n  y, "z\n w"]\n  - plain\n    more',
  'a: [1,\nb: 2',
  'a: "x\nb: 2',
  'a: b: c',
  'a:\n\tb: 1',
  'a:\tb\nc: d\t# comment',
  'a: @b',
  'a: [b: 1, c, {d}, "e":f, http://x:1/y]',
  'a:\n  - 1\n - 2',
  '? a\n: 1\n? b',
  'a: \u0007',
  'a: "\\ud83d\\ude00"',
  'a: \\ud83d\nb: "\\\\ud83d"',
];
