import { execFile, type ExecFileException } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { RenderFailure, Unresolved } from '../../model/sources/errors';
import { cleanUpAtEnd } from '../clean-up';
import { lastingScratch } from '../files/scratch';

type Tool = 'helm' | 'kustomize' | 'jsonnet';

const TOOL_LIMITS = { seconds: 120, outputBytes: 64 * 2 ** 20 };

const VERSION_ARGS = { helm: ['version', '--short'], kustomize: ['version'], jsonnet: ['--version'] };
/** What finds a program, also through a version manager, and what reaches the host of a schema. No token is among them. */
const PASSED =
  /^(PATH|PATHEXT|HOME|USERPROFILE|SYSTEMROOT|XDG_\w+|(ASDF|MISE|AQUA)_(?!\w*TOKEN)\w+|SSL_CERT_\w+|(HTTPS?|NO)_PROXY)$/i;
const LONGEST_MESSAGE = 2000;

/** Runs Helm, Kustomize and Jsonnet from the PATH, with none of the user's plugins, clusters or variables. */
export class Tools {
  private readonly versions = new Map<Tool, Promise<string>>();
  private readonly waiting: (() => void)[] = [];
  // One more than there are cores, so that none is idle while an output is parsed.
  private free = availableParallelism() + 1;

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly seconds = TOOL_LIMITS.seconds,
  ) {}

  version(tool: Tool): Promise<string> {
    const version =
      this.versions.get(tool) ??
      this.run(tool, VERSION_ARGS[tool], lastingScratch()).then(
        (text) => text.trim(),
        (error: unknown) => {
          throw error instanceof RenderFailure ? new Unresolved(`${tool} does not start: ${error.message}`) : error;
        },
      );
    this.versions.set(tool, version);
    return version;
  }

  /** Runs `work` when a core is free. */
  async inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (this.free-- <= 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      this.free++;
      this.waiting.shift()?.();
    }
  }

  /** What the tool prints. `named` turns the paths in its complaint into those that the user knows. */
  run(
    tool: Tool,
    args: readonly string[],
    cwd: string,
    named = (text: string): string => text,
    env: NodeJS.ProcessEnv = {},
  ): Promise<string> {
    const limits = { timeout: this.seconds * 1000, maxBuffer: TOOL_LIMITS.outputBytes, killSignal: 'SIGKILL' } as const;
    return new Promise((resolve, reject) => {
      const finish = (error: ExecFileException | null, stdout: string, stderr: string): void =>
        error ? reject(this.errorOf(tool, error, named(stderr))) : resolve(stdout);
      try {
        const child = execFile(tool, args, { cwd, env: { ...this.environment(), ...env }, ...limits }, finish);
        child.stdin?.end();
        child.once(
          'close',
          cleanUpAtEnd(() => child.kill('SIGKILL')),
        );
      } catch {
        // Node's own message would quote the argument.
        reject(new Unresolved(`An option is too long for ${tool}, or holds a null character. Move it to a file.`));
      }
    });
  }

  private environment(): NodeJS.ProcessEnv {
    const nowhere = join(lastingScratch(), 'no-settings');
    const homes = ['HELM_PLUGINS', 'HELM_CONFIG_HOME', 'HELM_CACHE_HOME', 'HELM_DATA_HOME', 'KUSTOMIZE_PLUGIN_HOME'];
    return {
      ...Object.fromEntries(Object.entries(this.env).filter(([name]) => PASSED.test(name))),
      ...Object.fromEntries([...homes, 'KUBECONFIG'].map((name) => [name, join(nowhere, name)])),
      TMPDIR: lastingScratch(),
      // A short run of a Go program spends about a quarter of its time collecting garbage.
      GOGC: 'off',
      GOMEMLIMIT: '256MiB',
      // Remote bases are fetched before Kustomize runs.
      GIT_ALLOW_PROTOCOL: 'none',
    };
  }

  private errorOf(tool: Tool, { code, killed, signal }: ExecFileException, stderr: string): Error {
    if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') {
      return new Unresolved(`${tool} printed more than the limit of ${TOOL_LIMITS.outputBytes / 2 ** 20} MiB.`);
    }
    if (typeof code === 'string')
      return new Unresolved(`Cannot run ${tool} (${code}). Install it, and put it on the PATH.`);
    if (killed) return new Unresolved(`${tool} did not finish within the limit of ${this.seconds} s.`);
    if (signal) return new Unresolved(`${tool} was ended by ${signal}. Check that the machine has enough memory.`);
    return new RenderFailure(complaintIn(stderr) || `${tool} ended with ${String(code)}.`);
  }
}

/** Without the warnings above it, and the advice on flags that the user cannot give. */
function complaintIn(stderr: string): string {
  const text = stderr
    .slice(Math.max(stderr.search(/^Error: /m), 0))
    .replace(/^Error: |^Use --debug flag.*/gm, '')
    .replace(/ ?--api-versions \S+/g, '')
    // Kustomize quotes the line of an env file, which may be a secret, as text and as bytes.
    .replace(/line \[[^\]]*\] has invalid utf8 bytes[^]*/, 'a line is in another encoding. Save the file as UTF-8.')
    .replace(/\s+/g, ' ')
    .trim();
  const half = LONGEST_MESSAGE / 2;
  // Cut between words, since half a secret would not be masked.
  const [start, end] = [text.slice(0, half).replace(/\S*$/, ''), text.slice(-half).replace(/^\S*/, '')];
  return text.length > LONGEST_MESSAGE ? `${start}...${end}` : text;
}
