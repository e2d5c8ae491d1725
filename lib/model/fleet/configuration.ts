import { APP_PROJECT, APPLICATION, APPLICATION_SET, hasSecretType } from '../../core/manifest/argocd';
import type { Resource } from '../../core/manifest/resource';
import { clusterSecretOf } from '../expand/clusters';

const KINDS = [APPLICATION, APPLICATION_SET, APP_PROJECT, 'ArgoCD.argoproj.io'];

/** True for an object that tells Argo CD what else to do. */
export function configuresArgoCd(resource: Resource): boolean {
  const { groupKind, ref } = resource;
  if (groupKind === 'ConfigMap') return ref.name === 'argocd-cm';
  return KINDS.includes(groupKind) || hasSecretType(resource) || clusterSecretOf(resource) !== undefined;
}
