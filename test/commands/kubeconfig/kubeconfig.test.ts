import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { parse } from 'yaml';
import { runCli } from '../../support/run-cli';
import { rke2Yaml, standInSsh, writeDeclaration } from '../shared/stand-ins';

const SERVER = 'https://192.0.2.100:6443';
const KEY = btoa('the private key');
const OTHERS = `# My clusters
apiVersion: v1
kind: Config
current-context: default
clusters:
- name: default # the laptop
  cluster:
    server: https://127.0.0.1:6443
    insecure-skip-tls-verify: yes
users:
- name: default
  user:
    password: 0123
`;

let dir: string;
let config: string;

beforeEach(() => {
  dir = fs.mkdtempSync(join(tmpdir(), 'kubeconfig-'));
  config = join(dir, 'config');
  fs.writeFileSync(join(dir, '.cdk8s-gitops'), 'format 1\n');
  writeDeclaration(dir, 'prod', SERVER, ['192.0.2.1', '192.0.2.2']);
});
afterEach(() => fs.rmSync(dir, { recursive: true }));

const read = (file = config) => fs.readFileSync(file, 'utf8');
const write = (text: string | Buffer, file = config) => fs.writeFileSync(file, text, { mode: 0o600 });

async function fetchConfig({ args = ['prod'], answer = rke2Yaml('ca', 'cert', 'the private key'), env = {} } = {}) {
  const PATH = standInSsh(dir, { '192.0.2.2': answer });
  const result = await runCli(['kubeconfig', ...args, '--dist', dir], {
    env: { PATH, HOME: dir, KUBECONFIG: config, ...env },
  });
  expect(result.stdout + result.stderr).not.toContain(KEY);
  return result;
}

const failure = (message: string) => ({ code: 2, stdout: '', stderr: expect.stringContaining(message) });

test('writes a private ~/.kube/config from the first server that answers', async () => {
  const file = join(dir, '.kube/config');
  expect(await fetchConfig({ env: { KUBECONFIG: '' } })).toMatchObject({
    code: 0,
    stdout: `Wrote context "prod" for ${SERVER} to ${file}.\n`,
  });
  expect(parse(read(file))).toMatchObject({
    clusters: [{ name: 'prod', cluster: { server: SERVER, 'certificate-authority-data': btoa('ca') } }],
    users: [{ name: 'prod', user: { 'client-certificate-data': btoa('cert'), 'client-key-data': KEY } }],
    contexts: [{ name: 'prod', context: { cluster: 'prod', user: 'prod' } }],
  });
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(fs.readdirSync(join(dir, '.kube'))).toEqual(['config']);
  expect(read(join(dir, 'calls'))).not.toContain('agent');
});

test('only adds lines to a kubeconfig, also through a link', async () => {
  write(OTHERS, join(dir, 'real'));
  fs.symlinkSync(join(dir, 'real'), config);
  await fetchConfig();
  const lines = OTHERS.split('\n');
  const added = read().replace(/^- name: "prod"\n( .*\n)+/gm, '');
  expect(added.split('\n')).toEqual([...lines.slice(0, -1), 'contexts:', '']);
  expect(fs.lstatSync(config).isSymbolicLink()).toBe(true);
});

test.each([
  ['an empty file', ''],
  ['only a comment', '# Nothing yet\n'],
  ["kubectl's empty lists", 'apiVersion: v1\nclusters: null\ncontexts: []\nkind: Config\nusers:\n'],
  ['a byte-order mark and CRLF', `\uFEFF${OTHERS.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${OTHERS}`, 'utf16le')],
  ['lines that end with CR', OTHERS.replaceAll('\n', '\r')],
])('adds to %s', async (_name, text) => {
  write(text);
  expect(await fetchConfig()).toMatchObject({ code: 0 });
  const { kind, users } = parse(read());
  expect([kind, users.at(-1).user['client-key-data']]).toEqual(['Config', KEY]);
});

test('keeps JSON as JSON', async () => {
  const other = { name: '1', cluster: { 'insecure-skip-tls-verify': true, extensions: null } };
  write(JSON.stringify({ kind: 'Config', clusters: [other], users: null }));
  await fetchConfig();
  expect(JSON.parse(read())).toMatchObject({ clusters: [other, { name: 'prod' }], users: [{ name: 'prod' }] });
});

test.each(['no', '123', 'a: "b" #c'])('keeps the context name %s as text', async (name) => {
  await fetchConfig({ args: ['prod', '--context', name] });
  expect(parse(read(), { version: '1.1' }).contexts).toMatchObject([{ name, context: { cluster: name, user: name } }]);
});

