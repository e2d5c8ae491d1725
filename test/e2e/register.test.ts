import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { Application, AppOfApps, Cluster, GitOpsApp, suppress } from 'cdk8s-gitops';
import { runCli } from '../cli/run-cli';
import { rke2Yaml, standInSsh, writeDeclaration } from '../operations/stand-ins';
import {
  ArgoCd,
  ControlPlane,
  freePort,
  GitRepository,
  type KubeObject,
  REMOTE_ADDRESS,
  run,
  scratchDir,
  waitFor,
} from './lab';

const SECRET = 'argocd-prod-secret';
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

interface Secret extends KubeObject {
  metadata: KubeObject['metadata'] & { labels: Record<string, string>; annotations: Record<string, string> };
  data: Record<string, string>;
}

let argoCd: ArgoCd;
let hub: ControlPlane;
let prod: ControlPlane;
let repository: GitRepository;
let dist: string;
/** The user's HOME and TMPDIR, with a kubectl that logs its arguments. */
let home: string;
let env: NodeJS.ProcessEnv;

beforeAll(async () => {
  argoCd = await ArgoCd.start();
  hub = argoCd.hub;
  prod = await ControlPlane.start({ address: REMOTE_ADDRESS, controllerManager: true });
  repository = new GitRepository();
  dist = join(repository.dir, 'dist');

  home = scratchDir('home');
  const kubectl = run('sh', ['-c', 'command -v kubectl']).trim();
  writeFileSync(join(home, 'kubectl'), `#!/bin/sh\necho "$@" >> "$HOME/calls"\nexec '${kubectl}' "$@"\n`, {
    mode: 0o755,
  });
  const credential = {
    apiVersion: 'client.authentication.k8s.io/v1',
    kind: 'ExecCredential',
    status: { token: hub.token },
  };
  const plugin = { apiVersion: credential.apiVersion, interactiveMode: 'IfAvailable', command: 'echo' };
  const KUBECONFIG = [
    contextFile('hub', hub, { user: { exec: { ...plugin, args: [JSON.stringify(credential)] } } }),
    contextFile('prod', prod),
    contextFile('tunnel', prod, { server: prod.server.replace(REMOTE_ADDRESS, `[::ffff:${REMOTE_ADDRESS}]`) }),
    contextFile('down', prod, { server: `https://${REMOTE_ADDRESS}:${await freePort(REMOTE_ADDRESS)}` }),
  ].join(delimiter);
  env = { HOME: home, TMPDIR: home, KUBECONFIG, PATH: [home, process.env.PATH].join(delimiter) };

  synth();
  commitGreeting('hello');
});

afterAll(async () => {
  await prod?.stop();
  await argoCd?.stop();
});

