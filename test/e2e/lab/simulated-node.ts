import { join } from 'node:path';
import type { ControlPlane } from './control-plane';
import { Servers } from './servers';

const SIZE = { cpu: '16', memory: '64Gi', pods: '110', 'ephemeral-storage': '100Gi' };

/** A node that runs no container: a pod is ready, and a Job's pod has succeeded, as soon as it is bound. */
export class SimulatedNode {
  static async start(plane: ControlPlane, name: string): Promise<SimulatedNode> {
    const metadata = { name, labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux' } };
    const node = { apiVersion: 'v1', kind: 'Node', metadata, status: { capacity: SIZE, allocatable: SIZE } };
    plane.kubectl(['create', '--filename=-'], { input: JSON.stringify(node) });

    const servers = new Servers(name);
    return servers.stopOnFailure(async () => {
      const main = ['--require', require.resolve('tsx/cjs'), join(__dirname, 'kubelet-main.ts')];
      servers.spawn('kubelet', process.execPath, main, {
        SERVER: plane.server,
        TOKEN: plane.token,
        NODE_NAME: name,
        NODE_EXTRA_CA_CERTS: plane.certificate.caFile,
      });
      await servers.waitUntil(`${name} to lose its taints`, () => plane.get('node', name)?.spec?.taints ?? true);
      return new SimulatedNode(name, servers);
    });
  }

  private constructor(
    readonly name: string,
    private readonly servers: Servers,
  ) {}

  /** As in a power cut: the node falls silent, and its objects stay. */
  stop(): Promise<void> {
    return this.servers.stop();
  }
}
