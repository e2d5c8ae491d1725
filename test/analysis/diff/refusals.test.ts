import { diff, edit, root } from './support';

const object = (apiVersion: string, kind: string, fields: object) => ({
  apiVersion,
  kind,
  metadata: { name: 'x' },
  ...fields,
});
const deployment = (app: string, more = {}) =>
  object('apps/v1', 'Deployment', { spec: { selector: { matchLabels: { app } }, ...more } });
const claim = (storage: string, more = {}) =>
  object('v1', 'PersistentVolumeClaim', { spec: { resources: { requests: { storage } }, ...more } });
const service = (spec: object) => object('v1', 'Service', { spec });
const binding = (name: string) =>
  object('rbac.authorization.k8s.io/v1', 'RoleBinding', { roleRef: { kind: 'Role', name } });
const widget = (size: number) => object('example.com/v1', 'Widget', { spec: { size } });
const annotated = (key: string, value: string) => (manifest: object) =>
  edit(manifest, { annotations: { [`argocd.argoproj.io/${key}`]: value } });
const forced = annotated('sync-options', 'Force=true');
const storageClass = (allowVolumeExpansion: boolean) =>
  object('storage.k8s.io/v1', 'StorageClass', { allowVolumeExpansion });

async function changeOf(
  old: object,
  current: object,
  { spec = {}, others = [] as object[], flags = [] as string[] } = {},
) {
  const files = (manifest: object) => ({ 'top.yaml': [edit(root('a'), {}, spec)], 'a/x.yaml': [manifest, ...others] });
  const { changes } = await diff(files(old), files(current), ...flags);
  expect(changes).toHaveLength(1);
  return { ...changes[0], remarks: changes[0].remarks.join('\n') };
}

test.each([
  [
    /^spec.selector.matchLabels.app cannot change. The API server will refuse.*Force=true/,
    deployment('a'),
    deployment('b'),
  ],
  [/cannot be forced/, deployment('a'), annotated('sync-options', 'Force=true,ServerSideApply=true')(deployment('a'))],
  [/storage cannot shrink.*copy the data/, claim('2Gi'), claim('1Gi')],
  [/storageClassName cannot change. The sync fails unless/, claim('1Gi'), claim('1Gi', { storageClassName: 'a' })],
  [/clusterIP cannot change. The API server will/, service({}), service({ clusterIP: 'None' })],
  [
    /clusterIP cannot change. The API server will/,
    service({ clusterIP: '10.0.0.1' }),
    service({ clusterIP: '10.0.0.2' }),
  ],
  [/clusterIP cannot change. The sync fails unless/, service({}), service({ clusterIP: '10.0.0.2' })],
  [
    /^The API server will refuse spec.replicas, and the sync fails/,
    deployment('a'),
    deployment('a', { replicas: '2' }),
  ],
  [/refuse metadata.labels.tier/, service({}), edit(service({}), { labels: { tier: 'a b' } })],
  [/roleRef.name cannot change/, binding('a'), annotated('sync-options', 'Replace=true')(binding('b'))],
  [
    /will refuse the update/,
    deployment('a'),
    annotated('sync-options', 'Force=true,ServerSideApply=true')(deployment('b')),
  ],
])('a refused update is dangerous: %s', async (remarks, old, current) => {
  expect(await changeOf(old, current)).toMatchObject({
    dangerous: true,
    cascades: false,
    remarks: expect.stringMatching(remarks),
  });
});

test.each([
  ['an equal quantity', claim('2Gi'), claim('2048Mi')],
  ['a Service that stays headless', service({ clusterIP: 'None' }), service({})],
  ['a hook', ...[deployment('a'), deployment('b')].map(annotated('hook', 'Sync'))],
  ['an unknown field, which is dropped', deployment('a'), deployment('a', { replica: 2 })],
  ['a value that was wrong before', deployment('a', { replicas: '1' }), deployment('a', { replicas: '2' })],
  ['a binding, which Argo CD makes again', binding('a'), binding('b')],
  ['an accepted update under Force=true', forced(deployment('a')), forced(deployment('a', { replicas: 2 }))],
])('%s draws no remark', async (_, old, current) => {
  expect(await changeOf(old, current)).toMatchObject({ dangerous: false, remarks: '' });
});

test.each([
  [[], false, /unless the claim is bound/],
  [[storageClass(true)], false, /^$/],
  [[storageClass(false)], true, /does not allow expansion/],
])('a claim grows beside %j', async (others, dangerous, remarks) => {
  const [old, current] = [claim('1Gi', { storageClassName: 'x' }), claim('2Gi', { storageClassName: 'x' })];
  expect(await changeOf(old, current, { others })).toMatchObject({
    dangerous,
    remarks: expect.stringMatching(remarks),
  });
});

test.each([
  [true, deployment('a'), deployment('b')],
  [null, claim('1Gi'), claim('2Gi')],
  [null, widget(1), widget(2)],
])('with Force=true, cascades is %s', async (cascades, old, current) => {
  const change = await changeOf(forced(old), forced(current));
  expect(change).toMatchObject({ cascades, remarks: expect.stringMatching(/^[^\n]*DELETED and made again[^\n]*$/) });
});

test.each([
  [[], true],
  [['RespectIgnoreDifferences=true'], false],
])('an ignored field with the options %j', async (syncOptions, dangerous) => {
  const ignoreDifferences = [{ group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/selector'] }];
  const spec = { ignoreDifferences, syncPolicy: { syncOptions } };
  expect(await changeOf(deployment('a'), deployment('b'), { spec })).toMatchObject({ dangerous });
});

test.each([
  ['1.32', true],
  ['1.33', false],
])("a StatefulSet's revisionHistoryLimit with --kube-version %s", async (version, dangerous) => {
  const keeping = (revisionHistoryLimit: number) =>
    object('apps/v1', 'StatefulSet', { spec: { revisionHistoryLimit } });
  expect(await changeOf(keeping(1), keeping(2), { flags: ['--kube-version', version] })).toMatchObject({ dangerous });
});

test('a new object that the API server refuses is pointed out, but harms nothing', async () => {
  const files = (...more: object[]) => ({ 'top.yaml': [root('a')], 'a/x.yaml': [service({}), ...more] });
  const { changes } = await diff(files(), files(deployment('a', { replicas: '2' })));
  expect(changes).toMatchObject([{ dangerous: false, remarks: [expect.stringContaining('refuse spec.replicas')] }]);
});

test.each([
  ['stringData', 9876543210],
  ['stringData', ['hunter2-9876543210']],
  ['data', 'hunter2 9876543210!'],
])("a Secret's refused %s is not quoted: %j", async (field, password) => {
  const change = await changeOf(object('v1', 'Secret', {}), object('v1', 'Secret', { [field]: { password } }));
  expect(change.remarks).toContain(`refuse ${field}.password`);
  expect(JSON.stringify(change)).not.toContain('9876543210');
});

test('a refused variable that is named like a secret is not quoted', async () => {
  const pod = (value: unknown) =>
    deployment('a', { template: { spec: { containers: [{ name: 'a', env: [{ name: 'DB_PASSWORD', value }] }] } } });
  const change = await changeOf(pod('old-password'), pod(9876543210));
  expect(change.remarks).toContain('will refuse');
  expect(JSON.stringify(change)).not.toContain('9876543210');
});
