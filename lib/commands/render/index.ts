import { setImmediate } from 'node:timers/promises';
import { expandReport } from '../../analysis/report/expansion';
import { counted } from '../../analysis/report/printable';
import { applicationReport, gapsOf, remarksOnRendering } from '../../analysis/report/rendering';
import { describeRef } from '../../core/manifest/identity';
import { InputError } from '../../core/manifest/input-error';
import type { Resource } from '../../core/manifest/resource';
import { didYouMean, quote } from '../../core/manifest/suggest';
import type { Input } from '../../io/input';
import type { SkippedFile } from '../../io/input/skipped';
import type { RenderedFleet, Renderer, RenderFleetOptions } from '../../io/render';
import { maskerOf } from '../../model/fleet/masker';
import type { Rendering } from '../../model/fleet/rendering';
import { sourcesOf, specOf } from '../../model/sources/source';
import { noteRemarks, warnOfMistyped } from '../shared/expanded';
import { colorsFor, EXIT, type Host, type Invocation } from '../shared/invocation';
import { readInput } from '../shared/read-input';
import { noteAssumptions, rendererFor, type RenderingFlags, renderInput } from '../shared/renderer';
import { FolderPrinter } from './folder-printer';
import { JsonPrinter, type Printer, YamlPrinter } from './printers';

export interface RenderFlags extends RenderingFlags {
  readonly repo?: readonly string[];
  readonly app?: readonly string[];
  readonly out?: string;
  readonly format: 'text' | 'yaml' | 'json';
  readonly showSecrets?: boolean;
}

const isError = ({ severity }: SkippedFile): boolean => severity === 'error';

/** The rest are read again from the cache when it is their turn to be printed. */
const RESULTS_IN_MEMORY = 32;

export async function runRender(paths: readonly string[], flags: RenderFlags, invocation: Invocation): Promise<void> {
  const { host, note } = invocation;
  const { app: names, out, format, showSecrets } = flags;
  // Templates and Jsonnet are no manifests, and are about to be rendered.
  const { input, checkouts } = readInput(paths, flags.repo, invocation, isError);
  const unread = input.skipped.filter(isError);
  const printers: Printer[] = [
    ...(out === undefined ? [] : [new FolderPrinter(out, names === undefined, showSecrets === true, invocation.warn)]),
    ...(format === 'json' ? [new JsonPrinter(host.stdout)] : out === undefined ? [new YamlPrinter(host.stdout)] : []),
  ];
  const renderer = rendererFor(flags, host, RESULTS_IN_MEMORY);
  const keeps = ({ groupKind }: Resource): boolean => groupKind === 'Secret';
  const { fleet, renderings: all } = await renderNamed(input, { renderer, checkouts, keeps }, names, host);
  const renderings = all.filter(({ application }) => names?.some((name) => isNamed(application, name)) ?? true);
  const masker = maskerOf([
    fleet,
    { resources: all.flatMap(({ objects }) => objects), expansions: [], renderings: all },
  ]);

  const { red, yellow } = colorsFor(host.stderr, host.env);
  const tally = { objects: 0, masked: false };
  for (const slim of renderings) {
    // Nothing else in this loop lets Node hear a Ctrl-C.
    await setImmediate();
    const rendering = await whole(slim, renderer, fleet);
    const report = applicationReport(rendering, masker, showSecrets);
    if (rendering.objects.some(({ rounded }) => rounded)) {
      invocation.warn(`${describeRef(report)}: A whole number past 2^53 is shown rounded. Argo CD keeps its digits.`);
    }
    for (const printer of printers) await printer.add(report);
    tally.objects += report.objects.length;
    tally.masked ||= report.masked === true;
    for (const { label, text } of format === 'json' ? [] : remarksOnRendering(slim, masker)) {
      note(`${(label === 'error' ? red : yellow)(`${label}:`)} ${text}`);
    }
  }
  const expansions = names ? [] : fleet.expansions;
  const sets = expandReport(
    expansions.map((each) => ({ ...each, applications: [] })),
    masker,
  );
  const refused = sets.sets.flatMap(({ apiVersion, kind, namespace, name, origin, error }) =>
    error === undefined ? [] : { object: { apiVersion, kind, namespace, name }, reason: error, field: '', origin },
  );
  const unresolved = [
    ...unread.map(({ file, line, reason, fix }) => ({ reason: `${reason} ${fix}`, field: '', origin: { file, line } })),
    ...sets.unresolved,
    ...refused,
    ...renderings.flatMap((each) => gapsOf(each, masker)),
  ];
  for (const printer of printers) await printer.end(unresolved);

  warnOfMistyped(fleet, invocation);
  if (!names) noteRemarks(fleet, invocation, { onlyNotes: format === 'json' });
  noteAssumptions(renderer, masker, invocation);
  if (tally.masked && (format !== 'json' || out !== undefined)) {
    invocation.warn('Secrets are shown as ***. Give --show-secrets to see them.');
  }
  if (format !== 'json') note(summaryOf(renderings, tally.objects));
  if (renderings.some(({ error }) => error) || refused.length > 0) invocation.exitCode = EXIT.found;
}

