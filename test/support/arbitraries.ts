import fc from 'fast-check';

/** Strings that some YAML reader takes for something else, or cannot read bare. */
export const TRICKY_TEXTS = [
  ...['', ' ', 'null', '~', 'Null', 'yes', 'No', 'y', 'N', 'on', 'OFF', 'true', '<<', '=', '__proto__', 'constructor'],
  ...[
    '0o17',
    '0X1F',
    '0B11',
    '+_1',
    '0_x1',
    '0755',
    '1.10',
    '1e3',
    'e0',
    '1_000',
    '12:30',
    '.inf',
    '-.5',
    '.NaN',
    '2001-01-01',
  ],
  ...[
    'a: b',
    'a:',
    'a #b',
    '- a',
    '? a',
    '*a',
    '&a',
    '!a',
    '|',
    '>',
    '%a',
    '@a',
    '`a',
    '{a}',
    '[a]',
    '"',
    "'",
    '\\',
    '---',
    '...',
  ],
  ...[
    '\n',
    '\n\n',
    'a\n',
    'a\n\n',
    '\na',
    ' a\nb',
    '\ta\nb',
    'a\n\tb',
    'a \nb ',
    'a\n ',
    'a\n \n',
    'a\r\nb',
    'a\n---\nb',
    '\n#a\n',
  ],
  ...[
    '\0',
    '\x1b',
    '\x7f',
    '\x85',
    'a\n\x85',
    '\xa0',
    '\u2028',
    '\u2029',
    '\ufeff',
    '\ufffe',
    '\uffff',
    'é',
    '日本',
    '🚀',
    'a\n🚀',
  ],
  ...['+argocd:skip-file-rendering', 'a\n# +argocd:skip-file-rendering\n', 'k'.repeat(1100), '語'.repeat(400)],
];

const fragment = fc.oneof(
  fc.constantFrom(...TRICKY_TEXTS),
  fc.string({ unit: 'binary', maxLength: 4 }),
  fc.string({ maxLength: 6 }),
);
const text = fc.oneof(
  fragment,
  fc.array(fragment, { maxLength: 4 }).map((parts) => parts.join('')),
);
const number = fc
  .oneof(fc.maxSafeInteger(), fc.double({ noNaN: true, noDefaultInfinity: true }))
  .map((value) => value + 0);

const { map } = fc.letrec<{ value: unknown; map: Record<string, unknown> }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    text,
    number,
    fc.boolean(),
    fc.constant(null),
    fc.array(tie('value'), { maxLength: 4 }),
    tie('map'),
  ),
  map: fc.array(fc.tuple(text, tie('value')), { maxLength: 5 }).map((entries) => Object.fromEntries(entries)),
}));

/** Any JSON map, with a bias towards what trips YAML. */
export const jsonMap = map;
