import { posix } from 'node:path';
import { groupBy, unique } from '../../core/manifest/collections';
import type { JsonMap } from '../../core/manifest/json';
import { realPathOf, type Resource } from '../../core/manifest/resource';
import { type Checkouts, givenCheckoutOf } from '../sources/checkout';
import { foldersAbove } from '../sources/paths';
import { folderOf, manifestSourcesOf, specOf } from '../sources/source';
import { directoryReads, type SourceType, sourceTypeOf } from '../sources/source-type';
import { configuresArgoCd } from './configuration';
import type { Kustomize } from './kustomize';

/** Applications that sync the same manifests. Thousands may, so the pairs are never listed. */
interface Claim {
  readonly owners: Resource[];
  readonly children: readonly Resource[];
}

/** The objects that each rendered Application has in place of its files. */
export type RenderedChildren = ReadonlyMap<Resource, readonly Resource[]>;

/** Who syncs what: by a render, by a recorded folder's owner, and for plain YAML by each source's path in its checkout. */
export class Ownership {
  private readonly claimsOn = new Map<Resource, Claim[]>();
  private readonly claimsBy = new Map<Resource, Claim[]>();
  /** A diff asks once for each child, and indexes each list that is new to it. */
  private readonly merged = new Map<Resource, readonly Resource[]>();
  private readonly inFiles: Map<string, Resource[]>;
  private readonly filesBelow: Map<string, { file: string }[]>;

  constructor(
    resources: readonly Resource[],
    applications: readonly Resource[],
    private readonly fleet: { readonly checkouts: Checkouts; readonly kustomize: Kustomize },
    private readonly rendered: RenderedChildren = new Map(),
  ) {
    this.inFiles = groupBy(resources, realPathOf);
    const places = [...this.inFiles.keys()].flatMap((file) => foldersAbove(file).map((folder) => ({ folder, file })));
    this.filesBelow = groupBy(places, ({ folder }) => folder);
    for (const [owner, children] of rendered) this.join(this.claim(children), owner);
    this.claimRecorded(
      rendered.size > 0 ? resources.filter((resource) => !this.claimsOn.has(resource)) : resources,
      applications,
    );
    if (this.inFiles.size > 0) this.claimFiles(applications);
  }

  get isEmpty(): boolean {
    return this.claimsOn.size === 0;
  }

  ownerOf(resource: Resource): Resource | undefined {
    return this.claimsOn.get(resource)?.[0]?.owners[0];
  }

  ownersOf(resource: Resource): Resource[] {
    return unique(this.claimsOn.get(resource)?.flatMap(({ owners }) => owners) ?? []);
  }

  owns(application: Resource, resource: Resource): boolean {
    return this.claimsBy.get(application)?.some((claim) => this.claimsOn.get(resource)?.includes(claim)) ?? false;
  }

  childrenOf(application: Resource): readonly Resource[] {
    const claims = this.claimsBy.get(application) ?? [];
    if (claims.length < 2) return claims[0]?.children ?? [];
    const merged = this.merged.get(application) ?? unique(claims.flatMap(({ children }) => children));
    this.merged.set(application, merged);
    return merged;
  }

  private claimRecorded(resources: readonly Resource[], applications: readonly Resource[]): void {
    const owned = groupBy(resources, ({ folder: { owner } }) => owner && `${owner.namespace ?? ''}/${owner.name}`);
    if (owned.size === 0) return;
    for (const application of applications) {
      const children = owned.get(`${application.ref.namespace ?? ''}/${application.ref.name}`);
      if (children) this.join(this.claim(children), application);
    }
  }

  private claimFiles(applications: readonly Resource[]): void {
    const claims = new Map<string, Claim>();
    for (const application of applications) {
      for (const { value: source } of manifestSourcesOf(specOf(application))) {
        const checkout = givenCheckoutOf(source, this.fleet.checkouts);
        if (!checkout) continue;
        const [folder, type] = [posix.join(checkout.root, folderOf(source)), sourceTypeOf(source, checkout)];
        const isRendered = this.rendered.has(application);
        const key = JSON.stringify([folder, type, source.directory, isRendered]);
        const children = (): Resource[] =>
          this.filesOf(folder, type, source)
            .flatMap((file) => this.inFiles.get(file) ?? [])
            .filter((child) => !isRendered || configuresArgoCd(child));
        const claim = claims.get(key) ?? this.claim(children());
        claims.set(key, claim);
        this.join(claim, application);
      }
    }
  }

  private filesOf(folder: string, type: SourceType, source: JsonMap): string[] {
    const { kustomize } = this.fleet;
    if (type === 'kustomize' || (type === 'plugin' && kustomize.builds(folder))) return kustomize.filesOf(folder);
    const below = this.filesBelow.get(folder)?.map(({ file }) => file) ?? [];
    return type === 'directory' ? below.filter((file) => directoryReads(source, file.slice(folder.length + 1))) : below;
  }

  private claim(children: readonly Resource[]): Claim {
    const claim = { owners: [], children };
    for (const child of children) append(this.claimsOn, child, claim);
    return claim;
  }

  private join(claim: Claim, owner: Resource): void {
    claim.owners.push(owner);
    append(this.claimsBy, owner, claim);
  }
}

function append(claims: Map<Resource, Claim[]>, resource: Resource, claim: Claim): void {
  const known = claims.get(resource);
  if (known) known.push(claim);
  else claims.set(resource, [claim]);
}
