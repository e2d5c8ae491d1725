import { readFileSync } from 'node:fs';

type CommandLine = [command: string, ...args: string[]];

/** Has the kernel kill the command when its parent dies, even of SIGKILL. */
export function tiedToParent(commandLine: readonly string[]): CommandLine {
  return ['setpriv', '--pdeathsig', 'KILL', ...commandLine];
}

/** Confines a command to a network with only loopback, and to a PID namespace whose processes all end with it. */
export function sealed(commandLine: readonly string[]): CommandLine {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const namespaces = ['--net', '--pid', '--fork', '--kill-child', '--mount-proc'];
  // The final `exit` keeps the shell as PID 1, to reap orphans.
  const script = 'ip link set lo up && "$@"; exit $?';
  return ['unshare', ...asRoot, ...namespaces, 'sh', '-c', script, 'sh', ...commandLine];
}

export function requireLoopbackOnly(): void {
  // Unlike os.networkInterfaces(), this table also lists interfaces that are down or have no address.
  const table = readFileSync('/proc/self/net/dev', 'utf8');
  const others = [...table.matchAll(/^\s*([^\s:]+):/gm)].map(([, name]) => name).filter((name) => name !== 'lo');
  if (others.length > 0) {
    throw new Error(
      `The lab needs a network with only loopback, but found ${others.join(', ')}. Use npm run test:e2e.`,
    );
  }
}
