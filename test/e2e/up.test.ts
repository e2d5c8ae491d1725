// The built command against a real sshd, real API servers and real Argo CD. qm, systemd and RKE2 are stand-ins.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { QM_SCHEMA } from '../constructs/proxmox/datacenter';
import { AWKWARD, parseUserData } from '../constructs/rke2/fleet';
import { STAGE } from '../constructs/rke2/machine';
import { tryRun, waitFor } from './lab';
import { runFolders } from './lab/workspace';
import { type NodeName, NODES, REGISTRY_PASSWORD, Site } from './up/site';

const KEYS = '/.ssh/authorized_keys';
const REGISTRIES = '/etc/rancher/rke2/registries.yaml';

const site = new Site();
const { pve, nodes, home } = site;
beforeAll(() => site.start());
afterAll(() => site.stop());

const done = { end: 0 };
const failure = (message: RegExp) => ({ end: 2, stderr: expect.stringMatching(message) });

// The cases follow one fleet through its life, in order.
describe('a new fleet', () => {
  const plan = () => [
    'On pve1: create hub-1',
    'On pve1: create prod-1, prod-2',
    'Wait for RKE2 on hub-1, prod-1, prod-2',
    'Add the context hub to your kubeconfig',
    'Add the context prod to your kubeconfig',
    `Give Argo CD the credentials of ${site.gitServer.url}`,
    'Register prod on the hub',
    'Wait for Argo CD to sync bootstrap, root',
  ];
  const killedAt = async (killAt: RegExp) => {
    const result = await site.up([], { env: site.credentials, killAt });
    expect(result).toMatchObject({ end: 'SIGKILL' });
    return result.plan;
  };

  test('is not touched by a dry run, which logs in once, or without the right credentials', async () => {
    const before = pve.files();
    expect(await site.up(['--dry-run'])).toMatchObject({ ...done, plan: plan() });
    expect(site.sshd.logins('root')).toBe(1);
    expect(await site.up()).toMatchObject(
      failure(/no terminal to ask on\. Set \w+PASSWORD_DOCKER_IO\.\nNothing was changed/),
    );
    const nameless = { ...site.credentials, CDK8S_GITOPS_GIT_USERNAME: '' };
    expect(await site.up([], { env: nameless })).toMatchObject(
      failure(/no terminal to ask on\. Set CDK8S_GITOPS_GIT_USERNAME/),
    );
    const env = { ...site.credentials, CDK8S_GITOPS_GIT_PASSWORD: 'mistyped' };
    expect(await site.up([], { env })).toMatchObject(failure(/the server refuses them\.\nNothing was changed/));
    expect(pve.files()).toEqual({ ...before, '/run/cdk8s-gitops.lock': '' });
  });

  test("stops at a host's refusal, in the script's own words", async () => {
    renameSync(pve.path('/sys/class/net/vmbr0'), pve.path('/sys/class/net/other'));
    const result = await site.up([], { env: site.credentials });
    renameSync(pve.path('/sys/class/net/other'), pve.path('/sys/class/net/vmbr0'));
    expect(result).toMatchObject({
      ...failure(/proxmox\.sh of hub failed on pve1[^]*has no bridge vmbr0/),
      stdout: '',
    });
  });

  test('refuses to create a node that answers already, as when the wrong host is named', async () => {
    const [user] = parseUserData(readFileSync(join(site.dist, '_rke2/hub/hub-1.cloud-config'), 'utf8')).users;
    nodes['hub-1'].write(KEYS, `${user.ssh_authorized_keys.join('\n')}\n`);
    const result = await site.up([], { env: site.credentials });
    rmSync(nodes['hub-1'].path(KEYS));
    expect(result).toMatchObject(failure(/hub-1 answers at .* would create it anew/));
    expect(pve.has('/lab/clones')).toBe(false);
  });

  test('gets each VM once, although it is killed while each script runs', async () => {
    const commands = ['echo first >>"$CDK8S_GITOPS_ROOT/lab/ran"', 'systemctl enabel iscsid'];
    site.declare({ agents: [{ name: 'prod-2', ...NODES['prod-2'], commands }] });
    expect(await killedAt(/\+ qm create/)).toEqual(plan());
    expect(await killedAt(/\+ qm clone \d+ 121/)).toEqual(plan().slice(1).with(4, `${plan()[5]}, unless it has them`));
    site.letIn('hub-1');
    expect(await killedAt(/\[1\/\d\] Wait[^]*prod-2: no answer yet/)).toEqual(plan().slice(2));
    expect(pve.read('/lab/clones')).toBe('111\n121\n122\n');
  });

  test("shows a failed node's own log, and runs its first boot again as it is then declared", async () => {
    const agent = nodes['prod-2'];
    for (const name of ['prod-1', 'prod-2'] as const) site.letIn(name);
    const meanwhile = (progress: string) => {
      if (progress.includes('[1/') && !agent.has(STAGE)) expect(site.boot('prod-2')).toMatchObject({ status: 1 });
    };
    expect(await site.up([], { env: site.credentials, meanwhile })).toMatchObject(
      failure(
        /first boot of prod-2 failed\. .*correct it and synthesize.* The log of prod-2 [^]*entry of commands.*: systemctl enabel iscsid\n[^]*Run the command again/,
      ),
    );

    const commands = ['echo first >>"$CDK8S_GITOPS_ROOT/lab/ran"', 'echo second >>"$CDK8S_GITOPS_ROOT/lab/ran"'];
    const registries = { configs: { 'docker.io': { auth: { username: 'late' } } } };
    for (const name of ['hub-1', 'prod-1'] as const) expect(site.boot(name)).toMatchObject({ status: 0 });
    site.declare({ version: 'v1.36.3+rke2r1' });
    expect(await site.up(['prod'])).toMatchObject(failure(/prod-2 would get v1\.36\.3.* prod-1 still runs/));
    site.declare({ agents: [{ name: 'prod-2', ...NODES['prod-2'], commands }], registries });
    // The host sees one disk wiped before this run, and two only during it.
    pve.wipe(111);
    let isWiped = false;
    const wipe = (progress: string) => {
      if (progress.includes('run the first boot') && !isWiped) [121, 122].forEach((id) => pve.wipe(id));
      isWiped ||= progress.includes('run the first boot');
    };
    const again = await site.up([], { env: site.credentials, killAt: /Reading .* on hub-1/, meanwhile: wipe });
    expect(again.plan.slice(0, 6)).toEqual([
      `On prod-1: write ${REGISTRIES}`,
      'On pve1: remove the disk of secrets from hub-1',
      'On pve1: update what it keeps for prod',
      'On prod-2: run the first boot again',
      'Wait for RKE2 on prod-2',
      plan()[3],
    ]);
    expect([agent.has(`${STAGE}/booted`), agent.read('/lab/ran')]).toEqual([true, 'first\nsecond\n']);
    expect(parse(agent.read(REGISTRIES)).configs['docker.io'].auth.password).toBe(REGISTRY_PASSWORD);
    expect([111, 121, 122].filter((id) => pve.vm(id).scsi30)).toEqual([]);

    site.declare();
    const { stderr } = await site.up(['--dry-run']);
    expect(stderr).toContain(`No longer declared, but still on prod-1: ${REGISTRIES}.`);
    for (const name of ['prod-1', 'prod-2'] as const) rmSync(nodes[name].path(REGISTRIES));
    rmSync(nodes['prod-1'].path(`${STAGE}/restart-needed`));
  });

  test('is synced, although it is killed in each later step too', async () => {
    expect((await killedAt(/Reading .* on prod-1/)).slice(0, 2)).toEqual(plan().slice(3, 5));
    expect(await killedAt(/\] Give Argo CD/)).toEqual(plan().slice(4));
    expect(await killedAt(/Trying the token/)).toEqual(plan().slice(5));
    expect(await killedAt(/\] Wait for Argo CD/)).toEqual(plan().slice(6));
    // The hub has the credentials now, so they are not asked for again.
    expect(await site.up(['--wait=1'])).toMatchObject(
      failure(/Gave up on the roots after 1 s: .*root is OutOfSync \(waiting for .*gate/),
    );
    const address = JSON.stringify({ status: { loadBalancer: { ingress: [{ ip: '192.0.2.99' }] } } });
    site.argoCd.hub.kubectl([
      'patch',
      'service',
      'gate',
      '--namespace=argocd',
      '--subresource=status',
      `--patch=${address}`,
    ]);
    expect(await site.up()).toMatchObject(done);
    expect(site.argoCd.application('root')?.status?.sync?.status).toBe('Synced');
    await site.argoCd.waitForSync('web');
    expect(site.prod.get('configmap', 'greeting', 'web')).toBeDefined();
  });

  test('then needs nothing, and says how to log in', async () => {
    const { stdout, ...rest } = await site.up();
    expect(rest).toMatchObject({ ...done, stderr: 'Looking at hub, prod\n' });
    expect(parse(nodes['hub-1'].read(REGISTRIES)).configs['docker.io'].auth.password).toBe(REGISTRY_PASSWORD);
    expect(stdout).toMatch(/^There is nothing to do\.\n\n3 of 4 Applications Synced\.\n {2}argocd is Unknown \(/);
    expect(stdout).toContain('kubectl --context=hub --namespace=argocd port-forward service/argocd-server 8080:443');
  });

  test('is not called finished by a script that was emptied', async () => {
    const file = join(site.dist, '_rke2/prod/proxmox.sh');
    const script = readFileSync(file);
    writeFileSync(file, '');
    const result = await site.up(['prod', '--dry-run']);
    writeFileSync(file, script);
    expect(result).toMatchObject(failure(/proxmox\.sh: It ended before its dry run was complete/));
  });

  test('has the Git password on no machine, command line or environment', () => {
    const places = [home, pve.root, ...Object.values(nodes).map(({ root }) => root)];
    const patterns = site.secrets.slice(0, 2).flatMap((secret) => ['-e', secret]);
    expect(tryRun('grep', ['-rlF', '--devices=skip', ...patterns, ...places])).toMatchObject({ status: 1, stdout: '' });
    expect(readdirSync(pve.path('/tmp'))).toEqual([]);
  });
});

