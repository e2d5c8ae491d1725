---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web-preview
  namespace: argocd
spec:
  destination:
    name: tools-dev
    namespace: web-preview
  project: web-server
  source:
    chart: nginx
    helm:
      valuesObject:
        replicaCount: 3
        service:
          type: LoadBalancer
    repoURL: registry-1.docker.io/bitnamicharts
    targetRevision: "20.0.2"
  syncPolicy:
    automated:
      allowEmpty: false
      prune: true
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
      - PrunePropagationPolicy=foreground
      - PruneLast=true
