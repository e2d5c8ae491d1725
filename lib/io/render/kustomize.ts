import { join, posix } from 'node:path';
import { type Json, listAt, textAt, valueAt } from '../../core/manifest/json';
import { capabilitiesFor } from '../../model/render/kubernetes';
import { kustomizeEdits, parseBuildOptions } from '../../model/render/kustomize';
import { joinInside, kindAt, realPathIn, textsOf } from '../../model/render/paths';
import { failure, Unresolved } from '../../model/sources/errors';
import { apiVersionsSeenBy, contentsOf } from './chart-contents';
import { helmVersion } from './helm';
import type { Job, SourceResult } from './job';
import { KustomizationStage } from './kustomization-stage';
import { whyUnvalidated } from './schemas';
import { valuesAmong, withoutSecretsOf } from './secret-values';
import { Stage, textOf } from './stage';
import { withSyntaxFault } from './syntax-faults';

export async function renderKustomize(job: Job): Promise<SourceResult> {
  const { source, target, argoCd, tools } = job;
  const root = { ...job.place, path: realPathIn(job.place.checkout, job.place.path) };
  const versions = [await tools.version('kustomize')];
  const wanted = textAt(source, 'kustomize', 'version');
  if (wanted && argoCd.lacksKustomize(wanted)) {
    const fix = `Remove it, or add kustomize.path.${wanted} to argocd-cm.`;
    throw failure(['kustomize', 'version'], `kustomize version ${wanted} is not registered`, fix);
  }
  const configured = argoCd.buildOptions;
  const staged = new KustomizationStage(job, configured === undefined ? undefined : parseBuildOptions(configured));
  const { stage, charts } = staged;
  await staged.addKustomization(root, undefined, listAt(source, 'kustomize', 'patches'));

  const components = textsOf(listAt(source, 'kustomize', 'components')).filter((component) => {
    if (valueAt(source, 'kustomize', 'ignoreMissingComponents') !== true) return true;
    const path = joinInside(root.path, component);
    return path !== undefined && kindAt(root.checkout, path) !== undefined;
  });
  for (const [index, text] of components.entries()) {
    if (/[*[]/.test(text)) throw new Unresolved(`The component ${text} is a pattern. Name each folder.`);
    await staged.addResource({ text, replace: (local) => void (components[index] = local) }, root);
  }
  staged.refuseDownloadedResources();

  const args = [...parseBuildOptions(configured ?? assumedOptions(staged, job)).args];
  const contents = charts.map(({ files }) => contentsOf(files));
  // The values count too.
  const whole = charts.length > 0 ? contentsOf(stage) : undefined;
  if (whole) {
    versions.push(await helmVersion(job));
    const customApiVersions = apiVersionsSeenBy(whole, new Stage(), target.customApiVersions);
    const { kubeVersion, apiVersions } = capabilitiesFor(source, 'kustomize', { ...target, customApiVersions });
    args.push(`--helm-kube-version=${kubeVersion}`, ...apiVersions.map((version) => `--helm-api-versions=${version}`));
  }

  const [folder, edits] = [staged.pathOf(root), kustomizeEdits(source, components, job.substitute)];
  const env = charts.length > 0 ? { HELM_NAMESPACE: argoCd.ownNamespace } : {};
  const result = await job.cached([versions, stage.digest(), folder, edits, args, env], async () => {
    const urls = contents.flatMap(({ schemaUrls }) => schemaUrls);
    const gap = await whyUnvalidated(urls, job.downloads);
    if (gap) withoutSchemas(staged, gap);
    const output = await tools
      .inTurn(() =>
        stage.use(async (top) => {
          const named = (text: string): string =>
            withoutSecretsOf(valuesIn(stage), text)
              .replaceAll(`${top}/repository-0/`, '')
              .replaceAll(`${top}/repository-0`, '.')
              .replaceAll(`${top}/`, '');
          for (const edit of edits) await tools.run('kustomize', edit, join(top, folder), named);
          return tools.run('kustomize', ['build', join(top, folder), ...args], top, named, env);
        }),
      )
      .catch((error: unknown) => {
        throw withSyntaxFault(error, stage);
      });
    return { objects: job.objectsIn(output), gaps: gap ? [gap] : [] };
  });
  return {
    ...result,
    readsApiVersions: contents.some(({ readsApiVersions }) => readsApiVersions !== 'none'),
    askedApiVersions: contents.flatMap(({ askedApiVersions }) => askedApiVersions),
    inflatesCharts: charts.length > 0,
    randomCalls: whole?.randomCalls,
    values: charts.length > 0 ? valuesIn(stage) : [],
  };
}

function valuesIn({ files }: Stage): Json[] {
  return valuesAmong(files.keys(), (name) => textOf(files.get(name)));
}

function assumedOptions({ charts, leavesRoot }: KustomizationStage, { note }: Job): string {
  const options = [
    ...(charts.length > 0 ? ['--enable-helm'] : []),
    ...(leavesRoot ? ['--load-restrictor LoadRestrictionsNone'] : []),
  ];
  for (const option of options) {
    note(`The input does not show Argo CD's kustomize.buildOptions, so ${option} is assumed. Add argocd-cm as a PATH.`);
  }
  return options.join(' ');
}

/** Kustomize has no option to skip the validation, and a schema inside an archive cannot be taken out. */
function withoutSchemas({ stage, charts }: KustomizationStage, gap: string): void {
  for (const { folder, files } of charts) {
    for (const name of [...files.files.keys()].filter((each) => each.endsWith('values.schema.json'))) {
      files.files.delete(name);
      stage.files.delete(posix.join(folder, name));
    }
    if (contentsOf(files).schemaUrls.length > 0) throw new Unresolved(gap);
  }
}
