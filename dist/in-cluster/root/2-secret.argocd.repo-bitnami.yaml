---
apiVersion: v1
kind: Secret
metadata:
  name: repo-bitnami
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/sync-wave: "-100"
  labels:
    argocd.argoproj.io/secret-type: repository
stringData:
  name: bitnami
  enableOCI: "true"
  type: helm
  url: registry-1.docker.io/bitnamicharts
type: Opaque
