import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { parseAllDocuments } from 'yaml';
import { YamlPrinter } from '../../../lib/commands/render/printers';
import { openCheckouts } from '../../../lib/io/git/checkouts';
import { loadInput } from '../../../lib/io/input';
import { Renderer, renderFleet } from '../../../lib/io/render';
import { tempDir } from '../../support/fleet';
import { repositoryIn } from '../../support/git';
import { cluster, folderWith, list, numbered, REPO, set } from '../../support/manifests';
import { app, configMap, render } from '../../support/rendering';
import { runCli } from '../../support/run-cli';

const SECRET = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { password: 'hunter2-x9Q' } };
const cli = (root: string, ...args: string[]) =>
  runCli(['render', join(root, 'apps'), '--repo', root, '--offline', ...args], { env: { XDG_CACHE_HOME: tempDir() } });

function withTool(name: string, commands: string) {
  const bin = tempDir();
  const script = `#!/bin/sh\nif [ "$1" = version ]; then echo v3.19.0; else ${commands}; fi\n`;
  writeFileSync(join(bin, name), script, { mode: 0o755 });
  return { env: { PATH: bin } };
}

describe('a directory source', () => {
  test("reads files in Argo CD's order, by its options and its override files", async () => {
    const root = folderWith({
      'apps/apps.yaml': [
        app('flat', { path: 'web' }),
        app('deep', { path: 'web', directory: { recurse: true, exclude: '*/no.yaml' } }),
        app('overridden', { path: 'web' }),
      ],
      'web/a-b.yaml': [{ apiVersion: 'v1', kind: 'List', items: [configMap('one'), configMap('two')] }],
      'web/a/c.json': JSON.stringify(configMap('nested')),
      'web/a/no.yaml': [configMap('no')],
      'web/empty.yaml': 'apiVersion: v1\nkind: List\nitems: null\n',
      'web/skipped.yaml': '# +argocd:skip-file-rendering\napiVersion: v1\nkind: {{ x }}\nmetadata: {}\n',
      'web/values.yaml': 'replicas: 2\n',
      'web/.argocd-source-overridden.yaml': 'path: other\ndirectory: {recurse: true, include: a/no.yaml}\n',
    });
    const { code, namesIn } = await render(root);
    expect(['flat', 'deep', 'overridden'].map(namesIn)).toEqual([['one', 'two'], ['nested', 'one', 'two'], ['no']]);
    expect(code).toBe(0);
  });

  test.each([
    [{ path: 'nowhere' }, '/spec/source/path: nowhere: app path does not exist'],
    [{ path: '../web' }, 'app path outside root'],
    [{ path: '/web' }, 'app path is absolute'],
    [{ path: 'json' }, `Failed to unmarshal "json/policy.json": Object 'Kind' is missing`],
    [{ path: 'comma' }, 'line 2 has a comma after the last item'],
    [{ path: 'null' }, 'the annotation note is not a string'],
    [{ path: 'override' }, 'override/.argocd-source.yaml is empty'],
    [{ path: 'late' }, 'Failed to unmarshal "late/a.yaml": line 4'],
    [{ path: 'web', helm: { skipCrds: true }, directory: { recurse: true } }, 'sources defined: Helm,Directory'],
    [{}, 'either source.path or source.chart is required'],
  ])('fails for %j', async (source, words) => {
    const { code, named } = await render(
      folderWith({
        'apps/a.yaml': [app('a', source)],
        'web/a.yaml': [configMap('a')],
        'json/policy.json': '{"Version": "1"}',
        'comma/a.json': '{"url": "https://a#b",\n"kind": "A",\n}',
        'null/a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  annotations:\n    note:\n',
        'override/.argocd-source.yaml': '# none yet\n',
        'late/a.yaml': 'apiVersion: v1\nkind: ConfigMap\n---\nstray: text\n',
      }),
    );
    expect([code, named('a')]).toMatchObject([
      1,
      { complete: false, objects: [], error: expect.stringContaining(words) },
    ]);
  });

  test('names a file that is passed over for its extension', async () => {
    const root = folderWith({ 'apps/a.yaml': [app('a', { path: 'web' })], 'web/a.YAML': [configMap('a')] });
    expect((await cli(root)).stderr).toMatch(
      /passes over web\/a\.YAML, because its extension has capitals[^]*0 objects/,
    );
  });

  test('fails, and reads nothing, if a link leaves the repository', async () => {
    const root = folderWith({ 'apps/a.yaml': [app('a', { path: 'web' })], 'web/a.yaml': [configMap('a')] });
    symlinkSync(join(folderWith({ 'b.yaml': [configMap('private')] }), 'b.yaml'), join(root, 'web/b.yaml'));
    const { named, stdout } = await render(root);
    expect(named('a').error).toContain('out-of-bounds symlinks. file: web/b.yaml');
    expect(stdout).not.toContain('private');
  });

  test('fails if the text of a link leaves the repository, though nothing is there', async () => {
    const root = folderWith({ 'apps/a.yaml': [app('a', { path: 'web' })], 'web/a.yaml': [configMap('a')] });
    symlinkSync('../nothing-is-here', join(root, 'link'));
    expect((await render(root)).named('a').error).toContain('out-of-bounds symlinks. file: link');
  });
});

