import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { EXIT, type Invocation } from '../../lib/commands/shared/invocation';
import { version } from '../../package.json';
import { runCli } from '../support/run-cli';

const ESCAPE = '\u001b[';
const BIN = ['--import', require.resolve('tsx'), require.resolve('../../lib/cli/bin')];

const commands = [
  (program: Command, invocation: Invocation) => {
    program.command('find').action(() => {
      invocation.note('Looking');
      invocation.print('Found');
      invocation.exitCode = EXIT.found;
    });
    program.command('crash').action(() => Promise.reject(new TypeError('It broke.')));
  },
];

test('prints the version of the package', async () => {
  expect(await runCli(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
});

test("refuses Helm's --version after a command", async () => {
  const { code, stdout, stderr } = await runCli(['import-chart', 'web', '--version', '1.2.3']);
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining("unknown option '--version'")]);
});

test('prints help with examples as a result', async () => {
  expect(await runCli(['--help'])).toEqual({ code: 0, stdout: expect.stringContaining('Examples:'), stderr: '' });
});

test.each([
  [[], 'Usage:'],
  [['fnid'], 'Did you mean find?'],
  [['find', '--fast'], "unknown option '--fast'"],
  [['find', 'more'], 'too many arguments'],
])('refuses the arguments %j', async (args, message) => {
  expect(await runCli(args, { commands })).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('keeps results apart from progress, and passes on the exit code', async () => {
  expect(await runCli(['find'], { commands })).toEqual({ code: 1, stdout: 'Found\n', stderr: 'Looking\n' });
});

test('reports a crash without a stack trace', async () => {
  expect(await runCli(['crash'], { commands })).toEqual({ code: 2, stdout: '', stderr: 'error: It broke.\n' });
});

test.each([
  [true, {}, true],
  [false, { FORCE_COLOR: '1', CI: 'true' }, false],
  [true, { NO_COLOR: '1' }, false],
  [true, { TERM: 'dumb' }, false],
])('with terminal %s and %j, colour is %s', async (isTTY, env, coloured) => {
  const options = { commands, isTTY, env: { NO_COLOR: '', TERM: 'xterm', ...env } };
  expect((await runCli(['crash'], options)).stderr.includes(ESCAPE)).toBe(coloured);
  expect((await runCli(['--help'], options)).stdout.includes(ESCAPE)).toBe(coloured);
});

test('--help loads no work of any command', async () => {
  const heavy = ['cdk8s', 'yaml', 'ajv', 'valibot', 'fastest-levenshtein'];
  await jest.isolateModulesAsync(async () => {
    for (const name of heavy) {
      jest.doMock(name, () => {
        throw new Error(`${name} was loaded.`);
      });
    }
    const fresh = jest.requireActual<{ runCli: typeof runCli }>('../support/run-cli');
    expect(await fresh.runCli(['--help'])).toMatchObject({ code: 0, stderr: '' });
  });
  for (const name of heavy) jest.dontMock(name);
});

describe('as a process', () => {
  test('exits with the code of the command', () => {
    expect(spawnSync(process.execPath, [...BIN, '--nonsense']).status).toBe(2);
  });

  test('ends quietly when its reader has left', async () => {
    const child = spawn(process.execPath, [...BIN, '--help']);
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [0, null]]);
  });
});
