import type { Rule } from '../rule';
import { clusterConfigInvalid } from './cluster-config-invalid';
import { clusterCredentialsPruned } from './cluster-credentials-pruned';
import { clusterDuplicate } from './cluster-duplicate';
import { clusterLoopback } from './cluster-loopback';
import { clusterUndefined } from './cluster-undefined';
import { credentialPlaintext } from './credential-plaintext';
import { destinationInvalid } from './destination-invalid';
import { FURTHER_RULES } from './further';
import { ignoredDifferenceSynced } from './ignored-difference-synced';
import { metadataInvalid } from './metadata-invalid';
import { nameTooLong } from './name-too-long';
import { namespaceMissing } from './namespace-missing';
import { objectDuplicate } from './object-duplicate';
import { ociChartIgnored } from './oci-chart-ignored';
import { parameterStray } from './parameter-stray';
import { projectDestinationDenied } from './project-destination-denied';
import { projectNamespaceDenied } from './project-namespace-denied';
import { projectPrunedEarly } from './project-pruned-early';
import { projectUndefined } from './project-undefined';
import { removalGuardPartial } from './removal-guard-partial';
import { retryDurationInvalid } from './retry-duration-invalid';
import { rolloutLabelMissing } from './rollout-label-missing';
import { rootCanStall } from './root-can-stall';
import { rootManagesItself } from './root-manages-itself';
import { schemaViolation } from './schema-violation';
import { secretAsText } from './secret-as-text';
import { secretEscaped } from './secret-escaped';
import { secretInTemplate } from './secret-in-template';
import { secretTypeMissing } from './secret-type-missing';
import { secretUnresolved } from './secret-unresolved';
import { setGuardPartial } from './set-guard-partial';
import { setRefused } from './set-refused';
import { sourceMissing } from './source-missing';
import { sourceToolsConflict } from './source-tools-conflict';
import { suppressionInvalid } from './suppression-invalid';
import { syncAnnotationInvalid } from './sync-annotation-invalid';
import { syncOptionUnknown } from './sync-option-unknown';
import { templateDialect } from './template-dialect';
import { templateParameterMissing } from './template-parameter-missing';
import { templatePatchErases } from './template-patch-erases';
import { templatePrintsMap } from './template-prints-map';
import { templateValueChanged } from './template-value-changed';
import { urlCredentials } from './url-credentials';
import { valuesIgnored } from './values-ignored';
import { valuesRefPath } from './values-ref-path';
import { valuesRefUndefined } from './values-ref-undefined';
import { wavesWithoutHealth } from './waves-without-health';

export const RULES: readonly Rule[] = [
  schemaViolation,
  metadataInvalid,
  clusterConfigInvalid,
  clusterCredentialsPruned,
  clusterDuplicate,
  clusterLoopback,
  clusterUndefined,
  credentialPlaintext,
  destinationInvalid,
  ignoredDifferenceSynced,
  nameTooLong,
  namespaceMissing,
  objectDuplicate,
  ociChartIgnored,
  parameterStray,
  projectDestinationDenied,
  projectNamespaceDenied,
  projectPrunedEarly,
  projectUndefined,
  removalGuardPartial,
  retryDurationInvalid,
  rolloutLabelMissing,
  rootCanStall,
  rootManagesItself,
  secretAsText,
  secretEscaped,
  secretInTemplate,
  secretTypeMissing,
  secretUnresolved,
  setGuardPartial,
  setRefused,
  sourceMissing,
  sourceToolsConflict,
  suppressionInvalid,
  syncAnnotationInvalid,
  syncOptionUnknown,
  templateDialect,
  templateParameterMissing,
  templatePatchErases,
  templatePrintsMap,
  templateValueChanged,
  urlCredentials,
  valuesIgnored,
  valuesRefPath,
  valuesRefUndefined,
  wavesWithoutHealth,
  ...FURTHER_RULES,
];
