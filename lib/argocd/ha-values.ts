// Values for the argo-cd chart. docs/argocd.md says why each is there.
import type { Fleet } from '../fleet/fleet';
import { APPLICATION_SET } from '../manifest/argocd';
import { groupBy, unique } from '../manifest/collections';
import { isMap, type JsonMap, mapAt, mergeMaps, textAt } from '../manifest/json';
import { APPLICATION_HEALTH } from './application-health';
import type { RepositoryTrust } from './repository-trust';

const EVICTION_SECONDS = 90;
const SYNC_TIMEOUT_SECONDS = 900;

/** Our defaults, then the user's values, then what the fleet's repositories add. */
export function argoCdValues(own: JsonMap, fleet: Fleet, trust: readonly RepositoryTrust[]): JsonMap {
  const values = withOwnValues(mergeMaps(highAvailability(own), { configs: fleetSettings(fleet) }), own);
  return mergeMaps(values, trustValues(trust, values));
}

function highAvailability(own: JsonMap): JsonMap {
  const tolerations = ['unreachable', 'not-ready'].map((condition) => ({
    key: `node.kubernetes.io/${condition}`,
    operator: 'Exists',
    effect: 'NoExecute',
    tolerationSeconds: EVICTION_SECONDS,
  }));
  return {
    global: { tolerations },
    controller: { dynamicClusterDistribution: true, replicas: 1 },
    repoServer: onePerNode(podNameOf(own, 'repoServer', 'repo-server')),
    server: onePerNode(podNameOf(own, 'server', 'server')),
    redis: { enabled: true },
  };
}

function onePerNode(podName: string): JsonMap {
  const term = {
    labelSelector: { matchLabels: { 'app.kubernetes.io/name': podName } },
    topologyKey: 'kubernetes.io/hostname',
  };
  return {
    replicas: 3,
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
    // With as many replicas as nodes, a surge pod fits nowhere and the rollout never ends.
    deploymentStrategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
  };
}

/** The chart's `app.kubernetes.io/name` for a component. */
function podNameOf(own: JsonMap, component: string, defaultName: string): string {
  return `${chartName(own)}-${textAt(own, component, 'name') ?? defaultName}`;
}

/** The chart's `argo-cd.name`. Its `nameOverride` is `argocd` unless the user sets or empties it. */
export function chartName(values: JsonMap): string {
  return values.nameOverride === undefined ? 'argocd' : textAt(values, 'nameOverride') || 'argo-cd';
}

function fleetSettings({ hubResources }: Fleet): JsonMap {
  const rollsOut = hubResources.some(
    ({ groupKind, object }) =>
      groupKind === APPLICATION_SET && textAt(object, 'spec', 'strategy', 'type') === 'RollingSync',
  );
  return {
    cm: { 'resource.customizations.health.argoproj.io_Application': APPLICATION_HEALTH },
    params: {
      // A root that waits for a stuck child takes no other commit until its sync ends.
      'controller.sync.timeout.seconds': String(SYNC_TIMEOUT_SECONDS),
      ...(rollsOut && { 'applicationsetcontroller.enable.progressive.syncs': true }),
    },
  };
}

/** As `mergeMaps`, except that a null takes out one of our settings: written, it could reach a ConfigMap as text. */
function withOwnValues(defaults: JsonMap, own: JsonMap): JsonMap {
  const entries = Object.entries({ ...defaults, ...own }).filter(
    ([key, value]) => value !== null || !Object.hasOwn(defaults, key),
  );
  return Object.fromEntries(
    entries.map(([key, value]) => [
      key,
      isMap(value) && Object.hasOwn(own, key) ? withOwnValues(mapAt(defaults, key), value) : value,
    ]),
  );
}

function trustValues(trust: readonly RepositoryTrust[], values: JsonMap): JsonMap {
  const appended = (own: string | undefined, blocks: string[]): string =>
    unique([...(own ? [own] : []), ...blocks.sort()].map((block) => `${block.trimEnd()}\n`)).join('');

  const configs: JsonMap = {};
  const hosts = trust.flatMap(({ knownHosts }) => knownHosts);
  if (hosts.length > 0) configs.ssh = { extraHosts: appended(textAt(values, 'configs', 'ssh', 'extraHosts'), hosts) };

  const byHost = groupBy(
    trust.flatMap(({ certificate }) => certificate ?? []),
    ({ host }) => host,
  );
  const certificates = [...byHost].map(([host, group]) => {
    return [
      host,
      appended(
        textAt(values, 'configs', 'tls', 'certificates', host),
        group.map(({ pem }) => pem),
      ),
    ] as const;
  });
  if (certificates.length > 0) configs.tls = { certificates: Object.fromEntries(certificates) };
  return { configs };
}
