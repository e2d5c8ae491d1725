import { type JsonMap, listAt, mapAt, parseJson, textAt } from '../../core/manifest/json';
import { quote } from '../../core/manifest/suggest';
import { maskUrl } from '../../core/secrets/urls';
import { type Outcome, runProgram, runWithSecret, type Shell } from '../process';
import { KubeconfigFile } from './kubeconfig';

export interface ContextChoice {
  /** @default the files that kubectl reads */
  readonly kubeconfig?: string;
  /** @default the current context */
  readonly context?: string;
}

export interface ObjectAddress {
  readonly namespace: string;
  readonly name: string;
}

type CoreKind = 'Secret' | 'ConfigMap' | 'ServiceAccount' | 'Namespace' | 'Lease';

const FIELD_MANAGER = '--field-manager=cdk8s-gitops';

/** The server turned a write down. After any other failure, such as a timeout, the write may have happened. */
export class ConflictError extends Error {}

/** One context, reached through the user's own kubectl so that kubeconfigs and credential plugins work as usual. */
export class KubeContext {
  /** Reads the kubeconfig, and contacts no server. `fix` ends the error if there is no such context. */
  static async open(shell: Shell, { kubeconfig, context }: ContextChoice, fix: string): Promise<KubeContext> {
    const file = kubeconfig === undefined ? [] : [`--kubeconfig=${kubeconfig}`];
    const chosen = context === undefined ? [] : [`--context=${context}`];
    const view = ['config', 'view', '--minify', '--output=json'];
    const { stdout, failure } = await runProgram(shell, 'kubectl', [...view, ...file, ...chosen]);
    const config = parseJson(stdout);
    const name = textAt(config, 'contexts', 0, 'name');
    const server = textAt(config, 'clusters', 0, 'cluster', 'server');
    if (name === undefined || !server) {
      const which = context === undefined ? 'the current context' : `context ${quote(context)}`;
      const damaged = /error loading config file "(.+?)"/.exec(failure ?? '')?.[1];
      // This throws with the line and the cause, where it knows them better than kubectl.
      if (damaged !== undefined) new KubeconfigFile(damaged);
      const advice = damaged === undefined ? fix : 'Mend that file.';
      throw new Error(`kubectl cannot use ${which}: ${failure ?? 'it has no server'}. ${advice}`);
    }
    const namespace = textAt(config, 'contexts', 0, 'context', 'namespace') || 'default';
    return new KubeContext(shell, [...file, `--context=${name}`], name, server, namespace);
  }

  private constructor(
    private readonly shell: Shell,
    /** They make kubectl use this context. */
    readonly flags: readonly string[],
    readonly name: string,
    readonly server: string,
    readonly namespace: string,
  ) {}

  get description(): string {
    return `context ${quote(this.name)} (${maskUrl(this.server)})`;
  }

  /** Undefined only if the server says that there is no such object. */
  get(kind: CoreKind, { namespace, name }: ObjectAddress): Promise<JsonMap | undefined> {
    return this.read(`${kind} ${namespace}/${name}`, namespace, ['--ignore-not-found', `${kind}/${name}`]);
  }

  getSecret(address: ObjectAddress): Promise<JsonMap | undefined> {
    return this.get('Secret', address);
  }

  /** @param resource As kubectl names it, such as `applications.argoproj.io`. */
  async list(resource: string, namespace = this.namespace): Promise<JsonMap[]> {
    return listAt(await this.read(resource, namespace, [resource]), 'items').map((item) => mapAt(item));
  }

  /** Gives each `kind/name` a `key=value`. */
  async annotate(namespace: string, objects: readonly string[], annotation: string): Promise<void> {
    const args = ['annotate', ...this.flags, `--namespace=${namespace}`, '--overwrite', ...objects, annotation];
    const { failure } = await runProgram(this.shell, 'kubectl', args);
    if (failure !== undefined) throw new Error(`Cannot set ${annotation} through ${this.description}: ${failure}.`);
  }

  async listSecrets(namespace: string, type: string): Promise<JsonMap[]> {
    const list = await this.read(`the Secrets in ${namespace}`, namespace, [
      `--field-selector=type=${type}`,
      'secrets',
    ]);
    return listAt(list, 'items').map((item) => mapAt(item));
  }

