// From a tool's output, or a file's text, to the objects that the repo server returns.
import { isMap, type Json, type JsonMap, mapAt, textAt } from '../../core/manifest/json';
import { parseYamlDocuments, type YamlDocument, YamlError, YamlLimitError } from '../../core/yaml/reader';
import { RenderFailure, Unresolved } from '../sources/errors';

export interface RenderedObject extends Partial<Pick<YamlDocument, 'line' | 'lineOf' | 'rounded'>> {
  readonly object: JsonMap;
  /** The file of the checkout that holds it, or that is its template. */
  readonly file?: string;
  /** As in Helm's `# Source:` comment. */
  readonly template?: string;
}

/** The documents of a text up to the first that is no object, and why that one is none. */
export interface Decoded {
  readonly documents: readonly (YamlDocument & { readonly value: JsonMap })[];
  readonly fault?: string;
}

const SEPARATOR = /(?<=\n)(?=---[ \t]*(?:#.*)?\r*(?:\n|$))/;
const SOURCE_COMMENT = /^---\r?\n# Source: (.+)/;

/** Kubernetes cuts a text at its separators before it parses, so a fault spares the documents above it. */
export function decode(text: string): Decoded {
  const documents: Decoded['documents'][number][] = [];
  let above = 0;
  for (const part of text.split(SEPARATOR)) {
    const offset = above;
    above += part.split('\n').length - 1;
    try {
      for (const { value, line, lineOf, rounded } of parseYamlDocuments(part)) {
        if (!isObject(value)) return { documents, fault: `line ${offset + line}: ${faultOf(value)}` };
        documents.push({ value, rounded, line: offset + line, lineOf: (pointer) => offset + lineOf(pointer) });
      }
    } catch (error) {
      if (error instanceof YamlLimitError) throw new Unresolved(error.message);
      if (!(error instanceof YamlError)) throw error;
      return { documents, fault: `line ${offset + error.line}: ${error.message}` };
    }
  }
  return { documents };
}

/**
 * The objects in what Helm or Kustomize has printed.
 * @param decodePart Does as `decode`, and may remember.
 */
export function objectsInOutput(output: string, decodePart: typeof decode): RenderedObject[] {
  let template: string | undefined;
  return output.split(SEPARATOR).flatMap((part) => {
    template = SOURCE_COMMENT.exec(part)?.[1] ?? template;
    const { documents, fault } = decodePart(part);
    if (fault === undefined)
      return documents.flatMap(({ value, rounded }) => unpacked({ object: value, template, rounded }));
    throw new RenderFailure(`failed to unmarshal manifest: in a document of ${template ?? 'the output'}, ${fault}`);
  });
}

export function isObject(value: Json | undefined): value is JsonMap {
  return isMap(value) && Boolean(textAt(value, 'kind'));
}

export function holdsObject(document: YamlDocument): document is Decoded['documents'][number] {
  return isObject(document.value);
}

export function faultOf(value: Json | undefined): string {
  return isMap(value) ? "Object 'Kind' is missing" : 'the document is not an object';
}

/** Whatever has a list of `items` is a List, and is unpacked one level. */
export function unpacked(rendered: RenderedObject): RenderedObject[] {
  const { object, lineOf } = rendered;
  const { items, apiVersion = '' } = object;
  if (items === null && !('spec' in object) && !('status' in object)) return [];
  if (!Array.isArray(items)) return [rendered];
  return items.map((item, index) => {
    if (!isMap(item)) throw new RenderFailure('items member is not an object');
    const lineInItem = lineOf && ((pointer: string): number => lineOf(`/items/${index}${pointer}`));
    const type = item.kind || item.apiVersion ? {} : { apiVersion, kind: textAt(object, 'kind')?.replace(/List$/, '') };
    return { ...rendered, object: Object.assign({}, item, type), line: lineInItem?.(''), lineOf: lineInItem };
  });
}

/** Argo CD reads the annotations as text, to add the one that tracks the object. */
export function requireTextAnnotations({ object }: RenderedObject): void {
  const annotations = Object.entries(mapAt(object, 'metadata', 'annotations'));
  const [key, value] = annotations.find(([, each]) => typeof each !== 'string') ?? [];
  if (key === undefined || object.kind === 'CustomResourceDefinition') return;
  const name = `${textAt(object, 'kind') ?? ''} ${textAt(object, 'metadata', 'name') ?? ''}`;
  throw Object.assign(
    new RenderFailure(`failed to set app instance tracking info on ${name}: the annotation ${key} is not a string`),
    { fix: value === null ? 'Give it a value, or "" for none.' : 'Quote its value.' },
  );
}
