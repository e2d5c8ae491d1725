// Finds the secrets of a manifest, or of Helm values.
import { SECRET_TYPE } from '../manifest/argocd';
import { isMap, type Json, type JsonMap, mapAt, type Path, textAt, textsIn } from '../manifest/json';
import type * as Documents from './document';
import { encodedSpans, KnownValues } from './known-values';
import { Memo } from './memo';
import { hasSuspectWord, isSecretUnder, type Suspicion, suspicionOf } from './names';
import { MASK, type Span, withoutSpans } from './spans';
import { formSpans, textSpans } from './text';
import { decodedText, isPlaceholder } from './values';

/** A value that must not be shown. */
export interface FoundSecret {
  readonly path: Path;
  readonly value: string | number;
  /** `data` is a Secret's, and `copy` an annotation that repeats the object. `suspected` is a guess from a name or a form. */
  readonly kind: 'data' | 'copy' | 'suspected';
  /** What may be shown: `***`, or the text with `***` in it. */
  readonly masked: string;
  /** What `***` stands for, decoded. */
  readonly hidden: readonly string[];
}

/** The keys of Argo CD's cluster and repository Secrets that hold no credential. */
export const PUBLIC_KEYS: ReadonlySet<string> = new Set([
  ...['name', 'server', 'url', 'type', 'project', 'namespaces', 'clusterResources', 'shard'],
  ...['enableOCI', 'enableLfs', 'insecure', 'forceHttpBasicAuth', 'proxy', 'noProxy'],
]);

/** The annotations in which kubectl, RKE2 and kapp keep a copy of the object. */
const COPIES = new Set([
  'kubectl.kubernetes.io/last-applied-configuration',
  'objectset.rio.cattle.io/applied',
  'kapp.k14s.io/original',
]);
/** Below a field such as `secrets`, these point at a secret or configure one. */
const POINTS_AT_SECRET =
  /^(?:name|namespace|key|property|path|file|kind|type|mode|version|apiVersion|provider|items|labels|annotations|algorithm|encoding|size|audiences?|issuer|scopes?|repository|tag|image|resources|existing\w*|secretName|\w+(?:Ref|Path|Mode|Policy|From|Selector))$/;
/** The fields that give the name of the `value` beside them: a variable, a parameter, a header, a JSON patch. */
const NAME_FIELDS = ['name', 'key', 'Name', 'Key', 'ParameterKey', 'variable', 'env', 'header', 'path'];
const VALUE_FIELD = /^(?:value|string|array|Value|ParameterValue|val|default|content)(?: \d+)?$/;
const SCHEMA_VALUE = /^(?:default|examples?|const|enum)$/;
const BY_STRENGTH: readonly Suspicion[] = ['secret', 'probable', 'possible', 'ambiguous', 'public'];

/** The values that are secret or look it. References and placeholders are neither. */
export function secretsIn(value: Json): FoundSecret[] {
  return new Search().secretsIn(value);
}

/** Remembers each text that it has read, since a fleet repeats most of them. */
export class Search {
  private readonly texts = new Memo<readonly Span[]>();

  secretsIn(value: Json): FoundSecret[] {
    const found: FoundSecret[] = [];
    this.visit(value, [], 'ordinary', found);
    return found;
  }

  spansIn(text: string): readonly Span[] {
    let spans = this.texts.get(text);
    if (!spans) {
      const encoded = encodedSpans(text, (decoded) => this.spansIn(decoded).length > 0);
      this.texts.set(text, (spans = [...textSpans(text), ...this.documentSpans(text), ...encoded]));
    }
    return spans;
  }

