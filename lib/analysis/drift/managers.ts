// Tells what people add to an object from what controllers and tools keep on it for themselves.
import { SECRET_TYPE } from '../../core/manifest/argocd';
import { type JsonMap, mapAt, type Path, textAt, valueIn } from '../../core/manifest/json';
import type { Owner } from './managed-fields';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** They write whole manifests. */
const DEPLOYER =
  /^(helm|helm-controller|kustomize-controller|argocd-(application-)?controller|terraform-provider-helm.*|kubectl(-create|-client-side-apply|-replace|-last-applied)?|before-first-apply)$/;
/** They keep what they sent in the last-applied annotation. */
const CLIENT_SIDE_APPLY = /^(kubectl-client-side-apply|argocd-(application-)?controller)$/;
const HELM = /^(helm|helm-controller|terraform-provider-helm.*)$/;
/** They act for a person, whatever else they write. */
const USER_CLIENT =
  /^(kubectl.*|oc|flux|k9s|curl|Mozilla|node-fetch|(free|open)?lens|headlamp.*|dashboard.*|portainer.*)$/i;
/** Rancher's controllers and its web interface write under the same names. */
const RANCHER = /^(rancher|agent)$/;
const RANCHER_KEY = /^([\w.-]+\.)?cattle\.io\//;
/** Kubernetes itself, and `register`. */
const SYSTEM =
  /^(kube-(apiserver|controller-manager|scheduler)|kubelet|cloud-controller-manager|clusterrole-aggregation-controller|k3s|rke2|cdk8s-gitops)$/;
/** Argo Rollouts and Flagger scale down the Deployment that they take over. */
const AUTOSCALER = /^(keda(-operator)?|rollouts-controller|flagger)$|autoscaler/;
const NAMED_AS_CONTROLLER = /controller|operator|injector|provisioner|webhook|notifications|^(cert-)?manager\b/i;

/** Labels and annotations by which tools track an object, or signal to each other. */
const TRACKING_METADATA = new RegExp(
  `^(${[
    'kubectl\\.kubernetes\\.io/(last-applied-configuration|restartedAt)',
    'deployment\\.kubernetes\\.io/.*',
    'deprecated\\.daemonset\\.template\\.generation',
    'meta\\.helm\\.sh/.*',
    '(helm|kustomize)\\.toolkit\\.fluxcd\\.io/(name|namespace)',
    'reconcile\\.fluxcd\\.io/.*',
    'argocd\\.argoproj\\.io/(tracking-id|installation-id|instance|refresh|hydrate|application-set-refresh)',
    'notified\\.notifications\\.argoproj\\.io',
    'applyset\\.kubernetes\\.io/part-of',
  ].join('|')})$`,
);
/** People set these too. */
const TRACKING_LABELS = new Set(['app.kubernetes.io/instance', 'app.kubernetes.io/managed-by']);

export function isDeployer({ manager }: Owner): boolean {
  return DEPLOYER.test(manager);
}

export function isKubectl({ manager }: Owner): boolean {
  return manager.startsWith('kubectl');
}

export function appliesClientSide({ manager }: Owner): boolean {
  return CLIENT_SIDE_APPLY.test(manager);
}

export function isHelm({ manager }: Owner): boolean {
  return HELM.test(manager);
}

/** True for a label or an annotation that a tool keeps up to date. */
export function isTrackingMetadata(path: Path): boolean {
  return path.at(-3) === 'metadata' && TRACKING_METADATA.test(String(path.at(-1)));
}

/** True if it is this owner's job to set a field that the manifest leaves open. */
export function isExpectedFrom(owner: Owner, path: Path, desired: JsonMap): boolean {
  const { manager, subresource, writesStatus } = owner;
  if (USER_CLIENT.test(manager)) return false;
  const [isMetadata, key] = [path.includes('metadata'), String(path.at(-1))];
  if (isMetadata && TRACKING_LABELS.has(key) && isDeployer(owner)) return true;
  // Helm's --create-namespace repeats the name in a label.
  if (desired.kind === 'Namespace' && path.join('.') === 'metadata.labels.name' && isHelm(owner)) return true;
  if (path.includes('caBundle') || path[1] === 'finalizers') return true;
  if (isDeployer(owner)) return false;
  if (RANCHER.test(manager)) return isMetadata && RANCHER_KEY.test(key);
  if (path[0] === 'data' && isLeftEmpty(desired)) return true;
  // Otherwise, Argo CD's API server writes what a person asks for.
  if (manager === 'argocd-server') return false;
  if (SYSTEM.test(manager)) return true;
  if (AUTOSCALER.test(manager) && (subresource === 'scale' || isReplicas(path))) return true;
  if (subresource === 'scale') return false;
  // Kubernetes asks automated components to prefix their keys.
  const isNamedForKey = NAMED_AS_CONTROLLER.test(manager) || (/manager/i.test(manager) && key.includes('/'));
  return writesStatus || (isMetadata && isNamedForKey);
}

export function isReplicas(path: Path): boolean {
  return path.join('.') === 'spec.replicas';
}

/** True for a field that is filled in at run time, whoever is recorded as its owner. */
export function isSetAtRunTime(path: Path, desired: JsonMap): boolean {
  if (desired.kind === 'ClusterRole') return path[0] === 'rules' && Boolean(desired.aggregationRule);
  // A Job that is created without labels takes those of its pods.
  if (desired.kind === 'Job' && path[1] === 'labels') {
    return valueIn(desired, path) === undefined && valueIn(desired, ['spec', 'template', ...path]) !== undefined;
  }
  if (desired.kind === 'Application') return path[0] === 'operation';
  const isCluster = textAt(desired, 'metadata', 'labels', SECRET_TYPE) === 'cluster';
  return isCluster && path.join('.') === 'data.config' && valueIn(desired, path) === undefined;
}

/** A chart declares such a Secret or ConfigMap for its workload to fill. */
function isLeftEmpty(desired: JsonMap): boolean {
  return Object.keys(mapAt(desired, 'data')).length === 0;
}
