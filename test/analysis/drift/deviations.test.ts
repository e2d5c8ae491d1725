// Who may add what. test/e2e/drift.test.ts has the cases that need a server.
import { deviationsOf } from '../../../lib/analysis/drift/deviations';
import { Masking } from '../../../lib/analysis/drift/masking';
import { fillPlaceholders } from '../../../lib/analysis/drift/placeholders';
import { reactionsTo } from '../../../lib/analysis/drift/reactions';
import { diagnose } from '../../../lib/analysis/drift/rejection';
import { type JsonMap, mergeMaps, pointerTo } from '../../../lib/core/manifest/json';
import { Masker } from '../../../lib/core/secrets/mask';

const desired: JsonMap = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'shop' }, spec: { size: 1 } };

function fieldsOf(map: JsonMap): JsonMap {
  return Object.fromEntries(
    Object.entries(map).map(([key, value]) => [
      `f:${key}`,
      typeof value === 'object' ? fieldsOf(value as JsonMap) : {},
    ]),
  );
}

function written(manager: string, change: JsonMap, manifest = desired) {
  const managedFields = [{ manager, operation: 'Update', fieldsV1: fieldsOf(change) }];
  const versions = {
    desired: manifest,
    expected: manifest,
    live: mergeMaps(mergeMaps(manifest, change), { metadata: { managedFields } }),
  };
  return { versions, deviations: deviationsOf(versions) };
}

const label = (key: string) => ({ metadata: { labels: { [key]: 'x' } } });

test.each<[string, JsonMap, string[]]>([
  ['k9s', label('owner'), ['/metadata/labels/owner']],
  ['backup-operator', label('owner'), []],
  ['backup-operator', { spec: { paused: true } }, ['/spec/paused']],
  ['backup-operator', { spec: { size: 2 } }, ['/spec/size']],
  ['backup-operator', { spec: { replicas: 0 } }, ['/spec/replicas']],
  ['keda', { spec: { replicas: 0 } }, []],
  ['release-manager', label('owner'), ['/metadata/labels/owner']],
  ['manager', label('example.com/owner'), []],
  ['rancher', label('owner'), ['/metadata/labels/owner']],
  ['rancher', label('field.cattle.io/projectId'), []],
  ['agent', { spec: { paused: true }, status: { phase: 'Paused' } }, ['/spec/paused']],
  ['k9s', { data: { added: 'x' } }, ['/data/added']],
  ['argocd-server', { data: { added: 'x' } }, []],
  ['rollouts', { spec: { paused: true }, status: { phase: 'Paused' } }, []],
  ['kubectl-patch', { spec: { paused: true }, status: { phase: 'Paused' } }, ['/spec/paused']],
  ['argocd-controller', label('app.kubernetes.io/instance'), []],
  ['argocd-controller', label('no-longer-in-git'), ['/metadata/labels/no-longer-in-git']],
  ['kubectl-label', label('app.kubernetes.io/instance'), ['/metadata/labels/app.kubernetes.io~1instance']],
  ['kustomize-controller', label('kustomize.toolkit.fluxcd.io/name'), []],
])('%s writes %j', (manager, change, paths) => {
  expect(written(manager, change).deviations.map(({ path }) => pointerTo(path))).toEqual(paths);
});

test.each([
  ['kubectl-edit', undefined, true],
  ['k9s', undefined, false],
  ['kubectl-edit', 'Merge', false],
  ['kubectl-edit', 'IfNotPresent', false],
])('kustomize-controller and an addition by %s, with ssa: %s', (manager, policy, undoes) => {
  const annotations: JsonMap = policy ? { 'kustomize.toolkit.fluxcd.io/ssa': policy } : {};
  const { versions, deviations } = written(manager, label('owner'), mergeMaps(desired, { metadata: { annotations } }));
  expect(deviations).toHaveLength(1);
  expect(reactionsTo({ ...versions, deviation: deviations[0] }, {}).kustomizeController.undoes).toBe(undoes);
});

test('the value of a Vault placeholder is not shown, even where its item has moved', () => {
  const live = { ...desired, spec: { args: ['serve', '--new', 'from-vault'], size: 2 } };
  const filled = fillPlaceholders({ ...desired, spec: { args: ['serve', '<path:kv/data/a#b>'], size: 1 } }, live);
  const shown = new Masking(filled, live, new Masker()).shown({
    desired: filled.object,
    expected: filled.object,
    live,
  });
  expect(shown.live.spec).toEqual({ args: ['serve', '***', '***'], size: 2 });
});

test('an error names the field and the reason, and not the value that the server quotes', () => {
  const message = 'Invalid value: {"env":[{"name":"PIN","value":"1: 2"}]}: field is immutable';
  const body = { reason: 'Invalid', message, details: { causes: [{ field: 'spec.template', message }] } };
  const diagnosis = diagnose({ status: 422, body, warnings: '' }, [], desired, (text) => text);
  expect(diagnosis.message.split('\n')[0]).toBe('The dry run fails: spec.template: Invalid value: field is immutable.');
});

test("a webhook's words about a Secret are withheld", () => {
  const answer = {
    status: 400,
    body: { message: 'admission webhook denied the request: "abc" is weak' },
    warnings: '',
  };
  expect(diagnose(answer, [], { kind: 'Secret' }, (text) => text).message).not.toContain('abc');
});

test.each([
  ['helm', 'Namespace', 0],
  ['kubectl-label', 'Namespace', 1],
  ['helm', 'ConfigMap', 1],
])('the label "name" from %s on a %s', (manager, kind, count) => {
  const { deviations } = written(manager, label('name'), { apiVersion: 'v1', kind, metadata: { name: 'x' } });
  expect(deviations).toHaveLength(count);
});
