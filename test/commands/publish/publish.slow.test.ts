import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Change } from '../../../lib/analysis/diff/change';
import { dangerOf } from '../../../lib/commands/publish/loss';
import { filesIn, tempDir } from '../../support/fleet';
import { GIT_ENV, repositoryIn } from '../../support/git';
import { runCli } from '../../support/run-cli';
import {
  type Checkout,
  checkoutLike,
  copyOf,
  fileOf,
  FIRST,
  inCloneOf,
  NEW,
  PATH,
  PUBLISHED,
  RECORD,
  refused,
  SECOND,
  synthesized,
  UNBORN,
  WEB,
} from './checkouts';

function withCrlf({ git, remove }: Checkout) {
  git('config', 'core.autocrlf', 'true');
  remove(PATH);
  git('checkout', '.');
}

jest.setTimeout(30_000);

test("makes a first commit at the record's path, of nothing else, whatever Git ignores", async () => {
  const { dir, git, publish, write } = checkoutLike(UNBORN);
  write('.gitignore', 'dist/\n');
  git('add', 'README.md');
  git('config', 'core.fileMode', 'false');
  const dist = copyOf(FIRST);
  writeFileSync(join(dist, 'stray.yaml'), '');
  expect(await publish(dist)).toMatchObject({ code: 0, stdout: expect.stringContaining('+ Application argocd/web') });

  expect(git('ls-tree', '-r', '--name-only', 'HEAD').split('\n')).toEqual(
    Object.keys(filesIn(FIRST)).map((path) => `${PATH}/${path}`),
  );
  expect(filesIn(join(dir, PATH))).toEqual(filesIn(FIRST));
  expect(git('status', '--porcelain')).toBe('A  README.md\n?? .gitignore');
  expect(git('ls-tree', 'HEAD', `${PATH}/_argocd/install.sh`)).toMatch(/^100755/);
  expect(git('log', '--format=%B')).toMatch(/^Publish: \d+ to create.*\n\nCreated/s);
});

test('does nothing when nothing changed, or in a dry run', async () => {
  const { publish, state } = checkoutLike(PUBLISHED);
  const before = state();
  expect(await publish(FIRST)).toEqual({ code: 0, stdout: '', stderr: expect.stringContaining('Nothing to publish') });
  expect(await publish(SECOND, '--dry-run', '--push')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('- Application argocd/loose'),
  });
  expect(state()).toEqual(before);
});

test("refuses a cascade unless told, and leaves others' files", async () => {
  const { git, commit, publish, state, write } = checkoutLike(PUBLISHED);
  write(`${PATH}/in-cluster/root/mine.yaml`, '# mine\n');
  commit();
  const before = state();
  const dist = synthesized(['api']);
  expect(await publish(dist)).toMatchObject(refused('1 dangerous change, of which 1 may delete workloads'));
  expect(state()).toEqual(before);
  expect(await publish(dist, '--allow-deletions')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('mine.yaml'),
  });
  expect(git('show', '--format=%s', '--name-status')).toMatch(
    /^Publish: 2 to delete; 1 dangerous\n\nM.*\nD.*loose.yaml\nD.*web.yaml$/,
  );
});

test('speaks of deletion only where something may be deleted', () => {
  const refusedUpdate = { action: 'update', kind: 'Deployment', dangerous: true, cascades: false } as Change;
  expect(dangerOf({ changes: [refusedUpdate], unresolved: [] })).toBe('The diff has 1 dangerous change');
});

test.each<[string, (checkout: Checkout) => unknown]>([
  ['CRLF', (checkout) => [withCrlf(checkout), checkout.git('config', 'core.safecrlf', 'true')]],
  ['a file that Git passes over', ({ git }) => git('update-index', '--skip-worktree', RECORD)],
  [
    'the output staged already',
    ({ dir, git }) => [
      cpSync(SECOND, join(dir, PATH), { recursive: true }),
      git('add', '.'),
      git('rm', '-q', WEB.replace('web', 'loose')),
    ],
  ],
])('commits only the change, and leaves the checkout clean, with %s', async (_, prepare) => {
  const checkout = checkoutLike(PUBLISHED);
  prepare(checkout);
  expect(await checkout.publish(SECOND)).toMatchObject({ code: 0 });
  expect(checkout.git('show', '--format=', '--name-status', '--no-renames')).toMatch(
    /^M.*\nD.*loose.yaml\nA.*new.yaml$/,
  );
  expect(checkout.git('status', '--porcelain')).toBe('');
});

