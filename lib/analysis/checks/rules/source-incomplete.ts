import type { Problem } from '../../../core/manifest/finding';
import { textAt, valueAt } from '../../../core/manifest/json';
import { quote } from '../../../core/manifest/suggest';
import { type Source, sourcesOf } from '../../../model/sources/source';
import type { Rule } from '../rule';

const HYDRATOR_FIELDS = [
  ['drySource', 'repoURL'],
  ['syncSource', 'targetBranch'],
  ['hydrateTo', 'targetBranch'],
];

export const sourceIncomplete: Rule = {
  id: 'source-incomplete',
  severity: 'error',
  summary: 'A source has neither a path nor a chart, a chart has no version, or a URL or branch is empty.',
  check(fleet, report) {
    for (const spec of fleet.specs) {
      if (!valueAt(spec.value, 'sourceHydrator')) {
        for (const problem of sourcesOf(spec).map(problemOf)) if (problem) report(spec.resource, problem);
        continue;
      }
      for (const field of HYDRATOR_FIELDS.filter((at) => textAt(spec.value, 'sourceHydrator', ...at) === '')) {
        const path = [...spec.path, 'sourceHydrator', ...field];
        report(spec.resource, { path, message: `The hydrator's ${field.join('.')} is empty.`, fix: 'Set it.' });
      }
    }
  },
};

function problemOf({ value: source, path }: Source): Problem | undefined {
  if (source.repoURL === '') return { path: [...path, 'repoURL'], message: 'The repoURL is empty.', fix: 'Set it.' };
  if (source.path && !source.chart) return undefined;
  const lacks = (key: string): boolean => (source[key] ?? '') === '';
  const isListed = path.at(-2) === 'sources';
  if (lacks('path') && lacks('chart') && (!isListed || lacks('ref'))) {
    return {
      path: [...path, 'path'],
      message: `The source has ${isListed ? 'no path, chart or ref' : 'neither a path nor a chart'}, so Argo CD refuses it.`,
      fix: 'Give a chart, or a path: "." is the top of a repository or of an OCI artifact.',
    };
  }
  if (lacks('chart') || !lacks('targetRevision')) return undefined;
  return {
    path: [...path, 'targetRevision'],
    message: `The chart ${quote(textAt(source, 'chart') ?? '')} has no targetRevision, so Argo CD refuses it.`,
    fix: "Give the chart's version, or a range of versions.",
  };
}