test('what cannot be rendered here is unresolved, says why, and exits 0', async () => {
  const root = folderWith({
    'apps/apps.yaml': [
      app('tool', { path: 'chart' }),
      app('plugin', { path: 'web', plugin: { name: 'tanka' } }),
      app('far', { repoURL: 'https://charts.example.com', chart: 'web', targetRevision: '1.0.0' }),
      app('vault', { path: 'web', plugin: { name: 'argocd-vault-plugin' } }),
    ],
    'chart/Chart.yaml': 'name: chart\n',
    'web/deep/a.yaml': [configMap('a', { host: '<path:kv/data/db#host>' })],
  });
  const { code, named, reasonFor } = await render(root, { env: { PATH: tempDir() } });
  expect(reasonFor('tool')).toMatch(/helm.*Install it/);
  expect(reasonFor('plugin')).toMatch(/tanka.*never run/);
  expect(reasonFor('far')).toMatch(/offline/);
  expect(named('vault')).toMatchObject({ complete: true, objects: [{ data: { host: '<path:kv/data/db#host>' } }] });
  expect(code).toBe(0);
});

describe("a plugin's discover rule", () => {
  const plugin = (discover: object) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ConfigManagementPlugin',
    metadata: { name: 'tanka' },
    spec: { discover },
  });
  const mounted = (discover: object) => configMap('cmp', { 'plugin.yaml': JSON.stringify(plugin(discover)) });
  const FILES = {
    'apps/apps.yaml': [
      ...['top', 'deep', 'plain'].map((name) => app(name, { path: name })),
      app('named', { path: 'top', directory: { recurse: true } }),
    ],
    ...Object.fromEntries(['top', 'deep', 'plain'].map((name) => [`${name}/a.yaml`, [configMap('a')]])),
    'top/spec.tk': '',
    'deep/lib/spec.tk': '',
  };
  const claimedWith = async (files: Record<string, object[]>) => {
    const { applications, reasonFor, code } = await render(folderWith({ ...FILES, ...files }));
    const claimed = applications.filter(({ name }) => reasonFor(name)?.includes('The plugin tanka'));
    expect([code, claimed.filter(({ complete, objects }) => complete || objects.length > 0)]).toEqual([0, []]);
    return claimed.map(({ name }) => name);
  };

  test.each([
    [{ fileName: './*.tk' }, ['top']],
    [{ fileName: 'lib' }, ['deep']],
    [{ fileName: '**/*.tk' }, ['deep']],
    [{ find: { glob: '**/*.tk' } }, ['top', 'deep']],
    [{ fileName: 'none', find: { command: ['true'] } }, []],
    [{ find: { command: ['true'] } }, ['top', 'deep', 'plain']],
    [{}, []],
  ])('%j leaves %j unresolved', async (discover, names) => {
    expect(await claimedWith({ 'apps/cmp.yaml': [mounted(discover)] })).toEqual(names);
  });

  test("counts from a plugin.yaml, from the chart's values, and from a render", async () => {
    const discover = { fileName: '*.tk' };
    const valuesObject = { configs: { cmp: { create: true, plugins: { tanka: { discover } } } } };
    const chart = { repoURL: 'https://charts.example.com', chart: 'argo-cd', targetRevision: '1.0.0' };
    expect(await claimedWith({ 'apps/plugin.yaml': [plugin(discover)] })).toEqual(['top']);
    expect(await claimedWith({ 'apps/argo.yaml': [app('argo', { ...chart, helm: { valuesObject } })] })).toEqual([
      'top',
    ]);
    expect(await claimedWith({ 'plain/cmp.yaml': [mounted(discover)] })).toEqual(['top']);
  });

  test('does not count from a bare plugin.yaml that an Application syncs', async () => {
    expect(await claimedWith({ 'plain/plugin.yaml': [plugin({ fileName: '*.tk' })] })).toEqual([]);
  });

  test("counts with --app, if Argo CD's own Application yields it", async () => {
    const own = { 'apps/own.yaml': [app('argocd', { path: 'own' })], 'own/cmp.yaml': [mounted({ fileName: '*.tk' })] };
    const { applications } = await render(folderWith({ ...FILES, ...own }), { args: ['--app', 'top'] });
    expect(applications).toMatchObject([{ name: 'top', complete: false }]);
  });

  test('may take the source that installs it', async () => {
    expect(await claimedWith({ 'plain/cmp.yaml': [mounted({ fileName: 'cmp.yaml' })] })).toEqual(['plain']);
  });
});

