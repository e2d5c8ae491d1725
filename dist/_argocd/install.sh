#!/usr/bin/env bash
# Installs or upgrades Argo CD and applies the root. Safe to run again. Written by cdk8s-gitops: do not edit.
# shellcheck disable=SC2016 # Quoted text is meant literally.
set -euo pipefail

if [[ $# -gt 1 || ${1-} == -* ]]; then
  echo "usage: $0 [CONTEXT]    (default: kubectl's current context)" >&2
  exit 2
fi
for tool in helm kubectl; do
  command -v "$tool" >/dev/null || { echo "error: $tool is not on PATH. Install it and run this again." >&2; exit 2; }
done

output=$(dirname -- "${BASH_SOURCE[0]}")/..
if [[ -e $output/.cdk8s-gitops.unfinished ]]; then
  echo "error: the output was not written to the end. Synthesize it again." >&2
  exit 2
fi

context=${1:-$(kubectl config current-context)}
namespace=argocd
release=argocd
service=argocd-server
kube() { kubectl --context "$context" "$@"; }

# Prints an object's name if it exists. Any failure but its absence, or its kind's, ends the script.
find_object() {
  local kind
  kind=$(kube get crd "$1" --ignore-not-found --output name) || exit
  [[ -z $kind ]] || kube get "$1" "$2" --namespace "$3" --ignore-not-found --output name
}
application=$(find_object applications.argoproj.io "$release" "$namespace")
helm_chart=$(find_object helmcharts.helm.cattle.io "$release" kube-system)
tracked_by=$(kube get configmap argocd-cm --namespace "$namespace" --ignore-not-found \
  --output 'jsonpath={.metadata.annotations.argocd\.argoproj\.io/tracking-id}')
owner=${application:-${helm_chart:-${tracked_by%%:*}}}
if [[ -n $owner ]]; then
  echo "error: release $release belongs to $owner now, and Helm would fight it. Merge the change to Git instead." >&2
  exit 2
fi

echo "Installing Argo CD into namespace $namespace of $context" >&2
helm upgrade --install "$release" argo-cd --repo https://argoproj.github.io/argo-helm \
  --version 10.1.1 --kube-context "$context" --namespace "$namespace" --create-namespace \
  --values - --reset-values --wait --timeout 10m <"$output"/_argocd/argo-cd.values

kube wait --for condition=Established --timeout 2m crd/{applications,applicationsets,appprojects}.argoproj.io
kube apply --server-side --force-conflicts --field-manager cdk8s-gitops --filename "$output"/in-cluster/root/2-secret.argocd.repo-fleet.yaml
kube apply --server-side --force-conflicts --field-manager cdk8s-gitops --filename "$output"/in-cluster/bootstrap

as_typed=$(printf 'kubectl --context %q --namespace %q' "$context" "$namespace")
cat <<EOF

Argo CD is running. To log in as admin at https://localhost:8080:
  $as_typed get secret argocd-initial-admin-secret --output 'jsonpath={.data.password}' | base64 --decode
  $as_typed port-forward service/$service 8080:443
EOF
