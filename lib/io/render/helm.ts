import { posix } from 'node:path';
import { valueAt } from '../../core/manifest/json';
import { maskUrl } from '../../core/secrets/urls';
import { helmArguments, inlineValuesOf } from '../../model/render/helm';
import { capabilitiesFor } from '../../model/render/kubernetes';
import { isHttp } from '../../model/render/kustomization';
import { fileParametersOf, type ValueFile, valueFilesOf } from '../../model/render/value-files';
import { onField, unresolved } from '../../model/sources/errors';
import { randomCallsIn } from '../../model/values/chart';
import { apiVersionsSeenBy } from './chart-contents';
import type { Job, SourceResult } from './job';
import { whyUnvalidated } from './schemas';
import { suspectValuesIn, withoutComments, withoutSecretsOf } from './secret-values';
import { Stage, textOf } from './stage';
import { withSyntaxFault } from './syntax-faults';

export async function renderHelm(job: Job): Promise<SourceResult> {
  const { source, place, target, substitute, argoCd, tools, downloads } = job;
  const context = { place, lenders: job.lenders, schemes: argoCd.valueFileSchemes, substitute };
  const [valueFiles, fileParameters] = [valueFilesOf(source, context), fileParametersOf(source, context)];
  const version = await helmVersion(job);
  const chart = await job.charts.at(place, argoCd.helmRepositories);

  // The files get names of our own, since Helm gives a meaning to commas, braces and "-" in theirs.
  const [given, names] = [new Stage(), new Map<string, string>()];
  const add = async (file: ValueFile): Promise<string> => {
    const name = `given-file-${names.size}`;
    names.set(name, 'url' in file ? maskUrl(file.url) : file.path);
    if ('url' in file && !isHttp(file.url)) {
      throw unresolved(file.field, 'Only a Helm plugin reads this URL, and no plugin is run.');
    }
    given.add(name, 'url' in file ? await onField(file.field, downloads.file(file.url)) : file);
    return name;
  };
  const files = { values: new Array<string>(), parameters: new Array<{ name: string; file: string }>() };
  for (const file of valueFiles) files.values.push(await add(file));
  for (const { name, file } of fileParameters) files.parameters.push({ name, file: await add(file) });
  const parameters = files.parameters.map(({ name, file }) => ({
    [name]: textOf(given.files.get(file)),
  }));
  const inline = inlineValuesOf(source);
  if (inline) given.add('inline-values', inline);
  if (inline) files.values.push('inline-values');
  // A parameter may name an API too.
  const values = new Stage();
  values.addAll('.', given);
  values.add('parameters', JSON.stringify(valueAt(source, 'helm', 'parameters') ?? null));

  const customApiVersions = apiVersionsSeenBy(chart.contents(), values, target.customApiVersions);
  const capabilities = capabilitiesFor(source, 'helm', { ...target, customApiVersions });
  const namespace = target.namespace || argoCd.ownNamespace;
  const args = helmArguments(source, { ...target, namespace }, capabilities, files, substitute);
  const { objects, gaps } = await job.cached([version, chart.digest, given.digest(), args], async () => {
    const validates = valueAt(source, 'helm', 'skipSchemaValidation') !== true;
    const gap = validates ? await whyUnvalidated(chart.contents().schemaUrls, downloads) : undefined;
    const folder = await chart.folder();
    const named = (text: string): string =>
      withoutSecretsOf(
        [...[...values.files.values(), chart.defaults()].map((each) => withoutComments(textOf(each))), ...parameters],
        text,
      )
        .replaceAll(folder, () => place.path)
        .replace(/given-file-\d+/g, (name) => names.get(name) ?? name);
    const command = ['template', folder, ...args, ...(gap ? ['--skip-schema-validation'] : [])];
    const output = await tools
      .inTurn(() => given.use((cwd) => tools.run('helm', command, cwd, named)))
      .catch((error: unknown) => {
        throw withSyntaxFault(error, chart.stage, given);
      });
    return { objects: job.objectsIn(output), gaps: gap ? [gap] : [] };
  });

  const fileOf = (template = ''): string | undefined => {
    const name = template.slice(template.indexOf('/') + 1);
    return chart.stage.files.has(name) ? posix.join(place.path, name) : undefined;
  };
  // The defaults of a published chart are no secret.
  const defaults = source.chart ? [] : [chart.defaults()];
  const texts = files.values.map((name) => textOf(given.files.get(name)));
  return {
    objects: objects.map((each) => ({ ...each, file: fileOf(each.template) })),
    gaps,
    chart: chart.metadata,
    readsApiVersions: chart.contents().readsApiVersions !== 'none',
    askedApiVersions: chart.contents().askedApiVersions,
    randomCalls: [
      ...chart.contents().randomCalls,
      ...[...values.files.values()].flatMap((content) => randomCallsIn(textOf(content))),
    ],
    values: [...[...defaults, ...texts].map(suspectValuesIn), ...parameters],
  };
}

/** Helm 3 and 4 differ in a few results, such as defaults that are null. */
export async function helmVersion({ tools, argoCd: { helmMajor }, note }: Job): Promise<string> {
  const version = await tools.version('helm');
  const major = /v(\d+)\./.exec(version)?.[1];
  if (major !== undefined && Number(major) !== helmMajor) {
    note(
      `Helm ${major} is on the PATH, but the fleet's Argo CD has Helm ${helmMajor}. A few charts render differently.`,
    );
  }
  return version;
}
