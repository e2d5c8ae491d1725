import { join } from 'node:path';
import { run } from './command';
import { freePort, isListening, LOOPBACK } from './ports';
import { Servers } from './servers';

/** Serves the files of one folder over plain HTTP, which also makes it a Helm repository. */
export class FileServer {
  static async start(): Promise<FileServer> {
    const servers = new Servers('files');
    return servers.stopOnFailure(async () => {
      const port = await freePort();
      const main = ['--require', require.resolve('tsx/cjs'), join(__dirname, 'file-server-main.ts')];
      servers.spawn('files', process.execPath, [...main, `${port}`]);
      await servers.waitUntil('the file server to listen', () => isListening(port));
      return new FileServer(servers, `http://${LOOPBACK}:${port}`);
    });
  }

  private constructor(
    private readonly servers: Servers,
    readonly url: string,
  ) {}

  get dir(): string {
    return this.servers.dir;
  }

  /** The method and path of each request so far. */
  requests(): string[] {
    return this.servers.log('files').split('\n').filter(Boolean);
  }

  publishChart(chartDir: string): void {
    run('helm', ['package', chartDir, '--destination', this.dir]);
    run('helm', ['repo', 'index', this.dir]);
  }

  stop(): Promise<void> {
    return this.servers.stop();
  }
}
