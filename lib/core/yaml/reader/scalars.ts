// How go-yaml v2, which kubectl, Helm and Argo CD use, types a scalar. It is neither YAML 1.1 nor 1.2.

export type YamlScalar = null | boolean | number | string;

const words = (value: YamlScalar, spellings: string): [string, YamlScalar][] =>
  spellings.split(' ').map((word) => [word, value]);

const WORDS = new Map([
  ...words(true, 'y Y yes Yes YES on On ON true True TRUE'),
  ...words(false, 'n N no No NO off Off OFF false False FALSE'),
  ...words(null, ' ~ null Null NULL'),
  ...words(NaN, '.nan .NaN .NAN'),
  ...words(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...words(-Infinity, '-.inf -.Inf -.INF'),
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;

/** Inside brackets, Go takes these for syntax. */
export const NOT_BARE_IN_BRACKETS = /^:|\?/;

/** The value of an unquoted scalar. */
export function plainScalar(text: string): YamlScalar {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+\d]/.test(text) && !FRACTION.test(text)) return text;
  const digits = text.replaceAll('_', '');
  const value = integerOf(digits) ?? (FLOAT.test(digits) ? Number(digits) : NaN);
  return Number.isFinite(value) ? value : text;
}

function integerOf(digits: string): number | undefined {
  const [, sign, body] = INTEGER.exec(digits) ?? [];
  if (body === undefined) return undefined;
  const size = Number(body.replace(/^0(?=\d)/, '0o'));
  if (size > 2 ** 64) return undefined;
  return sign === '-' ? 0 - size : size;
}

/** The value of a scalar with a tag such as `!!str`, or undefined if the text is not of that type. */
export function taggedScalar(text: string, tag: string): YamlScalar | undefined {
  const value = plainScalar(text);
  switch (tag.replace('tag:yaml.org,2002:', '!!')) {
    case '!!binary':
      return Buffer.from(text, 'base64').toString();
    case '!!bool':
      return typeof value === 'boolean' ? value : undefined;
    case '!!float':
      return typeof value === 'number' ? value : undefined;
    case '!!int':
      return Number.isInteger(value) ? value : undefined;
    case '!!null':
      return value === null ? null : undefined;
    default:
      return text;
  }
}

/** The JSON key for a YAML key that was written as `source`. Go prints a float key with 32 bits of precision. */
export function keyText(key: boolean | number | string, source: string): string {
  if (typeof key !== 'number') return String(key);
  const whole = source.replaceAll('_', '');
  if (INTEGER.test(whole) && key < 2 ** 63) return /^-?[1-9]\d*$/.test(whole) ? whole : String(key);
  if (!Number.isFinite(key)) return Number.isNaN(key) ? '.nan' : key > 0 ? '.inf' : '-.inf';
  let digits = 0;
  while (digits < 8 && Math.fround(Number(key.toExponential(digits))) !== Math.fround(key)) digits++;
  const short = Math.fround(key).toExponential(digits);
  const exponent = Number(short.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? short.replace(/e([-+])(\d)$/, 'e$10$2') : String(Number(short));
}
