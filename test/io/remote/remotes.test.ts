import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cached, cacheFolder, Remotes } from '../../../lib/io/remote';
import { gitAddress, submoduleUrl } from '../../../lib/io/remote/git-address';
import { causeOf } from '../../../lib/io/remote/unattended';
import { maxVersion } from '../../../lib/model/sources/versions';

const top = mkdtempSync(join(tmpdir(), 'remotes-'));
afterAll(() => rmSync(top, { recursive: true, force: true }));

test.each([
  ['WARNING: old\nError: it broke.', 'it broke'],
  ['remote: secret\nWARNING: failed to decode config file', 'failed to decode config file'],
])('the cause in %j is %j', (failure, cause) => expect(causeOf(failure)).toBe(cause));

test.each([
  ['1.x', '1.10.0'],
  ['>=1.2, <1.10', 'v1.9.0'],
  ['*', '1.10.0'],
  ['>=0.0.0-0', '2.0.0-rc.1'],
  ['1.2', '1.2'],
  ['7.0.0', '7.0.0'],
  ['latest', 'latest'],
  ['3.x', undefined],
  ['', undefined],
])('the version for %j is %s', (revision, expected) => {
  expect(maxVersion(revision, ['1.2.0', 'latest', '1.10.0', 'v1.9.0', '2.0.0-rc.1'])).toBe(expected);
});

describe('a Git URL', () => {
  test.each([
    'ext::true',
    'a@b::c',
    'fd::3',
    'file:///srv/repository',
    '/srv/repository',
    '../repository',
    '--upload-pack=true',
    'ssh://-oProxyCommand=true/a',
    'git@-oProxyCommand=true:a',
    'git@git.example.com:-a',
    'ssh://git:made-up-password@git.example.com/a',
  ])('is not fetched if it is %s', (url) => {
    expect(() => gitAddress(url, {})).toThrow(/^(?!.*made-up-password).*is not fetched/);
  });

  test.each(['git@git.example.com:a/b.git', 'ssh://git@git.example.com:2222/a', 'git://git.example.com/a'])(
    'is kept if it is %s',
    (url) => expect(gitAddress(url, {}).url).toBe(url),
  );

  test.each([
    ['https://git.example.com/a/b.git', '../c.git', 'https://git.example.com/a/c.git'],
    ['https://git.example.com/a/b/', './c', 'https://git.example.com/a/b/c'],
    ['git@git.example.com:a/b.git', '../../c/d.git', 'git@git.example.com:c/d.git'],
    ['git@git.example.com:a/b.git', 'https://git.example.com/c', 'https://git.example.com/c'],
  ])('of a submodule of %s at %s is %s', (parent, written, expected) => {
    expect(submoduleUrl(parent, written)).toBe(expected);
  });
});

describe('a repository', () => {
  const env = { PATH: process.env.PATH, HOME: top, GIT_CONFIG_NOSYSTEM: '1', GIT_ALLOW_PROTOCOL: 'file' };
  const remotes = new Remotes({ env, offline: false });
  const git = (name: string, ...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: join(top, name),
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  const commit = (name: string, text: string) => {
    if (mkdirSync(join(top, name), { recursive: true })) git(name, 'init', '--initial-branch=main');
    writeFileSync(join(top, name, 'a.txt'), text);
    git(name, 'add', '--all');
    git(name, 'commit', '--message', text);
    return git(name, 'rev-parse', 'HEAD');
  };
  const url = pathToFileURL(join(top, 'outer')).href;
  const commits: string[] = [];

  beforeAll(() => {
    commits.push(commit('outer', 'untagged'), commit('outer', 'tagged'));
    git('outer', 'tag', '--annotate', '--message=Release', 'v1.2.0');
    commit('inner', 'pinned');
    git('outer', 'submodule', 'add', '../inner', 'vendor/inner');
    commits.push(commit('outer', 'last'));
    commit('inner', 'later');
  });

  test('is read at a branch, a tag, a range and a commit', async () => {
    const [old = '', tagged, last] = commits;
    const revisions = ['', 'main', 'refs/heads/main', 'v1.2.0', '1.*', old, old.slice(0, 7)];
    const found = await Promise.all(revisions.map((revision) => remotes.repository(url, revision)));
    expect(found.map(({ commit }) => commit)).toEqual([last, last, last, tagged, tagged, old, old]);
    expect(found.at(-1)?.checkout.read('a.txt')).toBe('untagged');
  });

  test('has its submodules, whose files a generator does not list', async () => {
    const { checkout } = await remotes.repository(url, 'main');
    expect(checkout.read('vendor/inner/a.txt')).toBe('pinned');
    expect(checkout.glob('*.txt')).toEqual(['a.txt']);
  });

  test.each(['mian', '2.*', 'main~1', '--help', 'abcdef1', 'a'.repeat(40)])('fails at %s', async (revision) => {
    await expect(remotes.repository(url, revision)).rejects.toMatchObject({ name: 'RenderFailure' });
  });
});

describe('the cache', () => {
  test('is under XDG_CACHE_HOME, unless that is relative', () => {
    expect(cacheFolder({ XDG_CACHE_HOME: top })).toBe(join(top, 'cdk8s-gitops'));
    expect(cacheFolder({ XDG_CACHE_HOME: 'here', HOME: top })).toBe(cacheFolder({ HOME: top }));
  });

  test('keeps no half of an entry, and removes what a killed run left', async () => {
    const folder = join(top, 'entries');
    for (const name of ['.partial-old', '.partial-running']) mkdirSync(join(folder, name), { recursive: true });
    utimesSync(join(folder, '.partial-old'), 0, 0);
    const halfway = async (path: string) => {
      mkdirSync(path);
      expect(existsSync(join(folder, 'entry'))).toBe(false);
      throw new Error('Halfway');
    };
    await expect(cached(join(folder, 'entry'), halfway)).rejects.toThrow('Halfway');
    expect(readdirSync(folder)).toEqual(['.partial-running']);
  });

  test('drops what was not used for 30 days, when it next grows', async () => {
    const folder = join(top, 'aged');
    for (const [name, days] of Object.entries({ old: 31, recent: 29, used: 31 })) {
      mkdirSync(join(folder, name, 'files'), { recursive: true });
      utimesSync(join(folder, name), 0, Date.now() / 1000 - days * 24 * 3600);
    }
    for (const name of ['used', 'new']) await cached(join(folder, name), async (path) => mkdirSync(path));
    expect(readdirSync(folder).sort()).toEqual(['new', 'recent', 'used']);
  });
});
