import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { MAX_FILE_BYTES } from '../../../lib/io/files/read-text';
import { openCheckouts, parseRepoOption } from '../../../lib/io/git/checkouts';
import { workingTree } from '../../../lib/io/git/working-tree';
import { loadInput } from '../../../lib/io/input';
import { formatRecord, RECORD_FILE } from '../../../lib/io/output/record';
import { UNFINISHED_MARKER } from '../../../lib/io/output/transaction';

let root: string;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'input-'));
});
afterEach(() => rmSync(root, { recursive: true, force: true }));

const at = (path: string) => join(root, path);
const manifest = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const utf16 = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
const namesIn = (...paths: string[]) => loadInput(paths.map(at)).resources.map(({ ref }) => ref.name);

function write(files: Record<string, string | Buffer>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  }
}

describe('loadInput', () => {
  test('reads files as people save them', () => {
    write({
      'a.YAML': `\ufeff${manifest('bom')}`,
      'b é/c.yml': utf16(manifest('é')),
      'd.yaml': utf16(manifest('big-endian')).swap16(),
      'e.json': JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'json' } }, null, '\t'),
      'f.txt': manifest('text'),
      'values.yaml': 'replicas: 1',
      '.git/a.yaml': manifest('git'),
      'node_modules/a.yaml': manifest('module'),
    });
    expect(namesIn('.')).toEqual(['bom', 'é', 'big-endian', 'json']);
    expect(namesIn('f.txt')).toEqual(['text']);
  });

  test('a file counts once and keeps its own name, and link loops end', () => {
    write({ 'in/z.yaml': manifest('z'), 'out/b.yaml': manifest('b') });
    const links = {
      'in/a.yaml': 'z.yaml',
      'in/loop': '.',
      'in/out': '../out',
      'in/self.yaml': 'self.yaml',
      'in/gone': 'no',
    };
    for (const [link, target] of Object.entries(links)) symlinkSync(target, at(link));
    const { resources, skipped } = loadInput([at('in'), at('in/z.yaml'), `${at('in')}/`]);
    expect(resources.map(({ origin }) => origin)).toEqual([
      { file: at('in/z.yaml'), line: 1 },
      { file: at('in/out/b.yaml'), line: 1 },
    ]);
    expect(skipped.map(({ file }) => file)).toEqual([at('in/self.yaml')]);
  });

  test('a file that is not YAML is skipped inside a folder, and refused if it is named', () => {
    write({ 'a.yaml': manifest('a'), 'helm.yaml': 'a: 1\nb: {{ .Values.b }}\n' });
    expect(loadInput([root])).toMatchObject({ resources: [{}], skipped: [{ file: at('helm.yaml'), line: 2 }] });
    for (const paths of [['helm.yaml'], ['.', 'helm.yaml'], ['helm.yaml', '.']]) {
      expect(() => namesIn(...paths)).toThrow(`${at('helm.yaml')}:2: This is not YAML.`);
    }
    expect(() => namesIn('none')).toThrow(`${at('none')}: It cannot be read: no such file or directory.`);
  });

  test('a file past a limit is refused even inside a folder', () => {
    write({ 'deep/a.yaml': '['.repeat(1000), 'big/a.yaml': '' });
    truncateSync(at('big/a.yaml'), MAX_FILE_BYTES + 1);
    expect(() => namesIn('deep')).toThrow(/a\.yaml:1: .*limit of 200 levels/);
    expect(() => namesIn('big')).toThrow(/a\.yaml: .*limit of 256 MiB/);
  });

  test('a JSON manifest below a comment is not lost in silence', () => {
    write({ 'commented/a.json': '// note\n{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}\n' });
    expect(loadInput([at('commented')]).skipped).toMatchObject([
      { severity: 'error', reason: 'This is not JSON, since line 1 has a comment.' },
    ]);
  });

  test.each([
    ['"spec": {},', 'a comma after the last item'],
    ['"spec": NaN', 'NaN or Infinity'],
  ])('JSON with %s is refused, although it is YAML', (slip, cause) => {
    write({ 'slip/a.json': `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"},\n${slip}}` });
    expect(() => namesIn('slip/a.json')).toThrow(`This is not JSON, since line 2 has ${cause}`);
  });

  test('what only Kustomize accepts is read where a kustomization lists it', () => {
    write({
      'listed/kustomization.yaml': 'resources: [a.yaml, b.json]\n',
      'listed/a.yaml': `# one\n\t# two\n${manifest('a')}`,
      'listed/b.json': '{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "b"},}',
      'listed/c.yaml': `# one\n\t# two\n${manifest('c')}`,
    });
    expect(loadInput([at('listed')]).skipped).toMatchObject([{ file: at('listed/c.yaml') }]);
  });

  test('JSON past a limit is skipped, unless it looks like a manifest', () => {
    const deep = `"a": ${'['.repeat(1000)}`;
    write({
      'data/a.yaml': manifest('a'),
      'data/deep.json': `{"definitions": {"apiVersion": {}}, ${deep}`,
      'data/huge.json': '{"features": [',
    });
    write({ 'list/all.json': `{"apiVersion": "v1", ${deep}` });
    truncateSync(at('data/huge.json'), MAX_FILE_BYTES + 1);
    const { resources, skipped } = loadInput([at('data')]);
    expect(resources).toHaveLength(1);
    expect(skipped).toMatchObject(
      ['deep', 'huge'].map((name) => ({ file: at(`data/${name}.json`), severity: 'warning' })),
    );
    expect(() => namesIn('data/deep.json')).toThrow(/deep\.json:1: It is very large or deep/);
    expect(() => namesIn('list')).toThrow(/all\.json:1: .*limit of 200 levels/);
  });

  test('- is standard input', () => {
    const script = `console.log(JSON.stringify(require('./lib/io/input/index.ts').loadInput(['-', '-']).resources.map((r) => r.origin)))`;
    const output = execFileSync(process.execPath, ['--require=tsx/cjs', '-e', script], {
      input: utf16(`\n${manifest('a')}`),
    });
    expect(JSON.parse(String(output))).toEqual([{ file: '<stdin>', line: 2 }]);
  }, 30_000);

  describe('with a record', () => {
    const owner = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', namespace: 'argocd', name: 'web' };
    const record = {
      repository: { url: 'https://example.com/fleet.git', revision: 'main', path: 'dist' },
      files: ['prod/web/a.yaml'],
      folders: [{ path: 'prod/web', cluster: 'prod', owner, namespace: 'web' }],
      externals: [{ type: 'cluster', name: 'legacy' } as const],
      suppressions: [{ file: 'prod/web/a.yaml', rule: 'r', reason: 'why' }],
    };
    beforeEach(() =>
      write({ [`dist/${RECORD_FILE}`]: utf16(formatRecord(record)), 'dist/prod/web/a.yaml': manifest('a') }),
    );

    test.each(['.', 'dist', 'dist/prod/web/a.yaml'])('finds it from %s', (path) => {
      expect(loadInput([relative('.', at(path))])).toMatchObject({
        resources: [{ folder: record.folders[0], suppressions: [{ rule: 'r', reason: 'why' }] }],
        externals: record.externals,
        outputs: [{ record }],
      });
    });

    test('a file beside the output is on the hub', () => {
      write({ 'b.yaml': manifest('b') });
      expect(loadInput([root]).resources[0]?.folder).toEqual({ path: root, cluster: 'in-cluster' });
    });

    test.each([
      ['format 2', /:1: The record has format 2/],
      ['format 1\nfolder {"path": 1}', /:2: This "folder" entry is malformed/],
    ])('refuses %j', (text, message) => {
      write({ [`dist/${RECORD_FILE}`]: text });
      expect(() => namesIn('.')).toThrow(message);
    });

    test.each(['.', 'dist/prod/web/a.yaml'])('refuses an unfinished output from %s', (path) => {
      mkdirSync(at(`dist/${UNFINISHED_MARKER}`));
      expect(() => namesIn(path)).toThrow(/dist is an unfinished output/);
    });
  });
});

