// A tool says "found character that cannot start any token", where we can name the line and its tab or code fence.
import { posix } from 'node:path';
import { parseJson } from '../../core/manifest/json';
import { slipIn } from '../../core/manifest/json-slips';
import { parseYamlDocuments, YamlError } from '../../core/yaml/reader';
import type { Place } from '../../model/render/paths';
import { failure, RenderFailure } from '../../model/sources/errors';
import type { Stage } from './stage';

const OF_YAML = /error converting YAML to JSON|MalformedYAMLError|unable to parse SM or JSON patch/;
/** About what a template has made, and not about any file of its name. */
const OF_TEMPLATE = /YAML parse error on /;
const OF_SCHEMA = /of the schema\(s\)/;

/** Gives a fix to the complaint of Helm or Kustomize about the syntax of a file. Any other error stays as it is. */
export function withSyntaxFault(error: unknown, ...stages: readonly Stage[]): unknown {
  if (!(error instanceof RenderFailure) || OF_TEMPLATE.test(error.message)) return error;
  const { field, message } = error;
  const words = new Set(message.split(/[\s/:'"]+/));
  const [fix] = stages
    .flatMap(({ files }) => [...files.values()])
    .filter((file) => typeof file === 'object')
    .flatMap((file) => {
      const name = posix.basename(file.path);
      if (name === 'values.schema.json') return OF_SCHEMA.test(message) ? jsonFaultIn(file) : [];
      return OF_YAML.test(message) && words.has(name) ? yamlFaultIn(file) : [];
    });
  return fix === undefined ? error : failure(field, message, fix);
}

function yamlFaultIn({ checkout, path }: Place): string[] {
  try {
    // The first call minds the encoding, and the second the later documents.
    checkout.readYaml(path);
    parseYamlDocuments(checkout.read(path));
    return [];
  } catch (error) {
    if (error instanceof YamlError) return [`${path}:${error.line}: ${error.message}`];
    throw error;
  }
}

function jsonFaultIn({ checkout, path }: Place): string[] {
  const text = checkout.read(path);
  return parseJson(text) === undefined ? [`Mend ${path}. It is not JSON${slipIn(text)}.`] : [];
}
