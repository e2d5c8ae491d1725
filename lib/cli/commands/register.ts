import type { Command } from 'commander';
import type * as Operation from '../../operations/register';
import { examples } from '../help';
import type { Invocation } from '../invocation';
import { load } from '../load';
import { distOption, kubeconfigOption, notEmpty, shellFor, timeoutOption } from '../options';

type Flags = Omit<Operation.RegisterOptions, 'shell' | 'note'> & { readonly timeout: number };

export function addRegister(program: Command, invocation: Invocation): void {
  program
    .command('register')
    .summary("give Argo CD a cluster's credentials")
    .description(
      "Read a cluster's argocd-manager token and CA, prove that they work at the declared address, " +
        "and add them to the cluster's Secret on the hub. They are written nowhere else.",
    )
    .argument('<name>', 'a cluster that the output declares')
    .option('--context <name>', "the cluster's context (default: the cluster's name)", notEmpty)
    .option('--hub-context <name>', "the hub's context (default: the current context)", notEmpty)
    .addOption(kubeconfigOption())
    .addOption(distOption())
    .addOption(timeoutOption())
    .addHelpText(
      'after',
      examples(
        ['The current context is the hub', 'register prod'],
        ['Name both contexts', 'register prod --context admin@prod --hub-context hub'],
      ),
    )
    .action(async (name: string, { timeout, ...flags }: Flags) => {
      const { register } = load<typeof Operation>('../operations/register');
      const { print, note } = invocation;
      print(await register(name, { ...flags, shell: shellFor(invocation, timeout), note }));
    });
}
