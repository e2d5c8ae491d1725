import { randomUUID } from 'node:crypto';
import { run } from './command';
import { requireLoopbackOnly } from './isolation';
import { freePort, LOOPBACK } from './ports';
import { Servers } from './servers';

/** Real Vault in its development mode, with a KV version 2 engine at `secret/`. */
export class Vault {
  static async start(): Promise<Vault> {
    requireLoopbackOnly();
    const servers = new Servers('vault');
    return servers.stopOnFailure(async () => {
      const listen = `${LOOPBACK}:${await freePort()}`;
      const vault = new Vault(servers, `http://${listen}`);
      const args = ['server', '-dev', `-dev-listen-address=${listen}`, `-dev-root-token-id=${vault.rootToken}`];
      servers.spawn('vault', 'vault', args);
      await servers.waitUntil('Vault to be ready', () => servers.log('vault').includes('Root Token:'));
      return vault;
    });
  }

  private readonly rootToken = randomUUID();

  private constructor(
    private readonly servers: Servers,
    readonly address: string,
  ) {}

  /** `path` is the API path, with `data/`. */
  put(path: string, data: Record<string, string>): void {
    this.cli(['write', path, '-'], JSON.stringify({ data }));
  }

  /** Turns on AppRole logins, with one role that may read every secret. */
  createAppRole(): { roleId: string; secretId: string } {
    const role = 'auth/approle/role/reader';
    this.cli(['auth', 'enable', 'approle']);
    this.cli(['policy', 'write', 'reader', '-'], 'path "secret/data/*" { capabilities = ["read"] }');
    this.cli(['write', role, 'token_policies=reader']);
    return {
      roleId: this.cli(['read', '-field=role_id', `${role}/role-id`]),
      secretId: this.cli(['write', '-force', '-field=secret_id', `${role}/secret-id`]),
    };
  }

  stop(): Promise<void> {
    return this.servers.stop();
  }

  private cli(args: readonly string[], input?: string): string {
    const env = { VAULT_ADDR: this.address, VAULT_TOKEN: this.rootToken, HOME: this.servers.dir };
    return run('vault', args, { env, input });
  }
}
