import { randomUUID } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { issueServerCertificate, type ServerCertificate } from './certificates';
import type { GitHttpsConfig } from './git-https-main';
import type { GitRepository } from './git-repository';
import { freePort, isListening, LOOPBACK } from './ports';
import { Servers } from './servers';

const PATH = 'repository.git';

/** Serves a repository for reading over smart HTTPS, with a private CA and basic authentication. */
export class GitServer {
  static async start(repository: GitRepository): Promise<GitServer> {
    const servers = new Servers('git');
    return servers.stopOnFailure(async () => {
      const port = await freePort();
      const server = new GitServer(servers, port);
      symlinkSync(join(repository.dir, '.git'), join(servers.dir, PATH));
      const { username, password, certificate } = server;
      const config: GitHttpsConfig = { root: servers.dir, port, username, password, certificate };
      // A process of its own keeps answering while the test is blocked in a synchronous call.
      const main = ['--require', require.resolve('tsx/cjs'), join(__dirname, 'git-https-main.ts')];
      servers.spawn('git-https', process.execPath, [...main, JSON.stringify(config)]);
      await servers.waitUntil('the Git server to listen', () => isListening(port));
      return server;
    });
  }

  /** The key under which Argo CD looks up the CA in `configs.tls.certificates`. */
  readonly host = 'localhost';
  readonly username = 'reader';
  readonly password = randomUUID();
  readonly url: string;
  readonly certificate: ServerCertificate;

  private constructor(
    private readonly servers: Servers,
    port: number,
  ) {
    this.url = `https://${this.host}:${port}/${PATH}`;
    this.certificate = issueServerCertificate(servers.dir, [`DNS:${this.host}`, `IP:${LOOPBACK}`]);
  }

  stop(): Promise<void> {
    return this.servers.stop();
  }
}
