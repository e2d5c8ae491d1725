import type { Finding } from '../manifest/finding';
import { describeRef } from '../manifest/identity';
import { describeOrigin } from '../manifest/resource';

/** A finding as four lines: the place, the field, the cause and the fix. */
export function formatFinding({ severity, rule, origin, object, field, message, fix }: Finding): string {
  const subject = object ? ` (${describeRef(object)})` : '';
  return [
    `${severity} [${rule}] at ${describeOrigin(origin)}${subject}`,
    ...(field ? [`  field: ${field}`] : []),
    `  ${message}`,
    `  fix: ${fix}`,
  ].join('\n');
}

export function formatFindings(findings: readonly Finding[]): string {
  return findings.map(formatFinding).join('\n\n');
}