describe('running nodes', () => {
  const PROD = ['prod-1', 'prod-2'] as const;
  const colleague = site.newKey('colleague');
  const keysOn = (name: NodeName) => nodes[name].read(KEYS);
  const restarts = () => (existsSync(site.restarts) ? readFileSync(site.restarts, 'utf8') : '');
  const ssh = { authorizedKeys: [site.key, colleague] };

  test('get a new key and a new file, and keep what they had', async () => {
    const byHand = site.newKey('by-hand');
    nodes['prod-1'].write(KEYS, `# Ours\n${site.key}\n${byHand}`);
    nodes['prod-1'].write('/etc/motd', 'before');
    const files = [
      { path: '/etc/motd', content: `${AWKWARD} é\n\n`, permissions: '0640' },
      { path: '/etc/ssh/sshd_config.d/port.conf', content: 'Port 1\n' },
    ];
    site.declare({ ssh, files });
    const result = await site.up(['prod']);
    const { stderr } = result;
    expect(result).toMatchObject({ ...done, plan: ['On prod-1, prod-2: add the key colleague, write /etc/motd'] });
    expect(stderr).toContain('Keys that are not declared still log in to prod-1: by-hand.');
    expect(stderr).toMatch(/Not written on prod-1, prod-2, .*port\.conf/);

    expect(PROD.map((name) => site.logsIn('colleague', name))).toEqual([true, true]);
    expect(keysOn('prod-1')).toBe(`# Ours\n${site.key}\n${byHand}\n${colleague}\n`);
    expect(nodes['prod-2'].read('/etc/motd')).toBe(files[0]?.content);
    expect(statSync(nodes['prod-2'].path('/etc/motd')).mode & 0o777).toBe(0o640);
    expect(nodes['prod-2'].has('/etc/ssh')).toBe(false);
    const kept = Object.entries(nodes['prod-1'].files()).filter(([path]) => /\/replaced\/.*motd$/.test(path));
    expect(kept.map(([, content]) => content)).toEqual(['before']);
    expect(await site.up(['prod', '--dry-run'])).toMatchObject({ ...done, plan: [] });
  });

  test('are said to need a reboot for a kernel setting, until they have had one', async () => {
    const files = ['sysctl.d', 'modprobe.d'].map((folder) => ({ path: `/etc/${folder}/a.conf`, content: '' }));
    site.declare({ ssh, files });
    const { stderr } = await site.up(['prod']);
    expect(stderr).toContain('Not in effect on prod-1, prod-2 until the next reboot: /etc/sysctl.d/a.conf.');
    expect(stderr).toMatch(/Not written on prod-1, prod-2, .*modprobe\.d/);
    site.reboot('prod-1');
    expect((await site.up(['prod'])).stderr).toContain('Not in effect on prod-2 until');
  });

  test("lose a key on request, but never the user's only one", async () => {
    const before = PROD.map(keysOn);
    site.declare({ ssh: { authorizedKeys: [colleague] } });
    expect(await site.up(['prod', '--prune-keys'])).toMatchObject(
      failure(/a new login to prod-1 .* failed: .*Permission denied/),
    );
    expect(PROD.map(keysOn)).toEqual(before);

    site.declare({ ssh });
    expect(await site.up(['prod', '--prune-keys'])).toMatchObject({
      ...done,
      plan: ['On prod-1: remove the key by-hand'],
    });
    expect([site.logsIn('by-hand', 'prod-1'), site.logsIn('me', 'prod-1')]).toEqual([false, true]);
  });

  test.each(['runs on', 'reboots'])(
    'undo a change that locks the user out, if the command is killed and the node %s',
    async (how) => {
      const node = nodes['prod-1'];
      const before = keysOn('prod-1');
      if (how === 'runs on') node.write('/lab/undo-after', '5');
      site.declare({
        ssh: { authorizedKeys: [colleague] },
        files: [{ path: '/etc/sudoers.d/ops', content: 'broken' }],
      });
      const env = { BEFORE: 'case "$*" in *"-S none"*) echo CONFIRMING >&2; sleep 60 ;; esac' };
      expect(await site.up(['prod', '--prune-keys'], { env, killAt: /CONFIRMING/ })).toMatchObject({ end: 'SIGKILL' });
      expect(node.has('/etc/sudoers.d/ops')).toBe(true);
      if (how === 'reboots') site.reboot('prod-1');
      await waitFor('the old files', () => !node.has('/etc/sudoers.d/ops') && keysOn('prod-1') === before, 20_000);
      expect(site.logsIn('me', 'prod-1')).toBe(true);
      rmSync(node.path('/lab/undo-after'), { force: true });
    },
  );

  const registries = (endpoint: string) => ({
    mirrors: { 'docker.io': { endpoint: [endpoint] } },
    configs: { 'mirror.example.com:5000': { auth: { username: 'pull' } } },
  });
  const meanwhile = () => site.heartbeat();

  test('get their registries, and restart only on request, one at a time', async () => {
    site.declare({ ssh, registries: registries('https://mirror.example.com:5000') });
    const env = { CDK8S_GITOPS_REGISTRY_PASSWORD_MIRROR_EXAMPLE_COM_5000: REGISTRY_PASSWORD };
    expect(await site.up(['prod'])).toMatchObject(failure(new RegExp(`Set ${Object.keys(env)[0]}`)));
    expect(await site.up(['prod'], { env })).toMatchObject({
      ...done,
      stderr: expect.stringContaining('Run again with --restart'),
    });
    expect(parse(nodes['prod-2'].read(REGISTRIES)).configs).toEqual({
      'mirror.example.com:5000': { auth: { username: 'pull', password: REGISTRY_PASSWORD } },
    });
    expect(statSync(nodes['prod-2'].path(REGISTRIES)).mode & 0o777).toBe(0o600);
    expect(readFileSync(join(home, 'calls'), 'utf8')).not.toContain(REGISTRY_PASSWORD);
    expect(pve.read('/etc/pve/priv/cdk8s-gitops/prod/registries/mirror.example.com:5000')).toBe(
      `${REGISTRY_PASSWORD}\n`,
    );
    expect(restarts()).toBe('');

    // Without a heartbeat, prod-1 is still Ready from before.
    site.heartbeat();
    expect(await site.up(['prod', '--restart', '--wait=2'])).toMatchObject(
      failure(/prod-1 after 2 s: its kubelet has not reported/),
    );
    expect(restarts()).toBe('prod-1\n');
    expect(await site.up(['prod', '--restart'], { meanwhile })).toMatchObject({
      ...done,
      plan: ['Restart RKE2 on prod-2, one at a time'],
    });
    expect(restarts()).toBe('prod-1\nprod-2\n');
  });

  test('are restarted no further once one does not come back, also in a second run', async () => {
    rmSync(site.restarts);
    nodes['prod-2'].write('/lab/restarts', '');
    nodes['prod-1'].write('/lab/restarts', '');
    site.declare({ ssh, registries: registries('https://broken.example.com') });
    const log = /prod-1 after 2 s: RKE2 is not running\..* The log of prod-1 [^]*invalid mirror/;
    expect(await site.up(['prod', '--restart', '--wait=2'], { meanwhile })).toMatchObject(failure(log));
    expect(await site.up(['prod', '--restart', '--wait=2'], { meanwhile })).toMatchObject(failure(log));
    expect(restarts()).toBe('prod-1\n');
    expect(nodes['prod-1'].read(REGISTRIES)).toContain('password: ');
  });

  test('are not made again once their VM is deleted, nor ahead of the servers, nor with options that Proxmox lacks', async () => {
    const agents = [{ name: 'prod-2', ...NODES['prod-2'], vm: { machin: 'q35' } }];
    site.declare({ ssh, agents });
    pve.destroy(122);
    rmSync(nodes['prod-2'].path(KEYS));
    expect(await site.up(['prod'])).toMatchObject(failure(/the VM of prod-2 was deleted.* --replace prod-2/));
    expect(pve.hostOf(122)).toBeUndefined();

    rmSync(pve.path('/etc/pve/priv/cdk8s-gitops/prod/nodes/prod-2'));
    site.declare({ ssh, agents, version: 'v1.36.3+rke2r1' });
    expect(await site.up(['prod'])).toMatchObject(failure(/prod-2 would get v1\.36\.3.* prod-1 still runs v1\.35\.7/));
    site.declare({ ssh, agents });
    if (QM_SCHEMA) expect(await site.up(['prod'])).toMatchObject(failure(/Unknown option: machin/));
  });

  test('are not entered if their host key has changed', async () => {
    const file = join(home, 'known_hosts');
    const other = colleague.split(' ').slice(0, 2).join(' ');
    const { address } = NODES['hub-1'];
    writeFileSync(file, `[${address}]:${site.sshd.port} ${other}\n`);
    expect(await site.up(['hub'])).toMatchObject(failure(new RegExp(`host key of hub-1 .* ssh-keygen -R ${address}`)));
  });
});

