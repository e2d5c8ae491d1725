import { groupBy } from '../../../core/manifest/collections';
import type { ObjectRef } from '../../../core/manifest/identity';
import { textAt } from '../../../core/manifest/json';
import type { Resource } from '../../../core/manifest/resource';
import { closest, quote } from '../../../core/manifest/suggest';
import { type Fleet } from '../../../model/fleet/fleet';
import { kubeVersionOf } from '../../../model/fleet/versions';
import { BUILT_IN_APIS, type BuiltInApi, isServed } from '../../../model/kubernetes/api-versions';
import { versionsOf } from '../../../model/kubernetes/crds';
import { definitionsIn, doubtAboutDefinitions } from '../definitions';
import { withDoubt } from '../doubt';
import { supportOf } from '../releases';
import type { Rule, RuleProblem } from '../rule';

const BY_KIND = groupBy(BUILT_IN_APIS, ({ kind }) => kind);
const BY_API_VERSION = groupBy(BUILT_IN_APIS, ({ apiVersion }) => apiVersion);
const path = ['apiVersion'];
const UNSTATED = "nothing states the cluster's version";

export const apiVersionUnserved: Rule = {
  id: 'api-version-unserved',
  severity: 'error',
  summary:
    "The cluster's Kubernetes, or the fleet's CRD, does not serve an object's kind in that apiVersion, or soon will not.",
  concernsAnyChart: true,
  check(fleet, report) {
    const definitionsOf = definitionsIn(fleet);
    for (const resource of fleet.declared) {
      const { ref } = resource;
      const crds = definitionsOf(resource);
      if (crds.length > 0) {
        const problem = customProblem(ref, crds);
        if (problem) report(resource, withDoubt(problem, doubtAboutDefinitions(fleet, crds)));
      } else if (BY_KIND.has(ref.kind) || BY_API_VERSION.has(ref.apiVersion)) {
        const problem = builtInProblem(fleet, resource);
        if (problem) report(resource, problem);
      }
    }
  },
};

function customProblem({ apiVersion, kind }: ObjectRef, crds: readonly Resource[]): RuleProblem | undefined {
  const [group = '', version] = apiVersion.split('/');
  const versions = crds.flatMap(({ object }) => versionsOf(object));
  const served = versions.flatMap((each) => (each.served === false ? [] : (textAt(each, 'name') ?? [])));
  if (served.length === 0 || served.some((name) => name === version)) return undefined;
  const message = `The fleet's CRD does not serve ${kind} in ${quote(apiVersion)}, so the sync fails.`;
  return { path, message, fix: `Move it to ${[...new Set(served)].map((name) => `${group}/${name}`).join(' or ')}.` };
}

function builtInProblem(fleet: Fleet, resource: Resource): RuleProblem | undefined {
  const { ref, folder } = resource;
  const { apiVersion, kind } = ref;
  const apis = BY_KIND.get(kind) ?? [];
  const api = apis.find((each) => each.apiVersion === apiVersion);
  if (!api) return strayProblem(ref, apis);
  const { minor, isKnown } = kubeVersionOf(fleet.versions, folder.cluster);
  if (minor < api.since) {
    const message = `Kubernetes serves ${kind} in ${apiVersion} only from 1.${api.since} on`;
    const fix = 'Upgrade the cluster first.';
    return isKnown
      ? { path, message: `${message}, and the cluster runs 1.${minor}.`, fix }
      : withDoubt({ path, message: `${message}.`, fix }, UNSTATED);
  }
  if (api.until === Infinity) return undefined;
  const successor = apis.findLast(({ until }) => until === Infinity);
  const fix = successor ? `Move it to ${successor.apiVersion}.` : 'Remove it: the kind has no successor.';
  const removal = `Kubernetes 1.${api.until} removed ${kind} from ${apiVersion}`;
  if (isKnown) {
    const severity = isServed(api, minor) ? 'warning' : 'error';
    return { path, message: `${removal}, and the cluster runs 1.${minor}.`, fix, severity };
  }
  const { argoCd, oldest } = supportOf(fleet);
  if (api.until > oldest) return withDoubt({ path, message: `${removal}.`, fix }, UNSTATED);
  return { path, message: `${removal}, and Argo CD ${argoCd} supports no version that still serves it.`, fix };
}

/** A kind under the stable version of the wrong group, or a misspelt one. An alpha or beta API may be switched on. */
function strayProblem({ apiVersion, kind }: ObjectRef, apis: readonly BuiltInApi[]): RuleProblem | undefined {
  const neighbours = BY_API_VERSION.get(apiVersion) ?? [];
  if (neighbours.length === 0 || !/v\d+$/.test(apiVersion) || kind.endsWith('List')) return undefined;
  const message = `Kubernetes has no kind ${quote(kind)} in ${apiVersion}.`;
  const home = apis.findLast(({ until }) => until === Infinity);
  if (home) return { path, message, fix: `Write ${home.apiVersion}.` };
  const meant = closest(
    kind,
    neighbours.map((each) => each.kind),
  );
  if (meant === undefined || Math.abs(meant.length - kind.trim().length) > 1) return undefined;
  return { path: ['kind'], message, fix: `Did you mean ${quote(meant)}?` };
}
