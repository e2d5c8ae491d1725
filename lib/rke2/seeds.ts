// What the server that founds a cluster deploys once. A file's name up to its first dot names RKE2's Addon.
import type { HubBootstrap } from '../argocd/bootstrap';
import { API_VERSION } from '../manifest/argocd';
import type { JsonMap } from '../manifest/json';
import type { Resource } from '../manifest/resource';
import { writeYaml } from '../manifest/yaml-writer';
import { isAtLeast } from './version';

const PREREQUISITES = 'argocd-prerequisites.yaml';
const CHART = 'argocd-chart.yaml';

// The API groups that a new cluster serves. Git brings objects of any other, once their definitions exist.
const BUILT_IN = /^(v1$|(apps|batch|policy|(rbac\.authorization|networking|scheduling|storage)\.k8s\.io)\/)/;

export interface Seeds {
  /** In the order in which they are deployed. */
  readonly files: readonly { readonly name: string; readonly objects: readonly JsonMap[] }[];
  readonly helmChart?: { readonly file: string; readonly name: string };
  readonly repositorySecret?: { readonly file: string; readonly namespace: string; readonly name: string };
}

export function downstreamSeeds(access: readonly Resource[]): Seeds {
  const objects = access.map(({ object }) => object);
  return { files: objects.length > 0 ? [{ name: 'argocd-manager.yaml', objects }] : [] };
}

export function hubSeeds(hub: HubBootstrap, version: string): Seeds {
  const { manifests, namespace, release, repositorySecret } = hub;
  const objects = (wanted: (apiVersion: string) => boolean): JsonMap[] =>
    manifests.filter(({ ref }) => wanted(ref.apiVersion)).map(({ object }) => object);
  return {
    files: [
      { name: PREREQUISITES, objects: objects((apiVersion) => BUILT_IN.test(apiVersion)) },
      { name: CHART, objects: [helmChart(hub, version)] },
      { name: 'argocd-root.yaml', objects: objects((apiVersion) => apiVersion === API_VERSION) },
    ],
    helmChart: { file: CHART, name: release },
    repositorySecret: repositorySecret && { file: PREREQUISITES, namespace, name: repositorySecret.name },
  };
}

function helmChart({ release, namespace, chart, values }: HubBootstrap, version: string): JsonMap {
  const source: JsonMap = chart.repository.startsWith('oci://')
    ? { chart: `${chart.repository.replace(/\/$/, '')}/argo-cd` }
    : { chart: 'argo-cd', repo: chart.repository };
  const canRetry = isAtLeast(version, 36, 3) || (isAtLeast(version, 35, 7) && !isAtLeast(version, 36, 0));
  return {
    apiVersion: 'helm.cattle.io/v1',
    kind: 'HelmChart',
    metadata: { name: release, namespace: 'kube-system' },
    spec: {
      ...source,
      version: chart.version,
      targetNamespace: namespace,
      // The default, reinstall, uninstalls a release that it finds failed.
      failurePolicy: canRetry ? 'retry' : 'abort',
      // The chart's hook waits for an image, on nodes that are still pulling their own.
      timeout: '15m',
      valuesContent: writeYaml(values),
    },
  };
}
