import { type Json, type JsonMap, mapAt, textAt } from '../manifest/json';
import { quote } from '../manifest/suggest';
import { withoutUserInfo } from '../secrets/detect';
import { type Outcome, runProgram, runWithSecret, type Shell } from './process';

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

/** Undefined for text that is not JSON. The parser's own message would quote the text, which may be a credential. */
export function parseJson(text: string): Json | undefined {
  const parse: (text: string) => Json = JSON.parse;
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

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
      throw new Error(`kubectl cannot use ${which}: ${failure ?? 'it has no server'}. ${fix}`);
    }
    return new KubeContext(shell, [...file, `--context=${name}`], name, server);
  }

  private constructor(
    private readonly shell: Shell,
    private readonly flags: readonly string[],
    readonly name: string,
    readonly server: string,
  ) {}

  get description(): string {
    return `context ${quote(this.name)} (${withoutUserInfo(this.server)})`;
  }

  /** Undefined only if the server says that there is no such Secret. */
  async getSecret({ namespace, name }: ObjectAddress): Promise<JsonMap | undefined> {
    const args = ['get', ...this.flags, `--namespace=${namespace}`, '--ignore-not-found', '--output=json'];
    const { stdout, failure } = await runProgram(this.shell, 'kubectl', [...args, `secret/${name}`]);
    if (failure !== undefined) {
      throw new Error(
        `Cannot read Secret ${namespace}/${name} through ${this.description}: ${failure}. ` +
          'Check that the cluster is up and reachable, and that this context may read the Secret.',
      );
    }
    return stdout.trim() === '' ? undefined : mapAt(parseJson(stdout));
  }

  /** A merge patch, because every kind of `apply` either copies the data into an annotation or drops others' keys. */
  async patchSecret({ namespace, name }: ObjectAddress, patch: JsonMap): Promise<void> {
    const how = ['--type=merge', '--patch-file=/dev/stdin', '--field-manager=cdk8s-gitops'];
    const args = ['patch', ...this.flags, `--namespace=${namespace}`, ...how, `secret/${name}`];
    const { failure } = await kubectlWithSecret(this.shell, args, JSON.stringify(patch));
    if (failure !== undefined) {
      throw new Error(
        `Cannot update Secret ${namespace}/${name} through ${this.description}: ${failure}. ` +
          'It is safe to run the command again.',
      );
    }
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
