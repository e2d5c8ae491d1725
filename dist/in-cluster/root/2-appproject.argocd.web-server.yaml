---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: web-server
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "-100"
spec:
  clusterResourceWhitelist:
    - kind: Namespace
      group: ""
  destinations:
    - name: "*"
      namespace: web-*
  sourceRepos:
    - registry-1.docker.io/bitnamicharts
