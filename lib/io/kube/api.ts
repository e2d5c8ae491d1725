import { Agent, type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiResponse, Api } from '../../analysis/drift/cluster';
import { isMap, type Json, parseJson } from '../../core/manifest/json';
import { maskText } from '../../core/secrets/mask';
import type { Shell } from '../process';
import { type KubeContext } from './kubectl';
import { withProxy } from './proxy';

const DRY_RUN = '?dryRun=All&fieldManager=cdk8s-gitops-drift';
const PATCHES = {
  apply: { type: 'application/apply-patch+yaml', query: `${DRY_RUN}&force=true` },
  json: { type: 'application/json-patch+json', query: `${DRY_RUN}&fieldValidation=Warn` },
};
const [UNAUTHORIZED, TOO_MANY_REQUESTS, INTERNAL_ERROR] = [401, 429, 500];

/** Gives `work` the API server of a context, to read and for dry runs. */
export function withApi<T>(shell: Shell, context: KubeContext, work: (api: Api) => Promise<T>): Promise<T> {
  return withProxy(shell, context, async (socket) => {
    const api = new ProxiedApi(socket, context.description, shell.timeoutSeconds);
    try {
      // Among many first requests, each would run the credential plugin.
      await api.get('/api');
      return await work(api);
    } finally {
      api.close();
    }
  });
}

class ProxiedApi implements Api {
  private readonly agent = new Agent({ keepAlive: true });

  constructor(
    private readonly socketPath: string,
    private readonly place: string,
    private readonly timeoutSeconds: number,
  ) {}

  get(path: string, accept = 'application/json'): Promise<ApiResponse> {
    return this.send('GET', path, { accept });
  }

  dryRun(path: string, type: keyof typeof PATCHES, patch: Json): Promise<ApiResponse> {
    const headers = { accept: 'application/json', 'content-type': PATCHES[type].type };
    return this.send('PATCH', path + PATCHES[type].query, headers, JSON.stringify(patch));
  }

  close(): void {
    this.agent.destroy();
  }

  private async send(method: string, path: string, headers: OutgoingHttpHeaders, body?: string): Promise<ApiResponse> {
    const signal = AbortSignal.timeout(Math.ceil(this.timeoutSeconds * 1000));
    const options = { agent: this.agent, socketPath: this.socketPath, method, path, headers, signal };
    try {
      for (;;) {
        const response = await new Promise<IncomingMessage>((resolve, reject) => {
          request(options, resolve).on('error', reject).end(body);
        });
        const content = await text(response);
        if (response.statusCode !== TOO_MANY_REQUESTS) return responseOf(response, content);
        await sleep((Number(response.headers['retry-after']) || 1) * 1000, undefined, { signal });
      }
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      const cause = signal.aborted ? `no answer within ${this.timeoutSeconds} s` : maskText(message);
      throw new Error(
        `Cannot reach ${this.place}: ${cause}. Check that the cluster is up and reachable, and that the kubeconfig has its CA and a valid login.`,
      );
    }
  }
}

/** @throws if it is not the API server that answers, or it does not know the user. */
function responseOf({ statusCode: status = 0, headers }: IncomingMessage, content: string): ApiResponse {
  if (status === UNAUTHORIZED) throw new Error('the server does not accept the credentials (Unauthorized)');
  const body = parseJson(content);
  const warnings = headers.warning ?? '';
  if (isMap(body) && typeof (body.kind ?? body.gitVersion) === 'string') return { status, body, warnings };
  // The server says in plain text that it has no such group, or that an aggregated one is down.
  if (/^(404 page not found|service unavailable)\s*$/.test(content))
    return { status, body: { message: content.trim() }, warnings };
  // kubectl gives its own failure to connect as a line of plain text.
  const isKubectl = status === INTERNAL_ERROR && /^.{1,500}(\n|$)/.test(content) && !content.startsWith('<');
  throw new Error(
    isKubectl ? content.split('\n')[0] : `the answer (HTTP status ${status}) is not from a Kubernetes API`,
  );
}