  /** @param path Changes as the search goes on, which spares a list for each value. */
  private visit(value: Json, path: Path[number][], suspicion: Suspicion, found: FoundSecret[]): void {
    if (Array.isArray(value)) {
      value.forEach((item, index) => {
        path.push(index);
        this.visit(item, path, suspicionOfArgument(value, index) ?? suspicion, found);
        path.pop();
      });
    } else if (isMap(value)) {
      if (value.kind === 'Secret' && (value.data ?? value.stringData)) this.visitSecret(value, path, found);
      else this.visitMap(value, path, suspicion, found);
    } else if (typeof value === 'string' || typeof value === 'number') {
      const text = String(value);
      const spans: readonly Span[] = isSecretUnder(suspicion, text) ? [[0, text.length]] : this.spansIn(text);
      if (spans.length === 0) return;
      const hidden = spans.map((span) => text.slice(...span));
      found.push({ path: [...path], value, kind: 'suspected', masked: withoutSpans(text, spans), hidden });
    }
  }

  private visitMap(map: JsonMap, path: Path[number][], outer: Suspicion, found: FoundSecret[]): void {
    for (const [key, value] of Object.entries(map)) {
      const isGenerated = key === 'literals' && path.at(-2) === 'secretGenerator';
      path.push(key);
      if (COPIES.has(key) && typeof value === 'string') {
        found.push({ path: [...path], value, kind: 'copy', masked: MASK, hidden: [] });
      } else if (key === 'openAPIV3Schema') {
        this.visitSchema(value, path, found);
      } else {
        this.visit(value, path, isGenerated ? 'secret' : suspicionIn(map, key, outer), found);
      }
      path.pop();
    }
  }

  /** A schema names and describes secret fields, but holds a value only as a default or an example. */
  private visitSchema(value: Json, path: Path[number][], found: FoundSecret[]): void {
    if (typeof value === 'string') {
      const spans = formSpans(value);
      const hidden = spans.map((span) => value.slice(...span));
      if (hidden.length > 0)
        found.push({ path: [...path], value, kind: 'suspected', masked: withoutSpans(value, spans), hidden });
    } else if (typeof value === 'object') {
      const field = String(path.at(-1));
      for (const [key, child] of Object.entries(value ?? {})) {
        path.push(Array.isArray(value) ? +key : key);
        if (field !== 'properties' && SCHEMA_VALUE.test(key)) this.visit(child, path, suspicionOf(field), found);
        else this.visitSchema(child, path, found);
        path.pop();
      }
    }
  }

  private visitSecret(secret: JsonMap, path: Path[number][], found: FoundSecret[]): void {
    const { data = null, stringData = null, ...rest } = secret;
    const configuresArgoCd = textAt(rest, 'metadata', 'labels', SECRET_TYPE) !== undefined;
    const secrets: FoundSecret[] = [];
    const add = (value: Json, at: Path): void => {
      if (typeof value === 'object') {
        for (const [key, child] of Object.entries(value ?? {})) add(child, [...at, Array.isArray(value) ? +key : key]);
      } else if (typeof value !== 'boolean' && !isPlaceholder(String(value))) {
        const text = (at[0] === 'data' ? decodedText(String(value)) : undefined) ?? String(value);
        if (configuresArgoCd && PUBLIC_KEYS.has(String(at[1])) && this.spansIn(text).length === 0) return;
        secrets.push({ path: [...path, ...at], value, kind: 'data', masked: MASK, hidden: [text] });
      }
    };
    add(data, ['data']);
    add(stringData, ['stringData']);
    this.visitMap(rest, path, 'ordinary', found);

    const own = secrets.flatMap(({ hidden }) => hidden).filter(({ length }) => length >= 4);
    let known: KnownValues | undefined;
    for (const { value, path: at } of textsIn(mapAt(rest, 'metadata', 'annotations'), ['metadata', 'annotations'])) {
      if (COPIES.has(String(at.at(-1))) || (known ??= new KnownValues(own)).spansIn(value).length === 0) continue;
      found.push({ path: [...path, ...at], value, kind: 'copy', masked: MASK, hidden: [] });
    }
    for (const each of secrets) found.push(each);
  }

