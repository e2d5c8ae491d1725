import type { Fleet } from '../fleet/fleet';
import type { Problem, Severity } from '../manifest/finding';
import type { Resource } from '../manifest/resource';

export interface Rule {
  /** Stable, because users' suppressions name it. */
  readonly id: string;
  readonly severity: Severity;
  /** What the rule finds, in one sentence. */
  readonly summary: string;
  check(fleet: Fleet, report: (resource: Resource, problem: Problem) => void): void;
}
