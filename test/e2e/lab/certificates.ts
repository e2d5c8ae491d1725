import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './command';

export interface ServerCertificate {
  /** The issuer's certificate, as PEM. */
  readonly ca: string;
  readonly caFile: string;
  readonly certFile: string;
  readonly keyFile: string;
}

/** Creates a private CA in `dir`, and with it a certificate for names such as `IP:127.0.0.1` or `DNS:localhost`. */
export function issueServerCertificate(dir: string, altNames: readonly string[]): ServerCertificate {
  const create = (name: string, ...args: string[]): void => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-noenc', '-keyout', `${name}.key`];
    const certificate = ['-x509', '-days', '2', '-subj', `/CN=lab ${name}`, '-out', `${name}.crt`];
    run('openssl', ['req', '-config', '/dev/null', ...key, ...certificate, ...args], { cwd: dir });
  };
  create('ca', '-addext', 'basicConstraints=critical,CA:TRUE', '-addext', 'keyUsage=critical,keyCertSign');
  create('server', '-CA', 'ca.crt', '-CAkey', 'ca.key', '-addext', `subjectAltName=${altNames.join(',')}`);
  const caFile = join(dir, 'ca.crt');
  return {
    ca: readFileSync(caFile, 'utf8'),
    caFile,
    certFile: join(dir, 'server.crt'),
    keyFile: join(dir, 'server.key'),
  };
}
