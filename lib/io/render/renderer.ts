import { posix, relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Problem } from '../../core/manifest/finding';
import { type Json, type JsonMap, textAt } from '../../core/manifest/json';
import { type Resource, resourceOf } from '../../core/manifest/resource';
import { placeholderIn } from '../../core/secrets/placeholder';
import type { Fleet } from '../../model/fleet/fleet';
import type { RenderedSource, Rendering } from '../../model/fleet/rendering';
import { DEFAULT_KUBE_VERSION } from '../../model/kubernetes/api-versions';
import { requireTextAnnotations } from '../../model/render/objects';
import { toolFor, withOverrides } from '../../model/render/overrides';
import { realPathIn } from '../../model/render/paths';
import { substituteFor } from '../../model/render/variables';
import { givenCheckoutOf } from '../../model/sources/checkout';
import { failure, RenderFailure, Unresolved } from '../../model/sources/errors';
import { sourcesOf } from '../../model/sources/source';
import { Remotes } from '../remote';
import { ArgoCdInstance } from './argocd-instance';
import { Charts } from './charts';
import { digestOfInputs } from './digest';
import { renderDirectory, renderPlugin } from './directory';
import { Downloads, NO_COMMIT } from './downloads';
import type { Facts } from './facts';
import { renderHelm } from './helm';
import type { Job } from './job';
import { renderKustomize } from './kustomize';
import { isArtifact, lendersOf, locate } from './locate';
import { Results } from './results';
import { valuesInCheckouts } from './secret-values';
import { digestOf } from './stage';
import { Tools } from './tools';

export interface RendererOptions {
  readonly env: NodeJS.ProcessEnv;
  /** Touches no network. */
  readonly offline?: boolean;
  /** The version of each cluster that is no `Rke2Cluster`. */
  readonly kubeVersion?: string;
  /**
   * How many results stay in memory. The others are read again from the cache.
   * @default all, so that equal renders share their objects
   */
  readonly remembered?: number;
  readonly liveCapabilities?: Facts['liveCapabilities'];
  /** The limit for each run of a tool. */
  readonly timeoutSeconds?: number;
}

export interface Variation {
  /** In place of the Application's own. */
  readonly spec?: JsonMap;
  /** Runs the tools a second time, and not before that time of the clock. The result has its own place in the cache. */
  readonly again?: { readonly notBefore: number };
  /** Is given the job of each source, which a caller may vary and run again. */
  readonly onJob?: (job: Job, index: number) => void;
  /** What the cluster is taken to serve as well. */
  readonly apiVersions?: readonly string[];
}

const RENDERERS = { directory: renderDirectory, helm: renderHelm, kustomize: renderKustomize, plugin: renderPlugin };

/** Renders Applications as Argo CD's repo server does. Make one for a whole run, so that equal renders run once. */
export class Renderer {
  /** What was assumed, each once. */
  readonly notes = new Set<string>();
  readonly downloads: Downloads;
  private readonly tools: Tools;
  private readonly charts: Charts;
  private readonly results: Results;
  private readonly instances = new WeakMap<Fleet, ArgoCdInstance>();

  constructor(private readonly options: RendererOptions) {
    const { env, offline = false, remembered = Infinity, timeoutSeconds } = options;
    this.downloads = new Downloads(new Remotes({ env, offline }), offline);
    this.tools = new Tools(env, timeoutSeconds);
    this.charts = new Charts(this.downloads, this.tools);
    this.results = new Results(env, remembered);
  }

  get kubeVersion(): string | undefined {
    return this.options.kubeVersion;
  }

  /** Adds what a fleet's manifests do not say. `renderFleet` does so for the fleet that it gives. */
  learn(fleet: Fleet, facts: Omit<Facts, 'kubeVersion'>): ArgoCdInstance {
    const { kubeVersion, liveCapabilities } = this.options;
    const argoCd = new ArgoCdInstance(fleet, { ...facts, kubeVersion, liveCapabilities });
    this.instances.set(fleet, argoCd);
    return argoCd;
  }

  /** The Kubernetes version that an Application's charts see, and the API versions that CRDs add on its cluster. */
  targetOf(application: Resource, fleet: Fleet): Job['target'] {
    return this.argoCdOf(fleet).targetOf(application, application.object.spec);
  }

  /** Equal for two Applications of one run that render alike. It runs no tool, and touches no network. */
  digestOf(application: Resource, fleet: Fleet): string {
    return digestOfInputs(application, this.argoCdOf(fleet));
  }

