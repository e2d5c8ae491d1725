---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: api
  namespace: argocd
spec:
  destination:
    name: tools-dev
    namespace: api
  project: default
  sources:
    - chart: api-chart
      helm:
        valueFiles:
          - $values/api/values.yaml
      repoURL: registry.example.com:10025/charts
      targetRevision: "0.6.5"
    - ref: values
      repoURL: git@git.example.com:platform/helm-values.git
      targetRevision: main
