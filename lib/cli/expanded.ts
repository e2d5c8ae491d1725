// What `expand` and `graph` share.
import type { Fleet } from '../fleet/fleet';
import { fleetOf } from '../io/fleet';
import { remarksOn } from '../report/expansion';
import { colorsFor, type Invocation } from './invocation';
import { withStatus } from './progress';
import { readInput } from './read-input';

export function readExpanded(
  paths: readonly string[],
  repos: readonly string[] | undefined,
  invocation: Invocation,
): Fleet {
  const { input, checkouts } = readInput(paths, repos, invocation);
  const fleet = fleetOf(input, { checkouts });
  withStatus(invocation.host, 'Expanding ApplicationSets', () => fleet.expansions);
  return fleet;
}

/** Says on standard error why the answer for a set is not whole, or may not be Argo CD's. */
export function noteRemarks(fleet: Fleet, { host, note }: Invocation): void {
  const { red, yellow, dim } = colorsFor(host.stderr, host.env);
  const tints = { error: red, unresolved: yellow, note: dim };
  for (const expansion of fleet.expansions) {
    const remarks = remarksOn(expansion, fleet.fragmentOf(expansion.set));
    for (const { label, text } of remarks) note(`${tints[label](`${label}:`)} ${text}`);
  }
}
