// Synthesized output in a Git repository, synced by real Argo CD that runs with the synthesized values.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Chart } from 'cdk8s';
import {
  Application,
  ApplicationSet,
  AppOfApps,
  AppProject,
  ArgoCd,
  Cluster,
  Generators,
  GitOpsApp,
  Manifest,
  Repository,
  rollingSync,
  Sync,
} from 'cdk8s-gitops';
import type { Construct } from 'constructs';
import { parse } from 'yaml';
import * as lab from './lab';

const SYNC_TIMEOUT_SECONDS = 60;

const ECHO_TEMPLATE = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data: {values: {{ toJson .Values | quote }} }
{{- with .Values.service }}
---
apiVersion: v1
kind: Service
metadata: {name: {{ . }} }
spec: {type: LoadBalancer, ports: [{port: 80}]}
{{- end }}
`;

let git: lab.GitRepository;
let gitServer: lab.GitServer;
let argo: lab.ArgoCd;

/** What the fleet holds. Each test changes it, and merges the result. */
const state = { team: true, spare: true, stuck: false, probe: 'on' as string | null, database: 'v1', gate: false };

/** With no provider, a LoadBalancer Service stays Progressing until `provide` gives it an address. */
const loadBalancer = (name: string) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name },
  spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
});
const configMap = (name: string, value: string) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data: { value },
});

function provide(service: string) {
  const patch = JSON.stringify({ status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } } });
  argo.hub.kubectl(['patch', 'service', service, '--subresource=status', '--type=merge', `--patch=${patch}`]);
}

function synthesize() {
  const app = new GitOpsApp({
    outdir: join(git.dir, 'dist'),
    repository: { url: gitServer.url, revision: 'main', path: 'dist' },
  });
  const params = {
    'controller.sync.timeout.seconds': String(SYNC_TIMEOUT_SECONDS),
  };
  const argocd = new ArgoCd(app, 'argocd', { values: { configs: { params } } });
  const root = new AppOfApps(app, 'root', { argocd });
  const repoURL = new Repository(root, 'fleet', { url: gitServer.url, caCertificate: gitServer.certificate.ca });
  const hub = new Cluster(root, 'hub', { server: Cluster.IN_CLUSTER.server, labels: { role: 'hub' } });
  if (state.spare) new Repository(root, 'spare', { url: 'https://git.example.com/spare.git' });

  const common = {
    project: 'default',
    destination: { cluster: hub, namespace: 'default' },
    syncPolicy: { automated: { prune: true } },
  };
  const deploy = (scope: Construct, name: string, object: { apiVersion: string; kind: string }, props: object = {}) => {
    const source = new Chart(scope, `${name}-workload`);
    new Manifest(source, 'object', { ...object });
    return new Application(scope, name, { ...common, source, cascade: true, ...props });
  };
  const chart = (valuesObject: object) => ({ repoURL, targetRevision: 'main', path: 'chart', helm: { valuesObject } });

  deploy(new AppOfApps(root, 'nested'), 'grandchild', configMap('grandchild', 'hello'));
  if (state.team) {
    const project = new AppProject(root, 'team', {
      sourceRepos: [repoURL],
      destinations: [{ cluster: hub, namespace: 'default' }],
    });
    deploy(root, 'team-app', configMap('team-app', 'x'), { project });
  }
  new Application(root, 'nulls', { ...common, source: chart({ removedAtOnce: null, probe: state.probe }) });

  new ApplicationSet(root, 'web', {
    generators: [
      Generators.matrix(
        Generators.clusters({ selector: { matchLabels: { role: 'hub' } } }),
        Generators.list([
          { stage: 'a', replicas: 1000000, live: false },
          { stage: 'b', replicas: 2, live: true },
        ]),
      ),
    ],
    template: (p) => ({
      metadata: { name: `web-${p.stage}` },
      spec: {
        ...common,
        source: chart({ replicas: p.replicas, live: p.live, probe: null }),
        destination: { name: p.name, namespace: 'default' },
      },
    }),
  });

  if (state.stuck) {
    deploy(root, 'stuck', loadBalancer('stuck'), { syncWave: 1 });
    deploy(root, 'behind-stuck', configMap('behind-stuck', 'x'), { syncWave: 2 });
  }
  if (state.gate) {
    // A new version changes only this child's spec, and gives it a Service that is not ready.
    Sync.wave(
      new Application(root, 'database', { ...common, source: chart({ service: `database-${state.database}` }) }),
      1,
    );
    new Application(root, 'frontend', { ...common, source: chart({ version: state.database }), syncWave: 2 });
  }

  const staged = new AppOfApps(app, 'staged', { argocd });
  new ApplicationSet(staged, 'rollout', {
    generators: [Generators.list([{ stage: 'first' }, { stage: 'second' }])],
    strategy: rollingSync('stage', ['first', 'second']),
    template: (p) => ({
      metadata: { name: `rollout-${p.stage}`, labels: { stage: p.stage } },
      spec: { ...common, source: chart({ service: `rollout-${p.stage}` }) },
    }),
  });
  app.synth();
}

function merge(change: Partial<typeof state>) {
  Object.assign(state, change);
  synthesize();
  return git.commit(JSON.stringify(change));
}

const applyRoot = (name: string) =>
  argo.hub.kubectl([
    'apply',
    '--server-side',
    '-f',
    join(git.dir, `dist/in-cluster/bootstrap/4-application.argocd.${name}.yaml`),
  ]);
const inArgoCd = (kind: string, name: string) => argo.hub.get(kind, name, 'argocd');
const valuesOf = (release: string) => JSON.parse(argo.hub.get('configmap', release)?.data?.values ?? 'null');
const rootMessage = () => argo.application('root')?.status?.operationState?.message;
const rootWaitsFor = (child: string) =>
  lab.waitFor(
    `the root to wait for ${child}`,
    () => rootMessage()?.includes(`healthy state of argoproj.io/Application/${child}`) || rootMessage(),
  );
const exists = (kind: string, name: string) =>
  lab.waitFor(`${kind} ${name}`, () => argo.hub.get(kind, name) !== undefined);
const pause = (seconds: number) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

beforeAll(async () => {
  git = new lab.GitRepository();
  gitServer = await lab.GitServer.start(git);
  git.write('chart/Chart.yaml', 'apiVersion: v2\nname: echo\nversion: 1.0.0\n');
  git.write('chart/values.yaml', 'probe: default\nremovedAtOnce: default\n');
  git.write('chart/templates/echo.yaml', ECHO_TEMPLATE);
  merge({});
  argo = await lab.ArgoCd.start({ values: parse(readFileSync(join(git.dir, 'dist/_argocd/argo-cd.values'), 'utf8')) });
});

afterAll(async () => {
  await argo?.stop();
  await gitServer?.stop();
});

test("applying only the root brings up its children, a nested root's, and a set's Applications", async () => {
  // The repository is private and has its own CA. Its password is added on the hub, as the docs say.
  argo.hub.kubectl([
    'apply',
    '--server-side',
    '-f',
    join(git.dir, 'dist/in-cluster/root/2-secret.argocd.repo-fleet.yaml'),
  ]);
  const input = JSON.stringify({ stringData: { username: gitServer.username, password: gitServer.password } });
  argo.hub.kubectl(['patch', 'secret', 'repo-fleet', '--namespace=argocd', '--type=merge', `--patch=${input}`]);
  applyRoot('root');

  const names = ['grandchild', 'nested', 'nulls', 'root', 'team-app', 'web-a', 'web-b'];
  for (const name of names) await argo.waitForSync(name, undefined, 120_000);
  expect(argo.applications().map(({ metadata }) => metadata.name)).toEqual(names);
  expect(argo.hub.get('configmap', 'grandchild')?.data).toEqual({ value: 'hello' });
  await lab.waitFor('the root to be Healthy', () => argo.application('root')?.status?.health?.status === 'Healthy');
});

test("a set's parameters reach the chart with their types", () => {
  expect(valuesOf('web-a')).toEqual({ replicas: 1000000, live: false, removedAtOnce: 'default' });
});

test("a null in a child's Helm values arrives, at first and later", async () => {
  expect(valuesOf('nulls')).toEqual({ probe: 'on' });
  merge({ probe: null });
  await lab.waitFor('the null to arrive', () => JSON.stringify(valuesOf('nulls')) === '{}' || valuesOf('nulls'));
});

test('a child removed in code is pruned with its workload, and its project too', async () => {
  await argo.waitForSync('root', merge({ team: false }));
  expect([
    inArgoCd('application', 'team-app'),
    inArgoCd('appproject', 'team'),
    argo.hub.get('configmap', 'team-app'),
  ]).toEqual([undefined, undefined, undefined]);
});

test('a revert lands behind a child that never becomes healthy', async () => {
  merge({ stuck: true });
  await rootWaitsFor('stuck');
  await exists('service', 'stuck');
  await pause(3);
  expect(argo.application('behind-stuck')).toBeUndefined();

  state.stuck = false;
  await argo.waitForSync('root', git.revert(), (SYNC_TIMEOUT_SECONDS + 120) * 1000);
  await lab.waitFor('the stuck child to go', () => argo.application('stuck') === undefined);
  expect(argo.hub.get('service', 'stuck')).toBeUndefined();
});

test('a later wave waits for an upgrade of an earlier one, which was healthy before', async () => {
  merge({ gate: true });
  await exists('service', 'database-v1');
  provide('database-v1');
  await exists('configmap', 'frontend');
  await argo.waitForSync('root');

  merge({ database: 'v2' });
  await exists('service', 'database-v2');
  await pause(4);
  expect(valuesOf('frontend').version).toBe('v1');
  provide('database-v2');
  await lab.waitFor('the frontend to follow', () => valuesOf('frontend').version === 'v2' || rootMessage());
});

test('RollingSync starts a stage only when the one before it is healthy', async () => {
  applyRoot('staged');
  await exists('service', 'rollout-first');
  await pause(6);
  expect(argo.hub.get('service', 'rollout-second')).toBeUndefined();
  provide('rollout-first');
  await exists('service', 'rollout-second');
});

test('credentials that leave Git stay on the hub, and hold up no other change', async () => {
  merge({ spare: false, team: true });
  await exists('configmap', 'team-app');
  expect(inArgoCd('secret', 'repo-spare')).toBeDefined();
  expect(argo.application('root')?.status?.resources).toContainEqual(
    expect.objectContaining({ name: 'repo-spare', requiresPruning: true }),
  );

  argo.hub.kubectl(['delete', 'secret', 'repo-spare', '--namespace=argocd']);
  await argo.waitForSync('root');
  expect(inArgoCd('secret', 'repo-fleet')?.data?.password).toBe(btoa(gitServer.password));
});
