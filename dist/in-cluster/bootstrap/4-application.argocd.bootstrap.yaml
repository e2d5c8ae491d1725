---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: bootstrap
  namespace: argocd
spec:
  destination:
    namespace: argocd
    server: https://kubernetes.default.svc
  project: default
  source:
    path: dist/in-cluster/bootstrap
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: false
      selfHeal: true
    retry:
      limit: 5
      refresh: true
    syncOptions:
      - ServerSideApply=true
      - Prune=false
      - Delete=false