describe('nested Applications', () => {
  const NESTED = {
    'apps/root.yaml': [app('root', { path: 'children' })],
    'children/all.yaml': [
      app('back', { path: 'apps' }),
      cluster('prod'),
      set('each', [{ clusters: { selector: { matchLabels: { 'argocd.argoproj.io/secret-type': 'cluster' } } } }], {
        spec: { source: { repoURL: REPO, path: 'web' }, destination: { server: '{{.server}}', namespace: 'web' } },
      }),
    ],
    'web/a.yaml': `# A comment\n${JSON.stringify(configMap('page'))}\n`,
  };

  test.each(['apps', '.'])('join the fleet once, through a cycle, from %s', async (path) => {
    const { applications, namesIn } = await render(folderWith(NESTED), { path });
    expect(applications.map(({ name }) => name).sort()).toEqual(['back', 'prod', 'root']);
    expect(namesIn('prod')).toEqual(['page']);
  });

  test('can be named with --app', async () => {
    const root = folderWith(NESTED);
    expect((await render(root, { args: ['--offline', '--app', 'prod'] })).applications).toMatchObject([
      { name: 'prod' },
    ]);
    expect(await cli(root, '--app', 'nope')).toMatchObject({ code: 2, stderr: expect.stringContaining('"nope"') });
    expect((await cli(root, '--app', 'prodd')).stderr).toContain('Did you mean "prod"?');
  });

  test('end at the limit of depth', async () => {
    const levels = numbered('', 13).map((_, at) => [`${at || 'apps'}/a.yaml`, [app(`a${at}`, { path: `${at + 1}` })]]);
    const { applications, reasonFor } = await render(folderWith(Object.fromEntries(levels)));
    expect(applications.map(({ complete }) => complete)).toEqual([...Array(11).fill(true), false]);
    expect(reasonFor('a11')).toContain('limit of 10');
  });

  test('yield objects that know their cluster, their owner and their line', async () => {
    const root = folderWith(NESTED);
    const renderer = new Renderer({ env: { XDG_CACHE_HOME: tempDir() }, offline: true });
    const checkouts = openCheckouts([{ folder: root }]);
    const { renderings } = await renderFleet(loadInput([join(root, 'apps')]), { renderer, checkouts });
    expect(renderings.at(-1)?.objects).toMatchObject([
      {
        origin: { file: expect.stringMatching(/web\/a.yaml$/), line: 2 },
        provenance: { type: 'render', application: { name: 'prod' }, source: 0 },
        folder: { cluster: 'prod', owner: { name: 'prod' }, namespace: 'web' },
      },
    ]);
  });
});

