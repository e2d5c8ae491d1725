import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import type { ArgoCd } from './argo-cd';
import { Servers } from './servers';

const CONFIG_FILE = '/home/argocd/cmp-server/config/plugin.yaml';

export interface Container {
  readonly command: readonly [string, ...string[]];
  readonly env: readonly { name: string; value: string }[];
  readonly volumeMounts: readonly { name: string; mountPath: string; subPath?: string }[];
}

/** The parts of the argo-cd Helm chart's values that describe one plugin and its sidecar. */
export interface PluginValues {
  readonly configs: { readonly cmp: { readonly plugins: Readonly<Record<string, object>> } };
  readonly repoServer: {
    readonly extraContainers: readonly [Container];
    readonly volumes: readonly { name: string; secret?: { secretName: string } }[];
  };
}

/** A container's variables, with each path that lies in one of its volumes moved below `root`. */
export function environmentOf({ env, volumeMounts }: Container, root: string): Record<string, string> {
  const folders = volumeMounts.filter(({ subPath }) => !subPath).map(({ mountPath }) => mountPath);
  for (const folder of folders) mkdirSync(join(root, folder), { recursive: true });
  const isMounted = (value: string): boolean => folders.some((folder) => `${value}/`.startsWith(`${folder}/`));
  return Object.fromEntries(env.map(({ name, value }) => [name, isMounted(value) ? join(root, value) : value]));
}

/** Argo CD's real plugin server, with the configuration and the variables that the chart would give its container. */
export class PluginSidecar {
  /** `bin` holds the programs that the image would add. */
  static async start(argoCd: ArgoCd, values: PluginValues, bin: string): Promise<PluginSidecar> {
    const [container] = values.repoServer.extraContainers;
    const configKey = container.volumeMounts.find(({ mountPath }) => mountPath === CONFIG_FILE)?.subPath;
    const plugin = Object.entries(values.configs.cmp.plugins).find(([name]) => `${name}.yaml` === configKey);
    if (!plugin) throw new Error(`The sidecar mounts no plugin's configuration at ${CONFIG_FILE}.`);
    const [name, spec] = plugin;

    const servers = new Servers('plugin');
    return servers.stopOnFailure(async () => {
      const configFile = join(servers.dir, CONFIG_FILE);
      const config = { apiVersion: 'argoproj.io/v1alpha1', kind: 'ConfigManagementPlugin', metadata: { name }, spec };
      mkdirSync(dirname(configFile), { recursive: true });
      writeFileSync(configFile, JSON.stringify(config));
      const env = { ...environmentOf(container, servers.dir), PATH: [bin, process.env.PATH].join(delimiter) };
      servers.spawn('cmp-server', 'argocd', [`--config-dir-path=${dirname(configFile)}`], {
        ...env,
        ARGOCD_BINARY_NAME: basename(container.command[0]),
        ARGOCD_PLUGINSOCKFILEPATH: argoCd.pluginSockets,
      });
      await servers.waitUntil('the plugin server to listen', () => servers.log('cmp-server').includes('serving on'));
      return new PluginSidecar(servers, values, env);
    });
  }

  private constructor(
    private readonly servers: Servers,
    private readonly values: PluginValues,
    readonly env: Readonly<Record<string, string>>,
  ) {}

  /** What the kubelet does when an optional Secret appears: it writes the keys into the running container. */
  mountSecret(secretName: string, data: Record<string, string>): void {
    const { extraContainers, volumes } = this.values.repoServer;
    const volume = volumes.find(({ secret }) => secret?.secretName === secretName);
    const mount = extraContainers[0].volumeMounts.find(({ name, subPath }) => name === volume?.name && !subPath);
    if (!mount) throw new Error(`The sidecar mounts no Secret named ${secretName} as a folder.`);
    for (const [key, value] of Object.entries(data)) writeFileSync(join(this.servers.dir, mount.mountPath, key), value);
  }

  log(): string {
    return this.servers.log('cmp-server');
  }

  stop(): Promise<void> {
    return this.servers.stop();
  }
}
