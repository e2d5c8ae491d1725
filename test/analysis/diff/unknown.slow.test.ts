// What is not known is never called safe or unchanged, and what is known to be harmless passes.
import { cpSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Chart } from 'cdk8s';
import { Application, AppOfApps } from 'cdk8s-gitops';
import { newApp, spec } from '../../support/fleet';
import { repositoryIn } from '../../support/git';
import { application, cluster, folderWith, list, PLUGIN, REPO, set } from '../../support/manifests';
import { runCli } from '../../support/run-cli';
import { configMap, diff, edit, type Files, PRUNING, root, run } from './support';

const app = (source: object) => edit(root('a'), {}, { source: { repoURL: REPO, path: 'a', ...source } });
const CHART = { 'a/Chart.yaml': 'name: a' };

/** Commits `before`, and compares its folder `apps` with that of the working tree after `change`. */
function history(before: Files) {
  const repository = repositoryIn(folderWith(before));
  repository.git('remote', 'add', 'origin', REPO);
  repository.commit();
  const at = (path: string) => join(repository.dir, path);
  return { ...repository, at, brief: async () => (await run(`HEAD:${at('apps')}`, at('apps'))).brief };
}

describe('a file that a source may read', () => {
  test.each<[string, object, Files]>([
    ['a glob of value files', { helm: { valueFiles: ['../env/*.yaml'] } }, CHART],
    ['a value file with a build variable', { helm: { valueFiles: ['/env/$ARGOCD_APP_NAME.yaml'] } }, CHART],
    ['a file parameter', { helm: { fileParameters: [{ name: 'a', path: '../env/x.yaml' }] } }, CHART],
    ['a local dependency', {}, { 'a/Chart.yaml': 'dependencies: [{repository: "file://../env"}]' }],
    ['a component of the Application', { kustomize: { components: ['../env'] } }, { 'a/kustomization.yaml': '' }],
    ['a patch', {}, { 'a/kustomization.yaml': 'patches: [{path: ../env/x.yaml}]' }],
    ['the home of charts', {}, { 'a/kustomization.yaml': 'helmGlobals: {chartHome: ../env}' }],
    [
      "a generator's file",
      {},
      { 'a/kustomization.yaml': 'generators: [g.yaml]', 'a/g.yaml': 'files: ["key=../env/x.yaml"]' },
    ],
    [
      "a transformer's file, below a tab that only Kustomize allows",
      {},
      { 'a/kustomization.yaml': 'transformers: [t.yaml]', 'a/t.yaml': '# a\n\t# b\npath: ../env/x.yaml' },
    ],
    ['a remote base in this repository', {}, { 'a/kustomization.yaml': `resources: ["${REPO}//env?ref=main"]` }],
    ['an import', {}, { 'a/main.jsonnet': "import 'b.libsonnet'", 'a/b.libsonnet': 'importstr "../env/x.yaml"' }],
    ['an override', {}, { ...CHART, 'a/.argocd-source.yaml': 'helm: {valueFiles: [../env/x.yaml]}' }],
    ['anything, for a plugin', { plugin: { name: 'helmfile' } }, CHART],
    ['anything, for Applications that a chart makes', {}, { ...CHART, 'a/templates/x.yaml': 'kind: Application' }],
    ['the files of a branch that was not fetched', { path: 'env', targetRevision: 'staging' }, {}],
  ])('%s', async (_, source, files) => {
    const { at, brief } = history({ 'apps/a.yaml': [app(source)], 'env/x.yaml': 'a: 1', ...files });
    writeFileSync(at('README.md'), 'New');
    expect(await brief()).toEqual([]);
    writeFileSync(at('env/x.yaml'), 'a: 2');
    expect(await brief()).toEqual(['update Application a null']);
  });

  test('the target of a link', async () => {
    const { at, brief, commit } = history({ 'apps/a.yaml': [app({})], ...CHART, 'shared/x.yaml': 'a: 1' });
    symlinkSync('../shared', at('a/templates'));
    commit();
    writeFileSync(at('shared/x.yaml'), 'a: 2');
    expect(await brief()).toEqual(['update Application a null']);
  });

  test('the commit of a submodule', async () => {
    const { git, at } = history({ 'apps/a.yaml': [app({ path: 'a/chart' })], '.gitmodules': '' });
    for (const digit of '12') {
      git('update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},a`);
      git('commit', '--message=Move');
    }
    expect((await run(`HEAD~1:${at('apps')}`, `HEAD:${at('apps')}`)).brief).toEqual(['update Application a null']);
  });

  test('but not a neighbour that it does not read, nor the working tree for a tag', async () => {
    const pinned = edit(app({ path: 'b', targetRevision: 'v1' }), { name: 'b' });
    const files = { 'a/kustomization.yaml': 'resources: [1.yaml]', 'a/1.yaml': '', 'a/2.yaml': '', 'b/1.yaml': '' };
    const { at, brief, git } = history({ 'apps/a.yaml': [app({}), pinned], ...files });
    git('tag', 'v1');
    for (const path of ['a/2.yaml', 'b/1.yaml']) writeFileSync(at(path), 'a: 2');
    expect(await brief()).toEqual([]);
  });

  test('in a fork, whose remote has another URL', async () => {
    const { at, brief, git } = history({ 'apps/a.yaml': [app({})], ...CHART });
    git('remote', 'set-url', 'origin', 'https://git.example.com/someone/fleet.git');
    writeFileSync(at('a/values.yaml'), 'a: 2');
    expect(await brief()).toEqual(['update Application a null']);
  });

  test('for the Applications of a set that cannot be expanded', async () => {
    const template = { spec: { ...PRUNING, source: { repoURL: REPO, path: 'teams/{{.name}}' } } };
    const { at, brief } = history({ 'apps/s.yaml': [set('s', [PLUGIN], template)], 'teams/a/x.yaml': '' });
    writeFileSync(at('other.yaml'), '');
    expect(await brief()).toEqual([]);
    rmSync(at('teams/a/x.yaml'));
    expect(await brief()).toEqual(['update ApplicationSet s null']);
  });
});

describe('a plugin with manifest-generate-paths', () => {
  const parameters = (value: string) => ({
    ...configMap('argocd-cmd-params-cm'),
    data: { 'reposerver.plugin.use.manifest.generate.paths': value },
  });

  test.each([
    ['.', 'true', 'teams/b/x.yaml', false],
    ['.', 'true', 'teams/a/x.yaml', true],
    ['.', 'false', 'teams/b/x.yaml', true],
    ['', 'true', 'teams/b/x.yaml', true],
    ['.;../shared', 'true', 'teams/b/x.yaml', true],
    ['.;/teams/shared/*.yaml', 'true', 'env/x.yaml', false],
    ['/env', 'true', 'teams/b/x.yaml', true],
  ])('%j, with the switch %s, and an edit of %s: dangerous is %s', async (paths, value, file, dangerous) => {
    const annotations = { 'argocd.argoproj.io/manifest-generate-paths': paths };
    const plugin = edit(app({ path: 'teams/a', plugin: { name: 'helmfile' } }), { annotations });
    const files = { 'top.yaml': [plugin, parameters(value)], 'teams/a/helmfile.yaml': 'releases: []' };
    const { code } = await diff({ ...files, [file]: 'a: 1' }, { ...files, [file]: 'a: 2' }, '--fail-on', 'danger');
    expect(code).toBe(Number(dangerous));
  });
});

test('a secret of a value file is masked in its copies, though Helm is not at hand', async () => {
  const files = (secret: string) => ({
    'top.yaml': [app({ helm: { valueFiles: ['prod.yaml'] } }), { ...configMap('note'), data: { a: secret } }],
    'a/prod.yaml': `password: ${secret}`,
    ...CHART,
  });
  const { stdout, brief } = await diff(files('hunter2-one'), files('hunter2-two'));
  expect(brief).toContain('update ConfigMap note false');
  expect(stdout).not.toContain('hunter2');
});

describe('"No changes."', () => {
  const text = async (...sides: string[]) => (await runCli(['diff', ...sides])).stdout;

  test.each<[string, Files, string]>([
    ['the file of a kustomization', { 'a/kustomization.yaml': '' }, 'a/db.conf'],
    ['a packaged chart', CHART, 'a/charts/db.tgz'],
    ['values, with no checkout', { 'apps.yaml': [root('b')] }, 'env/values.yaml'],
  ])('is not printed for %s that no Application is known to read', async (_, files, path) => {
    const [old, current] = ['a: 1', 'a: 2'].map((content) => folderWith({ ...files, [path]: content }));
    expect(await run(old, current)).toMatchObject({ code: 1, changes: [{ kind: 'Folder', dangerous: true }] });
    expect(await text(old, old)).toBe('No changes.\n');
  });

  test('is not printed for an output whose repository is not at hand', async () => {
    const fleet = newApp();
    const source = { repoURL: 'https://git.example.com/fleet.git', path: 'apps/db' };
    new Application(new AppOfApps(fleet, 'root'), 'db', { ...spec, source });
    fleet.synth();
    cpSync(fleet.outdir, `${fleet.outdir}-copy`, { recursive: true });
    expect(await text(fleet.outdir, `${fleet.outdir}-copy`)).toMatch(/\? Application argocd\/db\n.*outside the output/);
    rmSync(`${fleet.outdir}-copy`, { recursive: true });
  });
});

test("the manifests of an output that names no repository are not taken for a chart's values", async () => {
  const [old = '', current = ''] = ['v1', 'v2'].map((targetRevision) => {
    const fleet = newApp({ repository: undefined });
    new Application(new Chart(fleet, 'apps'), 'db', { ...spec, source: { ...spec.source, targetRevision } });
    fleet.synth();
    return fleet.outdir;
  });
  expect((await run(old, current)).brief).toEqual(['update Application db false']);
});

test.each([
  ['breaks', 'a: [', [configMap('2')]],
  ['is mended', [configMap('2')], 'apiVersion: v1\nkind: Secret\nmetadata: ['],
])('a manifest that %s may be pruned', async (_, current, old) => {
  const files = (content) => ({ 'top.yaml': [root('a')], 'a/1.yaml': [configMap('1')], 'a/2.yaml': content });
  expect((await diff(files(old), files(current), '--fail-on', 'danger')).code).toBe(1);
});

test('a file that is renamed to .YAML is pruned, since Argo CD does not read it', async () => {
  const files = (name: string) => ({ 'top.yaml': [root('a')], 'a/1.yaml': [configMap('1')], [name]: [configMap('2')] });
  expect((await diff(files('a/2.yaml'), files('a/2.YAML'))).brief).toEqual(['delete ConfigMap 2 true']);
});

describe("a Git generator's revision", () => {
  const byFolder = (revision: string) =>
    set('s', [{ git: { repoURL: REPO, revision, directories: [{ path: 'teams/*' }] } }], {
      name: '{{.path.basename}}',
    });

  test.each([
    ['v1', ['a']],
    ['refs/tags/v1', ['a']],
    ['release', ['a']],
    ['main', ['a', 'b', 'c']],
    ['HEAD', ['a', 'b', 'c']],
    ['v9', []],
    ['v1.*', []],
    ['HEAD~1', []],
  ])('%s yields %j', async (revision, names) => {
    const { dir, at, git, commit } = history({ 'apps/s.yaml': [byFolder(revision)], 'teams/a/x': '' });
    git('tag', 'v1');
    git('branch', 'release');
    cpSync(at('teams/a'), at('teams/b'), { recursive: true });
    commit();
    cpSync(at('teams/a'), at('teams/c'), { recursive: true });
    const { stdout, stderr } = await runCli(['expand', at('apps'), '--repo', dir]);
    expect([...stdout.matchAll(/^ {2}name: (\w)$/gm)].map(([, name]) => name)).toEqual(names);
    expect(stderr.includes(`has no revision "${revision}"`)).toBe(names.length === 0);
  });

  test('is the working tree if the change starts from that branch', async () => {
    const { at, git, brief, commit } = history({
      'apps/s.yaml': [byFolder('staging')],
      'teams/a/x': '',
      'teams/b/x': '',
    });
    git('checkout', '-b', 'staging');
    commit();
    git('checkout', '--detach');
    rmSync(at('teams/b'), { recursive: true });
    expect(await brief()).toEqual(['delete Application b true']);
  });
});

describe('a clusters selector', () => {
  const oneOf = (...values: string[]) => ({ matchExpressions: [{ key: 'env', operator: 'In', values }] });
  const notDev = { matchExpressions: [{ key: 'env', operator: 'NotIn', values: ['dev'] }] };
  const prod = edit(cluster('c'), { labels: { ...cluster('c').metadata.labels, env: 'prod' } });

  test.each([
    [oneOf('prod', 'test'), oneOf('prod'), null],
    [{}, notDev, null],
    [notDev, oneOf('prod'), null],
    [{ matchLabels: { env: 'prod' } }, oneOf('prod', 'test'), false],
    [oneOf('prod'), notDev, false],
    [oneOf('prod'), {}, false],
  ])('from %j to %j cascades: %s', async (old, current, cascades) => {
    const files = (selector: object) => ({ 'a.yaml': [prod, set('s', [{ clusters: { selector } }])] });
    expect((await diff(files(old), files(current))).brief).toContain(`update ApplicationSet s ${cascades}`);
  });
});

describe('a deletion that waits is set off by a set', () => {
  test.each([
    ['that is mended', set('s', [list('a')], { spec: { project: '{{' } })],
    ['whose policy allows it', edit(set('s', [list('a')]), {}, { syncPolicy: { applicationsSync: 'create-only' } })],
  ])('%s', async (_, old) => {
    const { brief } = await diff({ 'a.yaml': [old] }, { 'a.yaml': [set('s', [list('a')])] });
    expect(brief).toContain('update ApplicationSet s null');
  });
});

describe('Flux', () => {
  const flux = (group: string, kind: string, spec: object) => ({
    ...{ apiVersion: `${group}.toolkit.fluxcd.io/v1`, kind, metadata: { name: 'a' }, spec },
  });
  const sourceRef = { kind: 'GitRepository', name: 'a' };

  test.each([
    ['another path', { prune: true }, { path: 'b' }, {}, ['update Kustomization a null']],
    ['another path without pruning', { prune: false }, { path: 'b' }, {}, ['update Kustomization a false']],
    ['pruning', { prune: false }, { prune: true }, {}, ['update Kustomization a null']],
    ['another interval', { prune: true }, { interval: '1h' }, {}, ['update Kustomization a false']],
    ['another tag', { prune: true }, {}, { ref: { tag: 'v2' } }, ['update GitRepository a null']],
  ])('with %s', async (_, always, ofKustomization, ofSource, expected) => {
    const files = (after: boolean) => ({
      'a.yaml': [
        flux('kustomize', 'Kustomization', { sourceRef, path: 'a', ...always, ...(after && ofKustomization) }),
        flux('source', 'GitRepository', { url: REPO, ...(after && ofSource) }),
      ],
    });
    expect((await diff(files(false), files(true))).brief).toEqual(expected);
  });

  test("and RKE2's Helm controller, with another version", async () => {
    const files = (version: string) => ({
      'a.yaml': [{ apiVersion: 'helm.cattle.io/v1', kind: 'HelmChart', metadata: { name: 'a' }, spec: { version } }],
    });
    expect((await diff(files('1'), files('2'))).brief).toEqual(['update HelmChart a null']);
  });

  test('with other values for a release', async () => {
    const files = (db: boolean) => ({ 'a.yaml': [flux('helm', 'HelmRelease', { values: { db } })] });
    expect((await diff(files(true), files(false))).brief).toEqual(['update HelmRelease a null']);
  });
});

test.each([
  ['loses a key', { data: [{ secretKey: 'a' }] }, true],
  ['hides a key behind a template', { target: { template: { data: { a: '{{ .b }}' } } } }, true],
  ['merges a template', { target: { template: { mergePolicy: 'Merge', data: { c: '{{ .b }}' } } } }, false],
  ['fetches all keys', { data: [], dataFrom: [{ extract: { key: 'db' } }] }, false],
])('an ExternalSecret that %s', async (_, change, dangerous) => {
  const spec = { data: [{ secretKey: 'a' }, { secretKey: 'b' }] };
  const external = { apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret', metadata: { name: 'e' }, spec };
  const result = await diff({ 'a.yaml': [external] }, { 'a.yaml': [edit(external, {}, change)] });
  expect(result.changes).toMatchObject([{ dangerous }]);
});

describe('what stays harmless', () => {
  const secret = (fields: object) => ({ ...configMap('s'), kind: 'Secret', ...fields });
  const job = (image: string) => ({
    ...{ apiVersion: 'batch/v1', kind: 'Job', spec: { image } },
    metadata: { name: 'j', annotations: { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' } },
  });

  test.each([
    ['a key that moves to stringData', secret({ data: { a: 'YQ==' } }), secret({ stringData: { a: 'b', c: 'd' } })],
    ['a Job that is replaced by force', job('a'), job('b')],
    ['an edit of plain YAML', configMap('c'), { ...configMap('c'), data: { a: 'b' } }],
    ['an Application that does not prune', application('x', 'one'), application('x', 'two')],
  ])('%s', async (_, old, current) => {
    const files = (object: object) => ({ 'top.yaml': [root('a')], 'a/x.yaml': [object] });
    expect(await diff(files(old), files(current))).toMatchObject({ changes: [{ dangerous: false }] });
  });
});

test.each([
  ['9007199254740992', ['update A a false']],
  ['9007199254740993', []],
])('9007199254740993, which JavaScript rounds, against %s', async (digits, expected) => {
  const files = (id: string) => ({ 'a.yaml': `apiVersion: a/v1\nkind: A\nmetadata: {name: a}\nid: ${id}\n` });
  expect((await diff(files('9007199254740993'), files(digits))).brief).toEqual(expected);
});
