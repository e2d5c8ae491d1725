---
apiVersion: v1
kind: Secret
metadata:
  name: repo-fleet
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/sync-wave: "-100"
  labels:
    argocd.argoproj.io/secret-type: repository
stringData:
  name: fleet
  type: git
  url: https://git.example.com/platform/fleet.git
type: Opaque
