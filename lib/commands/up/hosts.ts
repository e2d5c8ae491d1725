// Runs a cluster's proxmox.sh on its hosts. The script itself says what is left to do.
import { join } from 'node:path';
import { bashScript } from '../../constructs/synth/bash-script';
import { didYouMean, quote } from '../../core/manifest/suggest';
import { damaged, readRecordedText } from '../../io/output/recorded-files';
import type { Outcome } from '../../io/process';
import type { Login } from '../../io/ssh';
import type { Cluster } from './clusters';
import { indented, type Session } from './session';

// A download of the image, and a full clone for each VM.
const LONGEST_RUN_SECONDS = 4 * 3600;
const HOST_OPTION = /^(?:(?<name>[^=@]+)=)?(?:(?<user>[^=@\s]+)@)?(?<host>[^=@\s]+)$/;
const NOT_SHOWN = /^(transferred |Now run this on|The VMs of |$)/;

/** By registry. One that is undefined is left to the host's own copy. */
export type RegistryPasswords = ReadonlyMap<string, string | undefined>;

/** What the script's dry run says. */
export interface HostSurvey {
  readonly hasWork: boolean;
  /** The nodes that it would start. */
  readonly starts: readonly string[];
  /** Those whose disks of secrets it would remove. */
  readonly unlinks: readonly string[];
  readonly lacksPasswordOf: readonly string[];
}

/** The value of each `--host`, by the declared name. That of clusters that declare no hosts has the name ''. */
export function parseHostOptions(values: readonly string[], clusters: readonly Cluster[]): Map<string, Login> {
  const declared = clusters.flatMap(({ provisioner }) => provisioner?.hosts ?? []);
  const logins = new Map<string, Login>();
  for (const value of values) {
    const { name = '', user = 'root', host } = HOST_OPTION.exec(value)?.groups ?? {};
    if (host === undefined) throw new Error(`--host ${quote(value)} is not of the form [NAME=][USER@]ADDRESS.`);
    if (logins.has(name))
      throw new Error(`--host is given twice for ${name || 'the only host'}. Give each as NAME=ADDRESS.`);
    if (name ? !declared.includes(name) : !clusters.some(({ provisioner }) => provisioner?.hosts.length === 0)) {
      const fix =
        declared.length > 0
          ? `Give NAME=ADDRESS, with one of: ${[...new Set(declared)].join(', ')}.`
          : 'Leave it out, or give an address alone.';
      throw new Error(`--host ${quote(value)} names no host of these clusters. ${didYouMean(name, declared, fix)}`);
    }
    logins.set(name, { user, host });
  }
  return logins;
}

export function hostsOf(cluster: Cluster, logins: ReadonlyMap<string, Login>, session: Session): ProxmoxHost[] {
  const names = cluster.provisioner?.hosts;
  if (!names) return [];
  if (names.length > 0)
    return names.map(
      (name) => new ProxmoxHost(name, logins.get(name) ?? { user: 'root', host: name }, cluster, session),
    );
  const only = logins.get('');
  if (only) return [new ProxmoxHost(only.host, only, cluster, session)];
  throw new Error(`The Proxmox of ${cluster.name} declares no hosts. Set its hosts, or give the address with --host.`);
}

/** One host, for one cluster. */
export class ProxmoxHost {
  constructor(
    readonly name: string,
    private readonly login: Login,
    private readonly cluster: Cluster,
    private readonly session: Session,
  ) {}

  async survey(passwords: RegistryPasswords): Promise<HostSurvey> {
    const { stdout, failure } = await this.script(['--dry-run'], passwords, (line) => {
      if (line.startsWith('Waiting for an earlier run')) this.session.note(`${this.name}: ${line}`);
    });
    if (failure !== undefined) throw this.failure(stdout, failure);
    const lines = stdout.split('\n');
    // A script that is empty or cut short succeeds too, and would read as a host with nothing to do.
    if (!lines.some((line) => line.startsWith('This was a dry run'))) {
      throw damaged(join(this.cluster.folder, 'proxmox.sh'), 'It ended before its dry run was complete.');
    }
    const nodesOf = (command: string): string[] =>
      this.cluster.nodes
        .filter(({ vmId = 0 }) => lines.some((line) => line.startsWith(`+ qm ${command} ${vmId} `)))
        .map(({ name }) => name);
    return {
      hasWork: lines.some((line) => line.startsWith('+ ')),
      starts: nodesOf('start'),
      unlinks: nodesOf('disk unlink'),
      lacksPasswordOf: [...passwords.keys()].filter((registry) =>
        stdout.includes(`--registry-password-file ${registry}=`),
      ),
    };
  }

  async provision(passwords: RegistryPasswords): Promise<void> {
    const onLine = (line: string): void => {
      // A progress bar redraws its line.
      const shown = line.trimEnd().split('\r').at(-1) ?? '';
      if (!NOT_SHOWN.test(shown)) this.session.note(shown);
    };
    const { stdout, failure } = await this.script([], passwords, onLine);
    if (failure !== undefined) throw this.failure(stdout.trimEnd().split('\n').slice(-5).join('\n'), failure);
  }

  private script(
    options: readonly string[],
    passwords: RegistryPasswords,
    onLine: (line: string) => void,
  ): Promise<Outcome> {
    const { folder, nodes } = this.cluster;
    const names = ['proxmox.sh', ...nodes.map(({ name }) => `${name}.cloud-config`)];
    const given = [...passwords].flatMap(([registry, password]) =>
      password === undefined ? [] : { registry, password },
    );
    const script = bashScript('up/host.sh', {
      names,
      // Git may have checked them out with Windows' line ends.
      contents: names.map((name) => readRecordedText(join(folder, name)).replaceAll('\r\n', '\n')),
      options: ['--no-git-credentials', ...options],
      secret_options: given.map(({ registry }) => `--registry-password-file=${registry}=`),
      secrets: given.map(({ password }) => password),
    });
    return this.session.ssh.run(this.login, script, {
      timeoutSeconds: LONGEST_RUN_SECONDS,
      onLine: (line) => {
        if (line.startsWith('warning: ')) this.session.warn(line.slice('warning: '.length));
        else onLine(line);
      },
    });
  }

  private failure(output: string, failure: string): Error {
    const { user, host } = this.login;
    if (output.trim() !== '') {
      return new Error(`proxmox.sh of ${this.cluster.name} failed on ${this.name} (${failure}):\n${indented(output)}`);
    }
    const other = this.cluster.provisioner?.hosts.length ? `${this.name}=` : '';
    return new Error(
      `Cannot run proxmox.sh as ${user}@${host}: ${failure}. Add the host to your ssh_config, or give --host ${other}[USER@]ADDRESS.`,
    );
  }
}
