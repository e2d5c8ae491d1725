import { Argument, type Command, Option } from 'commander';
import type { ImportChartFlags } from '../../commands/import-chart';
import type { Invocation } from '../../commands/shared/invocation';
import { examples } from '../help';
import { notEmpty, offlineOption } from '../options';

type Flags = Partial<ImportChartFlags> & { readonly update?: string };

export function addImportChart(program: Command, invocation: Invocation): void {
  const option = (flags: string, description: string): Option => new Option(flags, description).argParser(notEmpty);
  program
    .command('import-chart')
    .summary("write the types of a Helm chart's values")
    .description(
      'Write DIR/CHART.ts, which exports a HelmChart and the type Values, and list the keys that the file had before ' +
        'and has no longer. It downloads with helm from the PATH, and overwrites only files that it wrote.',
    )
    .addArgument(new Argument('[chart]', "the chart's name in its repository"))
    .addOption(option('--repo-url <url>', 'a Helm repository, or oci://HOST/PATH without the name'))
    .addOption(option('--chart-version <version>', 'a version, or a range whose highest is taken'))
    .addOption(option('--out <dir>', 'the folder, which is made if need be'))
    .addOption(option('--update <dir>', 'make each module of this folder again, if it now names another version'))
    .addOption(offlineOption('download nothing, and take charts from the cache'))
    .addHelpText(
      'after',
      examples(
        [
          'A chart of a Helm repository',
          'import-chart cert-manager --repo-url https://charts.jetstack.io --chart-version v1.18.2 --out charts',
        ],
        ['After a version was changed in a module', 'import-chart --update charts'],
      ),
    )
    .action(async (chart: string | undefined, flags: Flags, command: Command) => {
      const { repoUrl, chartVersion, out, update } = flags;
      const { runImportChart, runUpdate } = await import('../../commands/import-chart');
      if (update !== undefined && !(chart ?? repoUrl ?? chartVersion ?? out)) {
        await runUpdate(update, flags, invocation);
      } else if (update === undefined && chart && repoUrl && chartVersion && out) {
        await runImportChart(chart, { ...flags, repoUrl, chartVersion, out }, invocation);
      } else {
        command.error('error: Give a chart with --repo-url, --chart-version and --out, or else only --update.');
      }
    });
}
