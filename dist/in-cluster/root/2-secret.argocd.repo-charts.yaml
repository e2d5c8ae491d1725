---
apiVersion: v1
kind: Secret
metadata:
  name: repo-charts
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/sync-wave: "-100"
  labels:
    argocd.argoproj.io/secret-type: repository
stringData:
  name: charts
  enableOCI: "true"
  type: helm
  url: registry.example.com:10025/charts
type: Opaque
