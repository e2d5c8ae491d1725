---
apiVersion: v1
kind: Secret
metadata:
  name: repo-helm-values
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/sync-wave: "-100"
  labels:
    argocd.argoproj.io/secret-type: repository
stringData:
  name: helm-values
  type: git
  url: git@git.example.com:platform/helm-values.git
type: Opaque
