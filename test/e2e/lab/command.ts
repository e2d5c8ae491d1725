import { spawnSync } from 'node:child_process';

export interface CommandOptions {
  readonly input?: string;
  readonly cwd?: string;
  /** Added to this process's environment. */
  readonly env?: NodeJS.ProcessEnv;
}

export interface CommandResult {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

// Jest's own timeout cannot interrupt a synchronous call.
const TIMEOUT_MS = 180_000;

/** Runs a program to its end, whatever its exit status. */
export function tryRun(command: string, args: readonly string[], options: CommandOptions = {}): CommandResult {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    ...options,
    env: { ...process.env, ...options.env },
    encoding: 'utf8',
    maxBuffer: Infinity,
    timeout: TIMEOUT_MS,
  });
  // EPIPE only says that the program ended before reading its input; its stderr says why.
  if (error && !('code' in error && error.code === 'EPIPE')) {
    throw new Error(`Cannot run ${[command, ...args].join(' ')}: ${error.message}`);
  }
  return { status, stdout, stderr };
}

/** A program's output. Throws with its stderr when it fails. */
export function run(command: string, args: readonly string[], options: CommandOptions = {}): string {
  const { status, stdout, stderr } = tryRun(command, args, options);
  if (status !== 0) throw new Error(`${[command, ...args].join(' ')} exited with ${status}:\n${stderr || stdout}`);
  return stdout;
}
