import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { KubeContext, mayListEverything, type TokenAccess } from '../io/kubectl';
import type { Shell } from '../io/process';
import { normalizeServer, secretField } from '../manifest/argocd';
import { textAt } from '../manifest/json';
import { quote } from '../manifest/suggest';
import { shellWord } from '../synth/shell';
import { type DeclaredCluster, declaredCluster } from './declared-cluster';
import { type Credentials, HubSecret } from './hub-secret';
import { readManifests } from './output';

const ACCOUNT = 'argocd-manager';
const TOKEN = { namespace: 'kube-system', name: `${ACCOUNT}-token` };

export interface RegisterOptions {
  readonly dist: string;
  readonly kubeconfig?: string;
  /** @default the cluster's name */
  readonly context?: string;
  /** @default the current context */
  readonly hubContext?: string;
  readonly shell: Shell;
  readonly note: (line: string) => void;
}

/** Copies a cluster's token and CA to its Secret on the hub, in one write that comes last. Returns what happened. */
export async function register(name: string, options: RegisterOptions): Promise<string> {
  const { dist, kubeconfig, context = name, hubContext, shell, note } = options;
  const cluster = declaredCluster(readManifests(dist), name);
  const fetchIt = `Run cdk8s-gitops kubeconfig ${shellWord(name)}, or name the cluster's context with --context.`;
  const downstream = await KubeContext.open(shell, { kubeconfig, context }, fetchIt);
  const hub = await KubeContext.open(shell, { kubeconfig, context: hubContext }, 'Name the hub with --hub-context.');

  note(`Reading the cluster's Secret through ${hub.description}`);
  const secret = await HubSecret.read(hub, cluster);
  note(`Reading the token through ${downstream.description}`);
  const credentials = await readCredentials(downstream, cluster, dist);
  note(`Trying the token and the CA at ${cluster.server}`);
  await prove(secret.accessWith(credentials), downstream, cluster, options);

  const place = `Secret ${cluster.secret.namespace}/${cluster.secret.name}`;
  return (await secret.store(credentials))
    ? `Registered ${name}: ${place} now holds its credentials.`
    : `${name} is registered already: ${place} is unchanged.`;
}

async function readCredentials(downstream: KubeContext, cluster: DeclaredCluster, dist: string): Promise<Credentials> {
  const secret = await downstream.getSecret(TOKEN);
  const token = secret && secretField(secret, 'token');
  const caData = textAt(secret, 'data', 'ca.crt');
  if (token && caData) return { token, caData };

  const folder = accessFolder(cluster, dist);
  const create = folder
    ? `Create it with: kubectl --context ${shellWord(downstream.name)} apply -f ${shellWord(folder)}`
    : `Create it as a token of ServiceAccount ${ACCOUNT}, or declare the cluster with access: true.`;
  const cause = secret
    ? `has no ${token ? 'CA' : 'token'} yet. Check that ServiceAccount ${ACCOUNT} exists and that kube-controller-manager runs.`
    : `does not exist. ${create}`;
  const doubt = atDeclaredAddress(downstream, cluster)
    ? ''
    : `\nFirst check that this is the right context: ${quote(cluster.name)} is declared at ${cluster.server}.`;
  throw new Error(`Secret ${TOKEN.namespace}/${TOKEN.name} in ${downstream.description} ${cause}${doubt}`);
}

// A context may reach the right cluster by another address, such as a tunnel. So the addresses only explain a failure.
async function prove(
  access: TokenAccess,
  downstream: KubeContext,
  cluster: DeclaredCluster,
  { dist, shell, note }: RegisterOptions,
): Promise<void> {
  for (const namespace of cluster.namespaces.length > 0 ? cluster.namespaces : [undefined]) {
    const answer = await mayListEverything(shell, access, namespace);
    if (answer === true) continue;
    if (answer !== false) {
      const fix = atDeclaredAddress(downstream, cluster)
        ? `Check that the cluster's own CA signs the certificate at that address, or make Secret ${TOKEN.name} anew.`
        : `Either that context is not cluster ${quote(cluster.name)}, or the declared address is wrong or out of reach. ` +
          'Name the right context with --context, or mend the address.';
      throw new Error(
        `The token and CA from ${downstream.description} do not work at ${cluster.server}: ${answer.failure}. ${fix}`,
      );
    }
    const where = namespace === undefined ? '' : ` in namespace ${namespace}`;
    const limit = `${ACCOUNT} may not list every resource${where} at ${cluster.server}.`;
    const folder = accessFolder(cluster, dist);
    if (folder) throw new Error(`${limit} Restore its binding from ${folder}.`);
    // Whoever made the account by hand may have limited it on purpose.
    note(`warning: ${limit} Argo CD then needs resource.respectRBAC or resource.inclusions.`);
  }
}

function atDeclaredAddress(context: KubeContext, cluster: DeclaredCluster): boolean {
  return normalizeServer(context.server) === cluster.server;
}

function accessFolder(cluster: DeclaredCluster, dist: string): string | undefined {
  return [join(dist, cluster.name, ACCOUNT)].find(existsSync);
}
