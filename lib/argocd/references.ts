import type { Construct } from 'constructs';
import type { External } from '../fleet/fleet';
import { isToken, type Token } from '../manifest/token';
import { participate } from '../synth/participant';

/** Tells references apart, for the compiler and across two copies of this package. */
export const REFERENCE = Symbol.for('cdk8s-gitops.reference');

/** A cluster that Argo CD knows. Where a string is expected, it is written as its name. */
export interface ICluster extends Token {
  readonly [REFERENCE]: 'cluster';
  readonly name: string;
  /** The API server's address, unless the cluster was declared by name alone. */
  readonly server?: string;
}

/** A project. It is written as its name. */
export interface IProject extends Token {
  readonly [REFERENCE]: 'project';
  readonly name: string;
}

/** A repository. It is written as its URL. */
export interface IRepository extends Token {
  readonly [REFERENCE]: 'repository';
  readonly name: string;
  readonly url: string;
}

export function isCluster(value: unknown): value is ICluster {
  return isToken(value) && REFERENCE in value && value[REFERENCE] === 'cluster';
}

export function declareExternal(scope: Construct, external: External): void {
  participate(scope, { plan: (plan) => plan.declare(external) });
}
