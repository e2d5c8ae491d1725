import { ArgoCd, ControlPlane, GitRepository, GitServer, REMOTE_ADDRESS, run, tryRun, waitFor } from './lab';

const IN_CLUSTER = 'https://kubernetes.default.svc';

let repository: GitRepository;
let gitServer: GitServer;
let argoCd: ArgoCd;

beforeAll(async () => {
  repository = new GitRepository();
  gitServer = await GitServer.start(repository);
  argoCd = await ArgoCd.start({
    apiServer: true,
    values: {
      configs: {
        cm: { 'application.resourceTrackingMethod': 'label', 'application.instanceLabelKey': 'example.com/owner' },
        tls: { certificates: { [gitServer.host]: gitServer.certificate.ca } },
      },
    },
  });
});

afterAll(async () => {
  await argoCd?.stop();
  await gitServer?.stop();
});

function commitConfigMap(name: string, greeting: string): string {
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { greeting } };
  repository.write(`${name}/config-map.json`, JSON.stringify(configMap));
  return repository.commit(`Say ${greeting} in ${name}`);
}

function argoObject(kind: string, name: string, spec: object) {
  return { apiVersion: 'argoproj.io/v1alpha1', kind, metadata: { name, namespace: 'argocd' }, spec };
}

function applicationSpec(path: string, repoURL = repository.url, server = IN_CLUSTER) {
  return {
    project: 'default',
    source: { repoURL, path, targetRevision: 'main' },
    destination: { server, namespace: 'default' },
    syncPolicy: { automated: {} },
  };
}

function argoSecret(type: string, stringData: Record<string, string>) {
  const metadata = { name: type, namespace: 'argocd', labels: { 'argocd.argoproj.io/secret-type': type } };
  return { apiVersion: 'v1', kind: 'Secret', metadata, stringData };
}

test('an Application follows a file:// repository through a commit and its revert', async () => {
  const deployed = () => argoCd.hub.get('configmap', 'local');
  const first = commitConfigMap('local', 'hello');
  argoCd.hub.apply(argoObject('Application', 'local', applicationSpec('local')));
  await argoCd.waitForSync('local', first);
  expect(deployed()).toMatchObject({
    metadata: { labels: { 'example.com/owner': 'local' } },
    data: { greeting: 'hello' },
  });

  const second = commitConfigMap('local', 'goodbye');
  await argoCd.refresh('local');
  expect(argoCd.application('local')?.status?.sync?.revision).toBe(second);
  await argoCd.waitForSync('local', second);
  expect(deployed()?.data).toEqual({ greeting: 'goodbye' });

  await argoCd.waitForSync('local', repository.revert());
  expect(deployed()?.data).toEqual({ greeting: 'hello' });
});

test('an Application syncs over private HTTPS once it has the password', async () => {
  const revision = commitConfigMap('private', 'hello');
  const { url, username, password } = gitServer;
  argoCd.hub.apply(argoObject('Application', 'private', applicationSpec('private', url)));
  await waitFor('the Git server to refuse Argo CD', () => {
    const conditions = argoCd.application('private')?.status?.conditions;
    return conditions?.some(({ message }) => message.includes('authentication required')) || conditions;
  });

  argoCd.hub.apply(argoSecret('repository', { url, username, password }));
  await argoCd.waitForSync('private', revision);
  expect(argoCd.hub.get('configmap', 'private')?.data).toEqual({ greeting: 'hello' });
});

test('the Git server answers a synchronous client, if that trusts its CA', () => {
  const revision = commitConfigMap('listed', 'hello');
  const args = ['ls-remote', gitServer.url.replace('//', `//${gitServer.username}:${gitServer.password}@`), 'main'];
  expect(tryRun('git', args, { env: { no_proxy: '*' } }).stderr).toMatch(/certificate/i);
  expect(run('git', args, { env: { no_proxy: '*', GIT_SSL_CAINFO: gitServer.certificate.caFile } })).toContain(
    revision,
  );
});

test('an ApplicationSet deploys to a second control plane', async () => {
  const remote = await ControlPlane.start({ address: REMOTE_ADDRESS, controllerManager: true });
  try {
    const config = { bearerToken: remote.token, tlsClientConfig: { caData: btoa(remote.certificate.ca) } };
    const revision = commitConfigMap('remote', 'hello');
    const set = argoObject('ApplicationSet', 'fleet', {
      generators: [{ git: { repoURL: repository.url, revision: 'main', directories: [{ path: 'remote' }] } }],
      template: { metadata: { name: '{{path}}' }, spec: applicationSpec('{{path}}', repository.url, remote.server) },
    });
    argoCd.hub.apply(argoSecret('cluster', { name: 'remote', server: remote.server, config: JSON.stringify(config) }));
    expect(await argoCd.generate(set)).toMatchObject([{ metadata: { name: 'remote' } }]);

    argoCd.hub.apply(set);
    await argoCd.refresh('fleet');
    await argoCd.waitForSync('remote', revision);
    expect(remote.get('configmap', 'remote')?.data).toEqual({ greeting: 'hello' });
    expect(argoCd.hub.get('configmap', 'remote')).toBeUndefined();

    argoCd.hub.kubectl(['delete', 'applicationset', 'fleet', '--namespace=argocd']);
    await waitFor('the deletion to cascade', () => argoCd.application('remote')?.metadata ?? true);
    expect(remote.get('configmap', 'remote')).toBeUndefined();
  } finally {
    await remote.stop();
  }
});

test('a param that the lab does not map is refused', async () => {
  const values = { configs: { params: { 'controller.status.processors': 5 } } };
  await expect(ArgoCd.start({ values })).rejects.toThrow('does not map the param controller.status.processors');
});
