import { type Finding, findingOf } from '../../core/manifest/finding';
import { InputError } from '../../core/manifest/input-error';
import { textAt } from '../../core/manifest/json';
import { isSynthesized, type Resource } from '../../core/manifest/resource';
import type { Fleet } from '../../model/fleet/fleet';
import { declarationOf, isGenerated, pathInSet } from '../../model/fleet/generated';
import { isTestHook } from '../../model/fleet/sync';
import { doubtAbout, looksBlank, withDoubt } from './doubt';
import { findingsOf, isError, type Reported } from './findings';
import { isForeign, isToolMade } from './rendered';
import type { Rule, RuleProblem } from './rule';
import { RULES } from './rules';
import { isSuppressed } from './suppressions';

/** Why an error on a resource may not matter, beyond what the fleet shows. */
export type Doubts = (resource: Resource, rule: Rule) => string | undefined;

/**
 * Runs each rule over the fleet, and returns the findings that are not suppressed.
 * @throws InputError if the sets pass a limit, or a checkout cannot be read.
 */
export function runRules(fleet: Fleet, rules: readonly Rule[] = RULES, doubts?: Doubts): Finding[] {
  return rules.flatMap((rule) => {
    const problems: Reported[] = [];
    try {
      rule.check(fleet, (resource, problem) => {
        const reported = classify(fleet, rule, resource, problem);
        if (reported) problems.push(withDoubt(reported, isError(reported) && doubts?.(resource, rule)));
      });
      return findingsOf(fleet, rule, problems).map((finding) => masked(finding, fleet));
    } catch (error) {
      if (error instanceof InputError) throw error;
      return [...findingsOf(fleet, rule, problems), crashOf(rule, error)].map((finding) => masked(finding, fleet));
    }
  });
}

/** What a rule is certain of, on each object apart and not yet masked. */
export function errorsOf(fleet: Fleet, rule: Rule): Reported[] {
  const errors: Reported[] = [];
  rule.check(fleet, (resource, problem) => {
    const reported = classify(fleet, rule, resource, problem);
    if (reported && isError(reported)) errors.push({ ...reported, path: problem.path });
  });
  return errors;
}

/** A finding may quote a value. */
export function masked(finding: Finding, { masker }: Fleet): Finding {
  return { ...finding, message: masker.message(finding.message), fix: masker.message(finding.fix) };
}

function classify(fleet: Fleet, rule: Rule, resource: Resource, problem: RuleProblem): Reported | undefined {
  const declaration = declarationOf(resource);
  // What a tool makes has no file to annotate, so its Application speaks for it.
  const renderer = isToolMade(declaration) || isForeign(fleet, declaration) ? fleet.ownerOf(declaration) : undefined;
  const bearers = [resource, declaration, ...(renderer ? [renderer, declarationOf(renderer)] : [])];
  if ([rule.id, ...(rule.formerIds ?? [])].some((id) => bearers.some((each) => isSuppressed(each, id))))
    return undefined;
  const text = rule.reads || problem.anyValue ? undefined : textAt(resource.object, ...problem.path);
  if (text !== undefined && fleet.isVariable(resource, text)) return undefined;

  const path = isGenerated(resource) ? pathInSet(resource, problem.path) : problem.path;
  const reported = { ...problem, path, resource, severity: problem.severity ?? rule.severity };
  if (rule.reads === 'text') return problem.origin || !isForeign(fleet, declaration) ? reported : undefined;
  if (fleet.fragmentOf(resource) === 'patch' || (resource.provenance.type === 'render' && isTestHook(resource)))
    return undefined;
  if (!isError(reported)) return rule.concernsAnyChart || !isForeign(fleet, declaration) ? reported : undefined;
  const isBlank = text !== undefined && !isSynthesized(resource) && !fleet.isFinal(resource) && looksBlank(text);
  return withDoubt(reported, doubtAbout(fleet, resource) ?? (isBlank && 'it looks like a blank to fill in'));
}

/** A rule that did not finish has proved nothing, so the fleet must not pass. */
function crashOf(rule: Rule, error: unknown): Finding {
  return findingOf(
    { path: [], message: `The rule failed: ${String(error)}`, fix: 'Report this as a bug in the rule.' },
    { rule: rule.id, severity: 'error', origin: { construct: '' } },
  );
}