  /** What only the structure of YAML or JSON in a text shows, such as the values below `secrets`. */
  private documentSpans(text: string): Span[] {
    if (!/^\s*[{[]|\n|: [{[]/.test(text) || !hasSuspectWord(text)) return [];
    // A text that reads as a document that holds the same text would never end.
    this.texts.set(text, []);
    // Synthesis seldom reads YAML, so the parser loads on first use.
    // eslint-disable-next-line @typescript-eslint/no-require-imports, @typescript-eslint/no-unsafe-assignment
    const { readDocument, readJson }: typeof Documents = require('./document');
    // A dashboard is large and seldom holds a secret, and most of the work is to find the places.
    const json = readJson(text);
    if (json !== undefined && this.secretsIn(json).length === 0) return [];
    const document = readDocument(text);
    // What cannot be searched may hold a secret anywhere.
    if (!document) return [[0, text.length]];
    return this.secretsIn(document.value).flatMap(({ path, masked, hidden }): Span[] => {
      const span = document.spanAt(path);
      if (!span) return [];
      const source = text.slice(...span);
      const parts = masked === MASK ? [] : new KnownValues(hidden).spansIn(source);
      const found = new Set(parts.map((part) => source.slice(...part)));
      // Folding, indentation or escapes may have changed how a part is written.
      if (parts.length === 0 || !hidden.every((part) => found.has(part))) return [span];
      return parts.map(([start, end]) => [span[0] + start, span[0] + end]);
    });
  }
}

function suspicionIn(map: JsonMap, key: string, outer: Suspicion): Suspicion {
  // An ExternalSecret's `secretKey`, or one beside the name of a Secret, is the name of a key.
  if (key === 'secretKey' && ('remoteRef' in map || 'secretName' in map)) return 'ambiguous';
  // Below `auth`, a map of users gives each one's password.
  if (key === 'users' && outer === 'possible' && isMapOfScalars(map[key])) return 'probable';
  const own = VALUE_FIELD.test(key) ? suspicionOfPair(map) : suspicionOf(key);
  if (own === 'secret' || (outer !== 'secret' && outer !== 'probable')) {
    return own === 'ordinary' && outer === 'public' && key !== 'value' && typeof map[key] !== 'object' ? outer : own;
  }
  if (!POINTS_AT_SECRET.test(key)) return 'probable';
  return key === 'key' && !('name' in map || 'path' in map || 'value' in map)
    ? 'possible'
    : own === 'ordinary'
      ? 'ambiguous'
      : own;
}

function isMapOfScalars(value: Json | undefined): boolean {
  return isMap(value) && Object.values(value).every((each) => each === null || typeof each !== 'object');
}

function suspicionOfPair(map: JsonMap): Suspicion {
  const all = NAME_FIELDS.flatMap((field) => textAt(map, field) ?? []).map((name) =>
    /^\/(?:stringData|data)\//.test(name) && 'op' in map ? 'possible' : suspicionOf(name),
  );
  const named = textAt(map, 'path')?.split('/').at(-1);
  if (named) all.push(suspicionOf(named));
  return BY_STRENGTH.find((suspicion) => all.includes(suspicion)) ?? 'ordinary';
}

/** In a list of arguments, a flag names the item after it. */
function suspicionOfArgument(list: readonly Json[], index: number): Suspicion | undefined {
  const [program, previous, item] = [textAt(list[0]) ?? '', list[index - 1], list[index]];
  if (/^(?:mysql|mariadb)/.test(program) && typeof item === 'string' && /^-p./.test(item)) return 'secret';
  if (previous === '-a' && program.endsWith('-cli')) return 'secret';
  if (typeof previous !== 'string' || !/^--?[\w.-]+$/.test(previous)) return undefined;
  if (typeof item === 'string' && /^--(?:[a-z][a-z\d.-]*)?(?:=|$)/.test(item)) return undefined;
  if (/^(?:-u|--user)$/.test(previous)) return typeof item === 'string' && /\D:/.test(item) ? 'secret' : undefined;
  const suspicion = /^-[apPw]$/.test(previous) ? 'ambiguous' : suspicionOf(previous);
  return suspicion === 'ordinary' ? undefined : suspicion;
}
