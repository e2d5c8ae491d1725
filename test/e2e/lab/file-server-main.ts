// The program behind FileServer.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename } from 'node:path';
import { LOOPBACK } from './ports';

createServer((request, response) => {
  console.log(request.method, request.url);
  readFile(basename(request.url ?? '')).then(
    (content) => response.end(content),
    () => response.writeHead(404).end(),
  );
}).listen(Number(process.argv[2]), LOOPBACK);
