import type { Fleet } from '../fleet/fleet';
import { type Finding, findingOf } from '../manifest/finding';
import type { Rule } from './rule';
import { RULES } from './rules';

/** Runs each rule over the fleet, and returns the findings that are not suppressed. */
export function runRules(fleet: Fleet, rules: readonly Rule[] = RULES): Finding[] {
  const findings: Finding[] = [];
  for (const rule of rules) {
    try {
      rule.check(fleet, ({ ref, origin, suppressions }, problem) => {
        if (suppressions.some((suppression) => suppression.rule === rule.id)) return;
        findings.push(findingOf(problem, { rule: rule.id, severity: rule.severity, object: ref, origin }));
      });
    } catch (error) {
      findings.push(crashOf(rule, error));
    }
  }
  return findings;
}

/** A rule that did not finish has proved nothing, so the fleet must not pass. */
function crashOf(rule: Rule, error: unknown): Finding {
  return findingOf(
    { path: [], message: `The rule failed: ${String(error)}`, fix: 'Report this as a bug in the rule.' },
    { rule: rule.id, severity: 'error', origin: { construct: '' } },
  );
}