test('the digest of an Application follows what it reads, and nothing else', async () => {
  const renderer = new Renderer({ env: { XDG_CACHE_HOME: tempDir() }, offline: true });
  const digestWith = async (changes: Record<string, string>) => {
    const root = folderWith({
      'apps/a.yaml': [app('a', { path: 'chart', helm: { valueFiles: ['../values/a.yaml'] } })],
      'chart/Chart.yaml': 'name: chart\n',
      'values/a.yaml': 'a: 1\n',
      ...changes,
    });
    const options = { renderer, checkouts: openCheckouts([{ folder: root }]), select: () => false };
    const { fleet } = await renderFleet(loadInput([join(root, 'apps')]), options);
    return fleet.applications.map((each) => renderer.digestOf(each, fleet)).join();
  };
  const digest = await digestWith({});
  expect(await digestWith({ 'values/b.yaml': 'b: 1\n' })).toBe(digest);
  expect(await digestWith({ 'values/a.yaml': 'a: 2\n' })).not.toBe(digest);
  expect(await digestWith({ 'chart/templates/a.yaml': '' })).not.toBe(digest);
});

test('a checkout is known by its remote, and a tag is not read from the working tree', async () => {
  const root = folderWith({
    'apps/apps.yaml': [app('head', { path: 'web' }), app('pinned', { path: 'web', targetRevision: 'v1' })],
    'web/a.yaml': [configMap('old')],
    '.gitignore': 'ignored.yaml\n',
  });
  const { git, commit } = repositoryIn(root);
  git('remote', 'add', 'origin', 'git@git.example.com:fleet.git');
  commit();
  git('tag', 'v1');
  writeFileSync(join(root, 'web/a.yaml'), JSON.stringify(configMap('new')));
  writeFileSync(join(root, 'web/ignored.yaml'), JSON.stringify(configMap('ignored')));
  const { stdout } = await runCli(['render', join(root, 'apps'), '--offline'], { env: { XDG_CACHE_HOME: tempDir() } });
  expect(parseAllDocuments(stdout).map((document) => document.toJS().metadata.name)).toEqual(['new', 'old']);
  expect(stdout).toMatch(/^# Application argocd\/head \(.*apps.yaml:1\)\n---\n/);
});

test.each(['utf8', 'utf16le'] as const)('masks a secret of a value file in %s, under any name', async (encoding) => {
  const root = folderWith({
    'apps/a.yaml': [app('a', { path: 'chart', helm: { valueFiles: ['prod.yaml'] } })],
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
  });
  writeFileSync(join(root, 'chart/values.yaml'), '\uFEFFapiToken: hunter2-default\n', encoding);
  writeFileSync(join(root, 'chart/prod.yaml'), '\uFEFFdb: {password: hunter2-prod, host: db-main}\n', encoding);
  const printed = JSON.stringify(configMap('a', { one: 'hunter2-default', two: 'hunter2-prod', three: 'db-main' }));
  const { stdout } = await render(root, withTool('helm', `echo '${printed}'`));
  expect(stdout).toContain('db-main');
  expect(stdout).not.toContain('hunter2');
});

describe('a file as people save it', () => {
  const failing = (tool: string, complaint: string) => withTool(tool, `echo 'Error: ${complaint}' >&2; exit 1`);
  const chart = (files: Record<string, string>) =>
    folderWith({
      'apps/a.yaml': [app('a', { path: 'c', helm: { valueFiles: ['prod.yaml'] } })],
      'c/Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0\n',
      'c/prod.yaml': '',
      ...files,
    });

  test.each([
    [
      'prod.yaml',
      'a:\n\tb: 1\n',
      'given-file-0: error converting YAML to JSON',
      'c/prod.yaml:2: The line is indented with a tab',
    ],
    ['values.schema.json', '// a\n{}', 'of the schema(s)', 'c/values.schema.json. It is not JSON, since line 1'],
  ])("has its fault named beside Helm's complaint: %s", async (name, text, complaint, words) => {
    const { named } = await render(chart({ [`c/${name}`]: text }), failing('helm', complaint));
    expect(named('a').error).toContain(words);
  });

  test('is not blamed for a template of its name', async () => {
    const complaint = 'YAML parse error on c/templates/config.yaml: error converting YAML to JSON';
    const { named } = await render(chart({ 'c/files/config.yaml': '{{- if a }}\nb: [\n' }), failing('helm', complaint));
    expect(named('a').error).toContain(complaint);
    expect(named('a').error).not.toContain('files/config.yaml');
  });

  test('is refused if a separator follows a lone CR', async () => {
    const text = ['a', 'b'].map((name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}`).join('\r---\n');
    const { named } = await render(folderWith({ 'apps/a.yaml': [app('a', { path: 'web' })], 'web/a.yaml': text }));
    expect(named('a').error).toContain('CR alone');
  });

  test('locks no dependency if it is an empty Chart.lock', async () => {
    const root = chart({
      'c/Chart.yaml': 'name: c\ndependencies: [{name: sub, version: 1.0.0, repository: "file://../sub"}]\n',
      'c/Chart.lock': '',
      'sub/Chart.yaml': 'name: sub\nversion: 1.0.0\n',
    });
    expect((await render(root, withTool('helm', 'true'))).named('a')).toMatchObject({ complete: true });
  });

  test('is not quoted where Kustomize quotes it', async () => {
    const root = folderWith({ 'apps/a.yaml': [app('a', { path: 'k' })], 'k/kustomization.yaml': 'resources: []\n' });
    const complaint = 'env source files: [a.env]: line [65 61 104 233] has invalid utf8 bytes : A=hunter2';
    const { stdout } = await render(root, failing('kustomize', complaint));
    expect(stdout).toContain('[a.env]: a line is in another encoding');
    expect(stdout).not.toMatch(/hunter2|104 233/);
  });

  test.each([
    ['latin1', '\u00e9', 1],
    ['utf8', '\uFFFD', 0],
  ] as const)('must be UTF-8 for a generator, which gets %s', async (encoding, letter, code) => {
    const git = { repoURL: REPO, revision: 'HEAD', files: [{ path: 'team.yaml' }] };
    const root = folderWith({ 'apps/s.yaml': [set('s', [{ git }])] });
    writeFileSync(join(root, 'team.yaml'), `name: a\nowner: Ren${letter}\n`, encoding);
    const run = await runCli(['expand', join(root, 'apps'), '--repo', root]);
    expect([run.code, /line 2.*another encoding/.test(run.stderr)]).toEqual([code, code === 1]);
  });

  test('may have an empty annotation if Argo CD tracks by label', async () => {
    const settings = configMap('argocd-cm', { 'application.resourceTrackingMethod': 'label' });
    const root = folderWith({
      'apps/a.yaml': [app('a', { path: 'web' }), { ...settings, metadata: { name: 'argocd-cm', namespace: 'argocd' } }],
      'web/a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, annotations: {note: }}\n',
    });
    expect((await render(root)).namesIn('a')).toEqual(['a']);
  });

  test('has its no-break space shown', async () => {
    const root = folderWith({ 'apps/s.yaml': [set('s', [list('a')], { name: '{{\u00a0.name }}' })] });
    expect((await cli(root)).stderr).toContain('unexpected "\\u00a0" in action');
  });

  test('is named if its kind is misspelt', async () => {
    const root = folderWith({ 'apps/a.yaml': [{ ...app('a', { path: 'web' }), kind: 'application' }] });
    expect((await cli(root)).stderr).toContain('Skipped the kind "application"');
  });
});

test('masks secrets, also where another Application repeats them', async () => {
  const root = folderWith({
    'apps/apps.yaml': [app('a', { path: 'a' }), app('b', { path: 'b' })],
    'a/a.yaml': [configMap('a', { note: 'try hunter2-x9Q' })],
    'b/b.yaml': [SECRET],
  });
  const { stdout, stderr } = await cli(root);
  expect(stdout).toContain('try ***');
  expect(stdout).not.toContain('hunter2');
  expect(stderr).toContain('--show-secrets');
  expect((await cli(root, '--show-secrets')).stdout).toContain('password: hunter2-x9Q');
});

test('goes on when its reader has left', async () => {
  const closed = new Writable({ highWaterMark: 1, write: (_, __, done) => done(new Error('EPIPE')) });
  const report = { name: 'a', origin: { file: 'a.yaml', line: 1 }, destination: {}, complete: true, objects: [] };
  const printing = new YamlPrinter(closed).add({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', ...report });
  await expect(printing).resolves.toBeUndefined();
});

describe('--out', () => {
  const filesIn = (folder: string) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith('.yaml'))
      .sort();

  test('lets nobody else read the secrets that it shows, also in files of an earlier run', async () => {
    const root = folderWith({ 'apps/apps.yaml': [app('a', { path: 'a' })], 'a/a.yaml': [configMap('a')] });
    const out = folderWith({});
    await cli(root, '--out', out);
    await cli(root, '--out', out, '--show-secrets');
    expect(statSync(join(out, 'a/configmap.a.yaml')).mode & 0o777).toBe(0o600);
  });

  test('writes a file per object, and removes only those whose objects are known to be gone', async () => {
    const root = folderWith({
      'apps/apps.yaml': [app('a', { path: 'a' }), app('b', { path: 'b' })],
      'a/a.yaml': [configMap('../../up'), configMap('twice'), configMap('Twice')],
      'b/b.yaml': [configMap('b')],
    });
    const out = folderWith({ 'mine.yaml': 'mine' });
    await cli(root, '--out', out);
    expect(filesIn(out)).toEqual([
      'a/configmap...-..-up.yaml',
      'a/configmap.twice.yaml',
      'a/configmap.twice~2.yaml',
      'b/configmap.b.yaml',
      'mine.yaml',
    ]);

    writeFileSync(join(root, 'a/a.yaml'), JSON.stringify(configMap('only')));
    rmSync(join(root, 'b'), { recursive: true });
    expect(await cli(root, '--out', out)).toMatchObject({ code: 1, stderr: expect.stringContaining('keeps 1 file') });
    expect(filesIn(out)).toEqual(['a/configmap.only.yaml', 'b/configmap.b.yaml', 'mine.yaml']);

    writeFileSync(join(root, 'apps/apps.yaml'), JSON.stringify(app('a', { path: 'a' })));
    await cli(root, '--out', out);
    expect(filesIn(out)).toEqual(['a/configmap.only.yaml', 'mine.yaml']);
  });

  test('refuses a file', async () => {
    const root = folderWith({ 'apps/none.yaml': '' });
    expect((await cli(root, '--out', join(root, 'apps/none.yaml'))).stderr).toContain('is a file. Give --out a folder');
  });

  test('refuses a synthesized output', async () => {
    const record = 'format 1\nfile "a/b/c.yaml"\nfolder {"path":"a/b","cluster":"a"}\n';
    const out = folderWith({ '.cdk8s-gitops': record, 'a/b/c.yaml': [configMap('c')] });
    expect((await cli(folderWith({ 'apps/none.yaml': '' }), '--out', out)).code).toBe(2);
    expect([existsSync(join(out, 'a/b/c.yaml')), readFileSync(join(out, '.cdk8s-gitops'), 'utf8')]).toEqual([
      true,
      record,
    ]);
  });
});
