import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { tempDir } from '../../support/fleet';
import { application, cluster, folderWith, PLUGIN, set } from '../../support/manifests';
import { driftIn } from './support';

const map = (name: string, data = {}, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  data,
});
const live = (name: string, data = {}, metadata = {}) => {
  const annotations = { 'argocd.argoproj.io/tracking-id': `web:/ConfigMap:web/${name}` };
  return map(name, data, { namespace: 'web', annotations, ...metadata });
};
const settings = (data: object) => map('argocd-cm', data, { namespace: 'argocd' });
const to = (name: string) => ({ name, namespace: 'web' });
const [root, web] = [application('root', 'apps'), application('web', 'web', to('prod'))];

function repository(...more: object[]) {
  return folderWith({
    'root.yaml': [root],
    'apps/all.yaml': [cluster('prod'), cluster('test'), web, application('other', 'absent', to('test')), ...more],
    'web/all.yaml': [map('a', { size: '1' })],
    'examples/unused.yaml': [map('unused')],
  });
}

test("only the cluster's own objects count, and not an example that nothing deploys", async () => {
  expect(await driftIn(repository(), 'prod', [live('a', { size: '1' })])).toEqual({
    ...{ objects: [], unresolved: [], compared: 1, failed: 0, ignored: 0 },
    notes: expect.stringMatching(/in-cluster, test are left out.*\nLeft out ConfigMap default\/unused/),
  });
});

describe('an Application that has left the input', () => {
  const gone = application('gone', 'gone', { name: 'in-cluster', namespace: 'left' });
  const ofGone = (name: string) =>
    map(
      name,
      {},
      { namespace: 'left', annotations: { 'argocd.argoproj.io/tracking-id': `gone:/ConfigMap:left/${name}` } },
    );
  const folderWithout = (files: object = { 'gone/a.yaml': [map('x')], 'gone/b.yaml': [map('y')] }) =>
    folderWith({
      'web.yaml': [application('web', 'web')],
      'web/all.yaml': [],
      'examples/z.yaml': [map('z')],
      ...files,
    });
  const missingIn = async (folder: string, objects: object[]) => {
    const drift = await driftIn(folder, 'in-cluster', [application('web', 'web'), ...objects]);
    return drift.objects.filter(({ missing }) => missing).map(({ namespace, name }) => `${namespace}/${name}`);
  };

  test('misses its objects while the cluster has it', async () => {
    expect(await missingIn(folderWithout(), [gone])).toEqual(['left/x', 'left/y']);
  });

  test('misses an object while it tracks another of the folder', async () => {
    expect(await missingIn(folderWithout(), [ofGone('x')])).toEqual(['left/y']);
  });

  test('misses nothing once all of it is gone', async () => {
    expect(await missingIn(folderWithout(), [])).toEqual([]);
  });

  test('is like a file that was applied by hand', async () => {
    const folder = folderWithout({ 'manual.yaml': [map('x'), map('y')] });
    expect(await missingIn(folder, [map('x', {}, { namespace: 'default' })])).toEqual(['default/y']);
  });

  test('is unknown if only a render would tell its objects', async () => {
    const folder = folderWithout({ 'gone/kustomization.yaml': 'resources: [a.yaml]', 'gone/a.yaml': [map('x')] });
    const { unresolved } = await driftIn(folder, 'in-cluster', [application('web', 'web'), gone]);
    expect(unresolved).toMatchObject([{ object: { name: 'gone' }, reason: expect.stringContaining('input does not') }]);
  });
});

test('a source of the cluster that fails is an error', async () => {
  expect(await driftIn(repository(), 'test', [])).toMatchObject({ failed: 1, objects: [{ name: 'other' }] });
});

test('what may yield or generate Applications for the cluster is unknown', async () => {
  const sets = ['prod', 'test'].map((name) => set(`for-${name}`, [PLUGIN], { spec: { destination: to(name) } }));
  const { unresolved } = await driftIn(repository(application('hidden', 'absent'), ...sets), 'prod', []);
  expect(unresolved.map(({ object }) => object.name)).toEqual(['hidden', 'for-prod']);
});

test('the hub is known by its Applications, and a root that it lacks is missing', async () => {
  const { objects, notes } = await driftIn(repository(), 'admin', [web]);
  expect(notes).toContain('for cluster in-cluster');
  expect(objects).toContainEqual(expect.objectContaining({ name: 'root', missing: true }));
  const namesake = { ...web, spec: { source: { repoURL: 'https://git.example.com/other.git' } } };
  await expect(driftIn(repository(), 'admin', [namesake])).rejects.toThrow('--cluster');
});

test("the input's argocd-cm gives the ignore rules and the tracking", async () => {
  const folder = repository(
    settings({
      'resource.customizations.ignoreDifferences.ConfigMap': 'jsonPointers: [/data/size]',
      'application.resourceTrackingMethod': 'label',
      'application.instanceLabelKey': 'example.com/app',
    }),
  );
  const labels = { 'example.com/app': 'web' };
  const objects = [live('a', { size: '2' }, { labels }), live('labelled', {}, { labels }), live('annotated')];
  expect(await driftIn(folder, 'prod', objects)).toMatchObject({
    ignored: 1,
    objects: [{ name: 'labelled', application: 'web', extraneous: { isPruned: false } }],
  });
});

test('an object with an owner is not extraneous, and a kind that cannot be listed is unknown', async () => {
  const objects = [live('a', { size: '1' }), live('old'), live('owned', {}, { ownerReferences: [{}] })];
  expect(await driftIn(repository(), 'prod', objects, '/api/v1/Secret')).toMatchObject({
    objects: [{ name: 'old' }],
    unresolved: [{ reason: expect.stringContaining('1 kind could not be listed') }],
  });
});

test('an Application without a name does not track what nobody tracks', async () => {
  const nameless = set('s', [{ list: { elements: [{}] } }], { name: '', spec: web.spec });
  const objects = [live('a', { size: '1' }), map('untracked', {}, { namespace: 'web' })];
  expect(await driftIn(repository(nameless), 'prod', objects)).toMatchObject({ objects: [] });
});

test('a secret of a value file is masked, under whatever name the chart writes it', async () => {
  const folder = folderWith({
    'apps.yaml': [cluster('prod'), web],
    'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'web/values.yaml': 'db: {password: hunter2-prod}\n',
  });
  const [bin, printed] = [tempDir(), JSON.stringify(map('a', { one: 'hunter2-prod' }))];
  const script = `#!/bin/sh\nif [ "$1" = version ]; then echo v3.19.0; else echo '${printed}'; fi\n`;
  writeFileSync(join(bin, 'helm'), script, { mode: 0o755 });
  const path = jest.replaceProperty(process, 'env', { ...process.env, PATH: bin + delimiter + process.env.PATH });
  const drift = await driftIn(folder, 'prod', [live('a', { one: 'edited' })]).finally(() => path.restore());
  expect(drift.objects).toMatchObject([{ name: 'a', fields: [{ path: '/data/one' }] }]);
  expect(JSON.stringify(drift)).not.toContain('hunter2-prod');
});
