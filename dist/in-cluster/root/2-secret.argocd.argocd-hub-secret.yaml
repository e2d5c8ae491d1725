---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-hub-secret
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/sync-wave: "-100"
  labels:
    argocd.argoproj.io/secret-type: cluster
    environment: management
stringData:
  name: hub
  server: https://kubernetes.default.svc
type: Opaque
