import type { Command } from 'commander';
import type { Invocation } from '../invocation';

/** A file per command, in the order of the help page. Each declares its arguments, and loads its work when it runs. */
export const COMMANDS: readonly ((program: Command, invocation: Invocation) => void)[] = [];
