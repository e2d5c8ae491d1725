import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { AWKWARD, declare, errorsOf, HA, IMAGE_URL, NETWORK, node, synth } from '../rke2/fleet';
import { sha256, TOKEN } from '../rke2/machine';
import { confOf, Datacenter, storageConfig, TOKEN_PATH } from './datacenter';

const single = synth();
const ok = { status: 0 };
const refusal = (cause: string | RegExp) => ({ status: 2, changes: [], output: expect.stringMatching(cause) });
const STORAGES = `${storageConfig()}\nrbd: ceph\n\tcontent images\n\ndir: nfs\n\tcontent snippets\n`;

test('a node gets its disks, its storage and its options, once', () => {
  const vm = { machine: 'q35', bios: 'ovmf', efidisk0: 'ceph:1', numa: true, cpu: 'host', pool: 'k8s', args: AWKWARD };
  const disks = [{ sizeGiB: 100 }, { sizeGiB: 5, storage: 'local-lvm' }];
  const folder = synth({
    network: { ...NETWORK, mtu: 9000 },
    servers: [node('s1', 11, { storage: 'ceph', disks, vm })],
  });
  const pve = new Datacenter();
  expect(pve.provision(folder)).toMatchObject(refusal('no active storage ceph'));
  pve.write('/etc/pve/storage.cfg', STORAGES);
  pve.write('/lab/no-start', '');
  expect(pve.provision(folder)).toMatchObject({ status: 1, calls: expect.stringMatching(/qm clone .* --pool k8s/) });
  // A VM that did not start holds no secret.
  expect(
    pve
      .disks(111)
      .map(({ serial }) => serial)
      .sort(),
  ).toEqual(['cdk8s-disk-1', 'cdk8s-disk-2']);
  rmSync(pve.path('/lab/no-start'));

  expect(pve.provision(folder)).toMatchObject({ status: 0, calls: expect.stringContaining(`--args ${AWKWARD} `) });
  expect(pve.vm(111)).toMatchObject({
    ...{ machine: 'q35', bios: 'ovmf', numa: '1', cpu: 'host', searchdomain: '.' },
    net0: expect.stringMatching(/,mtu=9000$/),
    scsi0: expect.stringMatching(/^ceph:/),
    scsi1: expect.stringMatching(/^ceph:.*iothread=1,size=100G/),
    scsi2: expect.stringMatching(/^local-lvm:.*size=5G/),
    scsi30: expect.stringContaining('backup=0'),
  });
  expect(pve.vm(111)).not.toHaveProperty('unused0');
  expect(pve.supplied(111)).not.toHaveProperty(['join-only']);
});

test('the disk of secrets is destroyed once the boot has wiped it, also on a protected VM, and no earlier', () => {
  const folder = synth({ servers: [node('s1', 11, { vm: { protection: true } })] });
  const pve = new Datacenter();
  const saying = (text: string) => ({ status: 0, output: expect.stringContaining(text) });
  expect(pve.provision(folder)).toMatchObject(saying('has not taken its secrets yet'));
  expect(pve.vm(111).scsi30).toContain('replicate=0');

  pve.wipe(111);
  const conf = pve.read(confOf(111));
  pve.write(confOf(111), `${conf}\n[before]\n${conf}`);
  expect(pve.provision(folder)).toMatchObject({ ...saying('a snapshot of s1 (VM 111) keeps the disk'), changes: [] });
  pve.write(confOf(111), conf);
  expect(pve.provision(folder)).toMatchObject({ status: 0, output: expect.not.stringContaining('warning') });
  expect([pve.has('/lab/disk-111-scsi30'), pve.vm(111).scsi30, pve.vm(111).protection]).toEqual([
    false,
    undefined,
    '1',
  ]);
});

test('a signal while the disk of secrets is destroyed leaves the VM protected', () => {
  const folder = synth({ servers: [node('s1', 11, { vm: { protection: true } })] });
  const pve = new Datacenter();
  pve.provision(folder);
  pve.wipe(111);
  pve.provision(folder, [], { SIGNAL: 'TERM' });
  expect([pve.vm(111).scsi30, pve.vm(111).protection]).toEqual([undefined, '1']);
});

