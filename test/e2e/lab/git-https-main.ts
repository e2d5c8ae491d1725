// The program behind GitServer: HTTPS and basic authentication in front of the CGI program `git http-backend`.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import type { ServerCertificate } from './certificates';
import { LOOPBACK } from './ports';

export interface GitHttpsConfig {
  readonly root: string;
  readonly port: number;
  readonly username: string;
  readonly password: string;
  readonly certificate: ServerCertificate;
}

const END_OF_HEADERS = '\r\n\r\n';
const { root, port, username, password, certificate }: GitHttpsConfig = JSON.parse(process.argv[2] ?? '');

async function runBackend(request: IncomingMessage): Promise<Buffer> {
  const { pathname, search } = new URL(request.url ?? '/', 'https://localhost');
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
    REQUEST_METHOD: request.method,
    PATH_INFO: pathname,
    QUERY_STRING: search.slice(1),
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
  };
  const input = await buffer(request);
  return spawnSync('git', ['http-backend'], { env, input, stdio: ['pipe', 'pipe', 'inherit'], maxBuffer: Infinity })
    .stdout;
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.headers.authorization !== `Basic ${btoa(`${username}:${password}`)}`) {
    response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
    return;
  }
  const output = await runBackend(request);
  const headersEnd = output.indexOf(END_OF_HEADERS);
  if (headersEnd < 0) throw new Error('git http-backend sent no headers.');
  const headerLines = output.toString('latin1', 0, headersEnd).split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(headerLines.map((line) => line.split(': ')));
  response.writeHead(parseInt(Status, 10), headers).end(output.subarray(headersEnd + END_OF_HEADERS.length));
}

const tls = { cert: readFileSync(certificate.certFile), key: readFileSync(certificate.keyFile) };
createServer(tls, (request, response) => {
  answer(request, response)
    .catch((error: unknown) => {
      console.error(error);
      response.writeHead(500).end();
    })
    .finally(() => console.log(request.method, request.url, response.statusCode));
}).listen(port, LOOPBACK);
