// How a construct takes part in synthesis beyond its own objects. This folder knows nothing of Argo CD's constructs.
import type { IConstruct } from 'constructs';
import type { External, Fleet } from '../fleet/fleet';
import type { OutputFile } from '../io/transaction';
import type { Problem } from '../manifest/finding';
import type { Folder, Resource } from '../manifest/resource';

const PARTICIPANT = 'cdk8s-gitops.participant';

/** Offered before any object is rendered. */
export interface Plan {
  /** Writes a construct's objects to `folder`, instead of the folder that its scope is written to. */
  place(construct: IConstruct, folder: Folder): void;
  declare(external: External): void;
  report(problem: Problem): void;
}

/** Offered once every object is rendered, and before the rules run. */
export interface Draft {
  readonly fleet: Fleet;
  readonly constructs: readonly IConstruct[];
  constructOf(resource: Resource): IConstruct | undefined;
  fileOf(resource: Resource): string;
  /** Adds a file that is no manifest, such as a script. */
  addFile(file: OutputFile): void;
  report(problem: Problem): void;
}

export interface Participant {
  plan?(plan: Plan): void;
  finish?(draft: Draft): void;
}

export function participate(construct: IConstruct, participant: Participant): void {
  construct.node.addMetadata(PARTICIPANT, participant);
}

export function participantsOf(construct: IConstruct): Participant[] {
  return metadataOf(construct, PARTICIPANT);
}

export function metadataOf<T>(construct: IConstruct, type: string): T[] {
  const entries: readonly { type: string; data: T }[] = construct.node.metadata;
  return entries.filter((entry) => entry.type === type).map(({ data }) => data);
}
