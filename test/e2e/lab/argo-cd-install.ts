import type { ArgoCdSettings } from './chart-values';
import type { ControlPlane } from './control-plane';
import { waitFor } from './wait';
import { runFolders } from './workspace';

export const ARGO_CD_NAMESPACE = 'argocd';

/** Creates the CRDs, the namespace, the settings and the open `default` project of a fresh installation. */
export async function installArgoCdResources(plane: ControlPlane, settings: ArgoCdSettings): Promise<void> {
  plane.kubectl(['create', `--filename=${runFolders().crds}`]);
  // Discovery lags behind a new CRD.
  await waitFor(
    "Argo CD's CRDs to be served",
    () => plane.list('applications,applicationsets,appprojects').length === 0,
  );
  plane.apply(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: ARGO_CD_NAMESPACE } },
    configMap('argocd-cm', settings.cm),
    configMap('argocd-tls-certs-cm', settings.tlsCertificates),
    configMap('argocd-ssh-known-hosts-cm', settings.sshKnownHosts),
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: metadata('argocd-secret'),
      stringData: { 'server.secretkey': 'lab' },
    },
    {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'AppProject',
      metadata: { name: 'default', namespace: ARGO_CD_NAMESPACE },
      spec: {
        sourceRepos: ['*'],
        destinations: [{ server: '*', namespace: '*' }],
        clusterResourceWhitelist: [{ group: '*', kind: '*' }],
      },
    },
  );
}

function configMap(name: string, data: Record<string, string>): object {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata(name), data };
}

function metadata(name: string): object {
  return { name, namespace: ARGO_CD_NAMESPACE, labels: { 'app.kubernetes.io/part-of': 'argocd' } };
}
