---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-preprod-secret
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/sync-wave: "-100"
  labels:
    argocd.argoproj.io/secret-type: cluster
    environment: staging
stringData:
  name: preprod
  server: https://10.0.10.31:6443
type: Opaque
