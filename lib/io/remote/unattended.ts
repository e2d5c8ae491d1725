import { spawn } from 'node:child_process';
import { maskUrls } from '../../core/secrets/urls';
import { Unresolved } from '../../model/sources/errors';
import { cleanUpAtEnd } from '../clean-up';

export interface Unattended {
  readonly env: NodeJS.ProcessEnv;
  readonly timeoutSeconds: number;
  readonly cwd?: string;
  readonly input?: string;
}

export interface Ending {
  readonly stdout: string;
  /** What it wrote to standard error, if it failed. */
  readonly failure?: string;
  readonly timedOut?: boolean;
}

const MAX_OUTPUT_CHARACTERS = 128 * 2 ** 20;
const STDERR_GRACE_MS = 500;

/**
 * Runs a program without a terminal, so that neither it nor its `ssh` can ask anything.
 * @throws Unresolved if it is not installed.
 */
export function runUnattended(program: string, args: readonly string[], options: Unattended): Promise<Ending> {
  const { env, cwd, input, timeoutSeconds } = options;
  return new Promise((resolve, reject) => {
    const hasGroup = process.platform !== 'win32';
    const child = spawn(program, args, { env, cwd, detached: hasGroup, windowsHide: true });
    const output = { stdout: '', stderr: '' };
    const kill = (): void => {
      try {
        if (child.pid) process.kill(hasGroup ? -child.pid : child.pid, 'SIGKILL');
      } catch {
        // It has just ended.
      }
    };
    const finish = (): void => {
      clearTimeout(deadline);
      forget();
    };
    const stop = (ending: Ending): void => {
      kill();
      finish();
      for (const stream of child.stdio) stream?.destroy();
      resolve(ending);
    };
    const late = { stdout: '', failure: `no answer within ${timeoutSeconds} s`, timedOut: true };
    const deadline = setTimeout(() => stop(late), timeoutSeconds * 1000);
    // A program in a session of its own does not hear the terminal's Ctrl-C.
    const forget = cleanUpAtEnd(kill);

    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => {
        output[name] += text;
        if (output[name].length > MAX_OUTPUT_CHARACTERS) stop({ stdout: '', failure: 'its output exceeded 128 MiB' });
      });
    }
    child.stdin.on('error', () => undefined).end(input);
    child.on('error', ({ message }) => {
      finish();
      reject(new Unresolved(`Cannot run ${program} (${message}). Install it, and put it on the PATH.`));
    });
    // ssh's shared connection may keep standard error open.
    child.on('exit', () => setTimeout(() => child.stderr.destroy(), STDERR_GRACE_MS).unref());
    child.on('close', (status, signal) => {
      finish();
      const failure = output.stderr.trim() || `it ended with ${String(status ?? signal)}`;
      resolve({ stdout: output.stdout, failure: status === 0 ? undefined : failure });
    });
  });
}

/** One line of a tool's failure. A server's own text is left out, since it may quote the request. */
export function causeOf(failure: string): string {
  const lines = failure.split('\n').map((line) => line.trim().replace(/^(fatal|error): /i, ''));
  const said = lines.filter((line) => !/^($|remote:|hint:|warning:|Please make sure|and the repository)/i.test(line));
  // Helm ends with only a warning if it cannot read its file of logins.
  const shown = said.length > 0 ? said : lines.flatMap((line) => /^warning: (.+)/i.exec(line)?.[1] ?? []);
  const line = maskUrls(shown.slice(0, 3).join(' ')).replace(/(https?:\/\/[^\s"'?]+)\?[^\s"']+/g, '$1?***');
  return line.slice(0, 500).replace(/\.$/, '');
}
