import { DEFAULT_NAMESPACE, HUB, SECRET_TYPE, secretField } from '../../core/manifest/argocd';
import { type Json, type JsonMap, mapAt, textAt, valueAt } from '../../core/manifest/json';
import { describeOrigin, type Resource } from '../../core/manifest/resource';
import { holdsPlaceholder } from './placeholders';

/** A cluster Secret, as far as it can be known. */
export interface ClusterSecret {
  /** Names it in messages. */
  readonly description: string;
  readonly namespace?: string;
  /** It lies outside the namespace in which the set's Argo CD appears to run. */
  readonly isElsewhere?: boolean;
  /** Undefined for a cluster that is declared only by name. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  /** The key of an annotation whose value is encrypted, or comes from a secret store. */
  readonly hiddenAnnotation?: string;
  /** Undefined if they are encrypted, or come from a secret store. */
  readonly fields?: { readonly name: string; readonly server: string; readonly project: string };
}

/** Where the kinds that an operator turns into a Secret keep that Secret's metadata and plain data. */
const SECRET_TEMPLATES = new Map([
  ['SealedSecret.bitnami.com', ['spec', 'template']],
  ['ExternalSecret.external-secrets.io', ['spec', 'target', 'template']],
]);

const ENCRYPTED = /^ENC\[/;
/** In a Secret that was read from a cluster, this repeats the credentials. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The cluster Secrets that the hub will have: plain ones, those that operators make, and those declared elsewhere. */
export function clusterSecretsIn(resources: readonly Resource[], externalNames: readonly string[]): ClusterSecret[] {
  const secrets = resources.map(clusterSecretOf).filter((secret) => secret !== undefined);
  const known = new Set([HUB, ...secrets.map(({ fields }) => fields?.name)]);
  const external = externalNames.filter((name) => !known.has(name));
  return [...secrets, ...external.map((name) => ({ description: `Cluster "${name}"`, annotations: {} }))];
}

/** Argo CD reads only the Secrets of its own namespace. A set that lies in any other says nothing of which that is. */
export function clusterSecretsFor(set: Resource, secrets: readonly ClusterSecret[]): readonly ClusterSecret[] {
  const own = set.ref.namespace ?? set.folder.namespace;
  if (!own || (own !== DEFAULT_NAMESPACE && !secrets.some(({ namespace }) => namespace === own))) return secrets;
  return secrets.map((each) => (each.namespace && each.namespace !== own ? { ...each, isElsewhere: true } : each));
}

/** Undefined for an object that gives the hub no cluster Secret. */
export function clusterSecretOf({ object, groupKind, ref, origin, folder }: Resource): ClusterSecret | undefined {
  const templatePath = SECRET_TEMPLATES.get(groupKind);
  if ((groupKind !== 'Secret' && !templatePath) || folder.cluster !== HUB) return undefined;
  const template = templatePath && valueAt(object, ...templatePath);
  // Without a template, External Secrets copies the metadata of its own object.
  const metadata = valueAt(template ?? (groupKind.startsWith('Sealed') ? null : object), 'metadata');
  const labels = textsAt(metadata, 'labels');
  const type = labels[SECRET_TYPE] ?? '';
  if (type !== 'cluster' && !ENCRYPTED.test(type)) return undefined;

  const annotations = textsAt(metadata, 'annotations');
  if (LAST_APPLIED in annotations) annotations[LAST_APPLIED] = '***';
  const isOpaque = (text: string): boolean => ENCRYPTED.test(text) || text.includes('{{');
  // Unlike a label or an address, the annotation of a plain Secret may really hold braces.
  const isHidden = (text: string): boolean => (templatePath ? isOpaque(text) : ENCRYPTED.test(text));
  const fields = templatePath ? templateFields(object, template) : secretFields(object);
  const readable = fields && !holdsPlaceholder(fields.name) && !Object.values(fields).some(isOpaque);
  return {
    description: `${ref.kind} ${ref.name} (${describeOrigin(origin)})`,
    namespace: ref.namespace,
    labels: Object.values(labels).some(isOpaque) ? undefined : labels,
    annotations,
    hiddenAnnotation: Object.entries(annotations).find(([, text]) => isHidden(text))?.[0],
    fields: readable ? fields : undefined,
  };
}

function secretFields(secret: JsonMap): ClusterSecret['fields'] {
  const field = (key: string): string => {
    // SOPS and the Vault plugin put their markers into `data` without encoding them.
    const raw = textAt(secret, 'data', key) ?? '';
    return ENCRYPTED.test(raw) || holdsPlaceholder(raw) ? 'ENC[]' : (secretField(secret, key) ?? '');
  };
  return { name: field('name'), server: field('server'), project: field('project') };
}

function templateFields(object: JsonMap, template: Json | undefined): ClusterSecret['fields'] {
  const { name, server, project = '' } = textsAt(template, 'data');
  const sealed = ['name', 'server', 'project'].some((key) => valueAt(object, 'spec', 'encryptedData', key));
  return name === undefined || server === undefined || sealed ? undefined : { name, server, project };
}

function textsAt(root: Json | undefined, key: string): Record<string, string> {
  const entries = Object.entries(mapAt(root, key));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}
