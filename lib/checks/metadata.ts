import type { Problem } from '../manifest/finding';
import { describeType, isMap, type JsonMap, mapAt, type Path, valueAt } from '../manifest/json';
import {
  DNS_LABEL,
  DNS_SUBDOMAIN,
  LABEL_VALUE_FORMAT,
  type NameFormat,
  PATH_SEGMENT,
  QUALIFIED_NAME,
} from '../manifest/names';
import { didYouMean, quote } from '../manifest/suggest';

const FIELDS = [
  ...['name', 'generateName', 'namespace', 'labels', 'annotations', 'finalizers', 'ownerReferences'],
  ...['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'deletionTimestamp'],
  ...['deletionGracePeriodSeconds', 'managedFields', 'selfLink'],
];

// The built-in kinds that are known to take more than a DNS subdomain, and those of aggregated APIs that are likely to.
const FREE_NAMES =
  /\.(rbac\.authorization|certificates|apiregistration)\.k8s\.io$|\.openshift\.io$|^(CSIDriver|Event|IPAddress|PodDisruptionBudget)\b/;

function nameFormatOf(groupKind: string): NameFormat {
  if (groupKind === 'Namespace' || groupKind === 'Service') return DNS_LABEL;
  return FREE_NAMES.test(groupKind) ? PATH_SEGMENT : DNS_SUBDOMAIN;
}

/** What the API server refuses in any object's metadata. */
export function metadataProblems(groupKind: string, object: JsonMap): Problem[] {
  const problems: Problem[] = [];
  const metadata = mapAt(object, 'metadata');

  function expectText(path: Path, value: unknown, what: string, format?: NameFormat): void {
    if (typeof value !== 'string') {
      problems.push({ path, message: `The ${what} is ${describeType(value)}.`, fix: 'Give a string.' });
    } else if (format && !format.accepts(value)) {
      problems.push({ path, message: `${quote(value)} is not a valid ${what}.`, fix: `Use ${format.description}.` });
    }
  }

  for (const key of ['apiVersion', 'kind']) expectText([key], object[key] || undefined, key);
  if (metadata.name !== undefined || !metadata.generateName) {
    expectText(['metadata', 'name'], metadata.name, 'name', nameFormatOf(groupKind));
  }
  if (metadata.namespace) expectText(['metadata', 'namespace'], metadata.namespace, 'namespace', DNS_LABEL);

  for (const [key, value] of Object.entries(mapAt(metadata, 'labels'))) {
    expectText(['metadata', 'labels', key], key, 'label key', QUALIFIED_NAME);
    expectText(['metadata', 'labels', key], value, 'label value', LABEL_VALUE_FORMAT);
  }
  for (const [key, value] of Object.entries(mapAt(metadata, 'annotations'))) {
    expectText(['metadata', 'annotations', key], key.toLowerCase(), 'annotation key', QUALIFIED_NAME);
    expectText(['metadata', 'annotations', key], value, 'annotation');
  }

  for (const [key, value] of Object.entries(metadata)) {
    const path = ['metadata', key];
    if (!FIELDS.includes(key)) {
      problems.push({ path, message: `There is no field ${quote(key)}.`, fix: didYouMean(key, FIELDS, 'Remove it.') });
    } else if (value !== null && (key === 'labels' || key === 'annotations') && !isMap(value)) {
      problems.push({ path, message: `Expected a map, but this is ${describeType(value)}.`, fix: 'Give a map.' });
    }
  }

  const finalizers = valueAt(metadata, 'finalizers') ?? [];
  if (!Array.isArray(finalizers) || finalizers.some((finalizer) => typeof finalizer !== 'string')) {
    problems.push({ path: ['metadata', 'finalizers'], message: 'This is not a list of strings.', fix: 'Give one.' });
  }
  return problems;
}
