// The Secrets in an output that tell Argo CD of a cluster or a repository.
import { basename, dirname } from 'node:path';
import {
  annotationOf,
  DEFAULT_NAMESPACE,
  HUB,
  SECRET_TYPE,
  secretField,
  splitList,
  SYNC_OPTIONS,
} from '../../../core/manifest/argocd';
import { type JsonMap, listAt, mapAt, textAt } from '../../../core/manifest/json';
import { didYouMean, quote } from '../../../core/manifest/suggest';
import { placeholderIn } from '../../../core/secrets/placeholder';
import type { ObjectAddress } from '../../../io/kube/kubectl';
import type { OutputDocument } from '../output';

const SECRET_TYPES = { cluster: ['cluster'], repository: ['repository', 'repo-creds'] };
type Subject = keyof typeof SECRET_TYPES;

export interface DeclaredSecret {
  readonly subject: Subject;
  /** The cluster's or the repository's own name. */
  readonly name: string;
  readonly file: string;
  readonly address: ObjectAddress;
  /** The Secret, or the one that an ExternalSecret's template describes. */
  readonly content: JsonMap;
}

/** The credentials are not this command's to set. `register --all` skips such a cluster. */
export class ManagedElsewhereError extends Error {
  constructor(
    message: string,
    readonly reason: string,
  ) {
    super(message);
  }
}

export function declaredSecrets(manifests: readonly OutputDocument[], subject: Subject): DeclaredSecret[] {
  return manifests.flatMap(({ file, object }) => {
    const content = contentOf(object);
    if (!SECRET_TYPES[subject].includes(textAt(content, 'metadata', 'labels', SECRET_TYPE) ?? '')) return [];
    const address = targetOf(object);
    return { subject, name: secretField(content, 'name') ?? address.name, file, address, content };
  });
}

export function declaredSecret(manifests: readonly OutputDocument[], subject: Subject, name: string): DeclaredSecret {
  const secrets = declaredSecrets(manifests, subject);
  const [found, duplicate] = secrets.filter((secret) => secret.name === name);
  if (found && duplicate)
    throw new Error(`${found.file} and ${duplicate.file} both declare ${quote(name)}. Rename one.`);
  if (found?.address.name === '') throw new Error(`${describeSecret(found)} has no metadata.name. Synthesize again.`);
  if (found) return found;
  const names = secrets.map((secret) => secret.name);
  const known = names.length > 0 ? `It declares ${names.join(', ')}.` : 'Declare it, and synthesize.';
  throw new Error(`The output declares no ${subject} ${quote(name)}. ${didYouMean(name, names, known)}`);
}

/** The start of a message about it. */
export function describeSecret({ file, subject, name }: DeclaredSecret): string {
  return `${file}: The ${subject} ${quote(name)}`;
}

/** Refuses a Secret in which credentials that are added on the hub would not last. `keys` are those that hold any. */
export function requireCredentialsToPersist(
  manifests: readonly OutputDocument[],
  secret: DeclaredSecret,
  keys: readonly string[],
): void {
  const source = sourceOfCredentials(manifests, secret, keys);
  if (source) {
    throw new ManagedElsewhereError(
      `${describeSecret(secret)} gets its credentials from ${source}, so a sync would undo the change. Change them there. ` +
        'To add them on the hub instead, take them out of its declaration.',
      `its credentials come from ${source}`,
    );
  }
  if (isReplaced(manifests, secret)) {
    throw new Error(
      `${describeSecret(secret)} is synced with Replace=true, so the next change would remove its credentials. ` +
        'Drop that option from its Secret or its root.',
    );
  }
}

function sourceOfCredentials(
  manifests: readonly OutputDocument[],
  { address, content }: DeclaredSecret,
  keys: readonly string[],
): string | undefined {
  const targets = manifests.flatMap(({ object }) => (object.kind === 'ExternalSecret' ? targetOf(object) : []));
  if (targets.some(({ namespace, name }) => namespace === address.namespace && name === address.name)) {
    return 'an ExternalSecret';
  }
  const [declared] = keys.flatMap((key) => secretField(content, key) ?? []);
  if (declared === undefined) return undefined;
  return placeholderIn(declared) === undefined ? 'Git' : 'Vault';
}

function isReplaced(manifests: readonly OutputDocument[], { file, content }: DeclaredSecret): boolean {
  const own = splitList(annotationOf(content, SYNC_OPTIONS));
  const folder = `/${HUB}/${basename(dirname(file))}`;
  const ofRoot = manifests
    .filter((root) => `/${textAt(root.object, 'spec', 'source', 'path') ?? ''}`.endsWith(folder))
    .flatMap((root) => listAt(root.object, 'spec', 'syncPolicy', 'syncOptions'));
  return [...own, ...ofRoot].includes('Replace=true');
}

function contentOf(object: JsonMap): JsonMap {
  if (object.kind !== 'ExternalSecret') return object.kind === 'Secret' ? object : {};
  const template = mapAt(object, 'spec', 'target', 'template');
  return { metadata: mapAt(template, 'metadata'), stringData: mapAt(template, 'data') };
}

function targetOf(object: JsonMap): ObjectAddress {
  return {
    namespace: textAt(object, 'metadata', 'namespace') ?? DEFAULT_NAMESPACE,
    name: textAt(object, 'spec', 'target', 'name') ?? textAt(object, 'metadata', 'name') ?? '',
  };
}