test("a second run renews the key, and keeps the user's additions", async () => {
  await fetchConfig({ answer: rke2Yaml('ca', 'cert', 'old') });
  write(read().replace('    user: "prod"', '    user: "prod"\n    namespace: web'));
  const before = read();
  expect(before).toContain('namespace: web');
  await fetchConfig();
  expect(read()).toBe(before.replace(btoa('old'), KEY));
});

test('in a KUBECONFIG list, adds to the first file that exists and renews where the entries are', async () => {
  const [missing, second] = [join(dir, 'missing'), join(dir, 'second')];
  write(OTHERS);
  write(OTHERS, second);
  await fetchConfig({
    answer: rke2Yaml('ca', 'cert', 'old'),
    env: { KUBECONFIG: [missing, second, config].join(delimiter) },
  });
  await fetchConfig({ env: { KUBECONFIG: [config, '', second].join(delimiter) } });
  expect([fs.existsSync(missing), read(), read(second)]).toEqual([false, OTHERS, expect.stringContaining(KEY)]);
});

test.each(['cluster', 'user', 'context'])("refuses another's %s of that name, in any file", async (kind) => {
  const [second, text] = [join(dir, 'second'), `${kind}s:\n- name: prod\n  ${kind}: {}\n`];
  write(OTHERS);
  write(text, second);
  const result = await fetchConfig({ env: { KUBECONFIG: [config, second].join(delimiter) } });
  expect(result).toEqual(failure(`${second} has a ${kind} named "prod"`));
  expect([read(), read(second), fs.existsSync(join(dir, 'calls'))]).toEqual([OTHERS, text, false]);
});

test("refuses to replace another fleet's cluster of the same name", async () => {
  await fetchConfig();
  const before = read();
  writeDeclaration(dir, 'prod', 'https://192.0.2.200:6443', ['192.0.2.2']);
  expect(await fetchConfig()).toEqual(failure('Choose another name with --context'));
  expect(read()).toBe(before);
});

test('takes only the certificates and the key, whatever else the node says', async () => {
  const answer = `Welcome: to the node!\n[1]\n${rke2Yaml('ca', 'cert', 'key', { exec: { command: 'plugin' } })}`;
  expect(await fetchConfig({ answer })).toMatchObject({ code: 0 });
  expect(read()).not.toContain('plugin');
});

test.each([
  [`users:\n- client-key-data: ${KEY}: [\n`, 'config:2: This is not valid YAML'],
  ['kind: Deployment\n', 'This is not a kubeconfig'],
  [Buffer.from(`# René\n${OTHERS}`, 'latin1'), 'This is not UTF-8 text'],
  [`\`\`\`yaml\n${OTHERS}`, 'config:1: This is not valid YAML. The line is a code fence'],
])('leaves an unusable kubeconfig alone (%#)', async (text, message) => {
  write(text);
  expect(await fetchConfig()).toEqual(failure(message));
  expect(fs.readFileSync(config)).toEqual(Buffer.from(text));
});

test("respects kubectl's lock", async () => {
  write(OTHERS);
  write('', `${config}.lock`);
  expect(await fetchConfig()).toEqual(failure('is locked'));
  expect([read(), fs.existsSync(`${config}.lock`)]).toEqual([OTHERS, true]);
});

test('warns if others can read the file', async () => {
  write(OTHERS);
  fs.chmodSync(config, 0o644);
  expect((await fetchConfig()).stderr).toContain('Others can read the key');
});

test('says what went wrong on each server, and writes nothing', async () => {
  writeDeclaration(dir, 'prod', SERVER, ['192.0.2.1', 'silent', '192.0.2.2', '-v']);
  const { code, stderr } = await fetchConfig({ args: ['prod', '--timeout', '1'], answer: `key: ${KEY}: [` });
  expect(stderr).toMatch(/No route to host\n.*no answer within 1 s\n.*not an RKE2 kubeconfig\n.*connect to host -v/);
  expect([code, fs.existsSync(config)]).toEqual([2, false]);
});

test('names a missing ssh, an unknown cluster and a damaged declaration', async () => {
  expect(await fetchConfig({ env: { PATH: join(dir, 'none') } })).toEqual(failure('Cannot run ssh'));
  expect(await fetchConfig({ args: ['prd'] })).toEqual(failure('Did you mean "prod"?'));
  writeDeclaration(dir, 'prod', SERVER, [], '');
  expect(await fetchConfig()).toEqual(failure('cluster.declaration: ssh.user is missing or invalid'));
  fs.writeFileSync(join(dir, '.cdk8s-gitops'), '');
  expect(await fetchConfig()).toEqual(failure('The record lists no file'));
});
