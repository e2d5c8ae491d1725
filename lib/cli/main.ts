import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { printable } from '../analysis/report/printable';
import { colorsFor, EXIT, type ExitCode, type Host, Invocation } from '../commands/shared/invocation';
import { parseJson, textAt } from '../core/manifest/json';
import { maskUrl } from '../core/secrets/urls';
import { COMMANDS } from './arguments';
import { examples } from './help';

const EXIT_CODES = `
Exit codes:
  0  done, and nothing found
  1  errors or differences found
  2  the job could not be done`;

// As in --password=..., which no command takes.
const UNKNOWN_OPTION_VALUE = /(?<=unknown option '[\w-]+)=.*'/s;

/** Runs the command line `args`. It never throws, and never ends the process. */
export async function main(args: readonly string[], host: Host, commands = COMMANDS): Promise<ExitCode> {
  const invocation = new Invocation(host);
  try {
    const program = createProgram(host);
    for (const addCommand of commands) addCommand(program, invocation);
    await program.parseAsync(args, { from: 'user' });
    return invocation.exitCode;
  } catch (error) {
    // Commander has written its own message, and also throws after --help and --version.
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.clean : EXIT.failed;
    reportFailure(error, host);
    return EXIT.failed;
  }
}

export function reportFailure(error: unknown, { stderr, env }: Host): void {
  // Node's own errors are no instances of the Error of another realm, as in jest.
  const message = typeof error === 'object' && error !== null && 'message' in error ? error.message : error;
  stderr.write(`${colorsFor(stderr, env).red('error:')} ${safeToShow(String(message))}\n`);
}

/** Messages quote arguments and file names, and a mistyped `--repo` leaves its URL among them. */
function safeToShow(message: string): string {
  return message.replace(/\S+/g, maskUrl).replace(/[^\n\t]+/g, printable);
}

function createProgram({ stdout, stderr, env }: Host): Command {
  return (
    new Command('cdk8s-gitops')
      .description('Work with an Argo CD fleet, synthesized by cdk8s-gitops or written as plain YAML.')
      .version(packageVersion())
      // Else `import-chart --version 1.2.3`, as Helm spells it, would print our version and do nothing.
      .enablePositionalOptions()
      .exitOverride()
      .showHelpAfterError('Add --help to see the usage.')
      .configureHelp({ styleTitle: colorsFor(stdout, env).bold })
      .configureOutput({
        writeOut: (text) => stdout.write(text),
        writeErr: (text) => stderr.write(text),
        outputError: (text, write) => write(safeToShow(text.replace(UNKNOWN_OPTION_VALUE, "=***'"))),
        getOutHasColors: () => colorsFor(stdout, env).isColorSupported,
        getErrHasColors: () => colorsFor(stderr, env).isColorSupported,
      })
      .addHelpText('after', examples(['See the options and examples of one command', 'help expand']))
      .addHelpText('after', EXIT_CODES)
  );
}

function packageVersion(): string {
  // The package's own name finds the file from lib/ and from build/lib/ alike.
  return textAt(parseJson(readFileSync(require.resolve('cdk8s-gitops/package.json'), 'utf8')), 'version') ?? '';
}
