// The example, from proxmox.sh through each founder's boot script to a real API server. RKE2 itself is a stand-in.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readUpstream } from '../../scripts/upstream';
import { Datacenter } from '../proxmox/datacenter';
import { AWKWARD, filesOf, HA, synth, userData } from '../rke2/fleet';
import { Node, STAND_INS } from '../rke2/machine';
import { ControlPlane, waitFor } from './lab';
import { runFolders } from './lab/workspace';

const DIST = join(__dirname, '../../dist');
const IMAGE = 'https://cloud-images.ubuntu.com/releases/noble/release/ubuntu-24.04-server-cloudimg-amd64.img';

const pve = new Datacenter(['pve1', 'pve2', 'pve3']);
let plane: ControlPlane;

beforeAll(async () => {
  pve.serve(IMAGE, 'image');
  plane = await ControlPlane.start();
  const input = await readUpstream('crds/helm.cattle.io_helmcharts.yaml');
  plane.kubectl(['apply', '--server-side', '--filename=-'], { input });
  await waitFor('the HelmChart CRD', () => plane.list('helmcharts').length === 0);
});
afterAll(() => plane?.stop());

function provision(cluster: string, ...args: string[]) {
  expect(pve.provision(join(DIST, '_rke2', cluster), args)).toMatchObject({ status: 0 });
}

function boot(id: number): Node {
  const node = new Node();
  node.env = { MEANWHILE: 'env -u MEANWHILE rke2-scan', CHART_CRDS: runFolders().crds };
  node.write('/etc/rancher/rke2/rke2.yaml', readFileSync(plane.kubeconfig));
  node.write('/var/lib/rancher/rke2/bin/kubectl', '#!/bin/sh\nexec kubectl "$@"\n', 0o755);
  node.write('/lab/cluster-is-up', '');
  node.write('/lab/journal', '');
  const { status, output } = node.firstBoot(pve.drive(id));
  if (status !== 0) throw new Error(output + node.read('/lab/journal'));
  return node;
}

function restartRke2(node: Node) {
  expect(node.bash([join(STAND_INS, 'rke2-scan')])).toMatchObject({ status: 0 });
}

const valueOf = (kind: string, name: string, path: string, namespace = 'argocd') =>
  plane.kubectl(['get', kind, name, `--namespace=${namespace}`, `--output=jsonpath={${path}}`]);

describe('the hub', () => {
  let founder: Node;
  beforeAll(() => {
    provision('hub', '--git-username', 'me', '--git-password-file', pve.write('/lab/password', AWKWARD));
    founder = boot(1011);
  });

  test('gets Argo CD, the root and the Git credentials', () => {
    expect(plane.list('applications').map(({ metadata }) => metadata.name)).toEqual(['argocd', 'bootstrap', 'root']);
    expect(valueOf('helmchart', 'argocd', '.spec.valuesContent', 'kube-system')).toBe(
      readFileSync(join(DIST, '_argocd/argo-cd.values'), 'utf8').replace(/^#.*\n/, ''),
    );
    expect(atob(valueOf('secret', 'repo-fleet', '.data.password'))).toBe(AWKWARD);
    expect(founder.read('/lab/journal')).not.toContain(btoa(AWKWARD));
  });

  test("keeps the credentials when Git's version of the Secret is applied", () => {
    const file = join(DIST, 'in-cluster/root/2-secret.argocd.repo-fleet.yaml');
    plane.kubectl(['apply', '--server-side', '--force-conflicts', '--field-manager=argocd-controller', '-f', file]);
    expect(atob(valueOf('secret', 'repo-fleet', '.data.password'))).toBe(AWKWARD);
  });

  test('is reverted by no restart, second first boot or rebuilt first server', () => {
    const patch = (kind: string, name: string, body: object) =>
      plane.kubectl(['patch', kind, name, '--namespace=argocd', '--type=merge', `--patch=${JSON.stringify(body)}`]);
    patch('application', 'root', { spec: { source: { targetRevision: 'next' } } });
    patch('secret', 'repo-fleet', { stringData: { password: 'rotated' } });

    restartRke2(founder);
    expect(founder.firstBoot(pve.drive(1011)).status).toBe(0);
    restartRke2(founder);

    expect(pve.provision(join(DIST, '_rke2/hub'), [], { HOST: 'pve2' })).toMatchObject({ status: 0 });
    pve.destroy(1011);
    provision('hub', '--git-username', 'me', '--git-password-file', pve.path('/lab/password'));
    const others = [boot(1011), boot(1012)];
    others.forEach(restartRke2);

    expect(valueOf('application', 'root', '.spec.source.targetRevision')).toBe('next');
    expect(atob(valueOf('secret', 'repo-fleet', '.data.password'))).toBe('rotated');
    expect(founder.read('/lab/helm-runs')).toBe('argocd\n');
    expect(others.map((node) => node.has('/lab/helm-runs'))).toEqual([false, false]);
  });

  test("lets kube-vip's account hold its lease", () => {
    const as = '--as=system:serviceaccount:kube-system:kube-vip';
    expect(plane.tryKubectl(['auth', 'can-i', 'update', 'leases', '--namespace=kube-system', as]).stdout).toBe('yes\n');
    expect(plane.tryKubectl(['auth', 'can-i', 'get', 'secrets', as]).stdout).toBe('no\n');
  });

  test('has manifests that the API server accepts with other options too', () => {
    const hub = { profile: 'fast', chartRepository: 'oci://registry.example.com/charts' } as const;
    const folder = synth({ ...HA, version: 'v1.34.1+rke2r1', loadBalancer: 'kube-vip' }, { hub });
    const manifests = Object.entries(filesOf(userData(folder, 's1'))).filter(([path]) => /seeds\/|kube-vip/.test(path));
    const input = manifests.map(([, text]) => text).join('');
    const args = ['apply', '--server-side', '--force-conflicts', '--validate=strict', '--dry-run=server', '-f', '-'];
    expect(plane.kubectl(args, { input }).trim().split('\n')).toHaveLength(10);
  });
});

test('a downstream cluster gets argocd-manager, and a restart does not bring back a revoked token', async () => {
  provision('prod');
  const founder = boot(1041);
  await plane.startControllerManager();
  const token = () => atob(valueOf('secret', 'argocd-manager-token', '.data.token', 'kube-system'));
  await waitFor('the token', () => token() !== '');
  expect(plane.kubectl([`--token=${token()}`, 'auth', 'can-i', '*', '*'])).toBe('yes\n');

  plane.kubectl(['delete', 'secret', 'argocd-manager-token', '--namespace=kube-system']);
  restartRke2(founder);
  expect(plane.get('secret', 'argocd-manager-token', 'kube-system')).toBeUndefined();
});