describe('a working tree', () => {
  test('shows what would be committed', () => {
    const paths = ['a/b/c.yaml', 'a/.hidden/d/e.yaml', 'a/f.log', 'logs/g.log', 'module/.git', 'module/h/i.yaml'];
    write({ ...Object.fromEntries(paths.map((path) => [path, utf16(path)])), '.gitignore': '*.log' });
    mkdirSync(at('empty'));
    symlinkSync('a', at('link'));
    execFileSync('git', ['init', '--quiet', root]);
    const tree = workingTree(root);
    expect(tree.folders()).toEqual(['a', 'a/b', 'module', 'module/h']);
    expect(tree.glob('.')).toEqual(['.gitignore', 'a/.hidden/d/e.yaml', 'a/b/c.yaml', 'link']);
    expect(tree.read('a/b/c.yaml')).toBe('a/b/c.yaml');
  });

  test('knows which links cannot be read', () => {
    write({ 'repo/a/b': '', other: '' });
    const links = { fine: 'a/b', folder: 'a', gone: 'none', out: '../other' };
    for (const [link, target] of Object.entries(links)) symlinkSync(target, at(`repo/${link}`));
    const tree = workingTree(at('repo'));
    expect(Object.keys(links).map((link) => tree.faultOf(link))).toEqual([undefined, 'broken', 'broken', 'outside']);
  });

  test('is found by any spelling of its URL, before one that stands for every repository', () => {
    write({ 'one/a': '', 'x=y/b': '' });
    const checkouts = openCheckouts([`git@example.com:Org/Repo.git=${at('one')}`, at('x=y')].map(parseRepoOption));
    expect(checkouts('ssh://git@example.com/org/repo')?.glob('.')).toEqual(['a']);
    expect(checkouts('https://example.com/org/repo')?.glob('.')).toEqual(['b']);
    expect(
      openCheckouts([`https://example.com/a=${root}`].map(parseRepoOption))('https://example.com/b'),
    ).toBeUndefined();
  });

  test('must be a folder, and the only one for its repository', () => {
    write({ 'one/a': '' });
    expect(() => openCheckouts(['https://me:hunter2@example.com/a'].map(parseRepoOption))).toThrow(
      '"https://***@example.com/a" is not a folder',
    );
    expect(() => openCheckouts([root, at('one')].map(parseRepoOption))).toThrow(
      /Two folders are given for every repository/,
    );
  });
});
