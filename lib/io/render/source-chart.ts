// The chart of a Helm source, as the subject for the trial of its values.
import { posix } from 'node:path';
import { listAt, mapAt } from '../../core/manifest/json';
import { kindAt } from '../../model/render/paths';
import { valueFilesOf } from '../../model/render/value-files';
import type { Checkout } from '../../model/sources/checkout';
import type { ChartOutline } from '../../model/values/chart';
import { inlineLayerOf, layerInText, parameterLayersOf } from '../../model/values/layers';
import { outlineIn } from './chart-contents';
import type { Chart } from './charts';
import { renderHelm } from './helm';
import type { Job } from './job';
import { textOf } from './stage';
import { layerInFile, type PlacedLayer, type Subject } from './value-trials';

const outlines = new WeakMap<Chart, ChartOutline>();

/** @param given The checkouts of the user's own repositories. */
export async function sourceChartOf(job: Job, given: readonly (Checkout | undefined)[]): Promise<Subject> {
  const chart = await job.charts.at(job.place, job.argoCd.helmRepositories);
  const outline = outlines.get(chart) ?? outlineIn(chart.stage);
  outlines.set(chart, outline);
  const helm = mapAt(job.source, 'helm');
  return {
    metadata: chart.metadata,
    outline,
    layers: await layersOf(job, outline, given),
    render(valuesObject, removed) {
      const parameters = listAt(helm, 'parameters').filter(
        (_, index) => !removed.some(({ field }) => field[2] === index),
      );
      return renderHelm({
        ...job,
        source: { ...job.source, helm: { ...helm, valueFiles: [], valuesObject, parameters } },
      });
    },
  };
}

async function layersOf(
  job: Job,
  outline: ChartOutline,
  given: readonly (Checkout | undefined)[],
): Promise<PlacedLayer[]> {
  const { source, place, lenders, argoCd, substitute, downloads } = job;
  const own = { ...place, path: posix.join(place.path, 'values.yaml') };
  const wraps =
    [...outline.subcharts.values()].some(({ chart }) => !chart.isLibrary) && kindAt(own.checkout, own.path) === 'file';
  const layers = wraps ? [{ ...layerInFile(own, ['path'], given), isOwnFile: true }] : new Array<PlacedLayer>();
  for (const file of valueFilesOf(source, { place, lenders, schemes: argoCd.valueFileSchemes, substitute })) {
    if ('url' in file)
      layers.push({ ...layerInText(textOf(await downloads.file(file.url)), file.field), isForeign: true });
    else if (!wraps || file.checkout !== own.checkout || file.path !== own.path)
      layers.push(layerInFile(file, file.field, given));
  }
  return [...layers, inlineLayerOf(source), ...parameterLayersOf(source)];
}
