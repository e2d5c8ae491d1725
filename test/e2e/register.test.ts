import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { rke2Yaml, standInSsh, writeDeclaration } from '../commands/shared/stand-ins';
import { AWKWARD } from '../constructs/rke2/fleet';
import { runCli } from '../support/run-cli';
import { type ControlPlane, REMOTE_ADDRESS, run, scratchDir, waitFor } from './lab';
import { synthesize } from './register/fleet';
import { retire, workloadsOn } from './register/retirement';
import { BIN, killAtEveryStep, pausedRotation, PROVED, SWITCHED } from './register/rotation';
import { NAMESPACES, type Secret, Site } from './register/site';

const SECRET = 'argocd-prod-secret';
const FIRST = 'argocd-manager-token';
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const site = new Site();
const { dist, home, repository } = site;
let hub: ControlPlane;
let prod: ControlPlane;
let edge: ControlPlane;

beforeAll(async () => {
  await site.start();
  ({ hub, prod, edge } = site);
});
afterAll(() => site.stop());

const hubSecret = () => site.secret(SECRET);
const tokenOn = (plane: ControlPlane) => site.tokensOn(plane)[FIRST] ?? '';
const patchHubSecret = (patch: object) => site.patchSecret(SECRET, patch);
const setConfig = (config: object) => patchHubSecret({ stringData: { config: JSON.stringify(config) } });
const register = (...args: string[]) => site.cli(['register', 'prod', ...args]);
const head = () => repository.git('rev-parse', 'HEAD');
const fieldOf = (secret: string, key: string) => atob(site.secret(secret)?.data[key] ?? '');
const refusal = (message: RegExp) => ({ code: 2, stdout: '', stderr: expect.stringMatching(message) });

async function expectRefusal(message: RegExp, ...args: string[]): Promise<void> {
  // The API server itself labels a token's Secret with the day of its last use.
  const secrets = () => [hub.list('secrets', 'argocd'), prod.list<Secret>('secrets').map(({ data }) => data)];
  const before = secrets();
  expect(await register(...args)).toEqual(refusal(message));
  expect(secrets()).toEqual(before);
}

