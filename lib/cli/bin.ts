#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { EXIT } from '../commands/shared/invocation';
import { main, reportFailure } from './main';

// Node 20 optimizes a function so early that a short run spends a third of its CPU time on code that it is done with.
// Later versions have no such flag.
if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=500000');

process.on('uncaughtException', (error) => {
  reportFailure(error, process);
  process.exit(EXIT.failed);
});

for (const stream of [process.stdout, process.stderr]) {
  // A reader such as `head` may leave early. The job still finishes, and its exit code stands.
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

void main(process.argv.slice(2), process).then((code) => (process.exitCode = code));
