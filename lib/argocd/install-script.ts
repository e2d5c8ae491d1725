import { UNFINISHED_MARKER } from '../io/transaction';
import { shellWord } from '../synth/shell';

export interface Installation {
  readonly release: string;
  readonly namespace: string;
  readonly chart: { readonly repository: string; readonly version: string };
  /** The chart's name for the Service of the API server and the web interface. */
  readonly service: string;
  /** These paths are relative to the output folder, which is the parent of the script's own. */
  readonly valuesFile: string;
  readonly manifests: readonly string[];
}

export function installScript({ release, namespace, chart, service, valuesFile, manifests }: Installation): string {
  const chartArguments = chart.repository.startsWith('oci://')
    ? shellWord(`${chart.repository.replace(/\/$/, '')}/argo-cd`)
    : `argo-cd --repo ${shellWord(chart.repository)}`;
  const apply = (path: string): string =>
    `kube apply --server-side --force-conflicts --field-manager cdk8s-gitops --filename "$output"/${shellWord(path)}`;

  return `#!/usr/bin/env bash
# Installs or upgrades Argo CD and applies the root. Safe to run again. Written by cdk8s-gitops: do not edit.
# shellcheck disable=SC2016 # Quoted text is meant literally.
set -euo pipefail

if [[ $# -gt 1 || \${1-} == -* ]]; then
  echo "usage: $0 [CONTEXT]    (default: kubectl's current context)" >&2
  exit 2
fi
for tool in helm kubectl; do
  command -v "$tool" >/dev/null || { echo "error: $tool is not on PATH. Install it and run this again." >&2; exit 2; }
done

output=$(dirname -- "\${BASH_SOURCE[0]}")/..
if [[ -e $output/${UNFINISHED_MARKER} ]]; then
  echo "error: the output was not written to the end. Synthesize it again." >&2
  exit 2
fi

context=\${1:-$(kubectl config current-context)}
namespace=${shellWord(namespace)}
service=${shellWord(service)}
kube() { kubectl --context "$context" "$@"; }

echo "Installing Argo CD into namespace $namespace of $context" >&2
helm upgrade --install ${shellWord(release)} ${chartArguments} \\
  --version ${shellWord(chart.version)} --kube-context "$context" --namespace "$namespace" --create-namespace \\
  --values - --reset-values --wait --timeout 10m <"$output"/${shellWord(valuesFile)}

kube wait --for condition=Established --timeout 2m crd/{applications,applicationsets,appprojects}.argoproj.io
${manifests.map(apply).join('\n')}

as_typed=$(printf 'kubectl --context %q --namespace %q' "$context" "$namespace")
cat <<EOF

Argo CD is running. To log in as admin at https://localhost:8080:
  $as_typed get secret argocd-initial-admin-secret --output 'jsonpath={.data.password}' | base64 --decode
  $as_typed port-forward service/$service 8080:443
EOF
`;
}
