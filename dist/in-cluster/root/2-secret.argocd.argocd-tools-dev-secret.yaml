---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-tools-dev-secret
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/sync-wave: "-100"
  labels:
    argocd.argoproj.io/secret-type: cluster
    environment: development
stringData:
  name: tools-dev
  server: https://10.0.10.21:6443
type: Opaque
