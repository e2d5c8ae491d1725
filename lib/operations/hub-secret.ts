import { type KubeContext, parseJson, type TokenAccess } from '../io/kubectl';
import { annotationOf, normalizeServer, secretField } from '../manifest/argocd';
import { isMap, type JsonMap, listAt, mapAt, textAt, valueAt } from '../manifest/json';
import { quote } from '../manifest/suggest';
import { withoutUserInfo } from '../secrets/detect';
import type { DeclaredCluster } from './declared-cluster';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

// With any of these, Argo CD either fails to connect or logs in without the token.
const OTHER_CREDENTIALS = [['awsAuthConfig'], ['execProviderConfig'], ['username'], ['tlsClientConfig', 'certData']];

export type Credentials = Pick<TokenAccess, 'token' | 'caData'>;

/** A cluster's Secret as it is on the hub. */
export class HubSecret {
  /** Refuses a Secret that is not the declared one, or in which a token would not last or not be used. */
  static async read(hub: KubeContext, cluster: DeclaredCluster): Promise<HubSecret> {
    const refuse = (cause: string): never => {
      throw new Error(`Secret ${cluster.secret.namespace}/${cluster.secret.name} in ${hub.description} ${cause}`);
    };
    const sync = 'Push the output and wait for the root to sync. If this is not the hub, name it with --hub-context.';
    const live = (await hub.getSecret(cluster.secret)) ?? refuse(`does not exist yet. ${sync}`);

    const server = normalizeServer(secretField(live, 'server') ?? '');
    if (server !== cluster.server) {
      refuse(`has the address ${quote(withoutUserInfo(server))}, and the output has ${quote(cluster.server)}. ${sync}`);
    }
    if (listAt(live, 'metadata', 'ownerReferences').some((owner) => textAt(owner, 'kind') === 'ExternalSecret')) {
      refuse('belongs to an ExternalSecret, which would undo the change. Change the credentials at its source.');
    }
    const remove = 'Remove the key "config" from it, and register again.';
    const config = parseJson(secretField(live, 'config') || '{}');
    if (!isMap(config)) return refuse(`has a config that is not a JSON object. ${remove}`);
    const other = OTHER_CREDENTIALS.find((path) => valueAt(config, ...path));
    if (other) refuse(`logs in with ${other.join('.')}, so Argo CD would not use the token. ${remove}`);
    return new HubSecret(hub, cluster, live, config);
  }

  private constructor(
    private readonly hub: KubeContext,
    private readonly cluster: DeclaredCluster,
    private readonly live: JsonMap,
    private readonly config: JsonMap,
  ) {}

  /** How Argo CD would connect if the Secret held these credentials. */
  accessWith(credentials: Credentials): TokenAccess {
    return {
      ...credentials,
      server: this.cluster.server,
      serverName: textAt(this.config, 'tlsClientConfig', 'serverName'),
      proxyUrl: textAt(this.config, 'proxyUrl'),
    };
  }

  /** Returns false if the Secret held them already. Fails if it has changed since it was read. */
  async store({ token, caData }: Credentials): Promise<boolean> {
    // Kubernetes' client refuses a CA together with `insecure`.
    const tlsClientConfig = { ...mapAt(this.config, 'tlsClientConfig'), insecure: false, caData };
    const config = JSON.stringify({ ...this.config, bearerToken: token, tlsClientConfig });
    const lastApplied = this.lastAppliedWithoutConfig();
    if (config === JSON.stringify(this.config) && lastApplied === undefined) return false;

    await this.hub.patchSecret(this.cluster.secret, {
      metadata: {
        resourceVersion: textAt(this.live, 'metadata', 'resourceVersion') ?? '',
        ...(lastApplied === undefined ? {} : { annotations: { [LAST_APPLIED]: lastApplied } }),
      },
      data: { config: Buffer.from(config).toString('base64') },
    });
    return true;
  }

  /** A config that was once applied by hand lies open in the annotation, and makes the next apply delete ours. */
  private lastAppliedWithoutConfig(): string | undefined {
    const applied = parseJson(annotationOf(this.live, LAST_APPLIED) ?? '');
    const holders = [mapAt(applied, 'data'), mapAt(applied, 'stringData')].filter((data) => 'config' in data);
    for (const data of holders) delete data.config;
    return holders.length > 0 ? JSON.stringify(applied) : undefined;
  }
}
