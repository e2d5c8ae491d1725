// After its first step, a sync reads its sources from the Application's status. The controller writes that with a merge
// patch, which drops each null of a `valuesObject`. So the values that we write carry their nulls in another form.
import { isList, isPlainObject, type JsonMap, listAt, mapAt, type Path } from '../../core/manifest/json';
import { placeholdersOf } from '../../core/secrets/placeholder';
import { writeYaml } from '../../core/yaml/writer';
import { without } from '../../model/values/layers';
import { nullsIn } from '../../model/values/nulls';
import type { Plain } from '../synth/manifest';

/** The `helm` options that `HelmChart.source()` made. Any others are the user's, and are written unchanged. */
export const CHART_OPTIONS = new WeakSet<object>();

/** Applies `keep` to the `helm` of each source that a `HelmChart` made. */
export function keepChartNulls(spec: unknown, path: Path, plain: Plain, keep = keepNulls): unknown {
  if (!isPlainObject(spec)) return spec;
  const kept = (source: unknown, ...at: Path): unknown =>
    isOfHelmChart(source) ? { ...source, helm: keep(mapAt(plain(source.helm, [...path, ...at, 'helm']))) } : source;
  const { source, sources } = spec;
  const resolved = isOfHelmChart(source) ? { ...spec, source: kept(source, 'source') } : spec;
  return isList(sources)
    ? { ...resolved, sources: sources.map((each, index) => kept(each, 'sources', index)) }
    : resolved;
}

function isOfHelmChart(source: unknown): source is { helm: object } {
  return isPlainObject(source) && isPlainObject(source.helm) && CHART_OPTIONS.has(source.helm);
}

/** Writes values that hold a null as text, unless Helm would then parse a secret. */
export function keepNulls(helm: JsonMap): JsonMap {
  const { valuesObject, ...options } = helm;
  const values = mapAt(valuesObject);
  if (nullsIn(values).length === 0) return helm;
  return placeholdersOf(values).length > 0 ? nullsAsParameters(helm) : { ...options, values: writeYaml(values) };
}

/** For values that must stay an object, because something is filled into them later. */
export function nullsAsParameters(helm: JsonMap): JsonMap {
  const values = mapAt(helm, 'valuesObject');
  const nulls = nullsIn(values);
  if (nulls.length === 0) return helm;
  const removals = nulls.map((keys) => ({
    name: keys.map((key) => key.replace(/[\\.,=[]/g, '\\$&')).join('.'),
    value: 'null',
  }));
  // Of two parameters with one name, Argo CD takes the later.
  return {
    ...helm,
    valuesObject: nulls.reduce(without, values),
    parameters: [...removals, ...listAt(helm, 'parameters')],
  };
}