describe('a template that exists', () => {
  const folder = synth({}, { proxmox: { image: undefined, template: 800 } });

  test('is cloned, and the clone has its cloud-init drive on SCSI', () => {
    const pve = new Datacenter();
    const template =
      'template: 1\nscsi0: local-lvm:base-800-disk-0,size=4G\nide2: local-lvm:vm-800-cloudinit,media=cdrom\n';
    pve.write(confOf(800), template);
    const { status, calls } = pve.provision(folder);
    expect([status, calls.includes('curl'), pve.read(confOf(800))]).toEqual([0, false, template]);
    expect([pve.vm(111).ide2, pve.vm(111).scsi29]).toEqual([undefined, expect.stringContaining('cloudinit')]);
  });

  test.each([
    ['name: db\nscsi0: x\n', 'no template with the id 800'],
    ['template: 1\nvirtio0: x\n', 'no disk scsi0'],
    ['template: 1\nscsi0: x\nscsi1: y,serial=cdk8s-disk-1\n', 'has the disks of a node'],
  ])('is refused as %j', (conf, cause) => {
    const pve = new Datacenter();
    pve.write(confOf(800), conf);
    expect(pve.provision(folder)).toMatchObject(refusal(cause));
  });

  test.each<[object, RegExp[]]>([
    [{ template: 800 }, [/^\/image .*Leave it out/]],
    [{ image: undefined }, [/"image" is required/]],
    [{ image: undefined, template: 800, hosts: ['a', 'b'] }, [/id on each host: \{ a: \.\.\., b: /]],
    [{ image: undefined, template: { a: 800 }, hosts: ['a', 'b'] }, [/^\/template\/b .*required/]],
    [
      { image: undefined, template: { a: 800, b: 111 }, hosts: ['a', 'b'] },
      [/111 is already used by the template on b/],
    ],
  ])('is checked as %j', (proxmox, errors) => {
    expect(errorsOf(declare({}, { proxmox }))).toEqual(errors.map((error) => expect.stringMatching(error)));
  });
});

describe('an image without sha256', () => {
  const folder = 'https://images.example.com';
  const name = IMAGE_URL.slice(folder.length + 1);

  test.each([
    [`${folder}/SHA512SUMS`, `${createHash('sha512').update('image\n').digest('hex')}  ${name}`, 0, 'are created'],
    [`${folder}/CHECKSUM`, `SHA256 (${name}) = ${sha256('image\n')}`, 0, 'are created'],
    [
      `${folder}/SHA256SUMS`,
      `${sha256('<html>')} *${name}\n${sha256('image\n')} *other.img`,
      1,
      'its published checksum',
    ],
    [`${IMAGE_URL}.sha256`, `<html>${name}.sha256 was not found`, 1, 'set image.sha256'],
  ])('is checked against %s', (url, body, status, text) => {
    const pve = new Datacenter();
    pve.serve(`${folder}/SHA256SUMS`, '404');
    pve.serve(url, body);
    expect(pve.provision(single)).toMatchObject({ status, output: expect.stringContaining(text) });
    expect(pve.has(confOf(9000))).toBe(status === 0);
  });

  test('is downloaded again after a failure', () => {
    const pve = new Datacenter();
    pve.serve(IMAGE_URL, '503');
    expect(pve.provision(single, [], { MEANWHILE: 'sed -i s/^503$/image/ lab/web/*' })).toMatchObject(ok);
  });
});

describe('placement', () => {
  const pool = (name: string, count: number, first: number, more = {}) => ({
    ...{ name, count, firstAddress: `10.0.0.${first}`, firstVmId: 100 + first },
    ...more,
  });
  /** The VMs that a host would make, if these exist. */
  function plan(folder: string, host: string, existing: Record<string, string> = {}) {
    const pve = new Datacenter(['pve1', 'pve2', 'pve3']);
    pve.write(TOKEN_PATH, TOKEN);
    for (const [vm, on] of Object.entries(existing)) {
      const [id, role, name] = vm.split(' ');
      pve.write(confOf(Number(id), on), `#cdk8s-gitops made VM ${id} as ${role} ${name} of cluster lab\n`);
    }
    const { status, output } = pve.provision(folder, ['--dry-run'], { HOST: host });
    expect({ status, output }).toMatchObject(ok);
    return { ids: [...output.matchAll(/\+ qm start (\d+)/g)].map(([, id]) => Number(id)), output };
  }
  const hosts = ['pve1', 'pve2', 'pve3'];

  test('spreads the servers and each pool, and the hosts agree in any order', () => {
    const agents = [pool('web', 2, 21), pool('disk', 3, 31), pool('gpu', 1, 41, { hosts: ['pve2'] })];
    const folder = synth({ ...HA, agents }, { proxmox: { hosts } });
    expect(hosts.map((host) => plan(folder, host).ids)).toEqual([
      [111, 121, 132],
      [112, 122, 133, 141],
      [113, 131],
    ]);
    const made = { '113 server s3': 'pve3', '131 agent disk-1': 'pve3' };
    expect(plan(folder, 'pve1', made).ids).toEqual([111, 121, 132]);
  });

  test('leaves each VM where it is when a node and a host come first in their lists', () => {
    const folder = synth({ agents: [node('a0', 20), node('a1', 21), node('a2', 22)] }, { proxmox: { hosts } });
    const made = { '111 server s1': 'pve2', '121 agent a1': 'pve1', '122 agent a2': 'pve3' };
    expect(hosts.map((host) => plan(folder, host, made).ids)).toEqual([[], [120], []]);
  });

  test('warns of servers that have all come to lie on one host', () => {
    const made = { '111 server s1': 'pve2', '112 server s2': 'pve2', '113 server s3': 'pve2' };
    expect(plan(synth(HA, { proxmox: { hosts } }), 'pve1', made).output).toContain('all servers of lab are on pve2');
  });
});

test('agents get only their own token, and every node the passwords, which are kept for later nodes', () => {
  const registries = { configs: { 'r.example.com:5000': { auth: { username: 'robot' } } } };
  const folder = synth({ agentToken: true, registries });
  const pve = new Datacenter();
  const password = ['--registry-password-file', `r.example.com:5000=${pve.write('/lab/password', `${AWKWARD}\r\n`)}`];
  expect(pve.provision(folder)).toMatchObject(refusal('--registry-password-file r.example.com:5000=FILE'));
  expect(pve.provision(folder, ['--registry-password-file', 'hunter2'])).toMatchObject(
    refusal(/^(?!.*hunter2).*REGISTRY=FILE/),
  );
  const runs = [
    pve.provision(folder, password),
    pve.provision(synth({ agentToken: true, registries, agents: [node('a1', 21)] })),
  ];
  expect(runs).toMatchObject([ok, ok]);

  const [token, agentToken] = [TOKEN_PATH, TOKEN_PATH.replace('token', 'agent-token')].map((path) =>
    pve.read(path).trim(),
  );
  const login = { 'secrets/registries/r.example.com:5000': AWKWARD };
  expect(token).not.toBe(agentToken);
  expect(pve.supplied(111)).toEqual({ ...login, 'secrets/token': token, 'secrets/agent-token': agentToken });
  expect(pve.supplied(121)).toEqual({ ...login, 'secrets/token': agentToken, 'join-only': 'true' });
  const shown = runs.map(({ output, calls }) => output + calls).join();
  for (const secret of [token, agentToken, AWKWARD]) expect(shown).not.toContain(secret);
});

describe('a cluster that release 0.1 made', () => {
  const header = (name: string, cluster = 'lab') =>
    `#cloud-config\n# The server ${name} of cluster ${cluster}. Written by cdk8s-gitops: do not edit.\nwrite_files:\n`;
  const item = (name: string) =>
    `  - { path: /var/lib/cdk8s-gitops/${name}, permissions: "0600", encoding: b64, content: "${btoa(TOKEN)}" }\n`;
  const snippetsIn = (storage: string) =>
    ['user', 'meta'].map((kind) => `${kind}=${storage}:snippets/cdk8s-gitops-111-s1.${kind}`).join();
  const conf = `#cdk8s-gitops made VM 111 as server s1 of cluster lab\ncicustom: ${snippetsIn('local')}\n`;

  function released() {
    const pve = new Datacenter();
    pve.write('/etc/pve/storage.cfg', STORAGES);
    pve.write(TOKEN_PATH, TOKEN);
    pve.write(confOf(111), conf);
    return pve;
  }

  test('keeps its VMs as they are, and loses the secrets in its snippets, in every storage', () => {
    const pve = released();
    const secrets = item('secrets/token') + item('secrets/git/password');
    pve.write('/snippets/pve1/cdk8s-gitops-111-s1.user', header('s1') + secrets + item('join-only'));
    pve.write('/snippets/nfs/cdk8s-gitops-112-gone.user', header('gone') + secrets);
    pve.write('/snippets/pve1/cdk8s-gitops-200-other.user', header('other', 'lab2') + secrets);
    expect(pve.provision(single)).toMatchObject({ status: 0, changes: [] });

    expect(pve.read(confOf(111))).toBe(conf);
    expect(pve.read('/snippets/pve1/cdk8s-gitops-111-s1.user')).toBe(header('s1') + item('join-only'));
    expect(pve.has('/snippets/nfs/cdk8s-gitops-112-gone.user')).toBe(false);
    expect(pve.read('/snippets/pve1/cdk8s-gitops-200-other.user')).toContain(secrets);
  });

  test('follows a new snippetStorage with the same instance id, and leaves nothing in the old one', () => {
    const pve = released();
    pve.write('/snippets/pve1/cdk8s-gitops-111-s1.user', header('s1'));
    pve.write('/snippets/pve1/cdk8s-gitops-111-s1.meta', 'instance-id: cdk8s-gitops-111-s1\n');
    const changes = [`qm set 111 --cicustom ${snippetsIn('nfs')}`];
    expect(pve.provision(synth({}, { proxmox: { snippetStorage: 'nfs' } }))).toMatchObject({ status: 0, changes });
    expect(
      Object.entries(pve.files())
        .filter(([path]) => path.startsWith('/snippets/'))
        .sort(),
    ).toEqual([
      ['/snippets/nfs/cdk8s-gitops-111-s1.meta', 'instance-id: cdk8s-gitops-111-s1\n'],
      ['/snippets/nfs/cdk8s-gitops-111-s1.user', expect.stringContaining('hostname: s1')],
    ]);
  });

  test('gets no new server until its ingress is declared', () => {
    const pve = released();
    expect(pve.provision(synth(HA))).toMatchObject(refusal('may run ingress-nginx'));
    expect(pve.provision(synth({ agents: HA.agents }), ['--dry-run'])).toMatchObject(ok);
    expect(pve.provision(synth({ ...HA, ingress: 'ingress-nginx' }), ['--dry-run'])).toMatchObject(ok);
  });

  test('is given no agent token that its servers lack', () => {
    expect(released().provision(synth({ agentToken: true, agents: HA.agents }))).toMatchObject(
      refusal('agent-token is missing'),
    );
  });
});
