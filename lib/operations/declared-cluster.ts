import { BlockList, isIPv6 } from 'node:net';
import { basename, dirname } from 'node:path';
import type { ObjectAddress } from '../io/kubectl';
import {
  annotationOf,
  DEFAULT_NAMESPACE,
  HUB,
  HUB_SERVER,
  normalizeServer,
  SECRET_TYPE,
  secretField,
  splitList,
  SYNC_OPTIONS,
} from '../manifest/argocd';
import { type JsonMap, listAt, mapAt, textAt } from '../manifest/json';
import { didYouMean, quote } from '../manifest/suggest';
import { withoutUserInfo } from '../secrets/detect';
import { placeholderIn } from '../secrets/placeholder';
import type { OutputDocument } from './output';

/** A downstream cluster whose Secret in Git waits for credentials. */
export interface DeclaredCluster {
  readonly name: string;
  readonly server: string;
  /** Its Secret on the hub. */
  readonly secret: ObjectAddress;
  /** Empty if Argo CD watches all. */
  readonly namespaces: readonly string[];
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('0.0.0.0');
LOOPBACK.addSubnet('::', 127, 'ipv6');

/** Finds a cluster among the output's manifests, and refuses one that credentials on the hub would not serve. */
export function declaredCluster(manifests: readonly OutputDocument[], name: string): DeclaredCluster {
  const { file, object } = clusterSecret(manifests, name);
  const refuse = (cause: string): never => {
    throw new Error(`${file}: Cluster ${quote(name)} ${cause}`);
  };
  const secret = targetOf(object);
  const server = normalizeServer(secretField(contentOf(object), 'server') ?? '');
  if (server === HUB_SERVER) throw hubError(name);

  const writesSecret = (other: JsonMap): boolean =>
    other.kind === 'ExternalSecret' &&
    targetOf(other).name === secret.name &&
    targetOf(other).namespace === secret.namespace;
  const config = secretField(object, 'config');
  const ownRoute = 'To use register instead, take the credentials out of its declaration.';
  if (manifests.some((other) => writesSecret(other.object))) {
    refuse(`gets its credentials from an ExternalSecret, which would undo the change. Change them there. ${ownRoute}`);
  }
  if (config !== undefined) {
    const source = placeholderIn(config) === undefined ? 'Git' : 'Vault';
    refuse(`gets its credentials from ${source}, so a sync would undo the change. Change them there. ${ownRoute}`);
  }
  if (isReplaced(manifests, { file, object })) {
    refuse(
      'is synced with Replace=true, so the next change would remove its credentials. Drop that option from its Secret or its root.',
    );
  }

  const address = `has the address ${quote(withoutUserInfo(server))}`;
  if (!server.startsWith('https://') || !URL.canParse(server)) {
    refuse(`${address}, and a token is sent only over HTTPS. Declare an https:// address.`);
  }
  if (isLoopback(new URL(server).hostname)) {
    refuse(`${address}. On loopback Argo CD would call its own pod. Declare the address at which the hub reaches it.`);
  }
  return { name, server, secret, namespaces: splitList(secretField(object, 'namespaces')) };
}

function clusterSecret(manifests: readonly OutputDocument[], name: string): OutputDocument {
  const nameOf = ({ object }: OutputDocument): string => secretField(contentOf(object), 'name') ?? '';
  const clusters = manifests.filter(
    ({ object }) => textAt(contentOf(object), 'metadata', 'labels', SECRET_TYPE) === 'cluster',
  );
  const [found, rival] = clusters.filter((cluster) => nameOf(cluster) === name);
  if (found && rival) throw new Error(`${found.file} and ${rival.file} both declare ${quote(name)}. Rename one.`);
  if (found) return found;
  if (name === HUB) throw hubError(name);
  const names = clusters.map(nameOf);
  const known = names.length > 0 ? `It declares ${names.join(', ')}.` : 'Declare it, and synthesize.';
  throw new Error(`The output declares no cluster ${quote(name)}. ${didYouMean(name, names, known)}`);
}

function isReplaced(manifests: readonly OutputDocument[], { file, object }: OutputDocument): boolean {
  const own = splitList(annotationOf(object, SYNC_OPTIONS));
  const folder = `/${HUB}/${basename(dirname(file))}`;
  const ofRoot = manifests
    .filter((root) => `/${textAt(root.object, 'spec', 'source', 'path') ?? ''}`.endsWith(folder))
    .flatMap((root) => listAt(root.object, 'spec', 'syncPolicy', 'syncOptions'));
  return [...own, ...ofRoot].includes('Replace=true');
}

function hubError(name: string): Error {
  return new Error(
    `Cluster ${quote(name)} is the hub, where Argo CD uses its own account. Register only the other clusters.`,
  );
}

/** A Secret, or the one that an ExternalSecret's template describes. */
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

function isLoopback(hostname: string): boolean {
  const host = hostname.replace(/^\[|\]$/g, '');
  return /(^|\.)localhost\.?$/.test(host) || LOOPBACK.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}
