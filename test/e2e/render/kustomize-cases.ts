import type { JsonMap } from '../../../lib/core/manifest/json';
import { below, type Case, type Cases, chart, CHARTS, configMap, FILES, type Files, OTHER } from './cases';

const DEPLOYMENT = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: web, image: 'nginx:1' }] }
`;
const COMPONENT = {
  'extra/kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]\n',
  'extra/a.yaml': configMap('from-component'),
};
const scale = (value: number) => ({
  target: { kind: 'Deployment' },
  patch: JSON.stringify([{ op: 'add', path: '/spec/replicas', value }]),
});

function kustomize(options: JsonMap, shows: Case['shows'], settings: JsonMap = {}, files: Files = {}): Case {
  const kustomization = JSON.stringify({ resources: ['web.yaml'], ...settings });
  return {
    files: { 'web.yaml': DEPLOYMENT, 'kustomization.yaml': kustomization, ...files },
    source: { kustomize: options },
    shows,
  };
}

const [labelled, annotated] = [{ commonLabels: { team: 'file' } }, { commonAnnotations: { team: 'file' } }];
const team = { team: '$ARGOCD_APP_NAME' };

export const KUSTOMIZE_CASES: Cases = {
  'kustomize-edits': kustomize(
    {
      namePrefix: 'a-',
      nameSuffix: '-z',
      images: ['nginx=mirror/nginx:$ARGOCD_APP_NAME'],
      replicas: [{ name: 'web', count: '3' }],
      namespace: 'own',
    },
    'mirror/nginx:kustomize-edits',
    { namePrefix: 'file-', namespace: 'file', images: [{ name: 'nginx', newTag: '2' }] },
  ),
  'kustomize-transformer': kustomize(
    {},
    '"replicas":7',
    { transformers: ['patcher.yaml'] },
    {
      // Only Kustomize allows this tab.
      'patcher.yaml':
        '# a\n\t# b\napiVersion: builtin\nkind: PatchTransformer\nmetadata: { name: a }\npath: patch.yaml\n',
      'patch.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web }\nspec: { replicas: 7 }\n',
    },
  ),
  'kustomize-bad-replicas': kustomize({ replicas: [{ name: 'web', count: 'many' }] }, /expected integer/),
  'kustomize-labels': kustomize({ commonLabels: team }, '"matchLabels":{"app":"web","team":"kustomize-labels"}'),
  'kustomize-no-selector': kustomize({ commonLabels: team, labelWithoutSelector: true }, '"matchLabels":{"app":"web"}'),
  'kustomize-templates': kustomize(
    { commonLabels: team, labelWithoutSelector: true, labelIncludeTemplates: true },
    '"labels":{"app":"web","team"',
  ),
  'kustomize-label-taken': kustomize({ commonLabels: team }, /already in kustomization/, labelled),
  'kustomize-label-forced': kustomize(
    { commonLabels: team, forceCommonLabels: true },
    'kustomize-label-forced',
    labelled,
  ),
  'kustomize-annotations': kustomize(
    { commonAnnotations: { ...team, url: 'https://example.com/a,b' } },
    '$ARGOCD_APP_NAME',
  ),
  'kustomize-annotation-taken': kustomize({ commonAnnotations: team }, /already in kustomization/, annotated),
  'kustomize-envsubst': kustomize(
    { commonAnnotations: team, commonAnnotationsEnvsubst: true, forceCommonAnnotations: true },
    'kustomize-envsubst',
    annotated,
  ),
  'kustomize-patches': kustomize({ patches: [scale(7)] }, '"replicas":7', { patches: [scale(2)] }),
  'kustomize-components': kustomize({ components: ['extra'] }, 'from-component', {}, COMPONENT),
  'kustomize-missing-component': kustomize({ components: ['none'] }, /none/),
  'kustomize-component-ignored': kustomize(
    { components: ['none', 'extra'], ignoreMissingComponents: true },
    'from-component',
    {},
    COMPONENT,
  ),
  'kustomize-missing-file': kustomize({}, /none.yaml/, { resources: ['none.yaml'] }),
  'kustomize-restricted': kustomize({}, /security; file/, { resources: ['../extensions/a.yaml'] }),
  'kustomize-generator': kustomize(
    {},
    'settings-',
    { configMapGenerator: [{ name: 'settings', files: ['web.yaml'], envs: ['a.env'] }] },
    { 'a.env': 'A=1\n' },
  ),
  'kustomize-remote-base': kustomize({}, 'from-base', {
    resources: [`${OTHER}//base?ref=main`, `${FILES}/object.yaml`],
  }),
  'kustomize-unknown-version': kustomize({ version: 'v9' }, /not registered/),
  'kustomize-version-has-general-options': kustomize(
    { version: 'v5' },
    'site-probe',
    { helmCharts: [{ name: 'probe', releaseName: 'site' }] },
    below('charts/probe', chart()),
  ),
  'kustomize-chart': kustomize({}, '"kubeVersion":"v1.32.3"', {
    helmCharts: [{ name: 'web', repo: CHARTS, version: '1.0.0', releaseName: 'site', valuesInline: { a: 'inline' } }],
  }),
  'kustomize-capabilities': kustomize(
    { kubeVersion: '1.29.0', apiVersions: ['example.com/v1'] },
    '"example.com/v1":true',
    { helmCharts: [{ name: 'probe', releaseName: 'site' }] },
    below('charts/probe', chart()),
  ),
};
