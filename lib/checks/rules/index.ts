import type { Rule } from '../rule';
import { clusterDuplicate } from './cluster-duplicate';
import { clusterUndefined } from './cluster-undefined';
import { destinationInvalid } from './destination-invalid';
import { FURTHER_RULES } from './further';
import { metadataInvalid } from './metadata-invalid';
import { objectDuplicate } from './object-duplicate';
import { parameterStray } from './parameter-stray';
import { projectUndefined } from './project-undefined';
import { rolloutLabelMissing } from './rollout-label-missing';
import { rootManagesItself } from './root-manages-itself';
import { schemaViolation } from './schema-violation';
import { secretAsText } from './secret-as-text';
import { secretInTemplate } from './secret-in-template';
import { secretUnresolved } from './secret-unresolved';
import { sourceMissing } from './source-missing';
import { syncAnnotationInvalid } from './sync-annotation-invalid';
import { syncOptionUnknown } from './sync-option-unknown';
import { urlCredentials } from './url-credentials';
import { valuesRefUndefined } from './values-ref-undefined';

export const RULES: readonly Rule[] = [
  schemaViolation,
  metadataInvalid,
  clusterDuplicate,
  clusterUndefined,
  destinationInvalid,
  objectDuplicate,
  parameterStray,
  projectUndefined,
  rolloutLabelMissing,
  rootManagesItself,
  secretAsText,
  secretInTemplate,
  secretUnresolved,
  sourceMissing,
  syncAnnotationInvalid,
  syncOptionUnknown,
  urlCredentials,
  valuesRefUndefined,
  ...FURTHER_RULES,
];