function contextFile(name: string, plane: ControlPlane, other: { server?: string; user?: object } = {}): string {
  const file = join(home, `${name}.kubeconfig`);
  const cluster = { server: other.server ?? plane.server, 'certificate-authority': plane.certificate.caFile };
  const config = {
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user: other.user ?? { token: plane.token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  };
  writeFileSync(file, JSON.stringify(config));
  return file;
}

function synth({ outdir = dist, server = prod.server, tier = 'one', serverSideApply = true, props = {} } = {}): string {
  const app = new GitOpsApp({ outdir, repository: { url: repository.url, revision: 'main', path: 'dist' } });
  const root = new AppOfApps(app, 'root', { syncPolicy: { syncOptions: [`ServerSideApply=${serverSideApply}`] } });
  suppress(root, { rule: 'cluster-loopback', reason: 'For register to refuse.' });
  new Cluster(root, 'prod', { server, labels: { tier }, ...props });
  new Application(root, 'web', {
    project: 'default',
    source: { repoURL: repository.url, path: 'web', targetRevision: 'main' },
    destination: { name: 'prod', namespace: 'default' },
    syncPolicy: { automated: {} },
  });
  app.synth();
  return outdir;
}

function commitGreeting(greeting: string): string {
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web' }, data: { greeting } };
  repository.write('web/config-map.json', JSON.stringify(configMap));
  return repository.commit(`Say ${greeting}`);
}

async function expectToDeploy(greeting: string): Promise<void> {
  await argoCd.waitForSync('web', commitGreeting(greeting), 120_000);
  expect(prod.get('configmap', 'web')).toMatchObject({ data: { greeting } });
}

const hubSecret = () => hub.get('secret', SECRET, 'argocd') as Secret | undefined;
const hubConfig = () => JSON.parse(atob(hubSecret()?.data.config ?? ''));
const tokenOn = (plane: ControlPlane) =>
  atob((plane.get('secret', 'argocd-manager-token', 'kube-system') as Secret | undefined)?.data?.token ?? '');
const patchHubSecret = (patch: object) =>
  hub.kubectl(['patch', 'secret', SECRET, '--namespace=argocd', '--type=merge', `--patch=${JSON.stringify(patch)}`]);
const setConfig = (config: object) => patchHubSecret({ stringData: { config: JSON.stringify(config) } });

async function grantAccess(plane: ControlPlane): Promise<void> {
  plane.kubectl(['apply', `--filename=${join(dist, 'prod/argocd-manager')}`]);
  await waitFor('the token', () => tokenOn(plane) !== '');
}

async function register(...args: string[]) {
  const result = await runCli(['register', 'prod', '--dist', dist, ...args], { env });
  // A token starts with the base64 of `{"`, as does the config in a Secret.
  expect(result.stdout + result.stderr).not.toMatch(/eyJ|ZXlK/);
  return result;
}

async function expectRefusal(message: RegExp, ...args: string[]): Promise<void> {
  // The API server itself labels a token's Secret with the day of its last use.
  const secrets = () => [hub.list('secrets', 'argocd'), prod.list<Secret>('secrets').map(({ data }) => data)];
  const before = secrets();
  expect(await register(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(secrets()).toEqual(before);
}

// The cases follow one fleet through its life, in order.
describe('register changes nothing', () => {
  test('before the root has created the Secret', async () => {
    await expectRefusal(/does not exist yet\. Push the output and wait for the root/);
    hub.kubectl(['apply', `--filename=${join(dist, 'in-cluster/bootstrap')}`]);
    await waitFor('the root to create the Secret', () => hubSecret() !== undefined);
  });

  test('without a token Secret, or with one that has no token', async () => {
    await expectRefusal(/argocd-manager-token in context "prod" .* does not exist\. Create it with: kubectl/);
    prod.kubectl(['create', 'secret', 'generic', 'argocd-manager-token', '--namespace=kube-system']);
    await expectRefusal(/has no token yet/);
    prod.kubectl(['delete', 'secret', 'argocd-manager-token', '--namespace=kube-system']);
    await grantAccess(prod);
  });

  test('for a context that does not exist', async () => {
    await expectRefusal(/cannot use context "nowhere".*Run cdk8s-gitops kubeconfig prod/, '--context=nowhere');
  });

  test('for a cluster or a hub that is unreachable or silent', async () => {
    await expectRefusal(/Cannot read Secret kube-system.* context "down".*refused/, '--context=down');
    await expectRefusal(/Cannot read Secret argocd.* context "down".*refused/, '--hub-context=down');

    const silent = createServer((socket) => socket.resume()).unref();
    await new Promise<void>((resolve) => silent.listen(0, REMOTE_ADDRESS, resolve));
    const server = `https://${REMOTE_ADDRESS}:${(silent.address() as AddressInfo).port}`;
    const file = contextFile('silent', hub, { server });
    await expectRefusal(/no answer within 3 s/, `--kubeconfig=${file}`, '--context=silent', '--timeout=3');
    silent.close();
  });

  test('for a context that is not the declared cluster, or not the hub', async () => {
    await expectRefusal(/First check that this is the right context/, '--context=hub');
    await grantAccess(hub);
    await expectRefusal(/do not work at https:.*unknown authority.*not cluster "prod"/, '--context=hub');
    await expectRefusal(/If this is not the hub, name it with --hub-context/, '--hub-context=prod');
  });

  test('for a loopback address, or one that the hub does not have', async () => {
    const outputAt = (server: string) => `--dist=${synth({ outdir: scratchDir('dist'), server })}`;
    await expectRefusal(/Argo CD would call its own pod/, outputAt(hub.server));
    await expectRefusal(/has the address .* and the output has/, outputAt(`https://${REMOTE_ADDRESS}:1`));
  });

  test('for a token that the cluster refuses, or that has no rights', async () => {
    const patch = ['patch', 'secret', 'argocd-manager-token', '--namespace=kube-system'];
    const setToken = (token: string) => prod.kubectl([...patch, `--patch={"stringData":{"token":"${token}"}}`]);
    const token = tokenOn(prod);
    setToken(tokenOn(hub));
    await expectRefusal(/do not work at https:.*Unauthorized/);
    setToken(token);
    prod.kubectl(['delete', 'clusterrolebinding', 'argocd-manager-binding']);
    await expectRefusal(/may not list every resource/);
    await grantAccess(prod);
  });

  test('if Argo CD would not use the token, or could not connect with it', async () => {
    patchHubSecret({ stringData: { config: '{"bearerToken": "eyJ' } });
    await expectRefusal(/has a config that is not a JSON object/);
    setConfig({ username: 'admin', password: 'old' });
    await expectRefusal(/logs in with username/);
    setConfig({ tlsClientConfig: { serverName: 'other.example.com' } });
    await expectRefusal(/do not work at .*other\.example\.com/);
    patchHubSecret({ data: { config: null } });
  });

  test('if an ExternalSecret on the hub owns the Secret', async () => {
    const owner = { apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret', name: 'prod', uid: '1' };
    patchHubSecret({ metadata: { ownerReferences: [owner] } });
    await expectRefusal(/belongs to an ExternalSecret/);
    patchHubSecret({ metadata: { ownerReferences: null } });
  });

  test("if the hub rejects the write, and masks what the hub's error quotes", async () => {
    const policy = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'quote' } };
    const rule = { apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['secrets'] };
    const validation = { expression: "!('config' in object.data)", messageExpression: "'No ' + object.data.config" };
    hub.apply(
      {
        ...policy,
        kind: 'ValidatingAdmissionPolicy',
        spec: { matchConstraints: { resourceRules: [rule] }, validations: [validation] },
      },
      {
        ...policy,
        kind: 'ValidatingAdmissionPolicyBinding',
        spec: { policyName: 'quote', validationActions: ['Deny'] },
      },
    );
    const tryPatch = [
      'patch',
      'secret',
      SECRET,
      '--namespace=argocd',
      '--dry-run=server',
      '--patch={"data":{"config":"e30="}}',
    ];
    await waitFor('the policy', () => hub.tryKubectl(tryPatch).status !== 0);
    await expectRefusal(/Cannot update Secret .*No \*\*\*/);
    hub.kubectl(['delete', 'validatingadmissionpolicybinding', 'quote']);
    await waitFor('the policy to go', () => hub.tryKubectl(tryPatch).status === 0);
  });
});

describe('after register', () => {
  test('Argo CD deploys to the cluster', async () => {
    expect(prod.get('configmap', 'web')).toBeUndefined();
    expect(await register()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Registered prod/) });
    await expectToDeploy('registered');
    expect(hubConfig()).toEqual({
      bearerToken: tokenOn(prod),
      tlsClientConfig: { insecure: false, caData: btoa(prod.certificate.ca) },
    });
  });

  test('a second run writes nothing, also through another address of the cluster', async () => {
    const before = hubSecret();
    expect(await register('--context=tunnel')).toMatchObject({ code: 0, stdout: expect.stringContaining('already') });
    expect(hubSecret()).toEqual(before);
  });

  test.each([true, false])(
    'the credentials survive a commit and self-heal, with ServerSideApply=%s',
    async (serverSideApply) => {
      const [config, tier] = [hubConfig(), `ssa-${serverSideApply}`];
      synth({ tier, serverSideApply });
      hub.kubectl(['apply', `--filename=${join(dist, 'in-cluster/bootstrap')}`]);
      repository.commit('Change a label');
      await waitFor('the commit to arrive', () => hubSecret()?.metadata.labels.tier === tier);
      patchHubSecret({ metadata: { labels: { tier: 'drifted' } } });
      await waitFor('self-heal', () => hubSecret()?.metadata.labels.tier === tier);
      expect(hubConfig()).toEqual(config);
    },
  );

  test('a run after a rotation brings the new token, and keeps the rest of the config', async () => {
    const old = tokenOn(prod);
    setConfig({
      bearerToken: old,
      disableCompression: true,
      tlsClientConfig: { insecure: true, serverName: REMOTE_ADDRESS },
    });
    const applied = JSON.parse(hubSecret()?.metadata.annotations[LAST_APPLIED] ?? '');
    const byHand = { ...applied, stringData: { ...applied.stringData, config: JSON.stringify({ bearerToken: old }) } };
    patchHubSecret({ metadata: { annotations: { [LAST_APPLIED]: JSON.stringify(byHand) } } });

    // A token names its account's UID but not its Secret's, so only a new account gives a different one.
    prod.kubectl(['delete', '--ignore-not-found', `--filename=${join(dist, 'prod/argocd-manager')}`]);
    await grantAccess(prod);
    await waitFor('the old token to be refused', () => prod.tryKubectl([`--token=${old}`, 'get', 'ns']).status !== 0);

    expect(await register()).toMatchObject({ code: 0 });
    expect(hubConfig()).toEqual({
      bearerToken: tokenOn(prod),
      disableCompression: true,
      tlsClientConfig: { insecure: false, serverName: REMOTE_ADDRESS, caData: btoa(prod.certificate.ca) },
    });
    expect(JSON.stringify(hubSecret()?.metadata)).not.toMatch(/eyJ|bearerToken/);
    await expectToDeploy('rotated');
  });

  test('an account that was limited by hand draws a warning, for each namespace that it cannot list', async () => {
    prod.kubectl(['delete', 'clusterrolebinding', 'argocd-manager-binding']);
    const binding = ['--clusterrole=cluster-admin', '--serviceaccount=kube-system:argocd-manager'];
    prod.kubectl(['create', 'rolebinding', 'limited', '--namespace=default', ...binding]);
    const outdir = synth({ outdir: scratchDir('dist'), props: { access: false, namespaces: ['default', 'web'] } });
    const { code, stderr } = await register(`--dist=${outdir}`);
    expect([code, stderr.match(/^warning: .*/gm)]).toEqual([0, [expect.stringContaining('in namespace web')]]);
  });

  test('no token is on disk or was on a command line', () => {
    expect(readFileSync(join(home, 'calls'), 'utf8')).toContain('patch');
    const files = [home, repository.dir].flatMap((dir) => readdirSync(dir, { recursive: true, withFileTypes: true }));
    const paths = files.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    expect(paths.filter((path) => /eyJhbGci|eyJiZWFyZXJUb2tlbi/.test(readFileSync(path, 'utf8')))).toEqual([]);
  });
});

