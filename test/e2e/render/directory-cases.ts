import { below, type Cases, chart, configMap, FLEET, parameters } from './cases';

const KUSTOMIZATION = { 'a.yaml': configMap('a'), 'kustomization.yaml': 'namePrefix: built-\nresources: [a.yaml]\n' };
const override = (source: object) => JSON.stringify(source);

export const TYPE_CASES: Cases = {
  'override-order': {
    files: {
      ...chart(),
      '.argocd-source.yaml': override({ helm: { releaseName: 'shared', parameters: parameters({ a: 'shared' }) } }),
      '.argocd-source-override-order.yaml': override({ helm: { parameters: parameters({ c: 'own' }) } }),
      '.argocd-source-other.yaml': override({ helm: { releaseName: 'other' } }),
    },
    source: { helm: { parameters: parameters({ b: 'spec' }) } },
    shows: '{"a":"default","b":"default","c":"own"}',
  },
  'override-keeps-path': {
    files: { 'a.yaml': configMap('kept'), '.argocd-source.yaml': 'path: elsewhere\ntargetRevision: none\n' },
    shows: 'kept',
  },
  'override-null': {
    files: { ...chart(), '.argocd-source.yaml': 'helm: {releaseName: null}\n' },
    source: { helm: { releaseName: 'spec' } },
    shows: 'spec-probe',
  },
  'override-broken': { files: { '.argocd-source.yaml': 'helm: [\n' }, shows: /argocd-source/ },
  'two-blocks': {
    files: chart(),
    source: { helm: { releaseName: 'a' }, kustomize: { namePrefix: 'a' } },
    shows: /multiple application sources/,
  },
  'empty-block': { files: KUSTOMIZATION, source: { helm: {}, directory: { recurse: false } }, shows: 'built-a' },
  'block-decides': {
    files: KUSTOMIZATION,
    source: { directory: { include: 'a.yaml' } },
    shows: '"name":"a"',
  },
  'last-file-decides': { files: { ...chart(), ...KUSTOMIZATION }, shows: 'built-a' },
  'last-file-is-chart': {
    files: { ...chart(), ...KUSTOMIZATION, 'myChart.yaml': 'a: b\n' },
    shows: 'last-file-is-chart-probe',
  },
  'kustomization-yml': {
    files: { 'a.yaml': configMap('a'), 'kustomization.yml': KUSTOMIZATION['kustomization.yaml'] },
    shows: 'built-a',
  },
  'kustomization-bare': {
    files: { 'a.yaml': configMap('a'), Kustomization: KUSTOMIZATION['kustomization.yaml'] },
    shows: 'built-a',
  },
  'missing-path': { shows: /app path does not exist/ },
  'path-outside': { source: { path: '../outside' }, shows: /outside root/ },
  'path-is-file': {
    files: { 'a.yaml': configMap('a') },
    source: { path: 'path-is-file/a.yaml' },
    shows: /not a directory/,
  },
  'sources-in-order': {
    files: { 'one/a.yaml': configMap('a', { from: 'one' }), 'two/a.yaml': configMap('a', { from: 'two' }) },
    sources: [{ path: 'sources-in-order/two' }, { path: '', ref: 'unused' }, { path: 'sources-in-order/one' }],
    shows: '"from":"one"',
  },
};

const TREE = {
  'a.yaml': configMap('a'),
  'b.yml': configMap('b'),
  'c.json': configMap('c'),
  'd.txt': configMap('d'),
  'E.YAML': configMap('e'),
  '.hidden.yaml': configMap('hidden'),
  ...below('deep', { 'f.yaml': configMap('f'), 'er/g.yaml': configMap('g') }),
};
const list = (items: unknown) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const item = (name: string): unknown => JSON.parse(configMap(name));
const jsonnet = (name: string) => `{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: ${name} } }`;
const large = `${configMap('large')}${`#${' '.repeat(998)}\n`.repeat(5100)}`;

