// Argo CD never repeats a sync that timed out: retries end with it, and both automated sync and self-heal skip the
// sources that they last tried. So each child carries a sync of nothing, after which its own sources count as new.
import type { Construct } from 'constructs';
import type * as crd from '../../../../imports/argocd';
import { SYNC_WAVE } from '../../../core/manifest/argocd';
import { requireContext } from '../../synth/context';
import { Manifest } from '../../synth/manifest';
import type { AppOfApps, AppOfAppsProps } from '../app-of-apps';
import { folderSource } from '../chart-source';

const WAVE_AFTER_CHART = '10000';
const PHASE = '.status.operationState.phase';
const IS_NOT_STUCK = `.status.sync.status != "OutOfSync" or (${PHASE} != "Failed" and ${PHASE} != "Error")`;

/** Argo CD removes `operation` once it has run. To this root that is a difference only in a child that is stuck. */
export const RESUMES_CHILDREN = {
  // Only a server-side diff gives both sides the child's status.
  annotations: { 'argocd.argoproj.io/compare-options': 'ServerSideDiff=true' },
  ignoreDifferences: [
    { group: 'argoproj.io', kind: 'Application', jqPathExpressions: [`select(${IS_NOT_STUCK}) | .operation`] },
  ],
  syncPolicy: { syncOptions: ['RespectIgnoreDifferences=false'] },
} satisfies AppOfAppsProps;

/** A real sync in its place would rerun every hook, and would inherit fields from the status of the last one. */
export function syncOfNothing(scope: Construct, { application }: AppOfApps): crd.Operation {
  const context = requireContext(scope, 'Add-ons are written to a folder for each cluster');
  // The root itself reports a repository that is missing.
  const folder = folderSource(context, application.folder, [], () => undefined);
  return {
    info: [{ name: 'Reason', value: 'Lets automated sync try again' }],
    sync: { sources: [{ ...folder, directory: { exclude: '*' } }], resources: [{ kind: 'None', name: 'none' }] },
  };
}

/**
 * A sync that times out while it waits to run a post-install hook has applied everything, so nothing would start it
 * again. This object comes last, once all else is healthy, and keeps the Application OutOfSync until then.
 */
export function addLastWave(scope: Construct, addOn: string, version: string): void {
  new Manifest(scope, 'LastWave', {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `${addOn}-last-wave`, annotations: { [SYNC_WAVE]: WAVE_AFTER_CHART } },
    data: { version },
  });
}
