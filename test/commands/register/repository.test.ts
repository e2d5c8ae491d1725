// What register-repository refuses from the output and the files alone. test/e2e/register.test.ts covers the rest.
import { generateKeyPairSync } from 'node:crypto';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AppOfApps, GitOpsApp, Repository, SecretValue, VaultSecret } from 'cdk8s-gitops';
import { readPassword, readSshKey } from '../../../lib/commands/shared/hub/credential-files';
import { runCli } from '../../support/run-cli';

// Without a PATH, this is how a run fails once its input has been accepted.
const ACCEPTED = 'Cannot run kubectl';
const dir = mkdtempSync(join(tmpdir(), 'register-repository-'));
const dist = join(dir, 'dist');
const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const KEY = privateKey.export({ type: 'sec1', format: 'pem' }).toString();

beforeAll(() => {
  const app = new GitOpsApp({ outdir: dist, repository: { url: 'https://git.example.com/fleet.git', path: 'dist' } });
  const root = new AppOfApps(app, 'root');
  const url = (name: string) => `https://git.example.com/${name}.git`;
  new Repository(root, 'fleet', { url: url('fleet'), username: 'argocd' });
  new Repository(root, 'ssh', { url: 'git@git.example.com:ssh.git' });
  new Repository(root, 'open', { url: url('open'), password: SecretValue.unsafePlainText('hunter2') });
  const password = new VaultSecret('kv/data/git', 'password');
  new Repository(new AppOfApps(root, 'secrets', { plugin: { name: 'vault' } }), 'vault', {
    url: url('vault'),
    password,
  });
  app.synth();
});
afterAll(() => rmSync(dir, { recursive: true }));

function saved(content: string | Buffer): string {
  writeFileSync(join(dir, 'file'), content);
  return join(dir, 'file');
}

test.each([
  ['fleet --password-file FILE', ACCEPTED],
  ['fleet --username argocd --password-file FILE', ACCEPTED],
  ['fleet --username other --password-file FILE', 'declares another user name'],
  ['fleet --password-file hunter2', 'not the secret itself'],
  ['fleet --ssh-key-file FILE', 'does not use SSH'],
  ['fleet', 'with --password-file'],
  ['flet --password-file FILE', 'Did you mean "fleet"?'],
  ['ssh --password-file FILE', 'uses SSH'],
  ['ssh --ssh-key-file FILE', 'must hold one private key'],
  ['ssh --ssh-key-file FILE --username me', 'cannot be used with'],
  ['open --password-file FILE', 'gets its credentials from Git'],
  ['vault --password-file FILE', 'gets its credentials from Vault'],
])('%s: %s', async (line, message) => {
  const args = line.split(' ').map((word) => (word === 'FILE' ? saved('hunter2') : word));
  const result = await runCli(['register-repository', ...args, '--dist', dist], { env: { PATH: dist } });
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toContain('hunter2');
});

test('a Secret that has lost its name is refused', async () => {
  const copy = join(dir, 'copy');
  cpSync(dist, copy, { recursive: true });
  const file = join(copy, 'in-cluster/root/2-secret.argocd.repo-fleet.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('  name: repo-fleet\n', ''));
  expect((await runCli(['register-repository', 'fleet', '--dist', copy])).stderr).toContain('has no metadata.name');
});

test.each<[string, (text: string) => string | Buffer]>([
  ['as it is', (text) => text],
  ['with blank lines and spaces around it', (text) => `\n ${text} \n\n`],
  ['with a byte-order mark and CRLF', (text) => `\uFEFF${text}\n`.replaceAll('\n', '\r\n')],
  ['with CR', (text) => `${text}\n`.replaceAll('\n', '\r')],
  ['as UTF-16', (text) => Buffer.from(`\uFEFF${text}\r\n`, 'utf16le')],
])('reads a file that was saved %s', (_, save) => {
  expect(readPassword(saved(save('pä ss:"$x"')))).toBe('pä ss:"$x"');
  expect(readSshKey(saved(save(KEY.trim())))).toBe(KEY);
});

test('reads a key that was pasted with an indent', () => {
  expect(readSshKey(saved(KEY.replace(/^/gm, '    ')))).toBe(KEY);
});

test.each([
  [' \n', 'is empty'],
  ['me\nhunter2\n', 'has several lines'],
  [Buffer.from('pä', 'latin1'), 'not plain text'],
  [Buffer.from('hunter2', 'utf16le'), 'not plain text'],
  ['x'.repeat(2 ** 15 + 1), 'past the limit'],
])('refuses a password file (%#)', (content, message) => {
  expect(() => readPassword(saved(content))).toThrow(message);
});

const locked = (type: 'sec1' | 'pkcs8') =>
  privateKey.export({ type, format: 'pem', cipher: 'aes-128-cbc', passphrase: 'secret' });
const lockedByOpenSsh = btoa('openssh-key-v1\0\0\0\0\x0aaes256-ctr');

test.each([
  [locked('sec1'), 'has a passphrase'],
  [locked('pkcs8'), 'has a passphrase'],
  [KEY.replaceAll(' EC ', ' OPENSSH ').replace('\n', `\n${lockedByOpenSsh}\n`), 'has a passphrase'],
  [KEY + KEY, 'one private key'],
  [KEY.slice(0, -40), 'one private key'],
])('refuses a key file (%#)', (content, message) => {
  expect(() => readSshKey(saved(content))).toThrow(message);
});
