import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { API_VERSION, DEFAULT_NAMESPACE, SYNC_WAVE } from '../manifest/argocd';
import type { ManifestMetadata, ManifestProps } from '../synth/manifest';

/** The metadata of an object that Argo CD reads. */
export interface ArgoObjectProps {
  /**
   * The name is the object's identity: a new name is a new object, and the old one is pruned.
   * @default the construct's id
   */
  readonly name?: string;
  /** @default the chart's namespace, or else `argocd` */
  readonly namespace?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly finalizers?: readonly string[];
  /**
   * The wave in which a root applies this object. Lower waves come first.
   * @default 0, except that a root applies projects, clusters and repositories before its other children
   */
  readonly syncWave?: number;
}

/** The metadata that the shared props describe, and the remaining props. */
export function splitProps<Props extends ArgoObjectProps>(
  scope: Construct,
  id: string,
  props: Props,
): [metadata: ManifestMetadata & { name: string; namespace: string }, rest: Omit<Props, keyof ArgoObjectProps>] {
  const { name = id, namespace = namespaceIn(scope), labels, annotations, finalizers, syncWave, ...rest } = props;
  const waved = syncWave === undefined ? annotations : { ...annotations, [SYNC_WAVE]: String(syncWave) };
  return [{ name, namespace, labels, annotations: waved, finalizers }, rest];
}

export function argoManifest(kind: string, metadata: ManifestMetadata): ManifestProps {
  return { apiVersion: API_VERSION, kind, metadata };
}

export function namespaceIn(scope: Construct): string {
  const namespaces = scope.node.scopes.map((ancestor) => (Chart.isChart(ancestor) ? ancestor.namespace : undefined));
  return namespaces.findLast(Boolean) ?? DEFAULT_NAMESPACE;
}
