import { rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Dependency, dependenciesToBuild, isAlias, isArchiveOf, metadataOf } from '../../model/render/chart';
import { filesBelow, joinInside, kindAt, type Place, realPathIn } from '../../model/render/paths';
import { RenderFailure, Unresolved } from '../../model/sources/errors';
import { highestMatch } from '../../model/sources/versions';
import { lastingScratch } from '../files/scratch';
import { type ChartContents, contentsOf } from './chart-contents';
import type { Downloads } from './downloads';
import { Stage, textOf } from './stage';
import type { Tools } from './tools';

/** A chart with its dependencies, ready for Helm. */
export interface Chart {
  readonly stage: Stage;
  readonly digest: string;
  readonly metadata: { readonly name: string; readonly version: string };
  readonly contents: () => ChartContents;
  /** The text of its values.yaml. */
  readonly defaults: () => string;
  /** A copy on disk, which all its renders share. */
  readonly folder: () => Promise<string>;
}

/** The charts of a run. Each is read, and has its dependencies built, once. */
export class Charts {
  private readonly known = new Map<string, Promise<Chart>>();

  constructor(
    private readonly downloads: Downloads,
    private readonly tools: Tools,
  ) {}

  /** @param repositories The URL of each Helm repository that Argo CD has a Secret for, by its name. */
  at(place: Place, repositories: ReadonlyMap<string, string>): Promise<Chart> {
    const key = JSON.stringify([place.checkout.root, place.path, [...repositories]]);
    const chart = this.known.get(key) ?? this.build(place, repositories);
    this.known.set(key, chart);
    return chart;
  }

  private async build(place: Place, repositories: ReadonlyMap<string, string>): Promise<Chart> {
    const stage = stageOf(place);
    // Helm fails on a link to nothing, unless its folder is ignored.
    for (const name of brokenLinksIn(place)) stage.addLink(name, `${name}.missing`);
    const files = [...stage.files.keys()];
    const dependencies = dependenciesToBuild(place, files);
    const fetched = await Promise.all(dependencies.map((each) => this.fetch(each, place, repositories)));
    for (const file of files) if (dependencies.some(({ name }) => isArchiveOf(name, file))) stage.files.delete(file);
    // Several aliases may name one chart.
    const distinct = new Map(fetched.map((each) => [`${each.checkout.root}/${each.path}`, each]));
    const folders = [...distinct.values()].map((each, index) => {
      stage.addAll(`charts/dependency-${index}`, stageOf(each));
      return `charts/dependency-${index}`;
    });
    return {
      stage,
      metadata: metadataOf(place),
      digest: stage.digest(),
      contents: once(() => contentsOf(stage)),
      defaults: once(() => textOf(stage.files.get('values.yaml'))),
      folder: once(() => this.write(stage, folders)),
    };
  }

  /** As an archive, a dependency follows its own `.helmignore`, and not that of the chart around it. */
  private async write(stage: Stage, dependencies: readonly string[]): Promise<string> {
    const root = stage.write();
    const ignores = [...stage.files.keys()].some((file) => file.endsWith('.helmignore'));
    for (const folder of ignores ? dependencies.map((each) => join(root, each)) : []) {
      try {
        await this.tools.run('helm', ['package', folder, `--destination=${join(root, 'charts')}`], lastingScratch());
        rmSync(folder, { recursive: true });
      } catch (error) {
        // `helm package` asks for the dependency's own dependencies, which `helm dependency build` does not.
        if (!(error instanceof RenderFailure)) throw error;
      }
    }
    return root;
  }

  private async fetch(
    { name, version, repository }: Dependency,
    { checkout, path: folder }: Place,
    repositories: ReadonlyMap<string, string>,
  ): Promise<Place> {
    if (repository.startsWith('file://')) {
      const path = joinInside(folder, repository.slice('file://'.length));
      if (path === undefined) {
        throw new Unresolved(`The dependency ${name} lies outside the repository. Move it inside, or publish it.`);
      }
      if (kindAt(checkout, posix.join(path, 'Chart.yaml')) !== 'file') {
        throw new RenderFailure(`The dependency ${name} is not found: ${path} holds no chart.`);
      }
      const found = metadataOf({ checkout, path }).version;
      if (found === version || highestMatch(version, [found])) return { checkout, path };
      throw new RenderFailure(
        `can't get a valid version for dependency ${name}: ${path} has ${found}, and not "${version}"`,
      );
    }
    const url = isAlias(repository) ? repositories.get(repository.replace(/^(@|alias:)/, '')) : repository;
    if (url === undefined) {
      throw new Unresolved(`The input has no Secret for the Helm repository ${repository}. Add it, or give its URL.`);
    }
    const chart = await this.downloads.chart(url.replace(/^oci:\/\//, ''), name, version || '*');
    return { checkout: chart.checkout, path: '.' };
  }
}

function brokenLinksIn({ checkout, path }: Place): string[] {
  const folder = realPathIn(checkout, path);
  return checkout
    .contentsOf(folder)
    .filter((entry) => checkout.faultOf(entry) === 'broken' && checkout.targetOf(entry) === undefined)
    .map((entry) => posix.relative(folder, entry));
}

export function stageOf({ checkout, path: folder }: Place): Stage {
  const stage = new Stage();
  for (const [name, path] of filesBelow(checkout, folder)) stage.add(name, { checkout, path });
  return stage;
}

function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => (made ??= { value: make() }).value;
}