  /** It rejects only if a file of the checkout cannot be read. */
  async render(application: Resource, fleet: Fleet, variation: Variation = {}): Promise<Rendering> {
    const spec = variation.spec ?? application.object.spec;
    const given = sourcesOf({ value: spec, path: ['spec'] });
    const failed = (error: Problem): Rendering => ({
      application,
      objects: [],
      complete: false,
      error,
      unresolved: [],
      sources: [],
      values: valuesInCheckouts(application, fleet.checkouts),
    });
    if (given.length === 0) return failed({ path: ['spec'], message: 'It has no source.', fix: 'Add spec.source.' });

    const objects: Resource[][] = [];
    const sources: RenderedSource[] = [];
    const unresolved: Rendering['unresolved'][number][] = [];
    const siblings = given.map(({ value }) => value);
    for (const [index, { value, path }] of given.entries()) {
      if (given.length > 1 && value.ref && !value.path && !value.chart && !isArtifact(value)) continue;
      try {
        const rendered = await this.renderSource({ application, spec, siblings, index }, fleet, variation);
        objects.push(rendered.objects);
        sources.push(rendered.source);
        unresolved.push(...rendered.gaps.map((reason) => ({ path, reason })));
      } catch (error) {
        if (!(error instanceof Unresolved || error instanceof RenderFailure)) throw error;
        const field = [...path, ...error.field];
        if (error instanceof Unresolved) unresolved.push({ path: field, reason: error.message });
        else if (mayBeCausedByPlaceholder(value, error)) {
          unresolved.push({
            path: field,
            reason: `The chart refuses values that Vault fills in later: ${error.message}`,
          });
        } else {
          const message = error.message.replace(/[^.?!]$/, '$&.');
          return failed({ path: field, message, fix: error.fix ?? 'Mend the source, or what it is given.' });
        }
      }
    }
    const complete = unresolved.length === 0;
    const values = complete ? undefined : valuesInCheckouts(application, fleet.checkouts);
    return { application, objects: objects.flat(), complete, unresolved, sources, values };
  }

  private async renderSource(
    { application, spec, siblings, index }: { application: Resource; spec?: Json; siblings: JsonMap[]; index: number },
    fleet: Fleet,
    { again, onJob, apiVersions }: Variation,
  ): Promise<{ objects: Resource[]; source: RenderedSource; gaps: readonly string[] }> {
    const { tools, downloads, charts, results } = this;
    const [given = {}, argoCd] = [siblings[index], this.argoCdOf(fleet)];
    if (!given.path && !given.chart && !(isArtifact(given) && siblings.length > 1)) {
      throw failure([], 'either source.path or source.chart is required', 'Add one. The top of a repository is ".".');
    }
    const [known, cluster] = [argoCd.targetOf(application, spec), argoCd.clusterOf(application, spec)];
    const target = apiVersions ? { ...known, customApiVersions: [...known.customApiVersions, ...apiVersions] } : known;
    const recorded = argoCd.recordedFolderOf(given);
    const located = recorded
      ? { place: recorded, revision: () => NO_COMMIT }
      : await locate(given, fleet.checkouts, downloads);
    const { place } = located;
    const lenders = await lendersOf(given, located, siblings, fleet.checkouts, downloads);
    const source = withOverrides(given, place, target.instanceName);
    const tool = toolFor(source, place, argoCd.discoverRules);
    const type = (tool === 'helm' || tool === 'kustomize') && !argoCd.enables(tool) ? 'directory' : tool;
    const job: Job = {
      ...{ source, place, target, lenders, argoCd, tools, downloads, charts },
      substitute: substituteFor(source, target, located.revision),
      cached: (inputs, produce) =>
        again
          ? results.cached(digestOf([inputs, 'again']), () =>
              sleep(Math.max(again.notBefore - Date.now(), 0)).then(produce),
            )
          : results.cached(digestOf(inputs), produce),
      remembered: (inputs, produce) => results.remembered(digestOf(inputs), produce),
      objectsIn: results.objectsIn,
      note: (text) => this.notes.add(text),
    };
    const { objects, gaps = [], chart, ...traits } = await RENDERERS[type](job);
    if (!argoCd.tracksByLabel) objects.forEach(requireTextAnnotations);
    onJob?.(job, index);
    if (chart && !argoCd.versionOf(cluster).isKnown && !textAt(source, 'helm', 'kubeVersion')) {
      this.notes.add(
        `Charts see Kubernetes ${DEFAULT_KUBE_VERSION} where the input names no version. Give --kube-version.`,
      );
    }

    const isGiven = recorded !== undefined || givenCheckoutOf(given, fleet.checkouts) === place.checkout;
    const realPathOf = (path: string | undefined): string | undefined =>
      isGiven && path !== undefined ? posix.join(place.checkout.root, realPathIn(place.checkout, path)) : undefined;
    const folder = {
      path: `${cluster}/${target.name}`,
      cluster,
      owner: application.ref,
      namespace: target.namespace || undefined,
    };
    return {
      objects: objects.map(({ object, file, line = 1, lineOf, template, rounded }) => {
        const path = realPathOf(file);
        return resourceOf(object, {
          origin: path === undefined ? application.origin : { file: nameOf(path), line },
          lineOf: path === undefined ? undefined : lineOf,
          provenance: { type: 'render', application: application.ref, source: index, path, chart, template },
          folder,
          rounded,
          suppressions: application.suppressions,
        });
      }),
      source: { index, type, folder: realPathOf(place.path), chart, ...traits },
      gaps,
    };
  }

  private argoCdOf(fleet: Fleet): ArgoCdInstance {
    return this.instances.get(fleet) ?? this.learn(fleet, {});
  }
}

/** The parent's Vault plugin may put a number there, or text of the form that the chart asks for. */
function mayBeCausedByPlaceholder({ helm = null }: JsonMap, { field, message }: RenderFailure): boolean {
  return field.length === 0 && placeholderIn(JSON.stringify(helm)) !== undefined && /<path:|schema/.test(message);
}

/** From the current folder, if the file lies below it. */
export function nameOf(path: string): string {
  const name = relative('.', path);
  return name.startsWith(`..${sep}`) ? path : name;
}
