// Holds `diff` against Helm and a real API server, in the lab's namespace, on each step of a chart to a new major version.
// A clone has each chart in charts/NAME, and tags it NAME-VERSION. This prints the figures in docs/diff.md.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../lib/core/manifest/collections';
import { groupKindOf, refOf } from '../lib/core/manifest/identity';
import { type Json, listAt, mapAt, parseJson, textAt } from '../lib/core/manifest/json';
import { parseYamlDocuments } from '../lib/core/yaml/reader';
import { ControlPlane, quickBuild, run, scratchDir, tryRun } from '../test/e2e/lab';
import { inLab } from '../test/e2e/lab/standalone';

const KUBE_VERSION = '--kube-version=1.32.0';
const NAME = 'trial';
const APPLICATION = {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name: NAME },
  spec: {
    project: 'default',
    source: { repoURL: 'https://git.example.com/charts.git', path: 'chart' },
    destination: { name: 'in-cluster', namespace: 'default' },
    syncPolicy: { automated: { prune: true }, syncOptions: ['ServerSideApply=true'] },
  },
};

interface Release {
  readonly folder: string;
  /** Undefined if Helm fails, as it does for a dependency that it would have to download. */
  readonly manifests?: string;
}

/** The tags of the last release of a major version, and of the first of the next. */
function majorSteps(clone: string): (readonly [string, string])[] {
  const tags = run('git', ['-C', clone, 'tag', '--sort=version:refname']).match(/^.+-\d+\.\d+\.\d+$/gm) ?? [];
  const majorOf = (tag: string): string => tag.replace(/\.\d+\.\d+$/, '');
  return [...groupBy(tags, chartOf).values()].flatMap((releases) =>
    releases.flatMap((tag, index) => {
      const previous = releases[index - 1];
      return previous && majorOf(previous) !== majorOf(tag) ? [[previous, tag] as const] : [];
    }),
  );
}

function chartOf(tag: string): string {
  return tag.slice(0, tag.lastIndexOf('-'));
}

function releaseAt(clone: string, tag: string): Release {
  const folder = scratchDir('release');
  const [chart, archive] = [join(folder, 'chart'), join(scratchDir('archive'), 'chart.tar')];
  const { status } = tryRun('git', ['-C', clone, 'archive', `--output=${archive}`, `${tag}:charts/${chartOf(tag)}`]);
  if (status !== 0) return { folder };
  mkdirSync(chart);
  run('tar', ['-xf', archive, '-C', chart]);
  writeFileSync(join(folder, 'app.json'), JSON.stringify(APPLICATION));
  const helm = tryRun('helm', ['template', NAME, chart, KUBE_VERSION, '--include-crds', '--skip-tests']);
  return { folder, manifests: helm.status === 0 ? helm.stdout : undefined };
}

function nameOf(object: Json): string {
  const ref = refOf(mapAt(object));
  return `${groupKindOf(ref)} ${ref.name}`;
}

/** Such as `update Service web`. */
function changesInText(old: string, edited: string): string[] {
  const objectsIn = (text: string): Map<string, Json> =>
    new Map(parseYamlDocuments(text).map(({ value }) => [nameOf(value), value]));
  const [before, after] = [objectsIn(old), objectsIn(edited)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => !isDeepStrictEqual(before.get(name), after.get(name)))
    .map((name) => `${!before.has(name) ? 'create' : after.has(name) ? 'update' : 'delete'} ${name}`);
}

/** Undefined if the server does not even take the old release. */
function refusesUpdate(plane: ControlPlane, old: string, edited: string): boolean | undefined {
  const accepts = (input: string, ...args: string[]): boolean =>
    plane.tryKubectl([...args, '--filename=-'], { input }).status === 0;
  const isInstalled = accepts(old, 'apply', '--server-side');
  const isRefused = isInstalled ? !accepts(edited, 'apply', '--server-side', '--dry-run=server') : undefined;
  accepts(old, 'delete', '--ignore-not-found');
  return isRefused;
}

function diffOf(bin: string, old: Release, edited: Release): { isStopped: boolean; changes: string[] } {
  const sides = [old, edited].map(({ folder }) => join(folder, 'app.json'));
  const options = [`--old-repo=${old.folder}`, `--new-repo=${edited.folder}`, KUBE_VERSION, '--offline'];
  const args = [bin, 'diff', ...sides, ...options, '--format=json', '--fail-on=danger'];
  const { status, stdout, stderr } = tryRun(process.execPath, args, { env: { XDG_CACHE_HOME: scratchDir('cache') } });
  if (status !== 0 && status !== 1) throw new Error(stderr);
  const changes = listAt(parseJson(stdout), 'changes')
    .map((change) => mapAt(change))
    .filter(({ application }) => application)
    .map((change) => `${textAt(change, 'action') ?? ''} ${nameOf({ ...change, metadata: change })}`);
  return { isStopped: status === 1, changes };
}

function outcomeOf(bin: string, plane: ControlPlane, old: Release, edited: Release): string {
  if (!old.manifests || !edited.manifests) return 'left out: Helm renders nothing';
  const isRefused = refusesUpdate(plane, old.manifests, edited.manifests);
  if (isRefused === undefined) return 'left out: the server refuses the old release';
  const { isStopped, changes } = diffOf(bin, old, edited);
  const isSame = isDeepStrictEqual(changes.sort(), changesInText(old.manifests, edited.manifests).sort());
  return [
    isRefused ? 'the server refuses' : 'the server accepts',
    isStopped ? 'diff stops' : 'diff passes',
    isSame ? 'the same objects' : 'other objects',
  ].join(', ');
}

async function compare(clones: readonly string[]): Promise<void> {
  const [{ bin }, plane] = [quickBuild(), await ControlPlane.start()];
  try {
    const outcomes = clones.flatMap((clone) =>
      majorSteps(clone).map(([old, edited]) => {
        const outcome = outcomeOf(bin, plane, releaseAt(clone, old), releaseAt(clone, edited));
        console.log(`${old} to ${edited}: ${outcome}`);
        return outcome;
      }),
    );
    for (const [outcome, all] of groupBy(outcomes, String)) console.log(all.length, outcome);
  } finally {
    await plane.stop();
  }
}

const clones = process.argv.slice(2);
const usage = 'Usage: npx tsx scripts/diff-releases.ts CLONE...';
(clones.length > 0 ? inLab(() => compare(clones)) : Promise.reject(new Error(usage))).catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