test.each<[string, (checkout: Checkout) => unknown, string]>([
  ['an edited file', ({ write }) => write(WEB, 'mine'), WEB],
  [
    'an edit that Git passes over',
    ({ git, write }) => [git('update-index', '--assume-unchanged', WEB), write(WEB, 'mine')],
    WEB,
  ],
  ['work that is only staged', ({ git, write, remove }) => [write(WEB, 'mine'), git('add', WEB), remove(WEB)], WEB],
  ['an untracked file in the way', ({ write }) => write(NEW, 'mine'), 'uncommitted work'],
  ['an ignored file in the way', ({ write }) => [write(NEW, 'mine'), write('.gitignore', '*')], 'uncommitted work'],
  ['a link in the way', ({ dir }) => symlinkSync(join(dir, 'README.md'), join(dir, NEW)), 'uncommitted work'],
  ['a committed file in the way', ({ write, commit }) => [write(NEW, 'mine'), commit()], 'did not write'],
  [
    'a record that lists a file outside',
    ({ dir, commit }) => [appendFileSync(join(dir, RECORD), 'file "../../README.md"\n'), commit()],
    'not a path inside',
  ],
  ['a detached checkout', ({ git }) => git('switch', '--detach'), 'on no branch'],
  ['a merge in progress', ({ git, write }) => write('.git/MERGE_HEAD', git('rev-parse', 'HEAD')), 'in a merge'],
  ['a locked index', ({ write }) => write('.git/index.lock', ''), 'Git is at work'],
  ['another repository at the path', ({ git }) => git('init', '--template=', 'clusters'), 'no folder inside'],
  ["a hook's no", (checkout) => [withCrlf(checkout), checkout.hook('echo Not today; exit 1')], 'Not today'],
])('changes nothing after %s', async (_, spoil, words) => {
  const checkout = checkoutLike(PUBLISHED);
  spoil(checkout);
  const before = checkout.state();
  expect(await checkout.publish(SECOND)).toMatchObject(refused(words));
  expect(checkout.state()).toEqual(before);
});

test('writes through no link, be it on disk or only in the last commit', async () => {
  const { dir, commit, publish, remove } = checkoutLike(UNBORN);
  const outside = tempDir();
  symlinkSync(outside, join(dir, 'clusters'));
  expect(await publish(FIRST)).toMatchObject(refused('no folder inside'));
  commit();
  remove('clusters');
  expect(await publish(FIRST, '--dry-run')).toMatchObject(refused('no folder inside'));
  expect(readdirSync(outside)).toEqual([]);
});

const web = (dist: string) => join(dist, fileOf('web'));
const record = (dist: string) => join(dist, '.cdk8s-gitops');
const replaceIn = (file: string, from: string, to: string) =>
  writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));

test.each<[string, (dist: string) => unknown, string]>([
  ['is unfinished', (dist) => mkdirSync(`${record(dist)}.unfinished`), 'unfinished output'],
  ['lacks a file', (dist) => rmSync(web(dist)), 'is in the record'],
  ['has no record', (dist) => rmSync(record(dist)), 'is no output'],
  ['lists a file outside', (dist) => appendFileSync(record(dist), 'file "../a.yaml"\n'), 'not a path inside'],
  ['belongs outside', (dist) => replaceIn(record(dist), `"${PATH}"`, '"a/../../b"'), 'no folder inside'],
  ['holds a link', (dist) => [rmSync(web(dist)), symlinkSync(web(FIRST), web(dist))], 'is a link'],
  ['holds a merge conflict', (dist) => appendFileSync(web(dist), '<<<<<<< HEAD\na: 1\n=======\n'), 'merge conflict'],
  ['holds a broken file', (dist) => appendFileSync(web(dist), 'a: "\n'), 'is not YAML'],
  ['holds an emptied file', (dist) => writeFileSync(web(dist), ''), 'holds no manifest'],
  ['holds a misspelt kind', (dist) => replaceIn(web(dist), 'kind:', 'Kind:'), 'has no kind'],
  ['holds a skipped file', (dist) => appendFileSync(web(dist), '# +argocd:skip-file-rendering\n'), 'passes over'],
])('refuses an output that %s', async (_, spoil, words) => {
  const { publish, state } = checkoutLike(PUBLISHED);
  const [dist, before] = [copyOf(SECOND), state()];
  spoil(dist);
  expect(await publish(dist, '--allow-deletions')).toMatchObject(refused(words));
  expect(state()).toEqual(before);
});

test('names a damaged file by its path in the output', async () => {
  const dist = copyOf(SECOND);
  writeFileSync(web(dist), '');
  expect(await checkoutLike(PUBLISHED).publish(dist)).toMatchObject(refused(`${web(dist)}:1`));
});

test('without an identity, a first commit leaves no file and no folder', async () => {
  const { dir, state } = checkoutLike(UNBORN);
  const before = state();
  const env = { ...GIT_ENV, GIT_AUTHOR_NAME: '' };
  expect(await runCli(['publish', FIRST, dir], { env })).toMatchObject(refused("Check Git's identity"));
  expect(state()).toEqual(before);
});

test('pushes only when asked, also what an earlier run committed, and never by force', async () => {
  const { git, publish } = checkoutLike(PUBLISHED);
  const remote = repositoryIn(tempDir(), '--bare', '--template=');
  git('remote', 'add', 'origin', remote.dir);
  await publish(SECOND);
  expect(remote.git('for-each-ref')).toBe('');
  expect(await publish(SECOND, '--push')).toMatchObject({ code: 0 });
  const pushed = git('rev-parse', 'HEAD');
  expect(remote.git('rev-parse', 'main')).toBe(pushed);

  git('reset', '--hard', 'HEAD^');
  expect(await publish(synthesized(['web', 'api'], { outdir: inCloneOf() }), '--push')).toMatchObject(
    refused('What is committed stays'),
  );
  expect([remote.git('rev-parse', 'main'), git('log', '-1', '--format=%s')]).toEqual([pushed, 'Publish: 1 to delete']);
});