  createSecret(address: ObjectAddress, content: JsonMap): Promise<void> {
    const metadata = { ...mapAt(content, 'metadata'), namespace: address.namespace, name: address.name };
    const secret = { apiVersion: 'v1', kind: 'Secret', ...content, metadata };
    return this.write('create', address, ['--filename=-', FIELD_MANAGER], secret);
  }

  /**
   * A merge patch, because every kind of `apply` either copies the data into an annotation or drops others' keys.
   * @throws ConflictError if the patch names a `resourceVersion` that the Secret no longer has.
   */
  patchSecret(address: ObjectAddress, patch: JsonMap): Promise<void> {
    const how = ['--type=merge', '--patch-file=/dev/stdin', FIELD_MANAGER];
    return this.write('patch', address, [...how, `secret/${address.name}`], patch);
  }

  deleteSecret(address: ObjectAddress): Promise<void> {
    return this.write('delete', address, ['--ignore-not-found', '--wait=false', `secret/${address.name}`]);
  }

  private async read(what: string, namespace: string, args: readonly string[]): Promise<JsonMap | undefined> {
    const get = ['get', ...this.flags, `--namespace=${namespace}`, '--output=json'];
    const { stdout, failure } = await runProgram(this.shell, 'kubectl', [...get, ...args]);
    if (failure !== undefined) {
      throw new Error(
        `Cannot read ${what} through ${this.description}: ${failure}. ` +
          'Check that the cluster is up and reachable, and that this context has its CA and that right.',
      );
    }
    return stdout.trim() === '' ? undefined : mapAt(parseJson(stdout));
  }

  private async write(
    verb: 'create' | 'patch' | 'delete',
    { namespace, name }: ObjectAddress,
    args: readonly string[],
    body?: JsonMap,
  ): Promise<void> {
    const command = [verb, ...this.flags, `--namespace=${namespace}`, ...args];
    const { failure } = await kubectlWithSecret(this.shell, command, JSON.stringify(body ?? {}));
    if (failure === undefined) return;
    const place = `Secret ${namespace}/${name} through ${this.description}`;
    const again = 'It is safe to run the command again.';
    if (failure.includes('the object has been modified')) {
      throw new ConflictError(`Cannot update ${place}: it changed meanwhile, perhaps by another run. ${again}`);
    }
    throw new Error(`Cannot ${verb === 'patch' ? 'update' : verb} ${place}: ${failure}. ${again}`);
  }
}

/** A way into a cluster that is in no kubeconfig. */
export interface TokenAccess {
  readonly server: string;
  readonly token: string;
  /** Base64 of the PEM. */
  readonly caData: string;
  readonly serverName?: string;
  readonly proxyUrl?: string;
}

/** Asks whether the token may list everything in a namespace, or in all. A failure means that it did not get in. */
export async function mayListEverything(
  shell: Shell,
  { server, token, caData, serverName, proxyUrl }: TokenAccess,
  namespace?: string,
): Promise<boolean | { readonly failure: string }> {
  const cluster = {
    server,
    'certificate-authority-data': caData,
    'tls-server-name': serverName,
    'proxy-url': proxyUrl,
  };
  const kubeconfig = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'proof', cluster }],
    users: [{ name: 'proof', user: { token } }],
    contexts: [{ name: 'proof', context: { cluster: 'proof', user: 'proof' } }],
  });
  const scope = namespace === undefined ? '--all-namespaces' : `--namespace=${namespace}`;
  const args = ['auth', 'can-i', 'list', '*', scope, '--kubeconfig=/dev/stdin', '--context=proof'];
  const { stdout, failure } = await kubectlWithSecret(shell, args, kubeconfig);
  if (failure === undefined) return true;
  return /^no\b/.test(stdout) ? false : { failure };
}

function kubectlWithSecret(shell: Shell, args: readonly string[], secret: string): Promise<Outcome> {
  return runWithSecret(shell, 'kubectl', [...args, `--request-timeout=${shell.timeoutSeconds}s`], secret);
}
