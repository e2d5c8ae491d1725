---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-prod-secret
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/sync-wave: "-100"
  labels:
    argocd.argoproj.io/secret-type: cluster
    environment: production
stringData:
  name: prod
  server: https://10.0.10.40:6443
type: Opaque