test("the Plans go with the Application of upgrades, and the user's own stay", async () => {
  const { argoCd, prod, repository, gitServer } = site;
  // This repository stands in for the controller's, at the same paths.
  const namespace = 'apiVersion: v1\nkind: Namespace\nmetadata: { name: system-upgrade }\n';
  repository.write('namespace.yaml', namespace);
  repository.write('kustomization.yaml', 'resources: [namespace.yaml]\n');
  repository.write(
    'pkg/crds/yaml/generated/plans.yaml',
    readFileSync(join(runFolders().otherCrds, 'upgrade.cattle.io_plans.yaml'), 'utf8'),
  );
  site.declare({ upgrades: true, mirror: { upgradeController: gitServer.url } });
  const file = join(site.dist, 'in-cluster/root/4-application.argocd.prod-upgrades.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace(/targetRevision: \w{40}/g, 'targetRevision: main'));
  repository.commit('Turn upgrades on');
  await argoCd.refresh('root');
  const plans = () =>
    prod.tryKubectl(['get', 'plans', '--all-namespaces', '--output=jsonpath={..metadata.name}']).stdout;
  await waitFor('the Plans', () => plans() === 'rke2-agents rke2-servers');
  const metadata = { name: 'own', namespace: 'system-upgrade' };
  prod.apply({ apiVersion: 'upgrade.cattle.io/v1', kind: 'Plan', metadata, spec: { upgrade: { image: 'own' } } });

  site.declare();
  repository.commit('Turn upgrades off');
  await argoCd.refresh('root');
  await waitFor('the Application to go', () => !argoCd.application('prod-upgrades'));
  expect(plans()).toBe('own');
  expect(prod.get('namespace', 'system-upgrade')).toMatchObject({ status: { phase: 'Active' } });
});