// The cases follow one fleet through its life, in order.
describe('register-repository', () => {
  test('changes nothing before the Secret exists, or for credentials that do not work', async () => {
    expect(await site.registerFleetRepository()).toEqual(refusal(/does not exist yet.* apply --server-side -f /));
    site.install();
    const before = site.secret('repo-fleet');
    // The user's own login must neither answer for a wrong password, nor be erased for it.
    const { url, password } = site.gitServer;
    const stored = site.secretFile(`${url.replace('//', `//reader:${password}@`)}\n`);
    writeFileSync(join(home, '.gitconfig'), `[credential]\nhelper = store --file ${stored}\n`);
    expect(await site.registerFleetRepository('wrong')).toEqual(refusal(/cannot read .*: the server refuses them/));
    expect(readFileSync(stored, 'utf8')).toContain(password);
    const nameless = ['fleet', `--password-file=${site.secretFile(password)}`];
    expect(await site.cli(['register-repository', ...nameless])).toEqual(refusal(/has no user name yet/));
    expect(site.secret('repo-fleet')).toEqual(before);
    await expectRefusal(/does not exist yet\. Push the output and wait for the root/);
  });

  test('replaces a password from standard input, after which the root reads Git', async () => {
    const stale = ['fleet', '--username=reader', `--password-file=${site.secretFile('stale')}`];
    expect(await site.cli(['register-repository', ...stale, '--no-verify'])).toMatchObject({ code: 0 });
    expect(fieldOf('repo-fleet', 'password')).toBe('stale');

    const args = [...BIN, 'register-repository', 'fleet', '--password-file=-', `--dist=${dist}`];
    const options = { env: { ...site.env, TMPDIR: join(home, '..') }, input: `\uFEFF${site.gitServer.password}\r\n` };
    expect(run(process.execPath, args, options)).toMatch(/^Registered fleet/);
    site.refresh();
    await site.waitForSyncs(head(), 'Unknown');
    expect(await site.registerFleetRepository()).toMatchObject({ code: 0, stdout: expect.stringContaining('already') });
  });

  test("tries a prefix's password on a repository under it, and says that it cannot try a registry's", async () => {
    const give = (name: string, password: string, ...args: string[]) =>
      site.cli(['register-repository', name, `--password-file=${site.secretFile(password)}`, ...args]);
    expect(await give('prefix', 'wrong')).toEqual(refusal(/repository\.git": the server refuses them/));
    expect(await give('prefix', site.gitServer.password)).toMatchObject({ code: 0 });
    expect(await give('charts', AWKWARD, '--username=me')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('warning: The credentials were not tried'),
    });
    expect(fieldOf('repo-charts', 'password')).toBe(AWKWARD);
    site.patchSecret('repo-charts', { stringData: { bearerToken: 'other' } });
    expect(await give('charts', 'next')).toEqual(refusal(/has a bearerToken, which Argo CD would use instead/));
  });

  test("tries an SSH key against the hub's known hosts, and stores it with Unix line ends", async () => {
    const [right, wrong] = [join(scratchDir('key'), 'right'), join(scratchDir('key'), 'wrong')];
    for (const file of [right, wrong]) run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
    writeFileSync(join(home, 'authorized.pub'), readFileSync(`${right}.pub`));
    const give = (file: string) => site.cli(['register-repository', 'over-ssh', `--ssh-key-file=${file}`]);
    expect(await give(wrong)).toEqual(refusal(/cannot read .*Permission denied \(publickey\)/));
    const key = readFileSync(right, 'utf8');
    expect(await give(site.secretFile(`\uFEFF${key.trim().replaceAll('\n', '\r\n')}`))).toMatchObject({ code: 0 });
    expect(fieldOf('repo-over-ssh', 'sshPrivateKey')).toBe(key);
  });
});

describe('register changes nothing', () => {
  test('without the account', async () => {
    const missing = /argocd-manager-token in context "prod" .* does not exist.* Create it with: kubectl/;
    await expectRefusal(missing);
    await expectRefusal(missing, '--rotate');
    await site.grantAccess(prod);
  });

  test('for a context that does not exist', async () => {
    await expectRefusal(/cannot use context "nowhere".*Run cdk8s-gitops kubeconfig prod/, '--context=nowhere');
  });

  test('for a kubeconfig that is no YAML, whose fault it names', async () => {
    const file = join(scratchDir('pasted'), 'config');
    writeFileSync(file, 'apiVersion: v1\nclusters:\n\t- name: prod\n');
    await expectRefusal(/config:3: This is not valid YAML. The line is indented with a tab/, `--kubeconfig=${file}`);
  });

  test('for a cluster or a hub that is unreachable or silent', async () => {
    await expectRefusal(/Cannot read the Secrets in kube-system.* context "down".*refused/, '--context=down');
    await expectRefusal(/Cannot read Secret argocd.* context "down".*refused/, '--hub-context=down');

    const silent = createServer((socket) => socket.resume()).unref();
    await new Promise<void>((resolve) => silent.listen(0, REMOTE_ADDRESS, resolve));
    const server = `https://${REMOTE_ADDRESS}:${(silent.address() as AddressInfo).port}`;
    const file = site.contextFile('silent', hub, { server });
    await expectRefusal(/no answer within 3 s/, `--kubeconfig=${file}`, '--context=silent', '--timeout=3');
    silent.close();
  });

  test('for a context that is not the declared cluster, or not the hub', async () => {
    await expectRefusal(/First check that this is the right context/, '--context=hub');
    await site.grantAccess(hub);
    await expectRefusal(/do not work at https:.*unknown authority.*not cluster "prod"/, '--context=hub');
    await expectRefusal(/do not work at https:.*unknown authority/, '--context=hub', '--rotate');
    expect(Object.keys(site.tokensOn(hub))).toEqual([FIRST]);
    await expectRefusal(/If this is not the hub, name it with --hub-context/, '--hub-context=prod');
  });

  test('for a loopback address, or one that the hub does not have', async () => {
    const outputAt = (server: string) => site.otherOutput({ server });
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
    await expectRefusal(/may not list every resource/, '--rotate');
    await site.grantAccess(prod);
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

describe('register', () => {
  test('--all goes on after a failure, and reports each cluster', async () => {
    expect(await site.cli(['register', '--all'])).toEqual({
      code: 2,
      stdout: `Failed edge.\nSkipped hub: it is the hub.\nRegistered prod: Secret argocd/${SECRET} now holds its credentials.\n`,
      stderr: expect.stringMatching(/error: 1 of 3 clusters failed\.\nedge: Secret .* does not exist/),
    });
    expect(site.hubConfig()).toEqual({
      bearerToken: tokenOn(prod),
      tlsClientConfig: { insecure: false, caData: btoa(prod.certificate.ca) },
    });
  });

  test('gives a cluster whose token Secret was deleted a token that is new, with --rotate', async () => {
    await site.grantAccess(edge);
    const leaked = tokenOn(edge);
    edge.kubectl(['delete', 'secret', FIRST, '--namespace=kube-system']);
    expect(await site.cli(['register', 'edge'])).toEqual(refusal(/use --rotate instead/));
    expect(await site.cli(['register', 'edge', '--rotate'])).toMatchObject({ code: 0 });
    await site.grantAccess(edge);
    await site.expectToDeploy('registered');
    expect(site.accepts(edge, leaked)).toBe(false);
  });

  test('writes nothing on a second run, also through another address of the cluster', async () => {
    const before = hubSecret();
    expect(await register('--context=tunnel')).toMatchObject({ code: 0, stdout: expect.stringContaining('already') });
    expect(hubSecret()).toEqual(before);
  });
});

describe('a rotation', () => {
  // Most of a rotation is waiting, so edge's run beside prod's.
  let killed: ReturnType<typeof killAtEveryStep>;
  beforeAll(() => {
    killed = killAtEveryStep(site, 'edge');
    killed.catch(() => undefined);
  });

  test.each([true, false])(
    'is not needed after a commit and self-heal, with ServerSideApply=%s',
    async (serverSideApply) => {
      const [config, tier] = [site.hubConfig(), `ssa-${serverSideApply}`];
      const tiers = () => [SECRET, 'repo-fleet'].map((name) => site.secret(name)?.metadata.labels.tier);
      synthesize(Object.assign(site.fleet, { tier, serverSideApply }));
      hub.kubectl(['apply', '--server-side', '--force-conflicts', '-f', join(dist, 'in-cluster/bootstrap')]);
      site.push('Change a label');
      await waitFor('the commit to arrive', () => tiers().every((found) => found === tier));
      for (const name of [SECRET, 'repo-fleet']) site.patchSecret(name, { metadata: { labels: { tier: 'drifted' } } });
      await waitFor('self-heal', () => tiers().every((found) => found === tier));
      expect([site.hubConfig(), fieldOf('repo-fleet', 'password')]).toEqual([config, site.gitServer.password]);
    },
  );

  test('revokes the old token, keeps the rest of the config, and beats a slower rotation', async () => {
    const old = tokenOn(prod);
    setConfig({
      bearerToken: old,
      disableCompression: true,
      tlsClientConfig: { insecure: true, serverName: REMOTE_ADDRESS },
    });
    const applied = JSON.parse(hubSecret()?.metadata.annotations[LAST_APPLIED] ?? '');
    const byHand = { ...applied, stringData: { ...applied.stringData, config: JSON.stringify({ bearerToken: old }) } };
    patchHubSecret({ metadata: { annotations: { [LAST_APPLIED]: JSON.stringify(byHand) } } });

    const resumeSlower = await pausedRotation(site, 'prod', PROVED);
    expect(await register('--rotate')).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Rotated prod/) });
    expect(site.accepts(prod, old)).toBe(false);
    expect(await resumeSlower()).toEqual(refusal(/changed meanwhile, perhaps by another run/));

    const [bearerToken, ...others] = Object.values(site.tokensOn(prod));
    expect(others).toEqual([]);
    expect(site.hubConfig()).toEqual({
      bearerToken,
      disableCompression: true,
      tlsClientConfig: { insecure: false, serverName: REMOTE_ADDRESS, caData: btoa(prod.certificate.ca) },
    });
    expect(JSON.stringify(hubSecret()?.metadata)).not.toMatch(/eyJ|bearerToken/);
  });

  test('is undone by no apply of the declared Secret, nor by a plain register', async () => {
    const before = site.tokensOn(prod);
    const file = `--filename=${join(dist, 'prod/argocd-manager', `2-secret.kube-system.${FIRST}.yaml`)}`;
    prod.kubectl(['apply', file]);
    prod.kubectl(['apply', '--server-side', '--force-conflicts', '--field-manager=argocd-controller', file]);
    expect(prod.tryKubectl(['replace', file]).stderr).toContain('immutable');
    expect(await register()).toMatchObject({ code: 0, stdout: expect.stringContaining('already') });
    expect(site.tokensOn(prod)).toEqual(before);
  });

  test("revokes a first token that came back, and neither a later rotation's token nor somebody else's", async () => {
    prod.kubectl(['delete', 'secret', FIRST, '--namespace=kube-system']);
    await site.grantAccess(prod);
    const annotations = { 'kubernetes.io/service-account.name': 'argocd-manager' };
    const metadata = { name: 'backup', namespace: 'kube-system', annotations };
    prod.apply({ apiVersion: 'v1', kind: 'Secret', type: 'kubernetes.io/service-account-token', metadata });
    await waitFor('three tokens', () => Object.keys(site.tokensOn(prod)).length === 3);

    const resumeEarlier = await pausedRotation(site, 'prod', SWITCHED);
    const resumeLater = await pausedRotation(site, 'prod', PROVED);
    const done = {
      code: 0,
      stdout: expect.stringContaining(`Revoked ${FIRST},`),
      stderr: expect.stringMatching(/warning: .*backup/),
    };
    expect([await resumeEarlier(), await resumeLater()]).toEqual([done, done]);
    const { backup = '', ...ours } = site.tokensOn(prod);
    expect([site.accepts(prod, backup), Object.values(ours)]).toEqual([true, [site.hubConfig().bearerToken]]);
    prod.kubectl(['delete', 'secret', 'backup', '--namespace=kube-system']);
  });

  test('leaves the hub a token that works when it is killed after any step', async () => {
    const { outcomes } = await killed;
    expect(outcomes.filter(({ signal, works }) => signal !== 'SIGKILL' || !works)).toEqual([]);
    expect(outcomes.map(({ call }) => call).join(' ')).toMatch(/^get get create get auth patch (delete )+auth$/);
  });

  test('that was killed is finished by the next run, and syncs go on', async () => {
    const resume = await pausedRotation(site, 'edge', PROVED);
    const tokens = new Set([...(await killed).tokens, ...Object.values(site.tokensOn(edge))]);
    expect(await site.cli(['register', 'edge'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('2 valid tokens'),
    });
    expect(await resume()).toMatchObject({ code: 2 });
    expect(Object.values(site.tokensOn(edge))).toEqual([site.hubConfig('edge').bearerToken]);
    expect([...tokens].filter((token) => site.accepts(edge, token))).toEqual([]);
    await site.expectToDeploy('rotated');
  });
});

test('a hub with an empty etcd adopts every downstream object, and runs no sync there', async () => {
  const before = [workloadsOn(prod), workloadsOn(edge)];
  expect(before.flatMap(Object.keys).filter((name) => /^Pod |hook$/.test(name))).toHaveLength(4 * NAMESPACES.length);
  // Stopping it deletes its etcd's data.
  await site.argoCd.stop();
  await site.startHub();
  ({ hub } = site);
  site.install();

  // A set may arrive before the clusters that it selects.
  const set = join(dist, 'in-cluster/root/4-applicationset.argocd.agent.yaml');
  hub.kubectl(['apply', '--server-side', '--field-manager=argocd-controller', '-f', set]);
  await waitFor('the set to generate', () => site.argoCd.applicationSet('agent')?.status?.conditions !== undefined);
  expect(site.argoCd.applications().map(({ metadata }) => metadata.name)).toEqual(['root']);

  expect(await site.registerFleetRepository()).toMatchObject({ code: 0 });
  site.refresh();
  await site.waitForSyncs(head(), 'Unknown');
  expect(await site.cli(['register', '--all'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Registered edge.*\nSkipped hub.*\nRegistered prod/),
  });
  await site.waitForSyncs(head());
  expect([workloadsOn(prod), workloadsOn(edge)]).toEqual(before);
  const synced = site.argoCd.applications().filter(({ status }) => status?.operationState);
  expect(synced.map(({ metadata }) => metadata.name)).toEqual(['root']);
});

describe('a retired cluster', () => {
  test('keeps its workloads, and so does every other', async () => {
    const before = [workloadsOn(prod), workloadsOn(edge)];
    await retire(site, 'edge', { keepWorkloads: true });
    expect([workloadsOn(prod), workloadsOn(edge)]).toEqual(before);
  });

  test('or loses them, but for namespaces and what has Delete=false', async () => {
    await retire(site, 'prod', { keepWorkloads: false });
    const left = NAMESPACES.flatMap((name) => [`Namespace ${name}`, `ConfigMap ${name}/precious`]);
    expect(Object.keys(workloadsOn(prod)).sort()).toEqual(left.sort());
  });
});

test('an account that was limited by hand draws a warning, for each namespace that it cannot list', async () => {
  const flag = site.otherOutput({ access: false, namespaces: ['default', 'web'] });
  const output = site.otherOutput({}).replace('--dist=', '');
  hub.kubectl(['apply', '-f', join(output, `in-cluster/root/2-secret.argocd.${SECRET}.yaml`)]);
  prod.kubectl(['apply', '-f', join(output, 'prod/argocd-manager')]);
  prod.kubectl(['delete', 'clusterrolebinding', 'argocd-manager-binding']);
  const binding = ['--clusterrole=cluster-admin', '--serviceaccount=kube-system:argocd-manager'];
  prod.kubectl(['create', 'rolebinding', 'limited', '--namespace=default', ...binding]);
  const { code, stderr } = await register(flag);
  expect([code, stderr.match(/^warning: .*/gm)]).toEqual([0, [expect.stringContaining('in namespace web')]]);
});

test('no secret is on disk or was on a command line', () => {
  expect(readFileSync(join(home, 'calls'), 'utf8')).toMatch(/^git .*ls-remote[^]*^ssh [^]*^kubectl create/m);
  const files = [home, repository.dir].flatMap((dir) => readdirSync(dir, { recursive: true, withFileTypes: true }));
  const paths = files.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const { password } = site.gitServer;
  const secrets = [
    'eyJhbGci',
    'eyJiZWFyZXJUb2tlbi',
    'PRIVATE KEY',
    password,
    btoa(password),
    btoa(`reader:${password}`),
  ];
  expect(paths.filter((path) => secrets.some((secret) => readFileSync(path, 'utf8').includes(secret)))).toEqual([]);
});

test('kubectl uses what kubeconfig writes, and kubeconfig renews it after kubectl has rewritten the file', async () => {
  const dir = scratchDir('kubeconfig');
  mkdirSync(join(dir, 'bin'));
  const { ca, certFile, keyFile } = prod.certificate;
  const answer = rke2Yaml(ca, readFileSync(certFile, 'utf8'), readFileSync(keyFile, 'utf8'));
  const KUBECONFIG = join(dir, 'config');
  const options = { env: { HOME: dir, KUBECONFIG, PATH: standInSsh(join(dir, 'bin'), { [REMOTE_ADDRESS]: answer }) } };
  writeDeclaration(synthesize({ ...site.fleet, outdir: join(dir, 'dist') }), 'prod', prod.server, [REMOTE_ADDRESS]);
  const fetchConfig = () => runCli(['kubeconfig', 'prod', '--dist', join(dir, 'dist')], options);

  expect(await fetchConfig()).toMatchObject({ code: 0 });
  run('kubectl', ['config', 'set-context', 'prod', '--namespace=kube-public'], options);
  expect(await fetchConfig()).toMatchObject({ code: 0 });
  // The certificate in the kubeconfig logs in, under its common name.
  prod.kubectl(['create', 'clusterrolebinding', 'lab-server', '--clusterrole=cluster-admin', '--user=lab server']);
  const namespace = ['get', 'serviceaccount', 'default', '--output=jsonpath={.metadata.namespace}'];
  expect(run('kubectl', ['--context=prod', ...namespace], options)).toBe('kube-public');
  expect(existsSync(`${KUBECONFIG}.lock`)).toBe(false);
});