test('kubectl uses what kubeconfig writes, and kubeconfig renews it after kubectl has rewritten the file', async () => {
  const dir = scratchDir('kubeconfig');
  mkdirSync(join(dir, 'bin'));
  const { ca, certFile, keyFile } = prod.certificate;
  const answer = rke2Yaml(ca, readFileSync(certFile, 'utf8'), readFileSync(keyFile, 'utf8'));
  const KUBECONFIG = join(dir, 'config');
  const options = { env: { HOME: dir, KUBECONFIG, PATH: standInSsh(join(dir, 'bin'), { [REMOTE_ADDRESS]: answer }) } };
  writeDeclaration(synth({ outdir: join(dir, 'dist') }), 'prod', prod.server, [REMOTE_ADDRESS]);
  const fetchConfig = () => runCli(['kubeconfig', 'prod', '--dist', join(dir, 'dist')], options);

  expect(await fetchConfig()).toMatchObject({ code: 0 });
  run('kubectl', ['config', 'set-context', 'prod', '--namespace=kube-public'], options);
  expect(await fetchConfig()).toMatchObject({ code: 0 });
  // The lab's API server asks for no client certificate, so the token logs in.
  const namespace = ['get', 'serviceaccount', 'default', '--output=jsonpath={.metadata.namespace}'];
  expect(run('kubectl', ['--context=prod', `--token=${prod.token}`, ...namespace], options)).toBe('kube-public');
  expect(existsSync(`${KUBECONFIG}.lock`)).toBe(false);
});
