import { generatorTypesIn } from '../fleet/generated';
import { describeRef } from '../manifest/identity';
import { listAt, mapAt } from '../manifest/json';
import { describeOrigin, type Resource } from '../manifest/resource';
import { expandReport, jsonPieces, summaryOf, yamlPieces } from '../report/expansion';
import { noteRemarks, readExpanded } from './expanded';
import { EXIT, type Invocation } from './invocation';

export interface ExpandFlags {
  readonly repo?: readonly string[];
  readonly format: 'yaml' | 'json';
}

const PIECE_LENGTH = 2 ** 16;

export function runExpand(paths: readonly string[], { repo, format }: ExpandFlags, invocation: Invocation): void {
  const fleet = readExpanded(paths, repo, invocation);
  const result = expandReport(fleet.expansions);
  write(format === 'json' ? jsonPieces(result) : yamlPieces(result), invocation);

  if (format === 'yaml') {
    noteRemarks(fleet, invocation);
    for (const set of result.sets.filter(({ masked }) => masked)) {
      const text = `${describeOrigin(set.origin)}: ${describeRef(set)}: The credentials in a URL are shown as ***.`;
      invocation.warn(`${text} Move them to a Secret.`);
    }
    invocation.note(summaryOf(result));
    if (fleet.clusterSecrets.length === 0 && fleet.expansions.some(({ set }) => hasClusterGenerator(set))) {
      invocation.note(
        'The input holds no cluster Secret, so cluster generators see only in-cluster. Add the Secrets as a PATH.',
      );
    }
  }
  if (fleet.expansions.some(({ error }) => error)) invocation.exitCode = EXIT.found;
}

function hasClusterGenerator({ object }: Resource): boolean {
  return listAt(object, 'spec', 'generators').some((entry) => generatorTypesIn(mapAt(entry)).includes('clusters'));
}

function write(pieces: Iterable<string>, { host: { stdout } }: Invocation): void {
  let pending = '';
  for (const piece of pieces) {
    pending += piece;
    if (pending.length < PIECE_LENGTH) continue;
    stdout.write(pending);
    pending = '';
  }
  stdout.write(pending);
}