/** Renders only the named Applications, unless another may yield them, change them, or add an API that they ask for. */
async function renderNamed(
  input: Input,
  options: RenderFleetOptions,
  names: readonly string[] | undefined,
  host: Host,
): Promise<RenderedFleet> {
  if (!names) return renderInput(input, options, host);
  const isWanted = (application: Resource): boolean => names.some((name) => isNamed(application, name));
  const select = (application: Resource): boolean => isWanted(application) || mayInstallArgoCd(application);
  const missingIn = ({ renderings }: RenderedFleet): string | undefined =>
    names.find((name) => !renderings.some(({ application }) => isNamed(application, name)));
  const alone = await renderInput(input, { ...options, select }, host);
  const standsAlone = ({ application, sources, error }: Rendering): boolean =>
    !error && !alone.fleet.fragmentOf(application) && !sources.some(({ readsApiVersions }) => readsApiVersions);
  const wanted = alone.renderings.filter(({ application }) => isWanted(application));
  if (missingIn(alone) === undefined && wanted.every(standsAlone)) return alone;

  const all = await renderInput(input, options, host);
  const missing = missingIn(all);
  if (missing === undefined) return all;
  const doubt = all.renderings.some(({ complete }) => !complete) ? ', as far as it could be rendered' : '';
  const known = all.renderings.map(({ application }) => application.ref.name);
  const fix = didYouMean(missing, known, 'Leave out --app to see them all.');
  throw new InputError(`The input has no Application ${quote(missing)}${doubt}. ${fix}`);
}

/** Its settings and its plugins change how the others are rendered. */
function mayInstallArgoCd(application: Resource): boolean {
  const places = sourcesOf(specOf(application)).flatMap(({ value }) => [value.chart, value.path]);
  return /argo-?cd/i.test(JSON.stringify([application.ref.name, places]));
}

function isNamed({ ref }: Resource, name: string): boolean {
  return name === ref.name || name === `${ref.namespace ?? ''}/${ref.name}`;
}

async function whole(slim: Rendering, renderer: Renderer, fleet: RenderedFleet['fleet']): Promise<Rendering> {
  return slim.sources.length > 0 ? renderer.render(slim.application, fleet) : slim;
}

function summaryOf(renderings: readonly Rendering[], objects: number): string {
  if (renderings.length === 0) return 'The input holds no Application.';
  const outcomes = {
    failed: renderings.filter(({ error }) => error),
    unresolved: renderings.filter(({ error, complete }) => !error && !complete),
  };
  const tally = Object.entries(outcomes).flatMap(([word, { length }]) => (length > 0 ? `${length} ${word}` : []));
  return `${counted(renderings.length, 'Application')}${tally.length > 0 ? ` (${tally.join(', ')})` : ''}: ${counted(objects, 'object')}.`;
}
