import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { counted, printable } from '../../analysis/report/printable';
import type { HelmChartProps } from '../../constructs/argocd/helm-chart';
import { InputError } from '../../core/manifest/input-error';
import { quote } from '../../core/manifest/suggest';
import { maskUrl } from '../../core/secrets/urls';
import { readText, systemErrorOf } from '../../io/files/read-text';
import { workingTree } from '../../io/git/working-tree';
import { Remotes } from '../../io/remote';
import { outlineIn } from '../../io/render/chart-contents';
import { stageOf } from '../../io/render/charts';
import { metadataOf } from '../../model/render/chart';
import { RenderFailure, Unresolved } from '../../model/sources/errors';
import { isExactVersion } from '../../model/sources/versions';
import { valuesTypeOf } from '../../model/values/types';
import type { Invocation } from '../shared/invocation';
import { lostKeys } from './lost-keys';
import { chartIn, hasTypesOf, isModule, moduleOf, refuseUnmarked } from './module';

export interface ImportChartFlags {
  readonly repoUrl: string;
  readonly chartVersion: string;
  readonly out: string;
  readonly offline?: boolean;
}

interface Job {
  readonly file: string;
  readonly chart: HelmChartProps;
  /** What the file holds now. */
  readonly earlier?: string;
}

export async function runImportChart(chart: string, flags: ImportChartFlags, invocation: Invocation): Promise<void> {
  if (!/^\w[\w.-]*(\/\w[\w.-]*)*$/.test(chart)) {
    throw new InputError(`${quote(chart)} is no name of a chart. Give its name alone, and the URL with --repo-url.`);
  }
  const file = join(flags.out, `${posix.basename(chart)}.ts`);
  const earlier = existsSync(file) ? textOf(file) : undefined;
  if (earlier !== undefined && !isModule(earlier)) {
    throw new InputError(`${file} exists, and import-chart did not write it. Move it away, or give another --out.`);
  }
  const job = { file, earlier, chart: { repoURL: flags.repoUrl, chart, version: flags.chartVersion } };
  await generate([job], flags, invocation);
}

export async function runUpdate(folder: string, flags: { offline?: boolean }, invocation: Invocation): Promise<void> {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) {
    throw new InputError(`${folder} is not a folder. Give the one that import-chart wrote to.`);
  }
  const modules = readdirSync(folder)
    .filter((name) => name.endsWith('.ts'))
    .sort()
    .flatMap((name) => {
      const file = join(folder, name);
      const earlier = textOf(file);
      if (isModule(earlier)) return { file, earlier, chart: chartIn(earlier, file) };
      refuseUnmarked(earlier, file);
      return [];
    });
  const outdated = modules.filter(({ earlier, chart }) => !hasTypesOf(earlier, chart));
  if (modules.length === 0) invocation.warn(`${folder} holds no module that import-chart wrote.`);
  else if (outdated.length === 0) invocation.print(`Up to date: ${counted(modules.length, 'chart')}.`);
  await generate(outdated, flags, invocation);
}

/** Writes nothing until each chart has its types. */
async function generate(jobs: readonly Job[], { offline = false }, { host, print, warn }: Invocation): Promise<void> {
  const remotes = new Remotes({ env: host.env, offline });
  const made = [];
  for (const job of jobs) made.push({ ...job, ...(await moduleFor(job, remotes, warn)) });

  for (const { file, chart, earlier, module } of made) {
    if (module !== earlier) replace(file, module);
    print(printable(`${module === earlier ? 'Up to date' : 'Wrote'}: ${file}, for ${chart.chart} ${chart.version}.`));
    const lost = lostKeys(earlier ?? '', module);
    if (lost.length > 0) print(`${counted(lost.length, 'key')} went away:`);
    for (const key of lost) print(`  ${printable(key)}`);
  }
}

async function moduleFor(
  { file, chart: given }: Job,
  remotes: Remotes,
  warn: Invocation['warn'],
): Promise<{ chart: HelmChartProps; module: string }> {
  // The module is committed, so a login serves only for the download.
  const repoURL = given.repoURL.replace(/(?<=:\/\/)[^/]*@/, '');
  if (maskUrl(repoURL) !== repoURL) {
    throw new InputError(`${maskUrl(repoURL)} may hold a credential. Give a plain URL, and log in with Helm.`);
  }
  try {
    const { folder, version } = await remotes.chart(given.repoURL, given.chart, given.version);
    const place = { checkout: workingTree(folder), path: '.' };
    if (metadataOf(place).name === '') {
      throw new InputError(
        'Its Chart.yaml is not YAML or has no name, so Helm refuses the chart. Take another version.',
      );
    }
    const outline = outlineIn(stageOf(place));
    // Types hold for one version, and not for a range.
    const chart = { ...given, repoURL, version: isExactVersion(version) ? version : outline.version };
    return { chart, module: moduleOf(chart, valuesTypeOf(outline, warn)) };
  } catch (error) {
    if (!(error instanceof RenderFailure || error instanceof Unresolved || error instanceof InputError)) throw error;
    const fix = error instanceof RenderFailure && error.fix !== undefined ? ` ${error.fix}` : '';
    throw new InputError(`${file}: ${error.message}${fix}`);
  }
}

function textOf(file: string): string {
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? readText(file) : '';
}

function replace(file: string, text: string): void {
  const partial = `${file}.${process.pid}.partial`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(partial, text);
    renameSync(partial, file);
  } catch (error) {
    if (existsSync(partial)) rmSync(partial);
    const cause = systemErrorOf(error)?.words ?? String(error);
    throw new InputError(`Cannot write ${file}: ${cause}. Give a folder that you can write to.`);
  }
}
