import type { IConstruct } from 'constructs';
import * as v from 'valibot';
import { CONSTRUCT_WARNINGS } from '../checks/construct-warnings';
import { RULES } from '../checks/rules';
import type { Suppression } from '../manifest/resource';
import { didYouMean } from '../manifest/suggest';
import { metadataOf } from './participant';
import { checkProps, fields } from './props';

const SUPPRESSION = 'cdk8s-gitops.suppression';
const RULE_IDS = [...RULES.map(({ id }) => id), ...Object.keys(CONSTRUCT_WARNINGS)];

const PROPS = fields({
  rule: v.picklist(RULE_IDS, ({ input }) =>
    didYouMean(String(input), RULE_IDS, 'Give the id of a rule in docs/rules.md.'),
  ),
  reason: v.pipe(v.string('Give a string.'), v.regex(/\S/, 'Say why the finding does not apply.')),
});

/** Silences one rule for a construct and everything in it. */
export function suppress(scope: IConstruct, suppression: Suppression): void {
  if (!checkProps(scope, PROPS, suppression)) return;
  scope.node.addMetadata(SUPPRESSION, { rule: suppression.rule, reason: suppression.reason });
}

export function suppressionsOf(construct: IConstruct): Suppression[] {
  return metadataOf(construct, SUPPRESSION);
}