export const DIRECTORY_CASES: Cases = {
  extensions: { files: TREE, shows: '"name":"c"' },
  recurse: { files: TREE, source: { directory: { recurse: true } }, shows: '"name":"g"' },
  'star-crosses-slashes': {
    files: TREE,
    source: { directory: { recurse: true, include: 'deep*.yaml' } },
    shows: '"name":"g"',
  },
  'exclude-beats-include': {
    files: TREE,
    source: { directory: { recurse: true, include: '{*.yaml,*.json}', exclude: '{a.yaml,deep/er/*}' } },
    shows: '"name":"f"',
  },
  'size-cap': { files: { 'a.yaml': large, 'b.yaml': large }, shows: /exceeded max combined manifest file size/ },
  'skip-marker': {
    files: { 'a.yaml': configMap('a'), 'b.yaml': `${configMap('b')}# +argocd:skip-file-rendering\n` },
    shows: '"name":"a"',
  },
  'link-inside': {
    files: { 'a.yaml': { link: 'real/a.txt' }, 'broken.yaml': { link: 'none' }, 'real/a.txt': configMap('linked') },
    shows: 'linked',
  },
  'link-outside': { source: { targetRevision: 'escaping', path: 'extensions' }, shows: /out-of-bounds symlink/ },
  'undecodable-ignored': {
    files: { 'a.yaml': configMap('a'), 'b.yaml': 'a: [\n', 'values.yaml': 'a: 1\n' },
    shows: '"name":"a"',
  },
  'undecodable-after-object': { files: { 'a.yaml': `${configMap('a')}---\na: [\n` }, shows: /Failed to unmarshal/ },
  'undecodable-manifest': {
    files: { 'a.yaml': 'apiVersion: v1\nkind: A\nmetadata: [\n' },
    shows: /Failed to unmarshal/,
  },
  'json-twice': { files: { 'a.json': configMap('a') + configMap('b') }, shows: /multiple objects/ },
  'empty-documents': {
    files: { 'a.yaml': `---\n# nothing\n---\n${configMap('a')}---\nnull\n---\n` },
    shows: '"name":"a"',
  },
  'yaml-scalars': {
    files: {
      'a.yaml':
        'apiVersion: v1\nkind: A\nmetadata: {name: a}\nspec: {a: yes, b: 0644, c: 1e3, d: 2020-01-01, e: ~, 1: 0x10}\n',
    },
    shows: '"b":420',
  },
  'utf-16': { files: { 'a.yaml': Buffer.from(`\ufeff${configMap('wide')}`, 'utf16le') }, shows: 'wide' },
  'label-is-no-text': {
    files: { 'a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, annotations: {a: 1}}\n' },
    shows: /annotations/,
  },
  'annotation-is-null': {
    files: { 'a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, annotations: {a: }}\n' },
    shows: /annotations/,
  },
  'override-file-is-empty': {
    files: { 'a.yaml': configMap('a'), '.argocd-source.yaml': '# none\n' },
    shows: /JSON Patch/,
  },
  lists: {
    files: { 'a.yaml': list([item('a'), JSON.parse(list([item('inner')]))]), 'b.yaml': list(null), 'c.yaml': list([]) },
    shows: '"kind":"List"',
  },
  'nothing-to-render': { files: { 'README.md': 'Empty.\n' }, shows: '[]' },
  jsonnet: {
    files: {
      'a.jsonnet': `function(one, two) [${jsonnet('one')}, ${jsonnet('two.name')}, ${jsonnet("std.extVar('three')")}]`,
      'lib/b.libsonnet': jsonnet("'from-lib'"),
      'b.jsonnet': "import 'b.libsonnet'",
    },
    source: {
      directory: {
        jsonnet: {
          tlas: [
            { name: 'one', value: '$ARGOCD_APP_NAME' },
            { name: 'two', value: "{name: 'code'}", code: true },
          ],
          extVars: [{ name: 'three', value: 'external' }],
          libs: ['jsonnet/lib'],
        },
      },
    },
    shows: 'from-lib',
  },
  'jsonnet-error': { files: { 'a.jsonnet': "error 'refused'" }, shows: /refused/ },
  'app-of-apps': {
    files: {
      'Chart.yaml': 'apiVersion: v2\nname: apps\nversion: 0.1.0\n',
      'templates/child.yaml': `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: {{ .Release.Name }}-child, namespace: argocd }
spec:
  project: default
  destination: { name: in-cluster, namespace: apps }
  source:
    repoURL: ${FLEET}
    targetRevision: main
    path: {{ ternary "app-of-apps" "extensions" (eq .Release.Name "app-of-apps") }}
`,
    },
    shows: 'app-of-apps-child',
  },
};
