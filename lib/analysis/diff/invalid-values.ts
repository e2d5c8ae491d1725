// Values that the API server refuses in any object, new or old. The rules of `check` know them.
import { groupBy } from '../../core/manifest/collections';
import { pointerTo, valueAt } from '../../core/manifest/json';
import type { Resource } from '../../core/manifest/resource';
import type { Fleet } from '../../model/fleet/fleet';
import type { Reported } from '../checks/findings';
import { perFleet } from '../checks/per-fleet';
import { metadataInvalid } from '../checks/rules/metadata-invalid';
import { schemaViolation } from '../checks/rules/schema-violation';
import { errorsOf } from '../checks/run';
import type { Remark } from './change';
import type { ObjectMatches } from './object-matches';
import { describeFields } from './refusals';

const invalidValuesIn = perFleet((fleet: Fleet) =>
  groupBy(
    [schemaViolation, metadataInvalid].flatMap((rule) => errorsOf(fleet, rule)).filter(isOfValue),
    ({ resource }) => resource,
  ),
);

/** An unknown field may only be dropped, and the live object may have a missing one. */
function isOfValue({ resource, path, anyValue }: Reported): boolean {
  return !anyValue && (valueAt(resource.object, ...path) !== undefined || pointerTo(path) === '/metadata/name');
}

/** On those that the change brings in. An object that cannot be created harms nothing that runs. */
export function invalidValueRemarks(old: Resource | undefined, current: Resource, matches: ObjectMatches): Remark[] {
  const problems = invalidValuesIn(matches.after.fleet).get(current);
  if (!problems) return [];
  const earlier = (old && invalidValuesIn(matches.before.fleet).get(old)) ?? [];
  const known = new Set(earlier.map(({ path }) => pointerTo(path)));
  const added = problems.filter(({ path }) => !known.has(pointerTo(path)));
  const [first] = added;
  if (!first) return [];
  const text = `The API server will refuse ${describeFields(added)}, and the sync fails. ${first.message} ${first.fix}`;
  return [{ text, dangerous: old !== undefined }];
}
