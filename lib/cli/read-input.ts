import type { Checkouts } from '../expand';
import { type Input, loadInput } from '../io/input';
import { openCheckouts } from '../io/working-tree';
import { counted, printable } from '../report/printable';
import { colorsFor, type Invocation } from './invocation';
import { withProgress } from './progress';

/**
 * Reads `PATH...` and opens each `--repo`, with progress and a warning for each skipped file on standard error.
 * A command gets it through `load('../cli/read-input')`.
 */
export function readInput(
  paths: readonly string[],
  repos: readonly string[] | undefined,
  { host, note }: Invocation,
): { input: Input; checkouts: Checkouts } {
  const checkouts = openCheckouts(repos ?? []);
  const input = withProgress(host, (show) =>
    loadInput(paths, { onProgress: (files) => show(`Reading: ${counted(files, 'file')}`) }),
  );
  const label = colorsFor(host.stderr, host.env).yellow('warning:');
  for (const { file, line, reason } of input.skipped)
    note(`${label} ${printable(`${file}:${line}: Skipped. ${reason}`)}`);
  return { input, checkouts };
}
